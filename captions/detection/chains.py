"""Puts glyphs in reading order, and lays them out as the level line of close letters that the recogniser expects.

A chain goes from glyph to glyph in steps of similar length and direction. Its letters either stand upright (spaced
out, in stairs, stacked, on a wave) or turn with it (on an arc). Letters that alternate between two rows (a zigzag) are
ordered from left to right instead. Each case has its own layout.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from captions.detection.glyphs import Glyphs, centre, holds, square_at
from captions.geometry import Box
from captions.video.pictures.picture import Image, Picture, Strip

MAX_FIRST_STEP = 7  # Glyph sizes between the centres of the first two glyphs.
MAX_STEP = 2.7  # Times the median step so far: a space between words, or one glyph that was not found.
MAX_TURN, MAX_FAR_TURN = math.radians(70), math.radians(25)  # Between two steps. A wave turns sharply,
FAR = 3  # but letters that are more glyph sizes apart than this read as a line only if it is nearly straight.
TURN_COST = 1.0  # Share by which a step counts as longer for each radian that it turns.
ROW_PREFERENCE = 0.6  # The same for a first step straight down, so that two spaced rows are not read as columns.
STEEP = math.radians(65)  # A chain that is steeper is read from the top, and any other from the left.
MAX_OFFSET = 0.3  # Glyph sizes by which the centres of a straight chain may leave its line, as a p and an h do.
MAX_UNEVEN = 0.3  # Standard deviation of the steps over their mean, for letters that were set evenly.
MIN_BEND = 0.35  # Glyph sizes by which a curve must leave its chord for the letters to be turned with it.
BESIDE, MAX_BESIDE = 1.5, 0.45  # Glyph sizes to another glyph, and the share of a chain that may have one so near.
CLOSE_GAP = 0.45  # Glyph sizes of the median gap up to which a straight row needs no layout.
LINE_HEIGHT, RIM = 1.45, 0.1  # Glyph sizes of the line that is laid out, and of the picture kept around each glyph.
WORD_STEP, SPACE_WIDTH = 1.45, 0.7  # A gap of this many median gaps is a space, which gets this many glyph sizes.
SPACE_STEP = 1.7  # So is a step of this many median steps, between letters that stand apart.
END_MARGIN = 0.8  # Glyph sizes by which a curve goes on past the centres of its end glyphs.
ROW_DISTANCE = 2.0  # Glyph sizes by which the two rows of a zigzag may be apart.
MIN_ZIGZAG = 4  # Glyphs. Three may be a word with a raised letter.
MIN_ALTERNATING = 0.6  # Share of a zigzag's steps that change rows. Tall and low letters of one row do so less often.
MIN_ADVANCE, MAX_STACKED = 0.3, 0.15  # Glyph sizes of a step to the right, and the share of steps that may be shorter.
ZIGZAG_MARGIN = 0.3  # Glyph sizes of the picture that are read past each end of a zigzag.
MAX_DEGREE = 7  # Of the polynomial curve. It is enough for a circle, or two waves.


class Layout(NamedTuple):
    """A level BGR line, and for each of its columns the point of the picture that it shows, as x + iy."""

    image: Image
    points: Image


@dataclass(frozen=True)
class Chain:
    """Glyphs in reading order, and their typical longer side. It is `crowded` if others stand right beside them."""

    boxes: list[Box]
    size: float
    crowded: bool
    is_zigzag: bool = False

    @cached_property
    def centres(self) -> Image:
        return np.array([centre(box) for box in self.boxes])

    @property
    def direction(self) -> float:
        """In radians, as a strip's angle."""
        return cmath.phase(centre(self.boxes[-1]) - centre(self.boxes[0]))

    @property
    def gaps(self) -> list[float]:
        return [max(b.x - a.right, a.x - b.right, b.y - a.bottom, a.y - b.bottom) for a, b in pairwise(self.boxes)]

    @property
    def surroundings(self) -> Box:
        """Where further glyphs of it could be."""
        reach = MAX_STEP * max(self.size, float(np.median(np.abs(np.diff(self.centres)))))
        return Box.around(self.boxes).grown(reach, reach)

    @cached_property
    def is_bent(self) -> bool:
        if len(self.boxes) < 3 or self.is_zigzag:
            return False
        across = (_curve(self) / cmath.rect(1, self.direction)).imag
        return bool(np.ptp(across) > MIN_BEND * self.size)

    @property
    def is_smooth(self) -> bool:
        """Whether every glyph is on one curve. Spots in the footage, or letters of two rows, are not."""
        return bool(np.abs(_curve(self) - self.centres[:, None]).min(1).max() < MAX_OFFSET * self.size)

    @property
    def is_even(self) -> bool:
        steps = np.abs(np.diff(self.centres))
        return bool(steps.std() < MAX_UNEVEN * steps.mean())

    @property
    def is_level(self) -> bool:
        return bool(np.ptp(self.centres.imag) < 2 * MAX_OFFSET * self.size)

    @property
    def is_close(self) -> bool:
        return median(self.gaps) < CLOSE_GAP * self.size

    @property
    def is_plain(self) -> bool:
        """Whether it is a level row of close letters, such as the detector outlines well."""
        return self.is_level and self.is_close and not (self.is_bent or self.is_zigzag)


def _extend(chain: list[Box], free: list[Box], size: float) -> None:
    """Moves glyphs from `free` to the end of the chain, for as long as one fits."""
    while True:
        steps = [centre(b) - centre(a) for a, b in pairwise(chain)]
        reach = MAX_STEP * max(size, median(map(abs, steps)))
        costs, end = {}, centre(chain[-1])
        for box in free:
            if abs(step := centre(box) - end) >= reach:
                continue
            turn = abs(cmath.phase(step * steps[-1].conjugate()))
            if turn < (MAX_TURN if abs(step) < FAR * size else MAX_FAR_TURN):
                costs[box] = abs(step) * (1 + TURN_COST * turn)
        if not costs:
            return
        chain.append(min(costs, key=costs.__getitem__))
        free.remove(chain[-1])


def _chain_from(first: Box, glyphs: Glyphs) -> list[Box]:
    def cost(box: Box) -> float:
        step = centre(box) - centre(first)
        return abs(step) + ROW_PREFERENCE * abs(step.imag)

    free = [box for box in glyphs.boxes if box != first]
    second = min(free, key=cost, default=None)
    if not second or abs(centre(second) - centre(first)) > MAX_FIRST_STEP * glyphs.size:
        return [first]
    chain = [first, second]
    free.remove(second)
    for _ in ("forwards", "backwards"):
        _extend(chain, free, glyphs.size)
        chain.reverse()
    return chain


def _opened(chain: list[Box]) -> list[Box]:
    """A chain around a circle starts after its widest gap. In any other, that is the gap between its ends."""
    steps = [abs(centre(b) - centre(a)) for a, b in pairwise([chain[-1], *chain])]
    start = steps.index(max(steps))
    return chain[start:] + chain[:start]


def chain_through(outline: Strip, glyphs: Glyphs) -> Chain | None:
    """The chain with the most glyphs in the outline."""
    own = [box for box in glyphs.boxes if holds(outline, box)]
    chains: list[list[Box]] = []
    for first in sorted(own, key=lambda box: -box.area):
        if not any(first in chain for chain in chains):
            chains.append(_chain_from(first, glyphs))
    boxes = max(chains, key=lambda chain: sum(box in own for box in chain), default=[])
    if len(boxes) < 2:
        return None
    boxes = _opened(boxes)
    whole = centre(boxes[-1]) - centre(boxes[0])
    forwards = whole.imag if abs(whole.imag) > math.sin(STEEP) * abs(whole) else whole.real
    others = np.array([centre(box) for box in glyphs.boxes if box not in boxes])
    crowded = np.mean([(np.abs(others - centre(box)) < BESIDE * glyphs.size).any() for box in boxes]) > MAX_BESIDE
    return Chain(boxes if forwards > 0 else boxes[::-1], glyphs.size, bool(crowded))


def _is_zigzag(boxes: list[Box], size: float) -> bool:
    """Whether glyphs in order from the left go up and down in turn. In two real rows, they stand above each other."""
    steps = np.diff([centre(box) for box in boxes])
    if len(boxes) < MIN_ZIGZAG or np.mean(steps.real < MIN_ADVANCE * size) > MAX_STACKED:
        return False
    jumps = np.sign(steps.imag[np.abs(steps.imag) > MAX_OFFSET * size])
    return bool(np.count_nonzero(np.diff(jumps)) + 1 > MIN_ALTERNATING * len(steps))


def zigzag_through(outline: Strip, glyphs: Glyphs) -> Chain | None:
    """The zigzag with the most glyphs in the outline. Its other row may be above the outline, or below."""
    reach, zigzags = ROW_DISTANCE * glyphs.size, []
    for top, bottom in ((reach, outline.height / 2), (outline.height / 2, reach), (reach, reach)):
        band = [box for box in glyphs.boxes if -top < centre(box).imag - outline.y < bottom]
        runs: list[list[Box]] = []
        for box in sorted(band, key=lambda box: centre(box).real):
            if not runs or box.x - runs[-1][-1].right > MAX_STEP * glyphs.size:
                runs.append([])
            runs[-1].append(box)
        zigzags += [run for run in runs if any(holds(outline, box) for box in run) and _is_zigzag(run, glyphs.size)]
    return Chain(max(zigzags, key=len), glyphs.size, crowded=False, is_zigzag=True) if zigzags else None


def chains_through(outline: Strip, glyphs: Glyphs) -> list[Chain]:
    return [chain for chain in (zigzag_through(outline, glyphs), chain_through(outline, glyphs)) if chain]


def with_gaps_filled(chain: Chain, frame: Box) -> Chain:
    """With a box wherever evenly spaced letters would have one more, since a letter can merge with the footage."""
    if chain.is_zigzag:
        return _with_rows_filled(chain, frame)
    centres = chain.centres
    steps = np.diff(centres)
    step = float(np.quantile(np.abs(steps), 0.5, method="lower"))
    box_at = partial(square_at, size=chain.size)
    boxes = [box_at(centres[0] - step * np.sign(steps[0])), chain.boxes[0]]
    for start, end, box in zip(centres, centres[1:], chain.boxes[1:], strict=False):
        between = np.linspace(start, end, round(abs(end - start) / max(step, 1)) + 1)[1:-1]
        boxes += [*map(box_at, between), box]
    boxes.append(box_at(centres[-1] + step * np.sign(steps[-1])))
    return replace(chain, boxes=[box for box in boxes if box in chain.boxes or frame.holds(box)])


def _with_rows_filled(zigzag: Chain, frame: Box) -> Chain:
    """With a box in the other row at both ends, and between two glyphs of one row."""
    centres = zigzag.centres
    step, (upper, lower) = np.median(np.diff(centres.real)), np.quantile(centres.imag, (0.25, 0.75))

    def opposite(point: complex) -> Box:
        return square_at(complex(point.real, upper if point.imag > (upper + lower) / 2 else lower), zigzag.size)

    added = [opposite(centres[0] - step), opposite(centres[-1] + step)]
    added += [opposite((a + b) / 2) for a, b in pairwise(centres) if abs(a.imag - b.imag) < (lower - upper) / 2]
    return replace(zigzag, boxes=sorted([*zigzag.boxes, *filter(frame.holds, added)], key=lambda box: centre(box).real))


def _upright(picture: Picture, chain: Chain) -> Layout:
    """The glyphs cut out and set side by side."""
    rim, row = max(2, RIM * chain.size), chain.centres.imag.mean()
    boxes = [box.grown(rim, rim).intersection(picture.box) for box in chain.boxes]
    word_gap = WORD_STEP * max(median(chain.gaps), rim) + rim
    steps = np.abs(np.diff(chain.centres))
    is_space = (np.array(chain.gaps) > word_gap) | ((steps > SPACE_STEP * np.median(steps)) & (not chain.is_close))
    spaces = (is_space * round(SPACE_WIDTH * chain.size)).tolist()
    # On a level row the letters keep their heights, which tell a p from a P.
    tops = [box.y - row if chain.is_level else -box.height / 2 for box in boxes]
    reach = max(LINE_HEIGHT * chain.size / 2, *(max(-top, top + b.height) for top, b in zip(tops, boxes, strict=True)))
    patches = [picture.bgr(box) for box in boxes]
    fill = np.median(np.concatenate([patch[[0, -1]].reshape(-1, 3) for patch in patches]), 0).tolist()
    end, parts, points = round(2 * rim), [], []
    for index, (box, top, patch, space) in enumerate(zip(boxes, tops, patches, [*spaces, end], strict=True)):
        above, left = int(reach + top), 0 if index else end
        below = math.ceil(2 * reach) - above - box.height
        parts.append(cv2.copyMakeBorder(patch, above, below, left, space, cv2.BORDER_CONSTANT, value=fill))
        points.append(box.x + np.arange(-left, box.width + space) + 1j * centre(box).imag)
    return Layout(np.hstack(parts), np.concatenate(points))


def _curve(chain: Chain) -> Image:
    """Points one pixel apart on a smooth curve through the glyphs."""
    centres = chain.centres
    places = np.cumsum(np.abs(np.diff(centres, prepend=centres[0])))
    degree = min(MAX_DEGREE, 2 + len(centres) // 5)
    fitted = np.polynomial.Polynomial.fit(places, centres, degree)(np.arange(places[-1]))
    # A polynomial is useless beyond its points, so the ends go straight on.
    margin = np.arange(1, END_MARGIN * chain.size)
    before, after = np.sign(fitted[0] - fitted[1]), np.sign(fitted[-1] - fitted[-2])
    return np.concatenate([fitted[0] + before * margin[::-1], fitted, fitted[-1] + after * margin])


def _staircase(zigzag: Chain) -> Image:
    """A point for each column, at the height of the nearest glyph."""
    boxes, margin = zigzag.boxes, ZIGZAG_MARGIN * zigzag.size
    columns = np.arange(boxes[0].x - margin, boxes[-1].right + margin)
    borders = sorted((a.right + b.x) / 2 for a, b in pairwise(boxes))
    points: Image = columns + 1j * zigzag.centres.imag[np.searchsorted(borders, columns)]
    return points


def _straightened(picture: Picture, points: Image, directions: Image | int, height: float) -> Layout:
    """The band along these points, unrolled. The line runs in one of the `directions` at each."""
    across = np.arange(round(height))[:, None] - height / 2
    grid = points + 1j * directions * across
    x, y = grid.real.astype(np.float32), grid.imag.astype(np.float32)
    box = Box(*cv2.boundingRect(np.dstack([x, y]).reshape(-1, 2))).grown(1, 1).intersection(picture.box)
    image = cv2.remap(picture.bgr(box), x - box.x, y - box.y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return Layout(image, points)


def layouts(picture: Picture, chain: Chain) -> Iterator[Layout]:
    """The ways in which the chain may be meant to be read. In a block of text, only a smooth curve is a line."""
    if chain.is_zigzag:
        yield _straightened(picture, _staircase(chain), 1, LINE_HEIGHT * chain.size)
        return
    if chain.is_bent and (not chain.crowded or chain.is_smooth):
        curve = _curve(chain)
        yield _straightened(picture, curve, np.sign(np.gradient(curve)), LINE_HEIGHT * chain.size)
    if not chain.crowded:
        yield _upright(picture, chain)
