"""Edges in eight directions, each direction one bit of a pixel's byte.

Jung, Yoon, Kim and Lee, "Connected Component-Based and Size-Independent Caption Extraction with Neural Networks"
(2007), section 3.2.1.
"""

from functools import cache

import cv2
import numpy as np

from captions.video.pictures.picture import Image

# Rows down and columns to the right, clockwise from the top left. A direction's opposite is four places on.
STEPS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
TOP, RIGHT, BOTTOM, LEFT = 1, 3, 5, 7
STRONG = 40  # Grey levels: the one threshold, which the paper found by trial and does not give.
FAINTEST = 14  # Thin strokes keep less contrast under the filter, so near them the threshold may sink to this,
LOCAL = 0.5  # as this share of the strongest step
NEAR = 15  # within a square of this many pixels.
# Figure 1's masks for the top left and the top: O is an edge, and X none. Quarter turns give the other six directions.
MASKS = (("XXX XOO O..", "XX. XOO .O.", "XXO XO. XO."), ("XXX XOO O..", "XXX OOO ...", "XXX OOX ..O"))


def smoothed(grey: Image) -> Image:
    """GF, the mean of each 3×3 square (2)."""
    return cv2.blur(grey, (3, 3))


def steps(smooth: Image) -> list[Image]:
    """For each direction, by how much a pixel is lighter than its neighbour there (3), and 0 if it is not."""
    height, width = smooth.shape
    padded = cv2.copyMakeBorder(smooth, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    return [cv2.subtract(smooth, padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]) for dy, dx in STEPS]


def local_threshold(smooth: Image) -> Image:
    """Beyond the paper, whose one threshold loses text under 20 pixels."""
    steepest = cv2.subtract(smooth, cv2.erode(smooth, np.ones((3, 3), np.uint8)))
    table = np.clip(np.arange(256) * LOCAL, FAINTEST, STRONG).astype(np.uint8)
    return cv2.LUT(cv2.dilate(steepest, np.ones((NEAR, NEAR), np.uint8)), table)


def edges(grey: Image, local: bool = True) -> Image:
    """The eight binarised edge images. A byte other than 0 is a pixel of Eall."""
    smooth = smoothed(grey)
    threshold = local_threshold(smooth) if local else np.full_like(smooth, STRONG)
    bits = np.zeros_like(smooth)
    for direction, step in enumerate(steps(smooth)):
        bits |= (step > threshold).view(np.uint8) * np.uint8(1 << direction)
    return bits


@cache
def _directions_by_neighbours() -> Image:
    """For each byte of which neighbours of an edge pixel are edges, the byte of the directions whose masks fit."""
    neighbours, table = np.arange(256), np.zeros(256, np.uint8)
    for direction in range(8):
        for mask in MASKS[direction % 2]:
            grid = np.rot90(np.array([list(row) for row in mask.split()]), -(direction // 2))
            cells = np.array([grid[1 + dy, 1 + dx] for dy, dx in STEPS])
            must, must_not = (np.packbits(cells == mark, bitorder="little")[0] for mark in "OX")
            table[neighbours & (must | must_not) == must] |= 1 << direction
    return table


def refined(bits: Image) -> Image:
    """RE: an edge keeps a direction only where one of that direction's three masks fits Eall."""
    weights = np.zeros((3, 3), np.float32)
    weights[tuple(1 + np.transpose(STEPS))] = 2 ** np.arange(8)
    neighbours = cv2.filter2D((bits > 0).view(np.uint8), -1, weights, borderType=cv2.BORDER_CONSTANT)
    kept: Image = bits & cv2.LUT(neighbours, _directions_by_neighbours())
    return kept
