"""Tells which part of a black-and-white line is its letters.

Letters are connected components that stay near the line. The guess whose letters cover the most columns is the best.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from captions.geometry import Box
from captions.video.pictures.picture import Image

REACH = 0.5  # Line heights past its ends where a line may have one more stroke.
SHARP = 0.7  # Share of a letter's rim that must be a strong edge.
SHARP_SLACK = 0.5  # Pixels by which it may fall short of that share, for rounding.
LIGHT = 0.15  # Added to the spread of light ink: most captions are light, and a dark outline spreads as well.
MAX_WIDTH = 0.9  # Share of the line's width, plus one height, from which a component is a banner and no letter.
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def enclosed(mask: Image, core: Box, sharp: Image | None = None) -> Image:
    """The components that reach the line in `core`, and not the picture's top or bottom as footage would.

    With a map of the `sharp` edges, their rims must also lie on those, both in all and where they leave the core.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    x, y, width, height = stats[:, :4].T
    reach, slack = REACH * core.height, core.height // 10
    own = (y > 0) & (y + height < len(mask)) & (y < core.bottom - slack) & (y + height > core.y + slack)
    own &= (x < core.right + reach) & (x + width > core.x - reach) & (width < MAX_WIDTH * core.width + core.height)
    own[0] = False
    if sharp is not None:
        rim = mask & ~cv2.erode(mask.view(np.uint8), CROSS).view(bool)
        outer = rim.copy()
        outer[core.slices] = False
        for part in (rim, outer):
            own &= np.bincount(labels[part], SHARP - sharp[part], len(own)) <= SHARP_SLACK
    kept: Image = own.take(labels)
    return kept


def spread(mask: Image, core: Box) -> float:
    """The share of the line's columns that hold ink. Letters have more than their holes do."""
    return float(mask[core.slices].any(0).mean())


def ranked(
    light: Iterable[Image], dark: Iterable[Image], core: Box, sharp: Image | None = None
) -> list[tuple[Image, Image]]:
    """Each guess at the ink with its enclosed part, the likeliest first."""
    guesses = [(mask, enclosed(mask, core, sharp), LIGHT) for mask in light]
    guesses += [(mask, enclosed(mask, core, sharp), 0) for mask in dark]
    guesses.sort(key=lambda guess: -spread(guess[1], core) - guess[2])
    return [(mask, letters) for mask, letters, _ in guesses]
