"""Locates text of any size by the directions of its strokes' edges, and binarises it at their brightness.

Jung, Yoon, Kim and Lee, "Connected Component-Based and Size-Independent Caption Extraction with Neural Networks"
(2007), section 3.2. Connected edges that form closed strokes are candidates, and a small network picks the text.
"""

import cv2
import numpy as np

from captions.geometry import Box
from captions.papers import classifiers
from captions.papers.jung import components, directions
from captions.papers.jung.components import Components
from captions.video.pictures.picture import Image, resized

SMALL_FRAME = 640 * 480  # Pixels up to which a frame is doubled.
MIN_LOGIT = -1.0  # Log-odds down to which a component is kept: the projections and the recogniser can still drop it.


def scaled(grey: Image) -> Image:
    """Beyond the paper: a small frame is doubled, since the 3×3 filter wipes out strokes of one pixel."""
    return resized(grey, 2 * grey.shape[1], 2 * len(grey)) if grey.size <= SMALL_FRAME else grey


def captions(parts: Components, grey: Image) -> Components:
    """DR: the components that the network takes for parts of a caption."""
    return parts.only(classifiers.network().scores(components.features(parts, grey)) > MIN_LOGIT)


def marks(grey: Image, local: bool = True, doubled: bool = True) -> Image:
    grey = scaled(grey) if doubled else grey
    kept = captions(components.candidates(directions.edges(grey, local)), grey)
    # An edge here is only the lighter half of a step, and the projections look at both.
    return cv2.dilate(kept.image(kept.bits), np.ones((5, 5), np.uint8)) > 0


def stroke_threshold(grey: Image, edges: Image) -> float:
    """The mean brightness at the edges, which lie between the letters and what is behind them (section 3.2.3)."""
    return float(grey[edges].mean() if edges.any() else grey.mean())


def binarised(line: Image, core: Box) -> tuple[list[Image], list[Image]]:
    """The line's ink if it is light and if it is dark."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY)  # 0.3 R + 0.59 G + 0.11 B (1).
    light = grey > stroke_threshold(grey[core.slices], directions.edges(grey)[core.slices] > 0)
    return [light], [~light]
