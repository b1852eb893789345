"""Says where in a frame text may be, for a twentieth of the detector's cost."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce

import cv2
import numpy as np

from captions import models
from captions.detection.regions import Region
from captions.geometry import Box
from captions.video.picture import Image, Picture, Strip, resized

CELL = 8  # Pixels of the scout's input to one of its answers.
SMALL_FRAME = 480 * 360  # Pixels up to which a frame is not halved. Text of 10 pixels can still be seen at half size.
LARGEST_INPUT = 960 * 544  # Pixels, half of 1080p each way.
SUSPICION = -1.1  # Log-odds of text above which a place gets a closer look,
CLOSE_HEIGHT = 26  # in which its text is this many pixels tall. Leaves and knitting then look less like text.
LIKELY = -0.4  # Mean log-odds of both looks above which a place is worth the detector's time.
CLEAR = 1.0  # Log-odds of the cells by which the scout outlines a line itself.
BLOCK = 5  # Text heights each way from which a place is only sampled at first.
SURPRISE = 1.5  # Log-odds by which a cell that the detector dismissed must rise to be asked about again.
FORGETTING = 0.5  # Log-odds a second by which that bar sinks, in a cell whose picture has changed.
CERTAINTY = 3.0  # Log-odds above which a changed cell is asked about whatever was dismissed there.
CHANGE = 3  # Mean levels by which a cell must differ to count as changed, above the noise of compression.
CONTEXT = 3  # Cells around the changed part that the network needs to judge it.
TALLEST = 56  # Pixels of the scout's input. Taller text is sought in a view that is smaller by the next factor.
SHRINK = 4
BENEFIT = 2.0  # Log-odds added in such a view. The scout is weak on a few huge letters, and the detector cheap.
GLANCE = 1.5  # Seconds between the detector's glances at the whole frame on so weak a suspicion.


def _cells(planes: list[Image]) -> Image:
    """For each cell, the log-odds of text and log2 of its height in cells."""
    height, width = planes[0].shape
    shape = (math.ceil(height / CELL), math.ceil(width / CELL))
    padded = np.empty((3, *(math.ceil(cells / 4) * 4 * CELL for cells in shape)), np.uint8)
    for plane, target in zip(planes, padded, strict=True):
        cv2.copyMakeBorder(plane, 0, len(target) - height, 0, target.shape[1] - width, cv2.BORDER_REPLICATE, target)
    cells: Image = models.session(models.SCOUT).run(None, {"planes": padded[None]})[0][0]
    return cells[:, : shape[0], : shape[1]]


def _pixels(cells: Box) -> tuple[slice, slice]:
    return Box(*(side * CELL for side in cells)).slices


def _closer(picture: Picture, region: Region) -> float:
    """The best log-odds in the region, seen at the scale that suits its text."""
    inner, height, _ = region
    box = inner.grown(1.2 * height, 1.2 * height).intersection(picture.box)
    scale = min(CLOSE_HEIGHT / height, 1.5)
    size = (math.ceil(box.width * scale), math.ceil(box.height * scale))
    odds = _cells([resized(plane, *size) for plane in picture.parts(box)])[0]
    left, top, right, bottom = (
        int(v * scale / CELL) for v in (inner.x - box.x, inner.y - box.y, inner.right - box.x, inner.bottom - box.y)
    )
    return float(odds[top : bottom + 1, left : right + 1].max(initial=-math.inf))


class View:
    """The frame at one scale, in which text from `lowest` pixels of the frame upwards is sought."""

    def __init__(self, frame: Box, scale: float, lowest: float) -> None:
        self.size = (math.ceil(frame.width * scale), math.ceil(frame.height * scale))
        self.cell, self.lowest = CELL / scale, lowest
        self.shape = (math.ceil(self.size[1] / CELL), math.ceil(self.size[0] / CELL))
        self.odds, self.heights = np.zeros((2, *self.shape), np.float32)
        self.bar = np.full(self.shape, SUSPICION, np.float32)
        self._offered = np.zeros(self.shape, bool)
        self._sampled: list[tuple[Box, Region]] = []
        self._next_glance = 0.0
        self._seen: list[Image] = []
        self._time = 0.0

    def watch(self, planes: list[Image], time: float) -> bool:
        """Look at what has changed, and say whether anything has."""
        frame = part = Box(0, 0, *self.shape[::-1])
        if self._seen:
            difference = reduce(cv2.max, map(cv2.absdiff, planes, self._seen))
            changed = resized(difference, *self.shape[::-1]) > CHANGE
            if not changed.any():
                return False
            sunk = np.clip(self.bar - FORGETTING * (time - self._time), SUSPICION, CERTAINTY)
            self.bar[changed] = sunk[changed]
            part = Box(*cv2.boundingRect(changed.view(np.uint8))).grown(1, 1).intersection(frame)
        else:
            self._seen = [plane.copy() for plane in planes]
        self._time, seen = time, part.grown(CONTEXT, CONTEXT).intersection(frame)
        inside = part.moved(-seen.x, -seen.y).slices
        odds, sizes = (cells[inside] for cells in _cells([plane[_pixels(seen)] for plane in planes]))
        self.heights[part.slices] = heights = np.exp2(sizes) * self.cell
        self.odds[part.slices] = np.where(heights > self.lowest, odds + BENEFIT * (self.lowest > 0), -np.inf)
        # Elsewhere the older pixels stay, so that a slow fade adds up to a change.
        for old, plane in zip(self._seen, planes, strict=True):
            old[_pixels(part)] = plane[_pixels(part)]
        return True

    def mask(self, strips: Iterable[Strip]) -> Image:
        mask = np.zeros(self.shape, np.uint8)
        for strip in strips:
            size = (strip.length / self.cell + 0.5, strip.height / self.cell + 0.3)
            centre = (strip.x / self.cell - 0.5, strip.y / self.cell - 0.5)
            corners = cv2.boxPoints((centre, size, math.degrees(strip.angle)))
            cv2.fillConvexPoly(mask, corners.round().astype(np.int32), 1)
        return mask > 0

    def _places(self, above: float, among: Image, known: list[Strip]) -> Iterator[tuple[Image, Region]]:
        """Each patch of cells above these log-odds, outside the known lines, that has a cell `among` these."""
        if not among.any():
            return
        halos = (strip.grown(*[max(0.6 * self.cell, 0.2 * strip.height)] * 2) for strip in known)
        warm = (self.odds > above) & ~self.mask(halos)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(warm.astype(np.uint8))
        for label in np.unique(labels[among & warm]):
            cells = labels == label
            height = float(np.average(self.heights[cells], weights=np.exp(self.odds[cells].clip(max=3))))
            yield cells, Region(Box(*(round(v * self.cell) for v in boxes[label, :4].tolist())), height)

    def regions(self, picture: Picture, known: list[Strip]) -> Iterator[Region]:
        """Suspect places. They are not offered again until they look more like text."""
        self._offered, self._sampled = np.zeros(self.shape, bool), []
        for cells, whole in self._places(SUSPICION, self.odds > self.bar, known):
            region, height, best = whole, whole.text_height, self.odds[cells].max()
            surprise = np.where(cells, self.odds - self.bar, -np.inf)
            weak = self.lowest and best < BENEFIT + CLEAR
            if weak and picture.time < self._next_glance:
                continue
            self.bar[cells] = np.maximum(self.bar[cells], self.odds[cells] + SURPRISE)
            if weak:
                self._next_glance = picture.time + GLANCE
                yield Region(picture.box, 2.5 * self.cell)
                continue
            if min(whole.box[2:]) > BLOCK * height + self.cell:
                # A page of text, or knitting or foliage. The part that has changed most tells which.
                row, column = np.unravel_index(surprise.argmax(), self.shape)
                middle = Box(round((column + 0.5) * self.cell), round((row + 0.5) * self.cell), 0, 0)
                region = Region(middle.grown(4 * height, height).intersection(whole.box), height)
                self._sampled.append((region.box, whole))
                self.bar[cells] = np.maximum(self.bar[cells], best)
            if best > CERTAINTY or best + _closer(picture, region) > 2 * LIKELY:
                if region is whole:
                    self._offered |= cells
                    region = whole._replace(line=self._line(cells & (self.odds > CLEAR), height))
                yield region

    def leftovers(self, known: list[Strip]) -> Iterator[Region]:
        """After `regions`: the blocks whose sample held text, and, to be seen larger, clear text that gave none."""
        yield from (
            whole for sample, whole in self._sampled if any(line.box.intersection(sample).area for line in known)
        )
        for cells, (box, height, _) in self._places(CLEAR, self._offered, known):
            if cells.sum() * self.cell**2 > 1.5 * height**2 and height > CLOSE_HEIGHT:
                yield Region(box.grown(height / 2, height / 2), height / 1.8)

    def _line(self, cells: Image, height: float) -> Strip | None:
        rows, columns = np.nonzero(cells)
        if not len(rows) or np.ptp(rows) * self.cell > 1.3 * height or np.ptp(columns) * self.cell < 2.5 * height:
            return None
        x, y = (columns.min() + columns.max()) / 2, np.average(rows, weights=self.odds[cells])
        size = (np.ptp(columns) + 2) * self.cell, 1.4 * height
        return Strip(float(x + 0.5) * self.cell, float(y + 0.5) * self.cell, *map(float, size))


class Scout:
    """Watches the frames of one size, and remembers where the detector has looked already."""

    def __init__(self, frame: Box) -> None:
        scale = 1.0 if frame.area <= SMALL_FRAME else min(0.5, math.sqrt(LARGEST_INPUT / frame.area))
        self.views = [View(frame, scale, 0)]
        while 1.2 * TALLEST / scale < min(frame.width, frame.height) * 0.7:
            self.views.append(View(frame, scale / SHRINK, 0.8 * TALLEST / scale))
            scale /= SHRINK

    def watch(self, picture: Picture) -> None:
        planes = picture.planes
        for view in self.views:
            planes = [resized(plane, *view.size) for plane in planes]
            if not view.watch(planes, picture.time):
                break

    def suspects(self, strip: Strip, besides: list[Strip]) -> bool:
        view = self.views[0]
        return bool((view.odds[view.mask([strip]) & ~view.mask(besides)] > LIKELY).any())

    def belief(self, strip: Strip) -> float:
        """The mean log-odds along the middle of a line, in the view that thinks most of it."""
        core = strip.grown(-0.2 * strip.height, -0.3 * strip.height)
        found = (view.odds[view.mask([core])] - BENEFIT * bool(view.lowest) for view in self.views)
        return max((float(odds.mean()) for odds in found if len(odds)), default=-math.inf)

    def forget(self, strip: Strip) -> None:
        """A line was read here, so nothing was dismissed, and its successor must be offered at once."""
        for view in self.views:
            view.bar[view.mask([strip])] = SUSPICION
