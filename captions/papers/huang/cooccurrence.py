"""The 48 texture features of a window. Huang, Cheng, Wu and Liu (2008), section 4.1."""

import numpy as np

from captions.video.pictures.picture import Image

WINDOW = 16
LEVELS = 8  # The paper is silent. More would leave most of a matrix empty, with 256 pairs to fill it.
# Rows down and columns to the right: 0°, 45°, 90° and 135°, at 1, 3 and 5 pixels.
OFFSETS = [(dy * step, dx * step) for step in (1, 3, 5) for dy, dx in ((0, 1), (1, -1), (1, 0), (1, 1))]
_APART = (np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS)) ** 2).ravel().astype(np.float32)


def windows(image: Image) -> Image:
    """The image as rows and columns of 16×16 windows. Its sides must be multiples of that."""
    return image.reshape(len(image) // WINDOW, WINDOW, -1, WINDOW).swapaxes(1, 2)


def quantised(image: Image) -> Image:
    """Values from 0 to 1 as levels."""
    levels: Image = np.minimum(image * LEVELS, LEVELS - 1).astype(np.uint8)
    return levels


def matrices(blocks: Image, dy: int, dx: int) -> Image:
    """For each block, P(g1, g2): the share of the pixel pairs at this offset that have these two levels (8)."""
    count, height, width = blocks.shape
    first = blocks[:, : height - dy, max(0, -dx) : width - max(0, dx)]
    second = blocks[:, dy:, max(0, dx) : width - max(0, -dx)]
    pairs = first.shape[1] * first.shape[2]
    cells = (first * LEVELS + second).reshape(count, pairs) + np.arange(count)[:, None] * LEVELS**2
    counts = np.bincount(cells.ravel(), minlength=count * LEVELS**2).reshape(count, LEVELS, LEVELS)
    return counts.astype(np.float32) / np.float32(pairs)


def statistics(shares: Image) -> Image:
    """Energy ΣP², entropy −ΣP ln P, contrast Σ(g1−g2)²P and evenness ΣP / (1 + (g1−g2)²) of each matrix."""
    p = shares.reshape(-1, LEVELS**2)
    entropy = -np.einsum("ij,ij->i", p, np.log(p + np.float32(1e-12)))
    return np.stack((np.einsum("ij,ij->i", p, p), entropy, p @ _APART, p @ (1 / (1 + _APART))), axis=1)


def features(blocks: Image) -> Image:
    return np.hstack([statistics(matrices(blocks, *offset)) for offset in OFFSETS])
