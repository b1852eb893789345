"""Measures how a line has changed its shape, as on a held sign, on a turning cup or in a zoom.

Lucas-Kanade optical flow follows two rows of points in the line. A smooth warp is fitted to their movements by
reweighted least squares, so that points that follow the footage count little. The warp has only eight numbers, so it
cannot turn one character into another.
"""

from typing import NamedTuple

import cv2
import numpy as np

from captions.video.pictures.picture import Image

WINDOW = 16  # Pixels around a point that the flow matches. OpenCV is twice as fast with a multiple of 8.
PYRAMID_LEVELS = 1  # Halvings. In a smaller image, characters are too alike.
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)  # Steps, and the pixels of a step that ends them.
MAX_COLUMNS = 14  # Of points.
ROW_PLACE = 0.4  # Half heights from the middle of the line to each row of points, which keeps them in the letters.
TOLERANCES = (4.0, 1.5, 0.7, 0.7)  # Pixels from the warp at which a point counts half, in each round of the fit.
STIFFNESS = np.diag([1e-3, 0.01, 0.05, 0.02])  # Of each term. It keeps the warp small where few points have ink.
MAX_ZOOM = 1.3  # Either way, in one step. The flow cannot measure more.


def _terms(x: Image, y: Image) -> Image:
    """For places from -1 to 1 along and across the line. The square has a mean of zero, so it shifts nothing."""
    return np.stack((np.ones_like(x), x, x * x - 1 / 3, y), -1)


class Warp(NamedTuple):
    """`weights` gives the pixels that each of the four terms moves a point, along and across a patch of this size."""

    weights: Image
    size: tuple[int, int]

    @property
    def shift(self) -> list[float]:
        return [float(pixels) for pixels in self.weights[0]]

    @property
    def zoom(self) -> list[float]:
        zooms = 1 + 2 * self.weights[1, 0] / self.size[0], 1 + 2 * self.weights[3, 1] / self.size[1]
        return [min(max(float(zoom), 1 / MAX_ZOOM), MAX_ZOOM) for zoom in zooms]

    @property
    def slope(self) -> float:
        return float(2 * self.weights[1, 1] / self.size[0])

    def undo(self, padded: Image) -> Image:
        """The middle of the padded patch, in the line's old shape."""
        width, height = self.size
        columns, rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
        x, y = (2 * columns + 1) / width - 1, (2 * rows + 1) / height - 1
        pad = (len(padded) - height) / 2
        by_column = (_terms(x, np.zeros_like(x)) @ self.weights + pad).T
        from_x = (columns + by_column[0]) + self.weights[3, 0] * y
        from_y = by_column[1] + (rows + self.weights[3, 1] * y)
        return cv2.remap(padded, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class Points:
    """The points of a line's patch that have ink around them."""

    def __init__(self, patch: Image, ink: Image, pad: int) -> None:
        height, width = patch.shape
        self._size, self._padded = (width, height), cv2.copyMakeBorder(patch, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
        columns = min(MAX_COLUMNS, 2 + 2 * width // height)
        shares = cv2.resize(ink.astype(np.float32), (columns, 2), interpolation=cv2.INTER_AREA)
        row, column = np.nonzero(shares >= shares.mean() / 2)
        x, y = (2 * column + 1) / columns - 1, (2 * row - 1) * ROW_PLACE
        self._terms = _terms(x, y)
        self._places = ((np.stack((x, y), -1) + 1) / 2 * self._size - 0.5 + pad).astype(np.float32)

    def warp_to(self, padded: Image) -> Warp:
        """The warp that takes the line to where it is in this padded patch."""
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._padded, padded, self._places, None, winSize=(WINDOW, WINDOW), maxLevel=PYRAMID_LEVELS, criteria=STOP
        )
        steps = (moved - self._places) * found
        errors = steps - np.sort(steps, 0)[len(steps) // 2]  # From the median step.
        for tolerance in TOLERANCES:
            trust = found / (1 + (errors * errors).sum(1, keepdims=True) / tolerance**2)
            weighted = (self._terms * trust).T
            weights = cv2.solve(weighted @ self._terms + STIFFNESS, weighted @ steps)[1]
            errors = steps - self._terms @ weights
        return Warp(weights.astype(np.float32), self._size)
