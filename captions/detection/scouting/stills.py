"""Outlines the lines of a still picture. It has one frame, so the detector sees all of it, at several scales."""

import math
from collections.abc import Iterator

from captions.detection.detector import detect_at_scale
from captions.geometry import Box
from captions.video.pictures.picture import Picture, Strip

MAX_PIXELS = 36_000_000  # At the finest scale. A screenshot of 1080×33000 is still seen at full size.
MAX_SHORT_SIDE = 2560  # Pixels at the finest scale. A photograph with more holds no finer text.
MIN_SHORT_SIDE, MAX_ZOOM = 736, 3  # A small picture is enlarged to this many pixels, but at most this many times.
STEP = 2  # Between one scale and the next. The detector outlines large text in pieces.
COARSEST = 300  # Pixels of the shorter side under which no further scale is used.


def scales(frame: Box) -> Iterator[float]:
    """Finest first."""
    side = min(frame.width, frame.height)
    scale = min(max(1, MIN_SHORT_SIDE / side), MAX_ZOOM, MAX_SHORT_SIDE / side, math.sqrt(MAX_PIXELS / frame.area))
    yield scale
    while (scale := scale / STEP) * side >= COARSEST:
        yield scale


def still_lines(picture: Picture) -> Iterator[Strip]:
    for scale in scales(picture.box):
        yield from sorted(detect_at_scale(picture, picture.box, scale), key=lambda strip: -strip.length)
