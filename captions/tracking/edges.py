"""The edge check: tells whether a line is still there, unchanged, and where it has moved.

When a line is read, its patch of the frame is kept, and the strong Sobel edges in it are taken for ink. In a later
frame an edge is kept if its gradient points the same way. Lost and new edges are summed in a sliding window, which
shows which character changed. A line that has moved is found by cross-correlation, first coarse and then fine.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from captions.video.picture import Image, Picture, Strip, resized

PATCH_HEIGHT = 28  # Pixels to which a taller line is shrunk. The strokes of a dense Chinese character stay apart.
END_MARGIN = 0.5  # Line heights past each end that are watched for an added character.
SIDE_MARGIN = 0.12  # Line heights cut off above and below, where the detector's outline holds only footage.
PLANE_WEIGHTS = (3, 1, 1)  # Of Y, U and V. Colour is coarser and noisier, so it is used only if it shows much more.
TYPICAL_PERCENTILE = 93  # Of a patch's edge strengths: the typical strength of its strokes.
MIN_STRENGTH = 20  # Sobel units, a step of 5 levels. Weaker edges are compression noise.
INK_STRENGTH = 0.6  # Share of the typical strength from which an edge is ink.
NEW_STRENGTH = 0.75  # The same for an edge that was not there before. It is higher, as moving footage adds edges.
WINDOW = 0.5  # Line heights over which changes are summed: about one Latin letter.
MIN_WINDOW_INK = 0.8  # Share of the mean ink that any window counts as having, so stray edges in a gap weigh little.
COVERED_LOSS = 0.4  # Share of their ink that a ticker's first columns must lose to count as behind a logo.
MAX_SPEED = 0.6  # Frame sizes a second that a line may move and still be followed.
MAX_SEARCH_SECONDS = 0.25  # Of such movement, which bounds the cost of a search.
SEARCH_HEIGHT = 12  # Pixels of the line in the coarse search.
REFINE_RADIUS = 4  # Pixels of the patch, each way, in the fine search.


class Comparison(NamedTuple):
    """The share of a line's edges that is `kept`, and the share `changed` at each column, end margins included."""

    kept: float
    changed: Image


def _gradient(patch: Image) -> tuple[Image, Image, Image]:
    """Both derivatives, and the power: the square of the edge strength."""
    dx, dy = cv2.Sobel(patch, cv2.CV_32F, 1, 0), cv2.Sobel(patch, cv2.CV_32F, 0, 1)
    return dx, dy, dx * dx + dy * dy


def _typical(power: Image) -> float:
    values = power[::2].ravel()
    rank = len(values) * TYPICAL_PERCENTILE // 100
    return float(np.partition(values, rank)[rank])


def _high_pass(patch: Image) -> Image:
    return cv2.subtract(patch, cv2.blur(patch, (5, 5)), dtype=cv2.CV_32F)


def parabolic_peak(scores: Image, index: int) -> float:
    """The place of the maximum at `index` to a fraction of a step, from a parabola through it and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return index
    before, peak, after = map(float, scores[index - 1 : index + 2])
    return index + (before - after) / (2 * (before - 2 * peak + after) - 1e-6)


class Edges:
    """A line's edges as they were when it was read.

    Only their directions are compared, since strengths change with the footage behind the line and as it fades.
    """

    def __init__(self, picture: Picture, strip: Strip) -> None:
        self._margin = (END_MARGIN * strip.height, -SIDE_MARGIN * strip.height)
        self._scale = min(1, PATCH_HEIGHT / strip.grown(*self._margin).height)
        powers = [_typical(_gradient(self._patch(picture, strip, plane=plane))[2]) for plane in range(3)]
        self._plane = int(np.argmax(np.multiply(powers, PLANE_WEIGHTS)))
        self._remember(picture, strip)

    def _remember(self, picture: Picture, strip: Strip) -> None:
        self._place, self._reference = strip, self._patch(picture, strip)
        self._dx, self._dy, self._power = _gradient(self._reference)
        end = round(self._margin[0] * self._scale)
        typical = max(_typical(self._power[:, end : -end or None]), MIN_STRENGTH**2)
        self._ink, self._new_power = self._power > INK_STRENGTH**2 * typical, NEW_STRENGTH**2 * typical
        self._ink[:, :end] = self._ink[:, self._ink.shape[1] - end :] = False
        self._ink[:, ~self._inside(picture, strip, 1)] = False
        self._column_ink = self._ink.sum(0, np.float32)
        self._far_from_border = self._inside(picture, strip, self._margin[0])

    def _inside(self, picture: Picture, strip: Strip, border: float) -> Image:
        """Which columns of the patch are at least this many pixels from where the line would leave the frame."""
        along = np.linspace(-0.5, 0.5, self._reference.shape[1]) * (strip.length + 2 * self._margin[0])
        cos, sin = math.cos(strip.angle), math.sin(strip.angle)
        if abs(cos) > abs(sin):
            place, size = strip.x + along * cos, picture.box.width
        else:
            place, size = strip.y + along * sin, picture.box.height
        inside: Image = (place > border) & (place < size - border)
        return inside

    def _size(self, strip: Strip, zoom: float) -> tuple[int, int]:
        core, scale = strip.grown(*self._margin), self._scale * zoom
        return max(3, round(core.length * scale)), max(3, round(core.height * scale))

    def _patch(self, picture: Picture, strip: Strip, pad: int = 0, zoom: float = 1, plane: int | None = None) -> Image:
        plane = self._plane if plane is None else plane
        core, (width, height) = strip.grown(*self._margin), self._size(strip, zoom)
        core = core.grown(pad * core.length / width, pad * core.height / height)
        return core.sample(picture.planes[plane], (width + 2 * pad, height + 2 * pad), 0.5 if plane else 1)

    def _agreement(self, picture: Picture, strip: Strip) -> tuple[Image, Image]:
        """Where edges point within 45 degrees of the old and neither is five times the stronger; and their power."""
        dx, dy, power = _gradient(self._patch(picture, strip))
        dot = dx * self._dx + dy * self._dy
        same_direction = dot * np.abs(dot) > 0.5 * power * self._power  # cos² 45° = 0.5
        return same_direction & (5 * dot > np.maximum(power, self._power)), power

    def compare(self, picture: Picture, strip: Strip, travelled: float = 0.0) -> Comparison:
        """A ticker that has `travelled` may have lost that much of its front behind a logo, and gained at its back."""
        agree, power = self._agreement(picture, strip)
        height, ink = len(agree), self._column_ink
        lost = (self._ink & ~agree).sum(0, np.float32)
        gained = ((power > self._new_power) & ~agree & ~self._ink).sum(0, np.float32)
        judged = np.ones(len(lost), bool)
        if strip != self._place:
            judged = self._far_from_border & self._inside(picture, strip, self._margin[0])
            visible = self._inside(picture, strip, 1)
            lost, ink = lost * visible, ink * visible
        window = np.ones(min(len(lost), max(1, round(WINDOW * height))), np.float32)
        least = MIN_WINDOW_INK * len(window) * self._column_ink.mean() + 1
        window_ink = np.maximum(np.convolve(ink, window, "same"), least)
        changed = np.convolve(lost + gained / 2, window, "same") / window_ink * judged
        if travelled:
            front_first = np.s_[:: -1 if travelled > 0 else 1]
            most = min(len(lost) - 1, round(abs(travelled) * self._scale) + 2 * height)
            covered = int(np.cumsum((lost - COVERED_LOSS * ink)[front_first][:most]).argmax())
            lost, ink = lost[front_first][covered:], ink[front_first][covered:]
            changed[front_first][: covered + height] = changed[front_first][-2 * height :] = 0
        return Comparison(1 - float((lost.sum() + 1) / (ink.sum() + 1)), changed)

    def refresh(self, picture: Picture, strip: Strip) -> None:
        """The line is known to be the same here, so the edges that it lost belonged to the footage."""
        kept = self._ink & self._agreement(picture, strip)[0]
        self._remember(picture, strip)
        if (kept & self._ink).sum() > self._ink.sum() / 3:
            self._ink &= kept
            self._column_ink = self._ink.sum(0, np.float32)

    def _best_match(self, picture: Picture, strip: Strip, reference: Image, radius: int, zoom: float) -> Strip:
        patch = self._patch(picture, strip, radius, zoom)
        scores = cv2.matchTemplate(_high_pass(patch), _high_pass(reference), cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(scores)[3]
        along, across = parabolic_peak(scores[y], x) - radius, parabolic_peak(scores[:, x], y) - radius
        return strip.slid(along / (self._scale * zoom), across / (self._scale * zoom))

    def refine(self, picture: Picture, strip: Strip) -> Strip:
        """Where the line fits best, within a few pixels."""
        return self._best_match(picture, strip, self._reference, REFINE_RADIUS, 1)

    def search(self, picture: Picture, strip: Strip, seconds: float) -> Strip:
        """Where the line fits best, as far as it can have gone in this time."""
        zoom = min(1, SEARCH_HEIGHT / len(self._reference))
        small = resized(self._reference, *self._size(strip, zoom))
        reach = MAX_SPEED * min(seconds, MAX_SEARCH_SECONDS) * max(picture.box.width, picture.box.height)
        radius = max(REFINE_RADIUS, round(reach * self._scale * zoom))
        return self.refine(picture, self._best_match(picture, strip, small, radius, zoom))
