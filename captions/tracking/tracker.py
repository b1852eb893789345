"""Follows the lines in one stream of frames, so that each is read once.

At each sampled frame, the tracker follows its tracks and ends those that are lost. It reads what came in behind lost
tickers, and then asks its finder for new lines, each of which starts a track. Recent frames are kept, so that a track
can find its exact first and last frame. A budget of work keeps one file from stalling a worker.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from captions.detection.interface import Finder, FoundLine, TrackerState
from captions.geometry import Box
from captions.process.isolation import pulse
from captions.recognition.recogniser import MIN_SCORE_GAIN, Readers
from captions.tracking.gathering import Gatherer
from captions.tracking.track import REPEAT_SECONDS, Track, letters_only
from captions.tracking.unread import MAX_COVERED
from captions.video.decoding import GAP_TOLERANCE, HISTORY_PIXELS
from captions.video.pictures.picture import Picture, Strip

INTERVAL = 0.2  # Seconds between sampled frames, and so the briefest text that is always read.
HISTORY_SECONDS = 1.0  # Of frames kept, in which to find when a line began.
# Work is counted, not timed, so that a video reads the same on any machine. One unit is a square of the line's height,
# about one Chinese character, and takes 2 ms. A page full of text is some 2,000.
WORK_AT_ONCE = 8_000
WORK_A_SECOND = 600
PAGE_PIXELS = 1920 * 1080  # A still picture gets WORK_AT_ONCE for each such area, as a screenshot may be many pages.
HINT_KEPT = 0.4  # Share of its edges from which a lost line is still there in some form, even if too faint to find.
MAX_OVERHANG = 0.45  # Line heights by which a part may stick out of a tracked line: less than a new character.
INSIDE_AREA = 0.85  # Share of its area in a level tracked line from which a strip is a part of it, on any row.
OWN_ALONG, OWN_ACROSS = 0.5, 4  # Line heights along a tracked line, and pixels across it, in which text is its own.
TOO_TALL = 1.5  # Times the height of a line, from which an outline around it is loose, or holds other lines too.
BLOCK_AREA = 0.6  # Share of an outline that tracked lines fill if it is only those lines, outlined as one.
SAME_SIZE = 0.7  # Share of an illegible track's height and length from which a strip is the same thing again.


def _filled_share(outline: Strip, tracks: list[Track]) -> float:
    return sum(track.strip.length * track.strip.height for track in tracks) / (outline.length * outline.height)


class Tracker:
    """Samples a frame every `interval` seconds or sooner. `overrun` is when the budget first ran out."""

    def __init__(self, readers: Readers, make_finder: Callable[[TrackerState, Box], Finder], thorough: bool) -> None:
        self.interval = 0 if thorough else INTERVAL
        self.overrun: float | None = None
        self._readers, self._make_finder = readers, make_finder
        self._history: deque[Picture] = deque()
        self._active: list[Track] = []
        self._ended: list[Track] = []
        self._gatherer = Gatherer(readers.check)
        self._returned: list[Track] = []  # The latest of the finished tracks.
        self._budget = float(WORK_AT_ONCE)

    def tracks(self, pictures: Iterable[Picture]) -> Iterator[Track]:
        """Every line, soon after it has ended."""
        batch: list[Picture] = []  # The last sampled picture, and those since.
        for picture in pictures:
            resized = bool(batch) and picture.box != batch[0].box
            full = len(batch) * picture.box.area > HISTORY_PIXELS
            due = bool(batch) and picture.time - batch[0].time > self.interval * GAP_TOLERANCE
            if len(batch) > 1 and (resized or full or due):
                yield from self._advance(batch)
                del batch[:-1]
            if resized:
                yield from self._end_all(batch.pop())
            batch.append(picture)
            if len(batch) == 1:
                self._finder = self._make_finder(self, picture.box)
                self._history = deque([picture])
                yield from self._advance(batch)
        if len(batch) > 1:
            yield from self._advance(batch)
        if batch:
            yield from self._end_all(batch[-1])
            # The finder refers back to the tracker, which would keep the frames until Python next collects garbage.
            del self._finder

    def _advance(self, pictures: list[Picture]) -> list[Track]:
        """Moves from the first of these pictures to the last, and returns the tracks that can no longer change."""
        previous, picture = pictures[0], pictures[-1]
        self._history.extend(pictures[1:])
        most, oldest = max(len(pictures), HISTORY_PIXELS // picture.box.area), picture.time - HISTORY_SECONDS
        while len(self._history) > most or self._history[0].time < min(previous.time, oldest):
            self._history.popleft()
        self._budget = min(WORK_AT_ONCE, self._budget + WORK_A_SECOND * (picture.time - previous.time))
        if picture.still:
            self._budget *= 1 + picture.box.area / PAGE_PIXELS

        lost = [track for track in self._active if track.needs_rereading or not track.follow(picture)]
        self._end(lost, pictures)
        self._end([track for track in self._read_tails(lost, previous) if not track.follow(picture)], pictures)

        self._finder.update(picture)
        places = [track.strip.grown(OWN_ALONG * track.strip.height, OWN_ACROSS) for track in self.text_tracks()]
        for track in self.text_tracks():
            if track.moving and not track.has_unread_tail:
                track.has_unread_tail = track.was_cut_behind or self._finder.sees_text(track.swept_area, places)
        still = (track for track in lost if track.is_text and not (track.has_unread_tail or track.moving))
        hints = [track.strip for track in still if track.comparison.kept > HINT_KEPT]
        self._add(picture, self._finder.find(picture, hints))
        self._gatherer.update(picture, self._active)

        return self._finalised([track for track in self._ended if track.end < oldest])

    def _finalised(self, finished: list[Track]) -> list[Track]:
        """Gives ended tracks their final text, now that those which came after them are known."""
        if finished:
            since = min(track.first_seen for track in finished) - REPEAT_SECONDS
            self._returned = [track for track in self._returned if track.last_seen > since]
            for track in finished:
                track.finalise_text(chain(self._returned, self._ended, self._active))
            self._returned += finished
            self._ended = [track for track in self._ended if track not in finished]
        return finished

    def text_tracks(self) -> list[Track]:
        return [track for track in self._active if track.is_text]

    def _end_all(self, last: Picture) -> list[Track]:
        while lost := list(self._active):
            self._end(lost, [last])
            self._read_tails(lost, last)
        return self._finalised(self._ended)

    def _end(self, tracks: list[Track], pictures: list[Picture]) -> None:
        for track in tracks:
            track.finish(pictures)
            self._active.remove(track)
            self._ended.append(track)
            if track.is_text:
                self._finder.forget(track.swept_area)

    def _read_tails(self, lost: list[Track], picture: Picture) -> list[Track]:
        """Reads what came in behind moving lines, from the last picture known to show it."""
        places = [track.swept_area for track in lost if track.has_unread_tail or track.needs_rereading]
        return self._add(picture, self._finder.find_near(picture, places))

    def _add(self, picture: Picture, lines: Iterable[FoundLine]) -> list[Track]:
        """Starts a track for each new line, and returns those that are still active."""
        new = []
        for line in lines:
            if not self.is_tracked(line.strip, picture) and self.spend(line.strip.length / line.strip.height, picture):
                new.append(self._start(picture, line))
                pulse()  # A page of text takes a long time on one frame.
        return [track for track in self._active if track in new]

    def spend(self, work: float, picture: Picture) -> bool:
        """Takes the work from the budget. If too little is left, it notes the overrun and returns false."""
        if self._budget < work:
            self.overrun = picture.time if self.overrun is None else self.overrun
            return False
        self._budget -= work
        return True

    def is_tracked(self, strip: Strip, picture: Picture) -> bool:
        """Whether this is a line already followed, or a part of one."""
        box = strip.box
        for track in self._active:
            known = track.place(picture.time)
            if known != track.origin:
                known = known.joined(track.origin)
            along, across = known.offset(strip)
            if abs(across) > max(known.height, strip.height):
                continue
            on_row = known.gap(strip) < min(0, MAX_OVERHANG * known.height - strip.length)
            is_longer = abs(along) + (box.width - known.length) / 2 > MAX_OVERHANG * known.height
            inside = not known.angle and box.intersection(known.box).area > INSIDE_AREA * box.area
            if on_row or (inside and not (is_longer and track.is_text)):
                same_size = strip.height > SAME_SIZE * known.height and strip.length > SAME_SIZE * known.length
                if track.is_text or same_size:
                    return True
        within = self._lines_within(strip)
        return len(within) > 1 and _filled_share(strip, within) > BLOCK_AREA

    def _lines_within(self, outline: Strip) -> list[Track]:
        """The legible lines that lie in this much taller outline."""
        lower = (track for track in self._active if track.strip.height * TOO_TALL < outline.height)
        return [track for track in lower if track.text.legible and outline.holds(*track.strip[:2])]

    def _start(self, picture: Picture, line: FoundLine) -> Track | None:
        """Reads the line. It replaces the tracks that it overlaps, except smaller ones and better new readings."""

        def overlaps(track: Track) -> bool:
            return line.strip.gap(track.place(picture.time)) < -min(line.strip.height, track.strip.length) / 2

        before = max(filter(overlaps, self._ended), key=lambda track: track.end, default=None)
        track = Track(picture, line, before.last_velocity if before and before.is_text else (0.0, 0.0), self._readers)
        if before:
            track.share_reading(before)
        within = self._lines_within(line.strip)
        if track.text.legible:
            if any(letters_only(old.text.text) == letters_only(track.text.text) for old in within):
                track.disregard()
        elif _filled_share(line.strip, within) > MAX_COVERED:
            track.disregard()
        if track.is_text:
            rivals = [old for old in self.text_tracks() if old.time == picture.time and overlaps(old)]
            if rivals and sum(old.text.score for old in rivals) + MIN_SCORE_GAIN > track.text.score:
                return None
            self._active = [old for old in self._active if old not in rivals]
            self._end([old for old in self._active if overlaps(old) and old not in within], [picture])
        if not track.text.hopeless:
            earlier = (frame for frame in reversed(self._history) if frame.time < picture.time)
            ends = (old.end for old in self._ended if old.is_text and overlaps(old))
            track.trace_back(picture, earlier, not_before=max(ends, default=-1))
        self._active.append(track)
        return track
