"""The edge operator that all three methods use."""

import cv2

from captions.video.pictures.picture import Image


def sobel(grey: Image) -> Image:
    """√(Gx² + Gy²) / 4 with Sobel's 3×3 masks, so that a sharp step of d levels gives d."""
    dx, dy = (cv2.Sobel(grey, cv2.CV_32F, order, 1 - order, scale=0.25) for order in (1, 0))
    return cv2.magnitude(dx, dy)
