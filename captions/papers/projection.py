"""Cuts the places that a method has marked into single lines, by the peaks and valleys of their edges' projections.

Song and Jung both take this step from Lyu, Song and Cai, "A Comprehensive Method for Multilingual Video Text
Detection, Localization, and Extraction" (2005), and give only its outline. The thresholds are ours.
"""

from collections.abc import Iterator
from functools import reduce

import cv2
import numpy as np

from captions.geometry import Box
from captions.papers import outlines
from captions.papers.gradients import sobel
from captions.papers.outlines import LOWEST, VALLEY, WORD_GAP, runs
from captions.video.pictures.picture import Image

LEVELS = (130, 85, 50)  # Edge strengths tried in turn. At the highest, most footage falls away from around a caption.
BORDER_LENGTH = 49  # Pixels from which a level edge is the border of a banner, and no stroke.
MAX_DEPTH = 6  # Depth of the recursion.
SMALLEST = 120  # Pixels of a piece that is worth fitting a line to,
FILLED = 0.2  # and the share of them that must be edges.
MARKED = 0.4  # Share of a line that the method must have marked.


def bands(profile: Image, offset: int = 0) -> Iterator[tuple[int, int]]:
    """The rows around the highest peak of a projection, then those around the peaks on either side."""
    if len(profile) >= LOWEST and profile[peak := int(profile.argmax())]:
        top, bottom = next(run for run in runs(profile > VALLEY * profile[peak], 1) if peak < run[1])
        yield offset + top, offset + bottom
        yield from bands(profile[:top], offset)
        yield from bands(profile[bottom:], offset + bottom)


def cut(edges: Image, box: Box, depth: int = MAX_DEPTH) -> Iterator[Box]:
    """Cuts the box into rows and those into columns, and each piece again, until none can be cut."""
    part = edges[box.slices]
    for top, bottom in bands(part.sum(1)):
        if bottom - top >= LOWEST:
            for left, right in runs(part[top:bottom].max(0), WORD_GAP * (bottom - top)):
                piece = Box(box.x + left, box.y + top, right - left, bottom - top)
                if piece.area >= SMALLEST:
                    is_final = piece == box or not depth
                    yield from [piece] if is_final else cut(edges, piece, depth - 1)


def regions(marks: Image, reach: int = 1) -> list[Box]:
    """The rectangle around each component of a map, joining those up to `reach` cells apart along a row."""
    joined = cv2.dilate(marks.view(np.uint8), np.ones((1, reach), np.uint8))
    return [Box(*cv2.boundingRect(c)) for c in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]


def stretched(marks: Image, shape: tuple[int, ...]) -> Image:
    return cv2.resize(marks.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)


def fused(maps: list[Image]) -> Image:
    """The union of maps of one frame, at the size of the finest."""
    return reduce(np.logical_or, (stretched(marks, max(other.shape for other in maps)) for marks in maps))


def _pieces(edges: Image) -> list[Box]:
    """Longest first."""
    half = [(side + 1) // 2 for side in edges.shape[::-1]]
    cells = cv2.resize(edges.view(np.uint8) * np.uint8(255), half, interpolation=cv2.INTER_AREA) > 0
    places = (Box(*(2 * side for side in box)) for box in regions(cells, reach=7) if 2 * box.height > LOWEST)
    pieces = (piece for place in places if place.area > 2 * SMALLEST for piece in cut(edges, place))
    kept = (p for p in pieces if p.width > p.height / 2 and np.count_nonzero(edges[p.slices]) > FILLED * p.area)
    return sorted(kept, key=lambda piece: -piece.width)


def lines(grey: Image, marks: Image) -> list[Box]:
    """The lines in the marked places. `marks` covers the whole frame, at any size."""
    marked = stretched(marks, grey.shape)
    border = np.ones((1, BORDER_LENGTH), np.uint8)
    strength = cv2.morphologyEx(cv2.convertScaleAbs(sobel(grey)), cv2.MORPH_TOPHAT, border)
    remaining = strength * marked
    found: list[Box] = []

    def is_new(box: Box) -> bool:
        return not any(box.intersection(line).area > box.area / 2 for line in found)

    for level in LEVELS:
        for piece in filter(is_new, _pieces(remaining > level)):
            box = outlines.fitted(strength, piece)
            if box and marked[box.slices].mean() > MARKED:
                remaining[box.slices] = 0
                line = outlines.letters(grey, strength, box)
                if line and is_new(line) and outlines.has_strokes(grey, line):
                    found.append(line)
    return found
