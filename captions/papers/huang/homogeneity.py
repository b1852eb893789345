"""Maps a frame to its fuzzy homogeneity, in which text is dark and plain footage light.

Huang, Cheng, Wu and Liu, "A New Approach for Text Detection Using Fuzzy Homogeneity" (2008), sections 2 and 3.
"""

import cv2
import numpy as np

from captions.papers.gradients import sobel
from captions.video.pictures.picture import Image

L5, E5, S5 = np.array([(1, 4, 6, 4, 1), (-1, -2, 0, 2, 1), (-1, 0, 2, 0, -1)], np.float32)
LAWS = ((L5, E5), (L5, S5), (E5, L5), (S5, L5))


def outer_peaks(histogram: Image) -> tuple[int, int]:
    """x and z of the S-function: the first and the last local maximum. With one peak only, the whole range."""
    padded = np.pad(histogram, 1)
    peaks = np.flatnonzero((histogram > padded[:-2]) & (histogram >= padded[2:]))
    return (int(peaks[0]), int(peaks[-1])) if len(peaks) > 1 else (0, len(histogram) - 1)


def entropy_threshold(histogram: Image) -> int:
    """t* = argmax Hl(t) + Hg(t), where Hl(t) = −Σ (pi/Pt) ln(pi/Pt) over i ≤ t, and Hg likewise over i > t (1–3)."""
    counts = np.cumsum(histogram, dtype=np.float64)
    sums = np.cumsum(histogram * np.log(histogram.clip(1), dtype=np.float64))
    sides = ((counts, sums), (counts[-1] - counts, sums[-1] - sums))
    # With counts n in place of shares, one side's entropy is ln N − Σ n ln n / N.
    with np.errstate(divide="ignore", invalid="ignore"):
        entropy = sum(np.where(total > 0, np.log(total) - part / total, -np.inf) for total, part in sides)
    return int(np.argmax(entropy))


def s_function(grey: Image, x: float, y: float, z: float) -> Image:
    """0 up to x, (g−x)² / ((y−x)(z−x)) up to y, 1 − (g−z)² / ((z−y)(z−x)) up to z, and 1 from there."""
    g = np.clip(grey, x, z)
    membership: Image = np.where(g <= y, (g - x) ** 2 / ((y - x) * (z - x)), 1 - (g - z) ** 2 / ((z - y) * (z - x)))
    return membership


def fuzzified(grey: Image) -> Image:
    histogram = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    x, z = outer_peaks(histogram)
    y = min(max(entropy_threshold(histogram), x + 0.5), z - 0.5)
    return cv2.LUT(grey, s_function(np.arange(256.0), x, y, z).astype(np.float32))


def texture(membership: Image) -> Image:
    """F = f / max f, where f is the root of the summed squares of the four Laws masks' responses (4, 5)."""
    a, b, c, d = (cv2.sepFilter2D(membership, cv2.CV_32F, along, down) for down, along in LAWS)
    strength = cv2.magnitude(cv2.magnitude(a, b), cv2.magnitude(c, d))
    return strength / max(float(strength.max()), 1e-3)


def edginess(membership: Image) -> Image:
    """E = (e − min e) / (max e − min e), where e is Sobel's gradient (6)."""
    strength = sobel(membership)
    low, high, *_ = cv2.minMaxLoc(strength)
    return (strength - low) / max(high - low, 1e-3)


def homogeneity(grey: Image) -> Image:
    """HO = (1 − F)(1 − E), from 0 to 1 (7)."""
    membership = fuzzified(grey)
    return cv2.multiply(1 - texture(membership), 1 - edginess(membership))
