"""The edge check: tells whether a line is still there, unchanged, and where it has moved."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from captions.video.picture import Image, Picture, Strip, resized

HEIGHT = 28  # Pixels to which a taller line is shrunk. The strokes of a dense Chinese character still stand apart.
STRONG = 0.6  # Share of the line's typical edge strength from which an edge is taken for ink.
NEW = 0.75  # The same for an edge that was not there before.
FAINTEST = 20  # Sobel units, a step of 5 levels: weaker edges are the noise of compression.
WINDOW = 0.5  # Line heights over which changes are summed: about one Latin letter.
BEYOND = 0.5  # Line heights past each end that are watched for a character being added.
FASTEST = 0.6  # Frame sizes a second that a line may move and still be followed.


class Likeness(NamedTuple):
    """The share of a line's edges that `held`, and that `changed` at each step along it and `BEYOND` its ends."""

    held: float
    changed: Image


def _gradient(patch: Image) -> tuple[Image, Image, Image]:
    """Both derivatives, and the square of the strength."""
    dx, dy = cv2.Sobel(patch, cv2.CV_32F, 1, 0), cv2.Sobel(patch, cv2.CV_32F, 0, 1)
    return dx, dy, dx * dx + dy * dy


def _typical(power: Image) -> float:
    flat = power[::2].ravel()
    return float(np.partition(flat, len(flat) * 93 // 100)[len(flat) * 93 // 100])


def _relief(patch: Image) -> Image:
    """The patch without its shading, for correlation."""
    return cv2.subtract(patch, cv2.blur(patch, (5, 5)), dtype=cv2.CV_32F)


class Edges:
    """A line's edges as they were when it was read.

    Only their directions are compared, since strengths change with the footage behind the line and as it fades.
    """

    def __init__(self, picture: Picture, strip: Strip) -> None:
        # Above and below, the detector leaves a margin in which there is only footage.
        self._margin = (BEYOND * strip.height, -0.12 * strip.height)
        self._scale = min(1, HEIGHT / (strip.height + 2 * self._margin[1]))
        powers = [_typical(_gradient(self._patch(picture, strip, plane=plane))[2]) for plane in range(3)]
        # Colour is coarser and noisier, so it is used only where brightness shows much less.
        self._plane = int(np.argmax(np.multiply(powers, (3, 1, 1))))
        self._remember(picture, strip)

    def _remember(self, picture: Picture, strip: Strip) -> None:
        self._place, self._reference = strip, self._patch(picture, strip)
        self._dx, self._dy, self._power = _gradient(self._reference)
        end = round(self._margin[0] * self._scale)
        typical = max(_typical(self._power[:, end : -end or None]), FAINTEST**2)
        self._ink, self._new = self._power > STRONG**2 * typical, NEW**2 * typical
        self._ink[:, :end] = self._ink[:, self._ink.shape[1] - end :] = False
        self._ink[:, ~self._inside(picture, strip, 1)] = False
        self._columns = self._ink.sum(0, np.float32)
        self._whole = self._inside(picture, strip, self._margin[0])

    def _inside(self, picture: Picture, strip: Strip, border: float) -> Image:
        """Which columns of the patch are at least this far from where the line would leave the frame."""
        along = np.linspace(-0.5, 0.5, self._reference.shape[1]) * (strip.length + 2 * self._margin[0])
        cos, sin, frame = math.cos(strip.angle), math.sin(strip.angle), picture.box
        place, size = (
            (strip.x + along * cos, frame.width) if abs(cos) > abs(sin) else (strip.y + along * sin, frame.height)
        )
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
        return (dot * np.abs(dot) > 0.5 * power * self._power) & (5 * dot > np.maximum(power, self._power)), power

    def compare(self, picture: Picture, strip: Strip, travelled: float = 0.0) -> Likeness:
        """A ticker that has `travelled` may have lost that much of its front behind a logo, and gained at its back."""
        agree, power = self._agreement(picture, strip)
        inked = self._columns
        lost = (self._ink & ~agree).sum(0, np.float32)
        gained = ((power > self._new) & ~agree & ~self._ink).sum(0, np.float32)
        judged = np.ones(len(lost), bool)
        if strip != self._place:
            judged = self._whole & self._inside(picture, strip, self._margin[0])
            shown = self._inside(picture, strip, 1)
            lost, inked = lost * shown, inked * shown
        window = np.ones(min(len(lost), max(1, round(WINDOW * len(agree)))), np.float32)
        # The floor keeps a few stray edges in a gap between words from counting as a whole character.
        whole = np.maximum(np.convolve(inked, window, "same"), 0.8 * len(window) * self._columns.mean() + 1)
        changed = np.convolve(lost + gained / 2, window, "same") / whole * judged
        if travelled:
            front_first = np.s_[:: -1 if travelled > 0 else 1]
            most = min(len(lost) - 1, round(abs(travelled) * self._scale) + 2 * len(agree))
            hidden = int(np.cumsum((lost - 0.4 * inked)[front_first][:most]).argmax())
            lost, inked = lost[front_first][hidden:], inked[front_first][hidden:]
            changed[front_first][: hidden + len(agree)] = changed[front_first][-2 * len(agree) :] = 0
        return Likeness(1 - float((lost.sum() + 1) / (inked.sum() + 1)), changed)

    def renew(self, picture: Picture, strip: Strip) -> None:
        """The line is known to be the same here, so edges that did not hold were the footage's."""
        held = self._ink & self._agreement(picture, strip)[0]
        self._remember(picture, strip)
        if (held & self._ink).sum() > self._ink.sum() / 3:
            self._ink &= held
            self._columns = self._ink.sum(0, np.float32)

    def _best(self, picture: Picture, strip: Strip, reference: Image, pad: int, zoom: float) -> Strip:
        scores = cv2.matchTemplate(_relief(self._patch(picture, strip, pad, zoom)), _relief(reference), cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(scores)[3]
        shift = []
        for place, row in ((x, scores[y]), (y, scores[:, x])):
            before, peak, after = row[place - 1 : place + 2].tolist() if 0 < place < 2 * pad else (0, 1, 0)
            fraction = (before - after) / (2 * (before - 2 * peak + after) - 1e-6)
            shift.append((place + fraction - pad) / (self._scale * zoom))
        return strip.slid(*shift)

    def nudge(self, picture: Picture, strip: Strip) -> Strip:
        """Where the line fits best, within a few pixels."""
        return self._best(picture, strip, self._reference, 4, 1)

    def seek(self, picture: Picture, strip: Strip, seconds: float) -> Strip:
        """Where the line fits best, as far as it can have gone in this time."""
        zoom = min(1, 12 / len(self._reference))
        small = resized(self._reference, *self._size(strip, zoom))
        reach = FASTEST * min(seconds, 0.25) * max(picture.box.width, picture.box.height)
        return self.nudge(picture, self._best(picture, strip, small, max(4, round(reach * self._scale * zoom)), zoom))
