"""Lays a transparent picture on a background against which its text shows.

A viewer's page may be of any colour, so the background is the grey that differs most from what borders the transparent
parts. Programs that ignore transparency show the colours under those parts, so their detail is kept, but faint.
"""

import cv2
import numpy as np

from captions.video.pictures.picture import Image

BLACK, WHITE, NEUTRAL = 16, 235, 128  # Luma in video range, and chroma without colour.
CLEAR_ALPHA = 8  # Up to this opacity a pixel counts as fully transparent. Compression leaves some noise.
BORDER = np.ones((7, 7), np.uint8)  # Reaches past a letter's outline to its filling.
HIDDEN_CONTRAST = 0.35  # Share of their contrast that the colours under transparent parts keep.
SIMILAR_LEVELS = 24  # Each such step of luma away from the background makes a pixel e times easier to see.
KEEP_RATIO = 2  # The background stays until another is this many times better, as a change disturbs tracking.

_LEVELS = np.arange(256)
_SIMILARITY = np.exp(-abs(_LEVELS[:, None] - _LEVELS) / SIMILAR_LEVELS)


class Background:
    """That of one stream of frames."""

    def __init__(self) -> None:
        self._level: int | None = None

    def flatten(self, planes: list[Image]) -> list[Image]:
        """Y, U and V planes from these, of which the fourth, if there is one, is the opacity."""
        if len(planes) < 4 or planes[3].min() == 255:
            return planes[:3]
        luma, *chroma, alpha = planes
        level = self._choose(luma, alpha)
        clear = (alpha <= CLEAR_ALPHA).astype(np.uint8)
        usual = int(_histogram(luma, clear).argmax())
        direction = 1 if level < NEUTRAL else -1
        levels = (level + direction * HIDDEN_CONTRAST * abs(_LEVELS - usual)).astype(np.uint8)
        behind = np.where(clear, cv2.LUT(luma, levels), np.uint8(level))
        half = cv2.resize(alpha, chroma[0].shape[::-1], interpolation=cv2.INTER_AREA)
        return [_blend(luma, behind, alpha), *(_blend(plane, np.full_like(plane, NEUTRAL), half) for plane in chroma)]

    def _choose(self, luma: Image, alpha: Image) -> int:
        border = (cv2.erode(alpha, BORDER) < 255) & (alpha > CLEAR_ALPHA)
        # The square root lets a short line count beside a large shape.
        costs = _SIMILARITY @ np.sqrt(_histogram(luma, border.astype(np.uint8)))
        best = BLACK + int(costs[BLACK : WHITE + 1].argmin())
        if self._level is None or costs[self._level] > KEEP_RATIO * costs[best]:
            self._level = best
        return self._level


def _histogram(luma: Image, mask: Image) -> Image:
    return cv2.calcHist([luma], [0], mask, [256], [0, 256]).ravel()


def _blend(front: Image, behind: Image, alpha: Image) -> Image:
    return cv2.add(cv2.multiply(front, alpha, scale=1 / 255), cv2.multiply(behind, ~alpha, scale=1 / 255))
