"""What the papers compare themselves with: two binarisations, and five maps in the place of fuzzy homogeneity."""

import cv2
import numpy as np

from captions.geometry import Box
from captions.papers import song
from captions.papers.gradients import sobel
from captions.video.pictures.picture import Image

Guesses = tuple[list[Image], list[Image]]


def otsu(line: Image, core: Box) -> Guesses:
    """The threshold with the greatest variance between its two classes (Otsu, 1979)."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY)
    light = grey > cv2.threshold(grey[core.slices], 0, 255, cv2.THRESH_OTSU)[0]
    return [light], [~light]


def niblack(line: Image, core: Box, k: float = 0.2) -> Guesses:
    """T = m ± k s, from the mean and the deviation in a square as tall as the line (Niblack, 1986)."""
    grey, square = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY).astype(np.float32), (core.height | 1,) * 2
    mean = cv2.blur(grey, square)
    deviation = np.sqrt(np.maximum(cv2.blur(grey * grey, square) - mean * mean, 0))
    return [grey > mean + k * deviation], [grey < mean - k * deviation]


def brightest_cluster(line: Image, core: Box) -> Guesses:
    """Song's choice of the text as published, without our further guesses."""
    labels, centres = song.segmented(line, core)
    return [labels == centres[:, 0].argmax()], []


def _plainness(response: Image) -> Image:
    """Like homogeneity: 1 where there is nothing, and 0 at the strongest response."""
    return 1 - response.astype(np.float32) / max(float(response.max()), 1e-3)


def roberts(grey: Image) -> Image:
    """The root of the summed squares of the two diagonal differences."""
    cross = np.array([(1, 0), (0, -1)], np.float32)
    return _plainness(cv2.magnitude(*(cv2.filter2D(grey, cv2.CV_32F, mask) for mask in (cross, cross[::-1].copy()))))


def laplacian_of_gaussian(grey: Image) -> Image:
    return _plainness(np.abs(cv2.Laplacian(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1), cv2.CV_32F)))


def wavelet(grey: Image) -> Image:
    """√(LH² + HL² + HH²) of one level of Haar's transform, taken at every pixel."""
    low, high = np.array([(1, 1), (1, -1)], np.float32)
    bands = (cv2.sepFilter2D(grey, cv2.CV_32F, *pair) for pair in ((low, high), (high, low), (high, high)))
    return _plainness(np.sqrt(sum(band * band for band in bands)))


MAPS = {
    "Roberts": roberts,
    "Sobel": lambda grey: _plainness(sobel(grey)),
    "Canny": lambda grey: _plainness(cv2.Canny(grey, 100, 200)),
    "LoG": laplacian_of_gaussian,
    "Wavelet": wavelet,
}
