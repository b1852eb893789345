"""Locates text by the texture of its fuzzy homogeneity.

Huang, Cheng, Wu and Liu, "A New Approach for Text Detection Using Fuzzy Homogeneity" (2008), section 4.
An SVM classifies each window by its co-occurrence features. Dense groups of text windows grow into regions.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np

from captions.papers import classifiers, projection
from captions.papers.huang import cooccurrence, homogeneity
from captions.papers.huang.cooccurrence import WINDOW
from captions.video.pictures.picture import Image, resized

BASE_PIXELS = 640 * 360  # The size at which a window is about as tall as a caption,
SCALES = (1, 0.45)  # and a smaller one for headlines.
TEMPLATE = (3, 3)  # Windows across and down,
SEED = 2 / 9  # and the share of them that must be text for the middle one to seed a region.
FULL_ROW = 0.3  # Share of a region's row that must be text for all of the row to be.

Mapping = Callable[[Image], Image]


def scaled(grey: Image, scale: float = 1) -> Image:
    """The frame in whole windows."""
    scale *= min(2, math.sqrt(BASE_PIXELS / grey.size))
    return resized(grey, *(max(1, round(side * scale / WINDOW)) * WINDOW for side in grey.shape[::-1]))


def attributes(mapped: Image, svm: classifiers.Svm) -> Image:
    """For each window, whether it is text. Plain ones skip the SVM."""
    blocks = cooccurrence.windows(mapped)
    text: Image = blocks.mean((2, 3)) < float(svm.plain)
    text[text] = svm.scores(cooccurrence.features(cooccurrence.quantised(blocks[text]))) > 0
    return text


def grown(text: Image) -> Image:
    """The seeds, which are text windows with enough others near them, and the text windows within their reach."""
    density = cv2.blur(text.astype(np.float32), TEMPLATE, borderType=cv2.BORDER_CONSTANT)
    seeds = text & (density > SEED - 1e-6)
    return text & (cv2.dilate(seeds.view(np.uint8), np.ones(TEMPLATE[::-1], np.uint8)) > 0)


def regularised(text: Image) -> Image:
    """In each region, dense rows are filled from their first text window to their last, and sparse rows emptied."""
    result = np.zeros_like(text)
    for box in projection.regions(text, reach=3):
        part = text[box.slices]
        between = np.logical_or.accumulate(part, 1) & np.logical_or.accumulate(part[:, ::-1], 1)[:, ::-1]
        result[box.slices] |= between & (part.sum(1) >= FULL_ROW * between.sum(1))[:, None]
    return result


def marks(grey: Image, mapping: Mapping = homogeneity.homogeneity, svm: classifiers.Svm | None = None) -> Image:
    maps = (attributes(mapping(scaled(grey, scale)), svm or classifiers.svm()) for scale in SCALES)
    # A line seldom ends where a window does, so half a window is added all round.
    doubled = (regularised(grown(text)).repeat(2, 0).repeat(2, 1).view(np.uint8) for text in maps)
    return projection.fused([cv2.dilate(text, np.ones((3, 3), np.uint8)) > 0 for text in doubled])
