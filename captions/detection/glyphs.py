"""Finds single letters ("glyphs") by their ink, where the detector has outlined a line badly or only in part.

The detector expects a straight row of close letters. But the letters of one caption usually have one colour and sharp
edges, wherever they stand. The colour is taken from the strokes in the outline. Letters of many colours are found by
their saturation, or by their difference from the footage. Connected components of such an "ink" are then merged into
glyphs, each about a square.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from captions.geometry import Box
from captions.video.pictures.picture import Image, Picture, Strip, resized

OUTLINE_HEIGHT = 64  # Pixels to which a taller outline is shrunk.
MIN_PIXELS = 640 * 360  # The frame is shrunk no further, as an outline around an arc is far taller than a letter.
STROKE_SHARE, STROKE_PIXELS = 0.2, (5, 21)  # The widest stroke, in outline heights, and its limits in pixels.
MIN_CONTRAST = 70  # Levels between a stroke and what is on both sides of it.
STRONG = 0.7  # Share of the greatest contrast from which a pixel is surely in a stroke.
COLOUR_STEP = 24  # Levels of one bin in the histogram of the strokes' colours.
INK_TOLERANCE, PURE_TOLERANCE = 0.4, 0.17  # Shares of that contrast by which ink and pure ink may differ in brightness.
CHROMA_TOLERANCE = 45  # Levels. Video stores colour coarsely, so thin strokes take on that of the footage.
MIN_PURE = 0.35  # Share of a component that must be pure ink. Footage of a similar colour has less.
MIN_SHARPNESS = 0.55  # Mean step across a component's border, as a share of the contrast.
MIN_VIVID_SHARPNESS = 0.3  # The same for an ink of many colours, as colour has half the resolution.
MEDIAN_STEP, MEDIAN_SIZE = 8, 9  # The footage is the median of 9×9 cells of 8 pixels, which is wider than a letter.
FOREGROUND_WEIGHTS = np.full((1, 3), 0.8, np.float32)  # Of the differences in Y, U and V. Their sum must fit a byte.
WEAKEST_COLOUR = 0.7  # Share of the strongest letter's difference from the footage that is expected of the others.
MIN_AREA, MIN_SIZE = 5, 9  # Pixels of a component, and of a glyph's longer side.
MAX_COMPONENTS = 400  # More are a texture or a page of text.
SIZE_QUANTILE = 0.75  # Of the longer sides of the components in the outline, weighted by area: the glyph size.
MAX_GLYPH, MIN_GLYPH = 1.3, 0.45  # Glyph sizes. Parts are merged up to the first. Under the second is punctuation.
MAX_COMPONENT = 1.9  # Glyph sizes. A capital among small letters, or two letters that touch, can be this large.
MAX_PART_GAP = 0.3  # Glyph sizes between two parts of one glyph, such as an i and its dot.


Measure = Callable[[list[Image]], Image]  # From the planes of a picture to how much each pixel stands out.


class Glyphs(NamedTuple):
    """Boxes around the letters of one colour, and their typical longer side. Both are in pixels of the picture."""

    boxes: list[Box]
    size: float


class Ink(NamedTuple):
    """A colour in Y, U and V, and the levels by which strokes of that colour stand out.

    With a `measure`, that takes the place of Y, and the ink matches any colour for which it is as high.
    """

    colour: Image
    contrast: float
    measure: Measure | None

    def mask(self, yuv: Image, tolerance: float) -> Image:
        reach = np.array((tolerance * self.contrast, CHROMA_TOLERANCE, CHROMA_TOLERANCE))
        return cv2.inRange(yuv, self.colour - reach, self.colour + (255 if self.measure else reach))


def centre(box: Box) -> complex:
    """As a complex number, since steps between glyphs are compared by length and by angle."""
    return complex(box.x + box.width / 2, box.y + box.height / 2)


def square_at(point: complex, size: float) -> Box:
    return Strip(point.real, point.imag, size, size).box


def holds(strip: Strip, box: Box) -> bool:
    """Whether the centre of the box is in the strip."""
    return strip.holds(box.x + box.width / 2, box.y + box.height / 2)


def _scale(picture: Picture, outline: Strip) -> float:
    return min(1, max(OUTLINE_HEIGHT / outline.height, math.sqrt(MIN_PIXELS / picture.box.area)))


def _saturation(planes: list[Image]) -> Image:
    return cv2.max(*(cv2.convertScaleAbs(plane, alpha=2, beta=-256) for plane in planes[1:]))


def _foreground(planes: list[Image]) -> Image:
    """How far each pixel's colour is from the median of those around it, which is the footage."""
    yuv = cv2.merge(planes)
    height, width = yuv.shape[:2]
    small = resized(yuv, math.ceil(width / MEDIAN_STEP), math.ceil(height / MEDIAN_STEP))
    footage = cv2.resize(cv2.medianBlur(small, MEDIAN_SIZE), (width, height))
    return cv2.transform(cv2.absdiff(yuv, footage), FOREGROUND_WEIGHTS)


def _yuv(picture: Picture, box: Box, scale: float, measure: Measure | None) -> Image:
    size = (max(1, round(box.width * scale)), max(1, round(box.height * scale)))
    planes = [resized(plane, *size) for plane in picture.parts(box)]
    if measure:
        planes = [measure(planes), *np.zeros((2, *planes[0].shape), np.uint8)]
    return cv2.merge(planes)


def inks(picture: Picture, outline: Strip, any_colour: bool = False) -> Iterator[Ink]:
    """The commonest colour of light strokes, of dark ones and of vivid ones. One of them may be the letters' rim.

    With `any_colour`, a last ink matches whatever differs from the footage.
    """
    scale, box = _scale(picture, outline), outline.box.intersection(picture.box)
    if not box.area:
        return
    stroke = int(np.clip(STROKE_SHARE * outline.height * scale, *STROKE_PIXELS)) | 1
    kinds = [(cv2.MORPH_TOPHAT, None), (cv2.MORPH_BLACKHAT, None), (cv2.MORPH_TOPHAT, _saturation)]
    for operation, measure in [*kinds, (cv2.MORPH_TOPHAT, _foreground)] if any_colour else kinds:
        yuv = _yuv(picture, box, scale, measure)
        contrast = cv2.morphologyEx(cv2.extractChannel(yuv, 0), operation, np.ones((stroke, stroke), np.uint8))
        strong = contrast > max(MIN_CONTRAST, STRONG * float(contrast.max()))
        if np.count_nonzero(strong) > MIN_AREA:
            colours = yuv[strong]
            bins = (colours // COLOUR_STEP) @ np.array((256, 16, 1))
            commonest = bins == np.bincount(bins).argmax()
            colour = colours.min(0).astype(float) if measure else colours[commonest].mean(0)
            levels = float(contrast[strong][commonest].mean())
            if measure is _foreground:
                colour, levels = colour * WEAKEST_COLOUR, levels * WEAKEST_COLOUR
            yield Ink(colour, levels, measure)


def _components(yuv: Image, ink: Ink) -> Image:
    """The x, y, width, height and area of each component that has this colour throughout and a sharp border."""
    mask, square = ink.mask(yuv, INK_TOLERANCE), np.ones((3, 3), np.uint8)
    # On these sparse masks, this algorithm is faster than OpenCV's default.
    count, labels, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(mask, 8, cv2.CV_32S, cv2.CCL_GRANA)
    border = cv2.erode(mask, square) < mask
    steps = cv2.morphologyEx(cv2.extractChannel(yuv, 0), cv2.MORPH_GRADIENT, square)[border]
    owners, areas = labels[border], stats[:, cv2.CC_STAT_AREA]
    least = (MIN_VIVID_SHARPNESS if ink.measure else MIN_SHARPNESS) * ink.contrast
    sharp = np.bincount(owners, steps, count) > least * np.bincount(owners, minlength=count)
    pure = np.bincount(labels[ink.mask(yuv, PURE_TOLERANCE) > 0], minlength=count) > MIN_PURE * areas
    kept: Image = stats[sharp & pure & (areas >= MIN_AREA)]
    return kept


def _gaps(starts: Image, ends: Image) -> Image:
    """The distance between each two of these intervals, which is zero if they overlap."""
    distances: Image = np.maximum(starts[:, None] - ends, starts - ends[:, None]).clip(0)
    return distances


def _merged(parts: list[Box], size: float) -> list[Box]:
    """The closest parts are merged first, as long as the whole is no larger than a glyph."""
    x, y, width, height = np.array(parts).T
    gaps = np.hypot(_gaps(x, x + width), _gaps(y, y + height))
    pairs = np.argwhere(np.triu(gaps < MAX_PART_GAP * size, 1))
    owners, boxes = list(range(len(parts))), dict(enumerate(parts))
    for first, second in sorted(pairs.tolist(), key=lambda pair: gaps[pair[0], pair[1]]):
        kept, gone = owners[first], owners[second]
        both = Box.around((boxes[kept], boxes[gone]))
        if kept != gone and (max(both[2:]) <= MAX_GLYPH * size or both in (boxes[kept], boxes[gone])):
            boxes[kept] = both
            del boxes[gone]
            owners = [kept if owner == gone else owner for owner in owners]
    return list(boxes.values())


def find_glyphs(picture: Picture, ink: Ink, outline: Strip, window: Box) -> Glyphs:
    """The glyphs of this ink in the window that are about as large as those in the outline."""
    scale = _scale(picture, outline)
    stats = _components(_yuv(picture, window, scale, ink.measure), ink)
    if len(stats) > MAX_COMPONENTS:
        return Glyphs([], 0)
    parts = [Box(*box).moved(window.x, window.y) for box in (stats[:, :4] / scale).round().astype(int).tolist()]
    sides = stats[:, 2:4].max(1) / scale
    own = np.array([holds(outline, part) for part in parts], bool) & (sides < MAX_GLYPH * outline.height)
    if not own.any():
        return Glyphs([], 0)
    size = float(np.quantile(sides[own], SIZE_QUANTILE, weights=stats[own, 4], method="inverted_cdf"))
    if size * scale < MIN_SIZE:
        return Glyphs([], 0)
    parts = [part for part, side in zip(parts, sides, strict=True) if side < MAX_COMPONENT * size]
    return Glyphs([box for box in _merged(parts, size) if max(box[2:]) > MIN_GLYPH * size], size)
