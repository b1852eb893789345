"""Scans one stream of frames: follows the lines that it knows, and reads the ones that the scout finds."""

from collections import deque
from collections.abc import Iterable, Iterator

from captions.caption import Box
from captions.detector import detect
from captions.picture import Picture, Strip
from captions.scout import Region, Scout
from captions.track import Track

MEMORY = 1.0  # Seconds of frames kept, in which to find when a line began.
MEMORY_PIXELS = 40_000_000  # Bounds that at 4K and above.
# Work is counted, not timed, so that a video reads the same on any machine. One unit is a square of the line's height,
# about one Chinese character, and takes 2 ms. A page full of text is some 2,000.
WORK_AT_ONCE = 8_000
WORK_A_SECOND = 600
WORK_A_LOOK = 2
RESTLESS = 1.5  # Seconds. A line that is read again sooner, to no new result, lies on restless footage.
MOST_PATIENCE = 1.0  # Seconds, no more than the frames kept.


class Scan:
    """Looks at the video every `interval` seconds or sooner. `overrun` is when it first held too much text."""

    def __init__(self, interval: float) -> None:
        self.interval = interval
        self.overrun: float | None = None
        self._recent: deque[Picture] = deque()
        self._tracks: list[Track] = []
        self._ended: list[Track] = []
        self._allowance = float(WORK_AT_ONCE)

    def tracks(self, pictures: Iterable[Picture]) -> Iterator[Track]:
        """Every line, soon after it has ended."""
        unseen: list[Picture] = []  # The last picture looked at, and those since.
        for picture in pictures:
            resized = bool(unseen) and picture.box != unseen[0].box
            if len(unseen) > 1 and (resized or picture.time - unseen[0].time > self.interval + 1e-4):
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
        for track in self._tracks:
            track.hides = track.hides or (track.moving and self._scout.suspects(track.wake, track.strip))
        # A line that kept some of its edges is still there in some form, even if too faint for the scout.
        changed = [self._region(track.strip) for track in lost if track.likeness.held > 0.4 and not track.hides]
        self._look(picture, changed + self._scout.regions(track.wake for track in self._tracks))

        old = [track for track in self._ended if track.end < picture.time - MEMORY]
        self._ended = [track for track in self._ended if track not in old]
        return old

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
            self._scout.forget(track.wake)

    def _read_wakes(self, lost: list[Track], picture: Picture) -> list[Track]:
        """Read what came in behind moving lines, from the last picture known to show it."""
        return self._look(picture, [self._region(track.wake) for track in lost if track.hides or track.due])

    @staticmethod
    def _region(strip: Strip) -> Region:
        return Region(strip.grown(0, -0.15 * strip.height).box, 0.7 * strip.height)

    def _look(self, picture: Picture, regions: list[Region]) -> list[Track]:
        new = []
        for region in _merged([self._padded(region, picture.box) for region in regions]):
            for strip in self._lines(picture, region) if self._afford(WORK_A_LOOK, picture) else ():
                if not self._known(strip, picture) and self._afford(strip.length / strip.height, picture):
                    new.append(self._begin(picture, strip))
        return new

    def _afford(self, work: float, picture: Picture) -> bool:
        if self._allowance < work:
            self.overrun = picture.time if self.overrun is None else self.overrun
            return False
        self._allowance -= work
        return True

    def _padded(self, region: Region, frame: Box) -> Region:
        """With room for the detector, and for the whole of any line that these may be further words of."""
        box, height = region
        beside = [t.strip.box for t in self._tracks if not t.moving and _continues(t.strip, region)]
        box = Box.around([box, *beside])
        padding = (0.7, 1.2) if box.height > 2 * max(box.width, height) else (1.2, 0.7)
        return Region(box.grown(padding[0] * height + 4, padding[1] * height + 4).within(frame), height)

    def _lines(self, picture: Picture, region: Region) -> list[Strip]:
        """The lines in the region, which grows until it cuts none of them."""
        box, height = region
        for _ in range(5):
            strips = [s for s in detect(picture, box, height) if not self._known(s, picture)] if box.area else []
            whole = Box.around([box, *(s.grown(0.3 * s.height, 0).box for s in strips)]).within(picture.box)
            if whole == box:
                break
            box = Box.around([box, *(s.grown(3 * s.height, 0.3 * s.height).box for s in strips)]).within(picture.box)
        return strips

    def _place(self, track: Track, picture: Picture) -> Strip:
        seconds = picture.time - track.last_seen
        return track.strip.moved(track.step[0] * seconds, track.step[1] * seconds)

    def _known(self, strip: Strip, picture: Picture) -> bool:
        """Whether this is a line already followed, or a part of one."""
        places = (self._place(track, picture) for track in self._tracks)
        return any(
            known.gap(strip) < min(0, 0.45 * known.height - strip.length) and strip.height < 1.5 * known.height
            for known in places
        )

    def _begin(self, picture: Picture, strip: Strip) -> Track:
        def overlaps(track: Track) -> bool:
            return strip.gap(self._place(track, picture)) < -0.5 * min(strip.height, track.strip.length)

        self._end([track for track in self._tracks if overlaps(track)], [picture])
        before = max(filter(overlaps, self._ended), key=lambda track: track.end, default=None)
        track = Track(picture, strip, before.step if before else (0.0, 0.0))
        earlier = (p for p in reversed(self._recent) if p.time < picture.time)
        track.trace_back(picture, earlier, before.end if before else -1)
        if before and (before.text.text == track.text.text or track.text.doubtful):
            restless = track.time - before.time < RESTLESS
            track.patience = min(MOST_PATIENCE, 2 * before.patience + 0.3) if restless else 0
        self._tracks.append(track)
        return track


def _continues(strip: Strip, region: Region) -> bool:
    row = strip.grown(strip.height, -0.4 * strip.height).box
    return row.within(region.box).area > 0 and 0.4 < region.text_height / strip.height < 1.3


def _merged(regions: list[Region]) -> list[Region]:
    """Regions that overlap become one, unless their text differs much in size or most of the whole would be waste."""
    merged: list[Region] = []
    for region in regions:
        for other in list(merged):
            both = Box.around((region.box, other.box))
            small, large = sorted((region.text_height, other.text_height))
            if region.box.within(other.box).area and large < 2 * small and both.area < 1.5 * (region.box.area + other.box.area):
                merged.remove(other)
                region = Region(both, max(region, other, key=lambda r: r.box.area).text_height)
        merged.append(region)
    return merged
