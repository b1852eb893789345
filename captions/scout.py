"""Says where in a frame text may be, for a twentieth of the detector's cost."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from captions import models
from captions.caption import Box
from captions.picture import Image, Picture, Strip, resized

CELL = 8  # Pixels of the scout's input to one of its answers.
SMALL_FRAME = 480 * 360  # Pixels up to which a frame is not halved. Text of 10 pixels can still be seen at half size.
LARGEST_INPUT = 960 * 544  # Pixels, half of 1080p each way.
SUSPICION = -0.5  # Log-odds of text above which a cell is worth the detector's time.
EDGE = -1.5  # Log-odds down to which a suspect cell's neighbours are taken along.
SURPRISE = 1.5  # Log-odds by which a cell that the detector dismissed must rise to be asked about again.
FORGETTING = 1.0  # Log-odds a second by which that bar sinks, in a cell whose picture has changed.
CERTAINTY = 2.5  # Log-odds above which a changed cell is asked about whatever was dismissed there.
CHANGE = 3  # Mean levels by which a cell must differ to count as changed, above the noise of compression.
HUGE = 90  # Pixels of the scout's input from which text is sought again at a quarter of the size.


class Region(NamedTuple):
    """A place that may hold lines of about this height in pixels."""

    box: Box
    text_height: float


def _cells(planes: list[Image], shape: tuple[int, int]) -> Image:
    """For this many rows and columns of cells, the log-odds of text and log2 of its height in cells."""
    height, width = planes[0].shape
    padded = np.empty((3, *(math.ceil(cells / 4) * 4 * CELL for cells in shape)), np.uint8)
    for plane, target in zip(planes, padded, strict=True):
        cv2.copyMakeBorder(plane, 0, len(target) - height, 0, target.shape[1] - width, cv2.BORDER_REPLICATE, target)
    cells: Image = models.session(models.SCOUT).run(None, {"planes": padded[None]})[0][0]
    return cells[:, : shape[0], : shape[1]]


class Scout:
    """Watches the frames of one size, and remembers where the detector has looked already."""

    def __init__(self, frame: Box) -> None:
        self.frame = frame
        scale = 1.0 if frame.area <= SMALL_FRAME else min(0.5, math.sqrt(LARGEST_INPUT / frame.area))
        self.size = (math.ceil(frame.width * scale), math.ceil(frame.height * scale))
        self.cell = CELL / scale
        self.shape = (math.ceil(self.size[1] / CELL), math.ceil(self.size[0] / CELL))
        self.odds, self.heights = np.zeros((2, *self.shape), np.float32)
        self._bar = np.full(self.shape, SUSPICION, np.float32)
        self._seen: list[Image] = []
        self._time = 0.0

    def watch(self, picture: Picture) -> None:
        planes = [resized(plane, *self.size) for plane in picture.planes]
        if self._seen:
            difference = reduce(cv2.max, map(cv2.absdiff, planes, self._seen))
            changed = resized(difference, *self.shape[::-1]) > CHANGE
            if not changed.any():
                return
            sunk = np.clip(self._bar - FORGETTING * (picture.time - self._time), SUSPICION, CERTAINTY)
            self._bar[changed] = sunk[changed]
        self._seen, self._time = planes, picture.time
        self.odds, sizes = _cells(planes, self.shape)
        quarter = [resized(plane, max(1, self.size[0] // 4), max(1, self.size[1] // 4)) for plane in planes]
        rows, columns = self.shape
        far = _cells(quarter, (math.ceil(rows / 4), math.ceil(columns / 4)))
        far_odds, far_sizes = (cells.repeat(4, 0).repeat(4, 1)[:rows, :columns] for cells in far)
        huge = (far_odds > np.maximum(self.odds, 0)) & (far_sizes + 2 > math.log2(HUGE / CELL))
        self.odds[huge], sizes[huge] = far_odds[huge], far_sizes[huge] + 2
        self.heights = np.exp2(sizes) * self.cell

    def _mask(self, strips: Iterable[Strip]) -> Image:
        mask = np.zeros(self.shape, np.uint8)
        for strip in strips:
            size = (strip.length / self.cell + 0.5, strip.height / self.cell + 0.3)
            centre = (strip.x / self.cell - 0.5, strip.y / self.cell - 0.5)
            corners = cv2.boxPoints((centre, size, math.degrees(strip.angle)))
            cv2.fillConvexPoly(mask, corners.round().astype(np.int32), 1)
        return mask > 0

    def suspects(self, strip: Strip, besides: Strip) -> bool:
        return bool((self.odds[self._mask([strip]) & ~self._mask([besides])] > SUSPICION).any())

    def regions(self, known: Iterable[Strip]) -> list[Region]:
        """Suspect places outside the known lines. They are not offered again until they look more like text."""
        suspect = self.odds > self._bar
        if suspect.any():
            unknown = ~self._mask(known)
            suspect &= unknown
        if not suspect.any():
            return []
        warm = (self.odds > EDGE) & unknown
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(warm.astype(np.uint8))
        regions = []
        for label in np.unique(labels[suspect]):
            cells = labels == label
            self._bar[cells] = np.maximum(self._bar[cells], self.odds[cells].max() + SURPRISE)
            height = np.average(self.heights[cells], weights=np.exp(self.odds[cells].clip(max=3)))
            regions.append(Region(Box(*(round(v * self.cell) for v in boxes[label, :4].tolist())), float(height)))
        return regions

    def forget(self, strip: Strip) -> None:
        """A line was read here, so nothing was dismissed, and its successor must be offered at once."""
        self._bar[self._mask([strip])] = SUSPICION
