"""Locates text by its edges at three scales.

Song, Yan, Liu, Pang, Zhang, Tang and Lin, "A New Video Text Extraction Method Based on Clustering", section 2.1.
At each scale, a window is marked if it has edge points in all four quarters. The three maps are then united.
"""

import math

import cv2
import numpy as np

from captions.geometry import Box
from captions.papers import projection
from captions.papers.gradients import sobel
from captions.papers.song import clustering
from captions.video.pictures.picture import Image, resized

BASE_PIXELS = 640 * 360  # A larger frame is brought to this, near the paper's 352×240, before the pyramid is built.
SCALES = (0.5, 1, 2)
STRONG = 70  # Grey levels of the step that makes an edge point.
FAINT = 30  # The same within a line. Only its strongest strokes would pass the first, and cluster apart.
WINDOW = 4
ALIKE = 0.35  # Share of the farthest cluster's distance in colour within which two clusters are one ink.
NEARER = 0.55  # Share of the way from the darkest cluster's colour to the brightest's from which a pixel is ink.
VIVID = 0.12  # Distance from the cube's grey axis from which a cluster has a colour of its own.
TEXT_HEIGHT = 18  # Pixels of the paper's captions, for which its 5×5 square is meant.


def pyramid(grey: Image) -> list[Image]:
    """The frame at half, once and twice the base size, each in whole windows."""
    base = min(1, math.sqrt(BASE_PIXELS / grey.size))
    sizes = ([max(1, round(side * base * scale / WINDOW)) * WINDOW for side in grey.shape[::-1]] for scale in SCALES)
    return [resized(grey, *size) for size in sizes]


def edge_points(grey: Image) -> Image:
    return sobel(grey) > STRONG


def marking_map(edges: Image) -> Image:
    """For each 4×4 window, whether all four of its quarters hold an edge point. A lone contour seldom passes all."""
    rows = edges[::2] | edges[1::2]
    quarters = rows[:, ::2] | rows[:, 1::2]
    rows = quarters[::2] & quarters[1::2]
    marks: Image = rows[:, ::2] & rows[:, 1::2]
    return marks


def marks(grey: Image) -> Image:
    return projection.fused([marking_map(edge_points(level)) for level in pyramid(grey)])


def segmented(line: Image, core: Box) -> tuple[Image, Image]:
    """Each pixel's cluster by its colour and the edges around it, and the clusters' centres."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY)
    width, height = (round(side * TEXT_HEIGHT / core.height) for side in grey.shape[::-1])
    small = resized(grey, max(1, width), height)
    density = cv2.resize(clustering.edge_density(sobel(small) > FAINT), grey.shape[::-1])
    features = np.dstack((clustering.colour_cube(line), density))
    return clustering.clusters(features, features[core.slices])


def binarised(line: Image, core: Box) -> tuple[list[Image], list[Image]]:
    """The brightest cluster, as in the paper. Beyond it: the most colourful, and for dark text the darkest."""
    labels, centres = segmented(line, core)
    colours = centres[:, :3]

    def like(cluster: np.intp) -> Image:
        distances = np.linalg.norm(colours - colours[cluster], axis=1)
        return np.take(distances <= ALIKE * distances.max(), labels)

    brightest, darkest = colours[:, 0].argmax(), colours[:, 0].argmin()
    vivid = np.linalg.norm(colours[:, 1:] - 0.5, axis=1)
    light = [like(cluster) for cluster in {brightest, vivid.argmax() if vivid.max() > VIVID else brightest}]
    # Edge density can part a thin stroke from the thick ones. By colour alone, it is nearer to them than to the dark.
    axis = colours[brightest] - colours[darkest]
    by_colour = (clustering.colour_cube(line) - colours[darkest]) @ axis > NEARER * axis @ axis
    return [by_colour, *light], [like(darkest)]
