"""The default finder: the scout proposes regions, and the detector outlines the lines in them.

A region grows until it cuts no line. Text that is much smaller than the scout thought is detected again at its own
scale. The ends of each new line, and the edges of a large one, are searched for what the detector left out. Now and
then the detector also sees the whole frame, for lettering that the scout does not know.
"""

import math
from collections.abc import Iterable, Iterator
from functools import reduce

from captions.detection.detector import TEXT_HEIGHT, detect, scale_for
from captions.detection.interface import FoundLine, TrackerState
from captions.detection.scouting.letters import letters_in
from captions.detection.scouting.regions import (
    LETTER_HEIGHT,
    MAX_SHARED,
    PAD_PIXELS,
    Region,
    around,
    completed,
    grown_to_hold,
    merged,
    padded,
)
from captions.detection.scouting.scout import CLEAR_LOGIT, Scout, close_up_logit
from captions.detection.scouting.stills import still_lines
from captions.geometry import Box
from captions.video.pictures.picture import Picture, Strip

PIXELS_PER_WORK = 12_000  # What the detector does for one unit of the tracker's budget.
MAX_PASSES = 4  # Of the detector over one growing region.
MIN_HEIGHT = 8  # Pixels of an outline. The smallest text that can be read has one of 10 or more.
NEXT_CHARACTER = 0.8  # Line heights past each end of a line. The detector sometimes leaves out the character there.
FULL_FRAME_SECONDS = 30.0  # Between the detector's passes over the whole frame.
FULL_FRAME_PIXELS = 512 * 288  # The size at which it sees the frame then.
LARGE_LINE = 50  # Pixels of an outline from which small print may hide at its edges.
SMALL_PRINT = 0.22  # The height of that print, in heights of the outline.
SMALL_PRINT_LOGIT = 3.8  # The large letters alone give up to about this much there.


class ScoutedFinder:
    def __init__(self, tracker: TrackerState, frame: Box) -> None:
        self._tracker, self._scout, self._next_full_frame = tracker, Scout(frame), 0.0
        self.update, self.sees_text, self.forget = self._scout.update, self._scout.sees_text, self._scout.forget

    def find(self, picture: Picture, hints: list[Strip]) -> Iterator[FoundLine]:
        if picture.still:
            yield from (self._found(picture, strip) for strip in still_lines(picture))
        regions = list(map(around, hints))
        for view in self._scout.views:
            yield from self._within(picture, [*regions, *view.proposals(picture, self._tracked())])
            yield from self._within(picture, list(view.second_proposals(self._tracked())))
            regions = []
        if picture.time >= self._next_full_frame:
            self._next_full_frame = picture.time + FULL_FRAME_SECONDS
            height = TEXT_HEIGHT * math.sqrt(picture.box.area / FULL_FRAME_PIXELS)
            yield from self._within(picture, [Region(picture.box, height)])

    def find_near(self, picture: Picture, places: list[Strip]) -> Iterator[FoundLine]:
        return self._within(picture, list(map(around, places)))

    def _tracked(self) -> list[Strip]:
        return [track.swept_area for track in self._tracker.text_tracks()]

    def _within(self, picture: Picture, regions: list[Region]) -> Iterator[FoundLine]:
        large = []
        for region in self._prepared(regions, picture):
            for strip in self._lines(picture, region):
                found = self._found(picture, strip, detected=strip != region.line)
                yield found
                yield from self._lengthened(picture, strip)
                if found.certain and not strip.angle and strip.height >= LARGE_LINE:
                    large.append(strip)
        for strip in large:  # Last, so that the edge of the next row is not taken for small print.
            yield from self._small_print(picture, strip)

    def _small_print(self, picture: Picture, strip: Strip) -> Iterator[FoundLine]:
        """Much smaller lines right above or below a large one that was just read. At its scale they are invisible."""
        tracks = self._tracker.text_tracks()
        if not any(track.origin == strip for track in tracks):
            return
        others, height = [track.strip.box for track in tracks if track.origin != strip], SMALL_PRINT * strip.height
        for side in (-1, 1):
            band = strip.slid(0, side * strip.height / 2)._replace(height=height).box.intersection(picture.box)
            is_free = band.area and all(box.intersection(band).area < MAX_SHARED * band.area for box in others)
            if is_free and close_up_logit(picture, Region(band, height)) > SMALL_PRINT_LOGIT:
                region = padded(Region(band, height), [], picture.box)
                for line in self._lines(picture, region, retry_small=False):
                    # A row that is not yet tracked reaches out of the region, so only a slice of it was outlined.
                    reach = side * (line.y - region.box.y - region.box.height / 2) + LETTER_HEIGHT * line.height / 2
                    if line.height < strip.height / 2 and reach < region.box.height / 2 - PAD_PIXELS:
                        yield self._found(picture, line)

    def _lengthened(self, picture: Picture, strip: Strip) -> Iterator[FoundLine]:
        """A line that was just read, with one more character at each end where the scout sees one."""
        tracks = self._tracker.text_tracks()
        if any(track.origin == strip for track in tracks):
            half, step = strip.length / 2, NEXT_CHARACTER * strip.height
            others = [track.strip for track in tracks if track.origin != strip]
            ends = [
                end
                for end in (strip.part(-half - step, -half), strip.part(half, half + step))
                if self._scout.mean_logit(end) > CLEAR_LOGIT and all(other.gap(end) > 0 for other in others)
            ]
            if ends:
                yield self._found(picture, reduce(Strip.joined, ends, strip))

    def _found(self, picture: Picture, strip: Strip, detected: bool = True) -> FoundLine:
        # The scout and the detector each take stitches and tiles for text, but seldom both.
        certain = detected and self._scout.mean_logit(strip) > CLEAR_LOGIT
        return FoundLine(strip, certain, letters_in(picture, strip))

    def _prepared(self, regions: Iterable[Region], picture: Picture) -> list[Region]:
        still = [track.strip for track in self._tracker.text_tracks() if not track.moving]
        return merged([padded(region, still, picture.box) for region in regions])

    def _lines(self, picture: Picture, region: Region, retry_small: bool = True) -> list[Strip]:
        """The new lines in the region, longest first."""
        strips: list[Strip] = []
        for _ in range(MAX_PASSES):
            box, height, line = region
            if box.area and self._tracker.spend(1 + box.area * scale_for(box, height) ** 2 / PIXELS_PER_WORK, picture):
                strips = [s for s in detect(picture, box, height) if not self._tracker.is_tracked(s, picture)]
            if not (larger := grown_to_hold(region, strips, picture.box)):
                break
            region = larger
        strips = [strip for strip in (completed(strips, line) if line else strips) if strip.height >= MIN_HEIGHT]
        # Text much smaller than was thought is outlined loosely, or two lines as one.
        small = [strip for strip in strips if retry_small and strip.height < height]
        strips = [strip for strip in strips if strip not in small]
        for closer in self._prepared(map(around, small), picture):
            strips += self._lines(picture, closer, retry_small=False)
        return sorted(strips, key=lambda strip: -strip.length)
