"""Connected components of directional edges, and their ten features. Jung, Yoon, Kim and Lee (2007), section 3.2.1."""

from typing import NamedTuple

import cv2
import numpy as np

from captions.papers.jung import directions
from captions.papers.jung.directions import BOTTOM, LEFT, RIGHT, STEPS, TOP
from captions.video.pictures.picture import Image


class Components(NamedTuple):
    """The edge pixels of a frame in the order of its rows: where each is, its directions, and its component."""

    y: Image
    x: Image
    bits: Image
    label: Image
    total: int
    shape: tuple[int, int]

    def image(self, values: Image) -> Image:
        """A picture with one of these values at each pixel."""
        picture = np.zeros(self.shape, values.dtype)
        picture[self.y, self.x] = values
        return picture

    def only(self, kept: Image) -> "Components":
        """The components for which `kept` is true, numbered anew."""
        on, numbers = kept[self.label], np.cumsum(kept) - 1
        return Components(self.y[on], self.x[on], self.bits[on], numbers[self.label[on]], int(kept.sum()), self.shape)

    def tally(self, bits: Image) -> Image:
        """For each component and direction, the number of pixels that have it."""
        counts = [np.bincount(self.label[bits & (1 << d) > 0], minlength=self.total) for d in range(8)]
        return np.stack(counts, axis=1)


def labelled(bits: Image) -> Components:
    """The 4-connected components of Eall (4)."""
    count, labels = cv2.connectedComponents(bits, connectivity=4)
    places = np.flatnonzero(bits > 0)
    y, x = np.divmod(places.astype(np.int32), np.int32(bits.shape[1]))
    return Components(y, x, bits.take(places), labels.take(places) - 1, count - 1, bits.shape)


def paired(parts: Components) -> Image:
    """The edges that face one of the opposite direction in their component, as the two sides of a stroke do."""
    bits = np.zeros_like(parts.bits)
    # A component spans fewer lines than it has pixels, so a line's number modulo that size names it.
    sizes = np.bincount(parts.label, minlength=parts.total).astype(np.int32)
    start, size = (np.cumsum(sizes) - sizes)[parts.label], sizes[parts.label]
    for direction, (dy, dx) in enumerate(STEPS[:4]):
        line = start + (parts.x * dy - parts.y * dx) % size
        both = np.uint8(1 << direction | 1 << direction + 4)
        seen = np.zeros(len(line), np.uint8)
        seen[line[parts.bits & (1 << direction) > 0]] = 1 << direction
        seen[line[parts.bits & (1 << direction + 4) > 0]] |= 1 << direction + 4
        bits |= (parts.bits & both) * (seen[line] == both)
    return parts.image(bits)


def closed(parts: Components) -> Components:
    """Those with edges in all eight directions, as the contour of a letter has."""
    return parts.only(parts.tally(parts.bits).min(1) > 0)


def candidates(bits: Image) -> Components:
    """CCsecond, without what cannot be a caption."""
    return closed(labelled(paired(labelled(bits))))


def _middles(parts: Components, upright: bool) -> tuple[Image, Image, Image]:
    """For each stroke that a row crosses, or a column: its component, its middle pixel and its width."""
    first, second = (1 << TOP, 1 << BOTTOM) if upright else (1 << LEFT, 1 << RIGHT)
    sides = np.flatnonzero(parts.bits & (first | second))
    if upright:
        sides = sides[np.argsort(parts.x[sides].astype(np.uint16), kind="stable")]
    a, b = sides[:-1], sides[1:]
    facing = np.flatnonzero((parts.bits[a] & first > 0) & (parts.bits[b] & second > 0))
    a, b = a[facing], b[facing]
    along, across = (parts.y, parts.x) if upright else (parts.x, parts.y)
    same = (across[a] == across[b]) & (parts.label[a] == parts.label[b])
    a, b = a[same], b[same]
    middle = (parts.y[a] + parts.y[b]) // 2 * parts.shape[1] + (parts.x[a] + parts.x[b]) // 2
    return parts.label[a], middle, along[b] - along[a]


def features(parts: Components, grey: Image) -> Image:
    """1–8: each refined direction's share of the component's edge pixels. 9 and 10: the standard deviation of the
    brightness midway between its left and right edges, and between its top and bottom edges.
    """
    refined = directions.refined(parts.image(parts.bits))[parts.y, parts.x]
    columns = [parts.tally(refined) / np.bincount(parts.label, minlength=parts.total)[:, None]]
    level, upright = _middles(parts, False), _middles(parts, True)
    _, i, j = np.intersect1d(level[1], upright[1], assume_unique=True, return_indices=True)
    wider = level[2][i] > upright[2][j]  # A pixel in the middle of both counts for the narrower stroke.
    for (label, middle, _), dropped in ((level, i[wider]), (upright, j[~wider])):
        label, brightness = np.delete(label, dropped), grey.take(np.delete(middle, dropped)).astype(np.float64)
        count, total, squares = (np.bincount(label, brightness**power, parts.total) for power in range(3))
        columns.append(np.sqrt(np.maximum(squares * count - total**2, 0)) / np.maximum(count, 1))
    return np.column_stack(columns).astype(np.float32)
