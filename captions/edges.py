"""The edge check: tells whether a line is still there, unchanged, and where it has moved."""

from typing import NamedTuple

import cv2
import numpy as np

from captions.picture import Image, Picture, Strip

HEIGHT = 28  # Pixels to which a taller line is shrunk. The strokes of a dense Chinese character still stand apart.
STRONG = 0.5  # Share of the line's typical edge strength from which an edge is taken for ink.
WINDOW = 0.5  # Line heights over which changes are summed: about one Latin letter.
FASTEST = 0.6  # Frame sizes a second that a line may move and still be followed.


class Likeness(NamedTuple):
    """The share of a line's edges that `held`, and the share that `changed` in the character that changed most."""

    held: float
    changed: float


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
        # The detector leaves a margin, in which there is only footage.
        self._margin = (-0.08 * strip.height, -0.12 * strip.height)
        self._scale = min(1, HEIGHT / (strip.height + 2 * self._margin[1]))
        powers = [_typical(_gradient(self._patch(picture, strip, plane=plane))[2]) for plane in range(3)]
        # Colour is coarser and noisier, so it is used only where brightness shows much less.
        self._plane = int(np.argmax(np.multiply(powers, (3, 1, 1))))
        self._reference = self._patch(picture, strip)
        self._dx, self._dy, self._power = _gradient(self._reference)
        self._strong = max(STRONG**2 * powers[self._plane], 100)
        self._ink = self._power > self._strong
        self._columns = self._ink.sum(0, np.float32)

    def _patch(self, picture: Picture, strip: Strip, pad: int = 0, zoom: float = 1, plane: int | None = None) -> Image:
        plane = self._plane if plane is None else plane
        core, scale = strip.grown(*self._margin), self._scale * zoom
        width, height = max(3, round(core.length * scale)), max(3, round(core.height * scale))
        core = core.grown(pad * core.length / width, pad * core.height / height)
        return core.sample(picture.planes[plane], (width + 2 * pad, height + 2 * pad), 0.5 if plane else 1)

    def compare(self, picture: Picture, strip: Strip, travelled: float = 0.0) -> Likeness:
        """A line that has `travelled` along itself may have lost that much of its front behind a border."""
        dx, dy, power = _gradient(self._patch(picture, strip))
        dot = dx * self._dx + dy * self._dy
        # Within 45 degrees, and neither edge five times as strong as the other.
        agree = (dot * np.abs(dot) > 0.5 * power * self._power) & (25 * dot > 5 * np.maximum(power, self._power))
        ink = self._ink | (power > 1.5 * self._strong)
        held, changed, total = ((m).sum(0, np.float32) for m in (self._ink & agree, ink & ~agree, ink))
        window = np.ones(min(len(total), max(1, round(WINDOW * len(dx)))), np.float32)
        # The floor keeps a few stray edges in a gap between words from counting as a whole character.
        floor = 0.7 * len(window) * self._columns.mean() + 1
        shares = np.convolve(changed, window, "same") / np.maximum(np.convolve(total, window, "same"), floor)
        columns, order = self._columns, slice(None, None, -1 if travelled > 0 else 1)
        if travelled:
            most = min(len(columns) - 1, round(abs(travelled) * self._scale) + len(dx))
            lost = np.flatnonzero(shares[order][:most] > 0.3)
            kept = slice(min(most, lost[-1] + len(window)) if len(lost) else 0, -len(dx) if len(columns) > most + 2 * len(dx) else None)
            held, columns, shares = held[order][kept], columns[order][kept], shares[order][kept]
        return Likeness(float(held.sum() / max(1, columns.sum())), float(shares.max()))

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
        height, width = self._reference.shape
        zoom = min(1, 12 / height)
        small = cv2.resize(self._reference, (max(3, round(width * zoom)), max(3, round(height * zoom))))
        reach = FASTEST * min(seconds, 0.25) * max(picture.box.width, picture.box.height)
        return self.nudge(picture, self._best(picture, strip, small, max(4, round(reach * self._scale * zoom)), zoom))
