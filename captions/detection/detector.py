"""Outlines the lines in part of a frame, with PP-OCRv6's detector (Liao et al., Differentiable Binarization, 2020).

The part is scaled so that its text has a fixed height. The model marks the core of each line, tile by tile if the part
is large. Each core gets a rectangle, which is enlarged ("unclipped") to the whole line. Words on one row or column are
then joined.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import cv2
import numpy as np

from captions import models
from captions.geometry import Box
from captions.process.isolation import pulse
from captions.video.pictures.picture import Image, Picture, Strip, with_contrast

TEXT_HEIGHT = 18  # Pixels to which text is scaled. Smaller is quicker, but close lines run together.
MAX_ZOOM = 2  # More enlargement adds no detail.
MAX_INPUT = 1280 * 736  # Pixels that the model sees at once. This bounds its memory.
MIN_SHARE = 0.7  # Of the wanted scale, down to which a part is shrunk to fit that. A larger one is seen in tiles.
TILE, OVERLAP = 832, 64  # Pixels of a tile's side, and of the context that is seen around it.
STRIDE = 32  # The model takes only sides that are multiples of this.
CORE_THRESHOLD = 0.3  # Probability above which a pixel is in the core of a line.
MIN_CORE_SCORE = 0.5  # Mean probability that a core needs.
MIN_CORE_AREA = 6  # Pixels. A smaller core is noise.
UNCLIP = 1.6  # The model marks a line shrunk by this times its area over its perimeter.
MAYBE_CHARACTER = 1.7  # Heights up to which an outline may be a single character.
ONE_CHARACTER = 1.4  # Heights up to which it surely is one.
MAX_RISE = 60  # Degrees up to which a rising line is read from the left. A steeper one is read from the top.
DOWN = math.pi / 2
WORD_GAP = 0.9  # Line heights up to which two pieces on one row are one line.
ALIGNED, UNALIGNED_GAP = 0.2, 0.4  # Line heights. A piece further off the row must be nearer, or it may be a badge.
MIN_HEIGHT_RATIO, MAX_HEIGHT_RATIO = 0.6, 1.6  # Of two such pieces. A word without ascenders is that much lower.
MIN_SLANT = 1.35  # Times taller that a level rectangle must be than a rotated one, as a level line's outline wavers.


def scale_for(box: Box, text_height: float) -> float:
    wanted = min(TEXT_HEIGHT / text_height, MAX_ZOOM)
    return min(wanted, max(math.sqrt(MAX_INPUT / box.area), MIN_SHARE * wanted))


def _cuts(length: int) -> list[tuple[int, int]]:
    """Equal parts of one side, each of which fits in a tile."""
    count = math.ceil(length / TILE)
    return list(pairwise(round(length * index / count / STRIDE) * STRIDE for index in range(count + 1)))


def _tiles(whole: Box) -> Iterator[tuple[Box, Box]]:
    """Each tile that the model sees, and the part of it for which its answer is kept."""
    for (top, bottom), (left, right) in product(_cuts(whole.height), _cuts(whole.width)):
        kept = Box(left, top, right - left, bottom - top)
        yield kept.grown(OVERLAP, OVERLAP).intersection(whole), kept


def _core_map(picture: Picture, box: Box, width: int, height: int) -> Image:
    """For each pixel of the box at this size, the probability that it is in a core, from 0 to 255."""
    whole = Box(0, 0, width, height)
    tiles = [(whole, whole)] if whole.area <= MAX_INPUT else list(_tiles(whole))
    probability = np.empty((height, width), np.uint8)
    step_x, step_y = box.width / width, box.height / height
    for seen, kept in tiles:
        left, top = int(seen.x * step_x), int(seen.y * step_y)
        part = Box(left, top, math.ceil(seen.width * step_x), math.ceil(seen.height * step_y)).moved(box.x, box.y)
        image = with_contrast(picture.bgr(part.intersection(box), (seen.width, seen.height)))
        answer = models.session(models.DETECTOR).run(None, models.paddle_input(image))[0][0, 0]
        probability[kept.slices] = 255 * answer[kept.moved(-seen.x, -seen.y).slices]
        pulse()
    return probability


def _cores(probability: Image) -> Iterator[Image]:
    """The outline of each core."""
    mask = (probability > 255 * CORE_THRESHOLD).view(np.uint8)
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(outline) >= MIN_CORE_AREA:
            box = Box(*cv2.boundingRect(outline))
            inside = cv2.fillPoly(np.zeros((box.height, box.width), np.uint8), [outline], 1, offset=(-box.x, -box.y))
            if cv2.mean(probability[box.slices], cv2.bitwise_and(inside, mask[box.slices]))[0] >= 255 * MIN_CORE_SCORE:
                yield outline


def detect(picture: Picture, box: Box, text_height: float) -> list[Strip]:
    return detect_at_scale(picture, box, scale_for(box, text_height))


def detect_at_scale(picture: Picture, box: Box, scale: float) -> list[Strip]:
    width, height = (max(1, round(side * scale / STRIDE)) * STRIDE for side in (box.width, box.height))
    steps = np.array((box.width / width, box.height / height), np.float32)
    strips = []
    for outline in _cores(_core_map(picture, box, width, height)):
        corners = (outline + np.array([(0, 0), (0, 1), (1, 0), (1, 1)])).reshape(-1, 2)
        strips.append(_strip((corners * steps).astype(np.float32)).moved(box.x, box.y))
    # Characters that stand alone in their rows may form a column, or be the two halves of one that belongs to a row.
    rows = _joined(strips)
    columns = _joined([_turned(s) if not s.angle and s.length < MAYBE_CHARACTER * s.height else s for s in rows])
    return _joined([_turned(s) if s.angle == DOWN and s.length < ONE_CHARACTER * s.height else s for s in columns])


def _turned(strip: Strip) -> Strip:
    """The same level or upright rectangle, read the other way."""
    return Strip(strip.x, strip.y, strip.height, strip.length, DOWN - strip.angle)


def _strip(points: np.ndarray) -> Strip:
    (x, y), (length, height), degrees = cv2.minAreaRect(points)
    if length < height:
        length, height, degrees = height, length, degrees + 90
    angle = math.radians((degrees + MAX_RISE) % 180 - MAX_RISE)
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    level = Strip((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    upright = _turned(level)
    rotated = _unclipped(upright if upright.height < MIN_SLANT * height else Strip(x, y, length, height, angle))
    is_character = rotated.length < ONE_CHARACTER * rotated.height  # One character alone has no direction.
    return _unclipped(level) if is_character or level.height < MIN_SLANT * height else rotated


def _unclipped(strip: Strip) -> Strip:
    margin = UNCLIP * strip.length * strip.height / (2 * (strip.length + strip.height))
    return strip.grown(margin, margin)


def _joined(strips: list[Strip]) -> list[Strip]:
    """Join the words and spaced-out characters that the model outlined one by one."""
    rows: list[Strip] = []
    for strip in sorted(strips, key=lambda s: s.x + s.y):
        for index, row in enumerate(rows):
            short, long = sorted((row, strip), key=lambda s: s.length)
            similar = MIN_HEIGHT_RATIO < short.height / long.height < MAX_HEIGHT_RATIO
            aligned = abs(long.offset(short)[1]) < ALIGNED * long.height
            if similar and long.gap(short) < (WORD_GAP if aligned else UNALIGNED_GAP) * long.height:
                rows[index] = long.joined(short)
                break
        else:
            rows.append(strip)
    return rows
