"""Separates a line's letters from the footage by K-means, with the clusters' number and starts chosen from the data.

Song, Yan, Liu, Pang, Zhang, Tang and Lin, "A New Video Text Extraction Method Based on Clustering", section 2.2.
"""

import warnings

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from captions.video.pictures.picture import Image

BINS = 8  # q, for each of the four features.
COVERED = 0.9  # th1: the share of the pixels in the bins that are considered.
ALPHA = 0.5  # α
MIN_SCORE = 0.07  # th2
MAX_POINTS = 3000  # Pixels from which the centres are fitted.


def colour_cube(bgr: Image) -> Image:
    """X = V, Y = (V S sin H + 1) / 2, Z = (V S cos H + 1) / 2 (1–3)."""
    hue, saturation, value = cv2.split(cv2.cvtColor(bgr * np.float32(1 / 255), cv2.COLOR_BGR2HSV))
    cosine, sine = cv2.polarToCart(value * saturation, hue, angleInDegrees=True)
    return np.dstack((value, (sine + 1) / 2, (cosine + 1) / 2))


def edge_density(edges: Image) -> Image:
    """The share of edge points in the 5×5 square around each pixel (4)."""
    return cv2.blur(edges.astype(np.float32), (5, 5))


def fullest_bins(points: Image) -> tuple[Image, Image]:
    """The mean point and the share of the pixels of the fewest bins that hold th1 of them, fullest first (5, 6)."""
    bins = np.clip(points * BINS, 0, BINS - 1).astype(np.intp) @ BINS ** np.arange(points.shape[1])
    counts = np.bincount(bins)
    order = np.argsort(-counts, kind="stable")
    order = order[: np.searchsorted(np.cumsum(counts[order]), COVERED * len(points)) + 1]
    sums = np.stack([np.bincount(bins, feature)[order] for feature in points.T], axis=1)
    return sums / counts[order, None], counts[order] / len(points)


def starts(means: Image, shares: Image) -> Image:
    """From the fullest bin on, adds the one with the highest f = α d + (1 − α) n/N, until that is under th2 (7, 8).

    d is the city-block distance to the nearest bin chosen, over the cube's longest.
    """
    chosen, distance = [0], np.full(len(means), np.inf)
    while True:
        distance = np.minimum(distance, np.abs(means - means[chosen[-1]]).mean(1))
        score = ALPHA * distance + (1 - ALPHA) * shares
        score[chosen] = 0
        if score.max() < MIN_SCORE:
            return means[chosen]
        chosen.append(int(score.argmax()))


def clusters(features: Image, sample: Image) -> tuple[Image, Image]:
    """Each pixel's cluster, and the clusters' centres, as fitted to the sample of those pixels."""
    points = sample.reshape(-1, sample.shape[-1])
    first = starts(*fullest_bins(points)).astype(points.dtype)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means = KMeans(len(first), init=first, n_init=1, tol=1e-3).fit(points[:: 1 + len(points) // MAX_POINTS])
    return means.predict(features.reshape(-1, points.shape[1])).reshape(features.shape[:2]), means.cluster_centers_
