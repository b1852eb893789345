"""Proposes where in a frame text may be, for a twentieth of the detector's cost.

A small network gives each cell of the frame a logit of text and a text height. It runs on a few scales ("views"), and
only where the picture has changed. Connected cells above their thresholds become a region for the detector. Their
thresholds then rise, so that the same footage is not proposed again, and decay while the picture changes there.
"""

import math
from collections.abc import Iterable, Iterator
from functools import reduce

import cv2
import numpy as np

from captions import models
from captions.detection.scouting.regions import LETTER_HEIGHT, PAD_ALONG, Region
from captions.geometry import Box
from captions.video.pictures.picture import Image, Picture, Strip, resized

CELL = 8  # Pixels of the scout's input to one of its answers.
SMALL_FRAME = 480 * 360  # Pixels up to which a frame is not halved. Text of 10 pixels can still be seen at half size.
MAX_INPUT = 1920 * 1088  # Pixels, half of 4K each way.
PROPOSAL_LOGIT = -1.1  # Above this, a place is scored again in close-up.
CLOSE_HEIGHT, MAX_ZOOM = 26, 1.5  # Pixels of its text there, and the most enlargement. Leaves then look less like text.
LIKELY_LOGIT = -0.4  # Mean of both scores above which a place is worth the detector's time.
CLEAR_LOGIT = 1.0  # Of the cells from which the scout outlines a line itself.
CERTAIN_LOGIT = 3.0  # Above this, a changed cell is proposed whatever its threshold was.
REPROPOSAL_MARGIN = 1.5  # By which a proposed cell's logit must rise before it is proposed again.
THRESHOLD_DECAY = 0.5  # Logits a second by which that threshold falls, in a cell whose picture has changed.
BLOCK = 5  # Text heights each way from which a place is a block. At first only a small part of it is read: a probe.
PROBE_LENGTH = 4  # Text heights of that part on each side of its middle.
MIN_CHANGE = 3  # Mean levels by which a cell must differ to count as changed, above compression noise.
CONTEXT = 3  # Cells around the changed part that the network needs to judge it.
MASK_MARGIN = (0.5, 0.3)  # Cells added to a strip's length and height, so that it covers those that it partly fills.
TRACKED_CELLS, TRACKED_HEIGHTS = 0.6, 0.2  # The margin around a tracked line, where logits are high because of it.
CORE = (-0.2, -0.3)  # Line heights cut off along and across a line, to leave cells that are surely in its letters.
RETRY_AREA, RETRY_ZOOM = 1.5, 1.8  # Clear text of this many squared heights that gave no line is retried, enlarged.
LINE_ROWS, LINE_COLUMNS = 1.3, 2.5  # Text heights that clear cells span at most and at least, to be one level line.
LINE_OUTLINE = 1.4  # Text heights of that line's outline, as the detector would give it.
MAX_TEXT_HEIGHT, SHRINK = 56, 4  # Pixels of a view. Taller text is sought in a view that is this many times smaller.
COARSE_FROM, FINE_UP_TO = 0.8, 1.2  # Shares of that height between which both views find text.
MAX_TEXT_SHARE = 0.7  # Of the frame's shorter side: the tallest text that needs a view.
COARSE_VIEW_BIAS = 2.0  # Added to a coarse view's logits. The scout is weak on huge letters, and the detector cheap.
WEAK_SECONDS, WEAK_CELLS = 1.5, 2.5  # A place that needs that bias proposes the whole frame: this often, this tall.


def _cells(planes: list[Image]) -> Image:
    """For each cell, the logit of text and log2 of its height in cells."""
    height, width = planes[0].shape
    shape = (math.ceil(height / CELL), math.ceil(width / CELL))
    padded = np.empty((3, *(math.ceil(cells / 4) * 4 * CELL for cells in shape)), np.uint8)
    for plane, target in zip(planes, padded, strict=True):
        cv2.copyMakeBorder(plane, 0, len(target) - height, 0, target.shape[1] - width, cv2.BORDER_REPLICATE, target)
    cells: Image = models.session(models.SCOUT).run(None, {"planes": padded[None]})[0][0]
    return cells[:, : shape[0], : shape[1]]


def _pixels(cells: Box) -> tuple[slice, slice]:
    return Box(*(side * CELL for side in cells)).slices


def close_up_logit(picture: Picture, region: Region) -> float:
    """The best logit in the region, seen at the scale that suits its text."""
    inner, height, _ = region
    box = inner.grown(PAD_ALONG * height, PAD_ALONG * height).intersection(picture.box)
    scale = min(CLOSE_HEIGHT / height, MAX_ZOOM)
    size = (math.ceil(box.width * scale), math.ceil(box.height * scale))
    logits = _cells([resized(plane, *size) for plane in picture.parts(box)])[0]
    inner = inner.moved(-box.x, -box.y)
    left, top, right, bottom = (int(side * scale / CELL) for side in (inner.x, inner.y, inner.right, inner.bottom))
    return float(logits[top : bottom + 1, left : right + 1].max(initial=-math.inf))


class View:
    """The frame at one scale, in which text from `min_height` pixels of the frame upwards is sought."""

    def __init__(self, frame: Box, scale: float, min_height: float) -> None:
        self.size = (math.ceil(frame.width * scale), math.ceil(frame.height * scale))
        self.cell, self.min_height = CELL / scale, min_height
        self.bias = COARSE_VIEW_BIAS if min_height else 0.0
        self.shape = (math.ceil(self.size[1] / CELL), math.ceil(self.size[0] / CELL))
        self.logits, self.heights = np.zeros((2, *self.shape), np.float32)
        self.thresholds = np.full(self.shape, PROPOSAL_LOGIT, np.float32)
        self._proposed = np.zeros(self.shape, bool)
        self._probes: list[tuple[Box, Region]] = []
        self._next_weak = 0.0
        self._seen: list[Image] = []
        self._time = 0.0

    def update(self, planes: list[Image], time: float) -> bool:
        """Scores the part that has changed, and returns whether there is one."""
        frame = part = Box(0, 0, *self.shape[::-1])
        if self._seen:
            difference = reduce(cv2.max, map(cv2.absdiff, planes, self._seen))
            changed = resized(difference, *self.shape[::-1]) > MIN_CHANGE
            if not changed.any():
                return False
            decayed = np.clip(self.thresholds - THRESHOLD_DECAY * (time - self._time), PROPOSAL_LOGIT, CERTAIN_LOGIT)
            self.thresholds[changed] = decayed[changed]
            part = Box(*cv2.boundingRect(changed.view(np.uint8))).grown(1, 1).intersection(frame)
        else:
            self._seen = [plane.copy() for plane in planes]
        self._time = time
        seen = part.grown(CONTEXT, CONTEXT).intersection(frame)
        inside = part.moved(-seen.x, -seen.y).slices
        logits, sizes = (cells[inside] for cells in _cells([plane[_pixels(seen)] for plane in planes]))
        self.heights[part.slices] = heights = np.exp2(sizes) * self.cell
        self.logits[part.slices] = np.where(heights > self.min_height, logits + self.bias, -np.inf)
        # Elsewhere the older pixels stay, so that a slow fade adds up to a change.
        for old, plane in zip(self._seen, planes, strict=True):
            old[_pixels(part)] = plane[_pixels(part)]
        return True

    def mask(self, strips: Iterable[Strip]) -> Image:
        mask = np.zeros(self.shape, np.uint8)
        for strip in strips:
            size = (strip.length / self.cell + MASK_MARGIN[0], strip.height / self.cell + MASK_MARGIN[1])
            centre = (strip.x / self.cell - 0.5, strip.y / self.cell - 0.5)
            corners = cv2.boxPoints((centre, size, math.degrees(strip.angle)))
            cv2.fillConvexPoly(mask, corners.round().astype(np.int32), 1)
        return mask > 0

    def _places(self, above: float, among: Image, known: list[Strip]) -> Iterator[tuple[Image, Region]]:
        """Each patch of cells above this logit, outside the known lines, that has a cell `among` these."""
        if not among.any():
            return
        margins = [max(TRACKED_CELLS * self.cell, TRACKED_HEIGHTS * strip.height) for strip in known]
        covered = map(Strip.grown, known, margins, margins)
        candidates = (self.logits > above) & ~self.mask(covered)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(candidates.astype(np.uint8))
        for label in np.unique(labels[among & candidates]):
            cells = labels == label
            height = float(np.average(self.heights[cells], weights=np.exp(self.logits[cells].clip(max=CERTAIN_LOGIT))))
            yield cells, Region(Box(*(round(v * self.cell) for v in boxes[label, :4].tolist())), height)

    def proposals(self, picture: Picture, known: list[Strip]) -> Iterator[Region]:
        """Places that may hold text. They are not proposed again until they look more like text."""
        self._proposed, self._probes = np.zeros(self.shape, bool), []
        for cells, whole in self._places(PROPOSAL_LOGIT, self.logits > self.thresholds, known):
            region, height, best = whole, whole.text_height, self.logits[cells].max()
            excess = np.where(cells, self.logits - self.thresholds, -np.inf)
            weak = self.bias and best < self.bias + CLEAR_LOGIT
            if weak and picture.time < self._next_weak:
                continue
            self.thresholds[cells] = np.maximum(self.thresholds[cells], self.logits[cells] + REPROPOSAL_MARGIN)
            if weak:
                self._next_weak = picture.time + WEAK_SECONDS
                yield Region(picture.box, WEAK_CELLS * self.cell)
                continue
            if min(whole.box[2:]) > BLOCK * height + self.cell:
                # A page of text, or knitting or foliage. The part that has changed most tells which.
                row, column = np.unravel_index(excess.argmax(), self.shape)
                middle = Box(round((column + 0.5) * self.cell), round((row + 0.5) * self.cell), 0, 0)
                region = Region(middle.grown(PROBE_LENGTH * height, height).intersection(whole.box), height)
                self._probes.append((region.box, whole))
                self.thresholds[cells] = np.maximum(self.thresholds[cells], best)
            if best > CERTAIN_LOGIT or best + close_up_logit(picture, region) > 2 * LIKELY_LOGIT:
                if region is whole:
                    self._proposed |= cells
                    region = whole._replace(line=self._line(cells & (self.logits > CLEAR_LOGIT), height))
                yield region

    def second_proposals(self, known: list[Strip]) -> Iterator[Region]:
        """After `proposals` were read: the blocks whose probe held text, and clear text that gave no line."""
        for probe, whole in self._probes:
            if any(line.box.intersection(probe).area for line in known):
                yield whole
        clear = CERTAIN_LOGIT + self.bias if self.bias else CLEAR_LOGIT  # A coarse view often takes objects for text.
        for cells, (box, height, _) in self._places(clear, self._proposed, known):
            if cells.sum() * self.cell**2 > RETRY_AREA * height**2 and height > CLOSE_HEIGHT:
                yield Region(box.grown(height / 2, height / 2), height / RETRY_ZOOM)

    def _line(self, cells: Image, height: float) -> Strip | None:
        rows, columns = np.nonzero(cells)
        is_one_row = len(rows) and np.ptp(rows) * self.cell <= LINE_ROWS * height
        if not is_one_row or np.ptp(columns) * self.cell < LINE_COLUMNS * height:
            return None
        x, y = (columns.min() + columns.max()) / 2, np.average(rows, weights=self.logits[cells])
        size = (np.ptp(columns) + 2) * self.cell, LINE_OUTLINE * height
        return Strip(float(x + 0.5) * self.cell, float(y + 0.5) * self.cell, *map(float, size))


class Scout:
    """Watches the frames of one size, and remembers where the detector has looked already."""

    def __init__(self, frame: Box) -> None:
        scale = 1.0 if frame.area <= SMALL_FRAME else min(0.5, math.sqrt(MAX_INPUT / frame.area))
        self.views = [View(frame, scale, 0)]
        while FINE_UP_TO * MAX_TEXT_HEIGHT / scale < min(frame.width, frame.height) * MAX_TEXT_SHARE:
            self.views.append(View(frame, scale / SHRINK, COARSE_FROM * MAX_TEXT_HEIGHT / scale))
            scale /= SHRINK

    def update(self, picture: Picture) -> None:
        planes = picture.planes
        for view in self.views:
            planes = [resized(plane, *view.size) for plane in planes]
            if not view.update(planes, picture.time):
                break

    def sees_text(self, strip: Strip, besides: list[Strip]) -> bool:
        view = next(view for view in reversed(self.views) if view.min_height < LETTER_HEIGHT * strip.height)
        return bool((view.logits[view.mask([strip]) & ~view.mask(besides)] > LIKELY_LOGIT).any())

    def mean_logit(self, strip: Strip) -> float:
        """The mean logit along the middle of a line, in the view where it is highest."""
        core = strip.grown_by_heights(*CORE)
        found = (view.logits[view.mask([core])] - view.bias for view in self.views)
        return max((float(logits.mean()) for logits in found if len(logits)), default=-math.inf)

    def forget(self, strip: Strip) -> None:
        """A line has ended here. The next one at its place must be proposed at once."""
        for view in self.views:
            view.thresholds[view.mask([strip])] = PROPOSAL_LOGIT
