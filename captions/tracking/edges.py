"""The edge check: tells whether a line is still there, unchanged, and where it has moved.

When a line is read, its patch of the frame is kept, and the strong Sobel edges in it are taken for ink. In a later
frame an edge is kept if its gradient points the same way. Lost and new edges are summed in a sliding window, which
shows which character changed. A line that has moved far is found by cross-correlation. Optical flow then fits it
exactly, also if it has grown, turned or bent. It is compared with the patch that was last read, not with the frame
before, so a slow change adds up.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from captions.tracking.warping import Points
from captions.video.pictures.picture import Image, Picture, Strip, resized

PATCH_HEIGHT = 28  # Pixels to which a taller line is shrunk. The strokes of a dense Chinese character stay apart.
END_MARGIN = 0.5  # Line heights past each end that are watched for an added character.
SIDE_MARGIN = 0.12  # Line heights cut off above and below, where the detector's outline holds only footage.
PLANE_WEIGHTS = (3, 1, 1)  # Of Y, U and V. Colour is coarser and noisier, so it is used only if it shows much more.
TYPICAL_PERCENTILE = 93  # Of a patch's edge strengths: the typical strength of its strokes.
MIN_STRENGTH = 20  # Sobel units, a step of 5 levels. Weaker edges are compression noise.
CLEAR_STRENGTH = 200  # The same from which brightness shows a line so well that its colour is not tried.
MAX_STRENGTH_RATIO = 5  # Between an edge and the one that it agrees with. A fade or new footage changes it less.
INK_STRENGTH = 0.6  # Share of the typical strength from which an edge is ink.
NEW_STRENGTH = 0.75  # The same for an edge that was not there before. It is higher, as moving footage adds edges.
WINDOW = 0.5  # Line heights over which changes are summed: about one Latin letter.
MIN_WINDOW_INK = 0.8  # Share of the mean ink that any window counts as having, so stray edges in a gap weigh little.
MIN_REFRESHED_INK = 1 / 3  # Share of the ink that must be left without the edges that belonged to the footage.
COVERED_LOSS = 0.4  # Share of their ink that a ticker's first columns must lose to count as behind a logo.
MAX_SPEED = 0.6  # Frame sizes a second that a line may move and still be followed.
MAX_SEARCH_SECONDS = 0.25  # Of such movement, which bounds the cost of a search.
SEARCH_HEIGHT = 12  # Pixels of the line in the coarse search.
MIN_SEARCH_RADIUS = 4  # Pixels of that search, each way.
MIN_CORRELATION = 0.3  # That the best place of that search needs to be looked at closely.
FIT_PADDING = 10  # Pixels around the patch, in which optical flow finds a line that is not quite at its place.
SAME_LEVEL = 8  # Levels by which no pixel of a patch may differ for it to be the one compared last.


class Comparison(NamedTuple):
    """The share of a line's edges that is `kept`, and the share `changed` at each column, end margins included."""

    kept: float
    changed: Image


def _gradient(patch: Image) -> tuple[Image, Image, Image]:
    """Both derivatives, and the power: the square of the edge strength."""
    dx, dy = (derivative.astype(np.float32) for derivative in cv2.spatialGradient(patch))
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


def _column_sums(mask: Image) -> Image:
    return cv2.reduce(mask.view(np.uint8), 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F).ravel()


class Edges:
    """A line's edges as they were when it was read.

    Only their directions are compared, since strengths change with the footage behind the line and as it fades.
    """

    def __init__(self, picture: Picture, strip: Strip) -> None:
        core = strip.grown_by_heights(END_MARGIN, -SIDE_MARGIN)
        self._core_share = core.length / strip.length, core.height / strip.height
        scale = min(1, PATCH_HEIGHT / core.height)
        self._size = max(3, round(core.length * scale)), max(3, round(core.height * scale))
        self._end = round(END_MARGIN * strip.height * scale)  # Columns of each end margin.
        self._along = np.linspace(-0.5, 0.5, self._size[0])
        self._plane = 0
        self.remember(picture, strip)
        if self._typical < CLEAR_STRENGTH**2:
            powers = [_typical(_gradient(self._patch(picture, strip, plane))[2]) for plane in range(3)]
            self._plane = int(np.argmax(np.multiply(powers, PLANE_WEIGHTS)))
            self.remember(picture, strip)

    def remember(self, picture: Picture, strip: Strip) -> None:
        """Compares with this view of the line from now on. Its text must be known to be the same."""
        self._place, self._reference = strip, self._patch(picture, strip, self._plane)
        self._dx, self._dy, self._power = _gradient(self._reference)
        end = self._end
        self._typical = typical = max(_typical(self._power[:, end : -end or None]), MIN_STRENGTH**2)
        self._ink, self._new_power = self._power > INK_STRENGTH**2 * typical, NEW_STRENGTH**2 * typical
        self._ink[:, :end] = self._ink[:, self._ink.shape[1] - end :] = False
        room = self._room(picture, strip)
        self._ink[:, room < 1] = False
        self._column_ink = _column_sums(self._ink)
        self._far_from_border = room > END_MARGIN * strip.height
        self._points: Points | None = None  # Made when the line first changes its shape.
        self._latest = strip, self._reference, Comparison(1, np.zeros(self._size[0], np.float32))

    def _room(self, picture: Picture, strip: Strip) -> Image:
        """For each column of the patch, the pixels to where the line would leave the frame."""
        length = strip.length * self._core_share[0]
        cos, sin = math.cos(strip.angle), math.sin(strip.angle)
        if abs(cos) > abs(sin):
            place, size = strip.x + self._along * (length * cos), picture.box.width
        else:
            place, size = strip.y + self._along * (length * sin), picture.box.height
        room: Image = np.minimum(place, size - place)
        return room

    def _patch(
        self, picture: Picture, strip: Strip, plane: int, pad: int = 0, size: tuple[int, int] | None = None
    ) -> Image:
        width, height = size or self._size
        along, across = self._core_share
        padded = strip.scaled(along * (1 + 2 * pad / width), across * (1 + 2 * pad / height))
        return padded.sample(picture.planes[plane], (width + 2 * pad, height + 2 * pad), 0.5 if plane else 1)

    def _agreement(self, patch: Image) -> tuple[Image, Image]:
        """Where edges point within 45 degrees of the old and are of similar strength; and their power."""
        dx, dy, power = _gradient(patch)
        dot = dx * self._dx + dy * self._dy
        same_direction = dot * dot > 0.5 * power * self._power  # cos² 45° = 0.5
        return same_direction & (MAX_STRENGTH_RATIO * dot > np.maximum(power, self._power)), power

    def compare(self, picture: Picture, strip: Strip, travelled: float = 0.0) -> Comparison:
        """A ticker that has `travelled` may have lost that much of its front behind a logo, and gained at its back."""
        patch = self._patch(picture, strip, self._plane)
        latest_strip, latest_patch, result = self._latest
        if travelled or strip != latest_strip or cv2.norm(patch, latest_patch, cv2.NORM_INF) > SAME_LEVEL:
            result = self._compare(patch, picture, strip, travelled)
            self._latest = strip, patch, result
        return result

    def _compare(self, patch: Image, picture: Picture, strip: Strip, travelled: float) -> Comparison:
        agree, power = self._agreement(patch)
        height, ink, differs = len(agree), self._column_ink, ~agree
        lost = _column_sums(self._ink & differs)
        gained = _column_sums((power > self._new_power) & differs & ~self._ink)
        judged: Image | bool = True
        if strip != self._place:
            room = self._room(picture, strip)
            judged = self._far_from_border & (room > END_MARGIN * strip.height)
            lost, ink = lost * (room > 1), ink * (room > 1)
        window = np.ones(min(len(lost), max(1, round(WINDOW * height))), np.float32)
        least = MIN_WINDOW_INK * len(window) * self._column_ink.sum() / len(ink) + 1
        window_ink = np.maximum(np.convolve(ink, window, "same"), least)
        changed = np.convolve(lost + gained / 2, window, "same") / window_ink * judged
        if travelled:
            front_first = np.s_[:: -1 if travelled > 0 else 1]
            columns = math.ceil(abs(travelled) / self._pixel(strip)[0])
            most = min(len(lost) - 1, columns + 2 * height)
            covered = int(np.cumsum((lost - COVERED_LOSS * ink)[front_first][:most]).argmax())
            lost, ink = lost[front_first][covered:], ink[front_first][covered:]
            reach = self._end + 2 * columns  # A line that has barely moved has all of its letters judged.
            changed[front_first][: covered + min(height, reach)] = changed[front_first][-min(2 * height, reach) :] = 0
        return Comparison(1 - float((lost.sum() + 1) / (ink.sum() + 1)), changed)

    def _pixel(self, strip: Strip) -> tuple[float, float]:
        """The size in the picture of one pixel of the patch, along and across the line."""
        core = strip.scaled(*self._core_share)
        return core.length / self._size[0], core.height / self._size[1]

    def refresh(self, picture: Picture, strip: Strip) -> None:
        """The line is known to be the same here, so the edges that it lost belonged to the footage."""
        kept = self._ink & self._agreement(self._patch(picture, strip, self._plane))[0]
        self.remember(picture, strip)
        if (kept & self._ink).sum() > MIN_REFRESHED_INK * self._ink.sum():
            self._ink &= kept
            self._column_ink = _column_sums(self._ink)

    def _best_shift(self, picture: Picture, strip: Strip, reference: Image, radius: int) -> tuple[Strip, float]:
        """The place where the reference matches best, and its normalised correlation there."""
        height, width = reference.shape
        patch = _high_pass(self._patch(picture, strip, self._plane, radius, (width, height)))
        reference = _high_pass(reference)
        scores = cv2.matchTemplate(patch, reference, cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(scores)[3]
        along, across = parabolic_peak(scores[y], x) - radius, parabolic_peak(scores[:, x], y) - radius
        core = strip.scaled(*self._core_share)
        correlation = scores[y, x] / (cv2.norm(reference) * cv2.norm(patch[y : y + height, x : x + width]) + 1)
        return strip.slid(along * core.length / width, across * core.height / height), float(correlation)

    def refine(self, picture: Picture, strip: Strip) -> Strip:
        """Where the line fits best, within a few pixels, if it has kept its shape."""
        return self._best_shift(picture, strip, self._reference, MIN_SEARCH_RADIUS)[0]

    def search(self, picture: Picture, strip: Strip, seconds: float) -> Strip | None:
        """About where the line is, as far as it can have gone in this time. None if nothing there is like it."""
        zoom = min(1, SEARCH_HEIGHT / len(self._reference))
        small = resized(self._reference, *(max(3, round(side * zoom)) for side in self._size))
        reach = MAX_SPEED * min(seconds, MAX_SEARCH_SECONDS) * max(picture.box.width, picture.box.height)
        radius = max(MIN_SEARCH_RADIUS, round(reach * zoom / self._pixel(strip)[1]))
        found, correlation = self._best_shift(picture, strip, small, radius)
        return found if correlation > MIN_CORRELATION else None

    def fit(self, picture: Picture, strip: Strip) -> tuple[Comparison, Strip]:
        """The comparison and the place of a line near this strip that may have grown, turned or bent."""
        padded = self._patch(picture, strip, self._plane, FIT_PADDING)
        self._points = self._points or Points(self._reference, self._ink, FIT_PADDING)
        warp = self._points.warp_to(padded)
        along, across = self._pixel(strip)
        strip = strip.slid(warp.shift[0] * along, warp.shift[1] * across).scaled(*warp.zoom)
        strip = strip._replace(angle=strip.angle + math.atan(warp.slope * across / along))
        return self._compare(warp.undo(padded), picture, strip, travelled=0), strip
