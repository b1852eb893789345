"""Grows or shrinks a piece of a line to the box around its letters. The papers are measured on such boxes.

Projections of the piece's own edges give the rows and columns of the line's dense middle. That must stand out from the
rows around it. The ink there, found by its brightness, then gives the exact box.
"""

import cv2
import numpy as np

from captions.geometry import Box
from captions.papers import ink
from captions.video.pictures.picture import Image

LOWEST = 6  # Pixels of the dense middle of the smallest line.
VALLEY = 0.3  # Share of a projection's peak below which a row parts two lines, or a line from the footage.
WORD_GAP = 1.0  # Line heights of empty columns that end a line.
OWN = 0.6  # Share of a line's typical edge strength from which an edge is taken to belong to it.
STEM = 0.3  # Share of a line's height that such edges must fill in a column that prolongs it.
DENSE = 0.16  # Share of a line's box that they must fill,
APART = 0.5  # and of that density which the rows just above and below it may have.
PURE = 0.4  # Share of a line's range of brightness, at either end, that counts as ink.
SPREAD = 0.4  # Share of its columns that ink must reach for its outline to be trusted.
SHORT = 4  # Line heights up to which a box without such ink is dropped.
RIM, RIM_PIXELS = 0.08, 1.3  # Line heights and pixels added to the ink's size, for its smoothed rim and its outline.
TYPICAL = 0.9  # Quantile of a box's edge strengths that is typical of its strokes.
DARKEST, LIGHTEST = 0.04, 0.96  # Quantiles that bound its range of brightness, without single stray pixels.
ROW_GAP = 0.08  # Line heights of weak rows that do not split a line, as between two level strokes.
MIDDLE_GAP = 1.3  # `WORD_GAP` in heights of the dense middle, which is lower than the whole line.
MIN_WIDTH = 0.7  # Heights of the dense middle: about one character.
ASCENDER = 0.6  # Those heights above and below it in which ink is sought.
STROKE_STEP = 0.35  # Share of a line's range of brightness that the side of a stroke steps by.
MIN_CROSSINGS, MIN_CROSSING_RATE = 3, 1.6  # Such sides that a row must cross: in all, and for each line height.
MAX_MISSING = 1.5  # Those heights by which ink may differ at an end. More means that it has run into the footage.


def runs(inked: Image, gap: float = 0) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values, counting those at most `gap` apart as one."""
    places = inked.nonzero()[0]
    if not len(places):
        return []
    breaks = (places[1:] - places[:-1] > gap + 1).nonzero()[0]
    starts, ends = [int(places[0]), *places[breaks + 1].tolist()], [*places[breaks].tolist(), int(places[-1])]
    return [(start, end + 1) for start, end in zip(starts, ends, strict=True)]


def _percentiles(image: Image, *shares: float) -> list[int]:
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).ravel().cumsum()
    return [int(counts.searchsorted(share * image.size)) for share in shares]


def _own_level(strength: Image, box: Box) -> float:
    return OWN * _percentiles(strength[box.slices], TYPICAL)[0]


def _refitted(strength: Image, box: Box) -> Box | None:
    """The line that the box is a piece of, by the projections of edges as strong as its own."""
    level = _own_level(strength, box)
    window = box.grown(0, box.height).intersection(Box.of(strength))
    rows, start, end = (strength[window.slices] > level).sum(1), box.y - window.y, box.bottom - window.y
    peaks = runs(rows > VALLEY * rows[start:end].mean(), max(1, ROW_GAP * box.height))
    top, bottom = max(peaks, key=lambda run: min(run[1], end) - max(run[0], start), default=(0, 0))
    top, height = window.y + top, bottom - top
    if height < LOWEST:
        return None
    # A post or a door frame goes on above or below the line, as no stroke does.
    depth = 3 + height // 3
    above, below = (strength[max(0, y) : max(0, y + depth)] > OWN * level for y in (top - depth - 1, top + height + 1))
    passing = np.convolve(np.maximum(above.sum(0), below.sum(0)) == depth, np.ones(3, bool))[1:-1]
    stems = ((strength[top : top + height] > level).sum(0) > STEM * height) & ~passing
    spans = [(a, b) for a, b in runs(stems, MIDDLE_GAP * height) if a < box.right and b > box.x]
    width = spans[-1][1] - spans[0][0] if spans else 0
    return Box(spans[0][0], top, width, height) if width >= MIN_WIDTH * height else None


def _stands_out(strength: Image, box: Box) -> bool:
    """Whether it is a peak between two valleys, which a patch of foliage is not."""
    level, depth = _own_level(strength, box), max(2, box.height // 5)
    density = float((strength[box.slices] > level).mean())
    tops = (box.y - depth - 1, box.bottom + 1)
    sides = (box._replace(y=top, height=depth).intersection(Box.of(strength)) for top in tops)
    return density > DENSE and all((strength[s.slices] > level).sum() <= APART * density * s.area for s in sides)


def has_strokes(grey: Image, box: Box) -> bool:
    """Whether its middle rows cross as many edges as those of a line do. A rail or a bright spot has few."""
    patch = grey[box.slices]
    dark, light = _percentiles(patch, DARKEST, LIGHTEST)
    middle = patch[box.height // 4 : box.height - box.height // 4].astype(np.int16)
    steps, least = middle[:, 2:] - middle[:, :-2], STROKE_STEP * (light - dark)
    crossings = sum(np.count_nonzero(edge[:, 1:] > edge[:, :-1]) for edge in (steps > least, steps < -least))
    return bool(crossings / len(middle) >= max(MIN_CROSSINGS, MIN_CROSSING_RATE * box.width / box.height))


def fitted(strength: Image, piece: Box) -> Box | None:
    """The dense middle of the whole line, or nothing if this is no line."""
    for _ in range(3):
        if not (box := _refitted(strength, piece)):
            return None
        if box == piece:
            break
        piece = box
    return piece if _stands_out(strength, piece) else None


def letters(grey: Image, strength: Image, box: Box) -> Box | None:
    """With the ascenders and descenders, which are too sparse to show in a projection."""
    window = box.grown(box.height, ASCENDER * box.height + 1).intersection(Box.of(grey))
    patch, core = grey[window.slices], box.moved(-window.x, -window.y)
    dark, light = _percentiles(patch[core.slices], DARKEST, LIGHTEST)
    margin = PURE * (light - dark)
    sharp = cv2.dilate(strength[window.slices], np.ones((3, 3), np.uint8)) > _own_level(strength, box)
    _, own = ink.ranked([patch > light - margin], [patch < dark + margin], core, sharp)[0]
    if ink.spread(own, core) < SPREAD:
        return box if box.width > SHORT * box.height else None
    inked = Box(*cv2.boundingRect(own.view(np.uint8))).moved(window.x, window.y)
    ends = ((inked.x, box.x), (inked.right, box.right))
    left, right = (exact if abs(exact - rough) < MAX_MISSING * box.height else rough for exact, rough in ends)
    rim = max(2, round(RIM_PIXELS + RIM * inked.height))
    line = Box(left - rim // 2, inked.y - rim // 2, right - left + rim, inked.height + rim).intersection(window)
    return line if line.height > LOWEST + 2 and line.width > line.height / 2 else None
