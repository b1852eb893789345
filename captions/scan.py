"""Scans one stream of frames: follows the lines that it knows, and reads the ones that the scout finds."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

from captions.caption import Box
from captions.detector import TEXT_HEIGHT, detect, scale_for
from captions.picture import Picture, Strip
from captions.recipe import Recipe
from captions.regions import Region, around, completed, merged, padded
from captions.scout import CLEAR, Scout
from captions.track import Track

INTERVAL = 0.2  # Seconds between looks, and so the briefest text that is always read.
MEMORY = 1.0  # Seconds of frames kept, in which to find when a line began.
MEMORY_PIXELS = 40_000_000  # Bounds that at 4K and above.
# Work is counted, not timed, so that a video reads the same on any machine. One unit is a square of the line's height,
# about one Chinese character, and takes 2 ms. A page full of text is some 2,000.
WORK_AT_ONCE = 8_000
WORK_A_SECOND = 600
DETECTED_PIXELS = 12_000  # What the detector does for one unit.
SWEEP = 30.0  # Seconds between looks of the detector at the whole frame, for lettering that the scout does not know.
SWEEP_PIXELS = 512 * 288  # The size that it sees the frame at.


class Scan:
    """Looks at the video every `interval` seconds or sooner. `overrun` is when it first held too much text."""

    def __init__(self, recipe: Recipe) -> None:
        self.interval = 0 if recipe.thorough else INTERVAL
        self.overrun: float | None = None
        self._recent: deque[Picture] = deque()
        self._tracks: list[Track] = []
        self._ended: list[Track] = []
        self._allowance = float(WORK_AT_ONCE)
        self._next_sweep = 0.0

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
                self._scout, self._recent = Scout(picture.box), deque([picture])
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

        due = [track for track in self._tracks if track.due]
        lost = [track for track in self._tracks if track in due or not track.follow(picture)]
        self._end(lost, pictures)
        gone = [track for track in self._read_wakes(lost, previous) if not track.follow(picture)]
        self._end([track for track in gone if track in self._tracks], pictures)

        self._scout.watch(picture)
        places = [track.strip.grown(track.strip.height / 2, 4) for track in self._tracks if track.is_text]
        for track in self._tracks:
            track.hides = track.hides or (track.is_text and track.moving and self._scout.suspects(track.wake, places))
        # A line that kept some of its edges is still there in some form, even if too faint for the scout.
        regions = [around(t.strip) for t in lost if t.is_text and t.likeness.held > 0.4 and not (t.hides or t.moving)]
        for view in self._scout.views:
            self._look(picture, [*regions, *view.regions(picture, self._explained())])
            self._look(picture, list(view.leftovers(self._explained())))
            regions = []
        if picture.time >= self._next_sweep:
            self._next_sweep = picture.time + SWEEP
            self._look(picture, [Region(picture.box, TEXT_HEIGHT * math.sqrt(picture.box.area / SWEEP_PIXELS))])

        old = [track for track in self._ended if track.end < picture.time - MEMORY]
        self._ended = [track for track in self._ended if track not in old]
        return old

    def _explained(self) -> list[Strip]:
        return [track.wake for track in self._tracks if track.is_text]

    def _close(self, last: Picture) -> list[Track]:
        while self._tracks:
            lost = list(self._tracks)
            self._end(lost, [last])
            self._read_wakes(lost, last)
        ended, self._ended = self._ended, []
        return ended

    def _end(self, tracks: list[Track], pictures: list[Picture]) -> None:
        for track in tracks:
            track.finish(pictures)
            self._tracks.remove(track)
            self._ended.append(track)
            if track.is_text:
                self._scout.forget(track.wake)

    def _read_wakes(self, lost: list[Track], picture: Picture) -> list[Track]:
        """Read what came in behind moving lines, from the last picture known to show it."""
        return self._look(picture, [around(track.wake) for track in lost if track.hides or track.due])

    def _look(self, picture: Picture, regions: list[Region]) -> list[Track]:
        new = []
        for region in self._prepared(regions, picture):
            for strip in self._lines(picture, region):
                if not self._known(strip, picture) and self._afford(strip.length / strip.height, picture):
                    new.append(self._begin(picture, strip, strip != region.line))
        return [track for track in self._tracks if track in new]

    def _afford(self, work: float, picture: Picture) -> bool:
        if self._allowance < work:
            self.overrun = picture.time if self.overrun is None else self.overrun
            return False
        self._allowance -= work
        return True

    def _prepared(self, regions: Iterable[Region], picture: Picture) -> list[Region]:
        still = [track.strip for track in self._tracks if track.is_text and not track.moving]
        return merged([padded(region, still, picture.box) for region in regions])

    def _lines(self, picture: Picture, region: Region, again: bool = True) -> list[Strip]:
        """The new lines in the region, which grows until it cuts none of them."""
        box, height, line = region
        strips: list[Strip] = []
        for _ in range(4):
            if box.area and self._afford(1 + box.area * scale_for(box, height) ** 2 / DETECTED_PIXELS, picture):
                strips = [strip for strip in detect(picture, box, height) if not self._known(strip, picture)]
            cut = [
                s for s in strips if not box.holds(s.grown(0.3 * s.height, -0.05 * s.height).box.within(picture.box))
            ]
            cut = [strip for strip in cut if strip.height < 4 * height]  # Those are for the scout's smaller views.
            if not cut:
                break
            wider = (s.grown((3 if s.length > 1.5 * s.height else 0.5) * s.height, 0.4 * s.height).box for s in cut)
            box = Box.around([box, *wider]).within(picture.box)
        strips = completed(strips, line) if line else strips
        # Text much smaller than was thought is outlined loosely, or two lines as one.
        small = [strip for strip in strips if again and strip.height < height]
        strips = [strip for strip in strips if strip not in small]
        for closer in self._prepared(map(around, small), picture):
            strips += self._lines(picture, closer, again=False)
        return sorted(strips, key=lambda strip: -strip.length)

    def _known(self, strip: Strip, picture: Picture) -> bool:
        """Whether this is a line already followed, or a part of one."""
        for track in self._tracks:
            known = track.place(picture.time).joined(track.origin)
            inside = known.gap(strip) < min(0, 0.45 * known.height - strip.length)
            inside = inside or (not known.angle and strip.box.within(known.box).area > 0.85 * strip.box.area)
            if inside and (track.is_text or (strip.height > 0.7 * known.height and strip.length > 0.7 * known.length)):
                return True
        return False

    def _begin(self, picture: Picture, strip: Strip, detected: bool) -> Track | None:
        def overlaps(track: Track) -> bool:
            return strip.gap(track.place(picture.time)) < -0.5 * min(strip.height, track.strip.length)

        before = max(filter(overlaps, self._ended), key=lambda track: track.end, default=None)
        track = Track(
            picture,
            strip,
            before.step if before and before.is_text else (0.0, 0.0),
            detected and self._scout.belief(strip) > CLEAR,
        )
        if track.is_text:
            rivals = [old for old in self._tracks if old.time == picture.time and old.is_text and overlaps(old)]
            if rivals and sum(old.text.merit for old in rivals) > track.text.merit:
                return None
            self._tracks = [old for old in self._tracks if old not in rivals]
            self._end(list(filter(overlaps, self._tracks)), [picture])
        if not track.text.hopeless:
            ends = (old.end for old in self._ended if old.is_text and overlaps(old))
            track.trace_back(
                picture, (p for p in reversed(self._recent) if p.time < picture.time), max(ends, default=-1)
            )
        self._tracks.append(track)
        return track
