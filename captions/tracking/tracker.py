"""Scans one stream of frames: follows the lines that it knows, and reads the ones that its finder adds."""

from collections import deque
from collections.abc import Iterable, Iterator

from captions.detection.interface import Finder, Found
from captions.pipeline.recipe import Recipe
from captions.process.isolation import pulse
from captions.tracking.track import Track
from captions.video.picture import Picture, Strip

INTERVAL = 0.2  # Seconds between looks, and so the briefest text that is always read.
MEMORY = 1.0  # Seconds of frames kept, in which to find when a line began.
MEMORY_PIXELS = 40_000_000  # Bounds that at 4K and above.
# Work is counted, not timed, so that a video reads the same on any machine. One unit is a square of the line's height,
# about one Chinese character, and takes 2 ms. A page full of text is some 2,000.
WORK_AT_ONCE = 8_000
WORK_A_SECOND = 600


class Scan:
    """Looks at the video every `interval` seconds or sooner. `overrun` is when it first held too much text."""

    def __init__(self, recipe: Recipe) -> None:
        self.interval = 0 if recipe.thorough else INTERVAL
        self.overrun: float | None = None
        self._recipe, self._readers = recipe, recipe.readers()
        self._recent: deque[Picture] = deque()
        self.following: list[Track] = []
        self._ended: list[Track] = []
        self._allowance = float(WORK_AT_ONCE)

    def tracks(self, pictures: Iterable[Picture]) -> Iterator[Track]:
        """Every line, soon after it has ended."""
        unseen: list[Picture] = []  # The last picture looked at, and those since.
        for picture in pictures:
            resized = bool(unseen) and picture.box != unseen[0].box
            full = len(unseen) * picture.box.area > MEMORY_PIXELS
            if len(unseen) > 1 and (resized or full or picture.time - unseen[0].time > self.interval + 1e-4):
                yield from self._advance(unseen)
                del unseen[:-1]
            if resized:
                yield from self._close(unseen.pop())
            unseen.append(picture)
            if len(unseen) == 1:
                self._finder: Finder = self._recipe.finder(self, picture.box)
                self._recent = deque([picture])
                yield from self._advance(unseen)
        if len(unseen) > 1:
            yield from self._advance(unseen)
        if unseen:
            yield from self._close(unseen[-1])

    def _advance(self, pictures: list[Picture]) -> list[Track]:
        previous, picture = pictures[0], pictures[-1]
        self._recent.extend(pictures[1:])
        most = max(len(pictures), MEMORY_PIXELS // picture.box.area)
        while len(self._recent) > most or self._recent[0].time < min(previous.time, picture.time - MEMORY):
            self._recent.popleft()
        earned = WORK_A_SECOND * (picture.time - previous.time)
        self._allowance = min(WORK_AT_ONCE, self._allowance + earned)

        due = [track for track in self.following if track.due]
        lost = [track for track in self.following if track in due or not track.follow(picture)]
        self._end(lost, pictures)
        gone = [track for track in self._read_wakes(lost, previous) if not track.follow(picture)]
        self._end([track for track in gone if track in self.following], pictures)

        self._finder.watch(picture)
        places = [track.strip.grown(track.strip.height / 2, 4) for track in self.following if track.is_text]
        for track in self.following:
            track.hides = track.hides or (track.is_text and track.moving and self._finder.suspects(track.wake, places))
        # A line that kept some of its edges is still there in some form, even if too faint for the scout.
        hints = [t.strip for t in lost if t.is_text and t.likeness.held > 0.4 and not (t.hides or t.moving)]
        self._take(picture, self._finder.anywhere(picture, hints))

        old = [track for track in self._ended if track.end < picture.time - MEMORY]
        self._ended = [track for track in self._ended if track not in old]
        return old

    def explained(self) -> list[Strip]:
        return [track.wake for track in self.following if track.is_text]

    def _close(self, last: Picture) -> list[Track]:
        while self.following:
            lost = list(self.following)
            self._end(lost, [last])
            self._read_wakes(lost, last)
        ended, self._ended = self._ended, []
        return ended

    def _end(self, tracks: list[Track], pictures: list[Picture]) -> None:
        for track in tracks:
            track.finish(pictures)
            self.following.remove(track)
            self._ended.append(track)
            if track.is_text:
                self._finder.forget(track.wake)

    def _read_wakes(self, lost: list[Track], picture: Picture) -> list[Track]:
        """Read what came in behind moving lines, from the last picture known to show it."""
        return self._take(
            picture, self._finder.near(picture, [track.wake for track in lost if track.hides or track.due])
        )

    def _take(self, picture: Picture, lines: Iterable[Found]) -> list[Track]:
        new = []
        for line in lines:
            if not self.known(line.strip, picture) and self.afford(line.strip.length / line.strip.height, picture):
                new.append(self._begin(picture, line))
                pulse()  # A page of text is a long while on one frame.
        return [track for track in self.following if track in new]

    def afford(self, work: float, picture: Picture) -> bool:
        if self._allowance < work:
            self.overrun = picture.time if self.overrun is None else self.overrun
            return False
        self._allowance -= work
        return True

    def known(self, strip: Strip, picture: Picture) -> bool:
        """Whether this is a line already followed, or a part of one."""
        for track in self.following:
            known = track.place(picture.time).joined(track.origin)
            inside = known.gap(strip) < min(0, 0.45 * known.height - strip.length)
            inside = inside or (not known.angle and strip.box.intersection(known.box).area > 0.85 * strip.box.area)
            if inside and (track.is_text or (strip.height > 0.7 * known.height and strip.length > 0.7 * known.length)):
                return True
        return False

    def _begin(self, picture: Picture, line: Found) -> Track | None:
        strip = line.strip

        def overlaps(track: Track) -> bool:
            return strip.gap(track.place(picture.time)) < -0.5 * min(strip.height, track.strip.length)

        before = max(filter(overlaps, self._ended), key=lambda track: track.end, default=None)
        track = Track(picture, line, before.step if before and before.is_text else (0.0, 0.0), self._readers)
        if before:
            track.succeed(before)
        if track.is_text:
            rivals = [old for old in self.following if old.time == picture.time and old.is_text and overlaps(old)]
            if rivals and sum(old.text.merit for old in rivals) > track.text.merit:
                return None
            self.following = [old for old in self.following if old not in rivals]
            self._end(list(filter(overlaps, self.following)), [picture])
        if not track.text.hopeless:
            ends = (old.end for old in self._ended if old.is_text and overlaps(old))
            track.trace_back(
                picture, (p for p in reversed(self._recent) if p.time < picture.time), max(ends, default=-1)
            )
        self.following.append(track)
        return track
