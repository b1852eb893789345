"""The default way to find new lines: the scout says where to look, and the detector outlines what is there."""

import math
from collections.abc import Iterable, Iterator

from captions.detection.detector import TEXT_HEIGHT, detect, scale_for
from captions.detection.interface import Found, Progress
from captions.detection.regions import Region, around, completed, merged, padded
from captions.detection.scout import CLEAR, Scout
from captions.geometry import Box
from captions.video.picture import Picture, Strip

DETECTED_PIXELS = 12_000  # What the detector does for one unit of work.
SWEEP = 30.0  # Seconds between looks of the detector at the whole frame, for lettering that the scout does not know.
SWEEP_PIXELS = 512 * 288  # The size that it sees the frame at.


class ScoutedFinder:
    def __init__(self, scan: Progress, frame: Box) -> None:
        self._scan, self._scout, self._next_sweep = scan, Scout(frame), 0.0
        self.watch, self.suspects, self.forget = self._scout.watch, self._scout.suspects, self._scout.forget

    def anywhere(self, picture: Picture, hints: list[Strip]) -> Iterator[Found]:
        regions = list(map(around, hints))
        for view in self._scout.views:
            yield from self._within(picture, [*regions, *view.regions(picture, self._scan.explained())])
            yield from self._within(picture, list(view.leftovers(self._scan.explained())))
            regions = []
        if picture.time >= self._next_sweep:
            self._next_sweep = picture.time + SWEEP
            height = TEXT_HEIGHT * math.sqrt(picture.box.area / SWEEP_PIXELS)
            yield from self._within(picture, [Region(picture.box, height)])

    def near(self, picture: Picture, places: list[Strip]) -> Iterator[Found]:
        return self._within(picture, list(map(around, places)))

    def _within(self, picture: Picture, regions: list[Region]) -> Iterator[Found]:
        for region in self._prepared(regions, picture):
            for strip in self._lines(picture, region):
                # The scout and the detector each take stitches and tiles for text, but seldom both.
                yield Found(strip, vouched=strip != region.line and self._scout.belief(strip) > CLEAR)

    def _prepared(self, regions: Iterable[Region], picture: Picture) -> list[Region]:
        still = [track.strip for track in self._scan.following if track.is_text and not track.moving]
        return merged([padded(region, still, picture.box) for region in regions])

    def _lines(self, picture: Picture, region: Region, again: bool = True) -> list[Strip]:
        """The new lines in the region, which grows until it cuts none of them."""
        box, height, line = region
        strips: list[Strip] = []
        for _ in range(4):
            if box.area and self._scan.afford(1 + box.area * scale_for(box, height) ** 2 / DETECTED_PIXELS, picture):
                strips = [strip for strip in detect(picture, box, height) if not self._scan.known(strip, picture)]
            cut = [
                s
                for s in strips
                if not box.holds(s.grown(0.3 * s.height, -0.05 * s.height).box.intersection(picture.box))
            ]
            cut = [strip for strip in cut if strip.height < 4 * height]  # Those are for the scout's smaller views.
            if not cut:
                break
            wider = (s.grown((3 if s.length > 1.5 * s.height else 0.5) * s.height, 0.4 * s.height).box for s in cut)
            box = Box.around([box, *wider]).intersection(picture.box)
        strips = completed(strips, line) if line else strips
        # Text much smaller than was thought is outlined loosely, or two lines as one.
        small = [strip for strip in strips if again and strip.height < height]
        strips = [strip for strip in strips if strip not in small]
        for closer in self._prepared(map(around, small), picture):
            strips += self._lines(picture, closer, again=False)
        return sorted(strips, key=lambda strip: -strip.length)
