"""Puts a paper's method in the place of the scout and the detector."""

import math
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from threadpoolctl import threadpool_limits

from captions.detection.interface import Found, Progress
from captions.geometry import Box
from captions.papers import binary, projection
from captions.papers.binary import ACROSS, ALONG
from captions.recognition.recogniser import Reader
from captions.video.picture import Image, Picture, Strip, resized

LARGEST_PIXELS = 1280 * 720  # A larger frame is shrunk to this.
LONG = 5  # Line heights from which a line is taken for text even if its script is unknown.


def _module(method: str) -> ModuleType:
    """Each has `marks`, and may have `binarised`. Only the one in use is loaded, as scikit-learn takes a second."""
    module = import_module(f"captions.papers.{method}")
    threadpool_limits(1)  # The matrices are small, and the other cores read other videos.
    return module


def reader(method: str, recognise: Reader) -> Reader:
    binarise = getattr(_module(method), "binarised", None)
    return binary.reader(binarise, recognise) if binarise else recognise


def luma(picture: Picture) -> Image:
    """The frame as the methods see it."""
    scale = min(1, math.sqrt(LARGEST_PIXELS / picture.box.area))
    return resized(picture.planes[0], *(max(1, round(side * scale)) for side in picture.box[2:]))


def found(box: Box, scale: float = 1) -> Found:
    x, y, width, height = (value * scale for value in box)
    letters = Strip(x + width / 2, y + height / 2, width, height)
    return Found(letters.grown(ALONG * height, ACROSS * height), width > LONG * height, letters)


def _is_same(a: Box, b: Box) -> bool:
    shared = a.intersection(b)
    return shared.area > 0.6 * min(a.area, b.area) and shared.width > 0.5 * max(a.width, b.width)


class PaperFinder:
    def __init__(self, scan: Progress, method: str) -> None:
        self._scan, self._marks = scan, _module(method).marks
        self._lines: list[Found] = []

    def watch(self, picture: Picture) -> None:
        grey = luma(picture)
        scale = picture.box.height / len(grey)
        self._lines = [found(box, scale) for box in projection.lines(grey, self._marks(grey))]

    def anywhere(self, picture: Picture, hints: list[Strip]) -> Iterator[Found]:
        texts = [track for track in self._scan.following if track.is_text]
        for line in self._lines:
            for track in texts:
                if _is_same(line.strip.box, track.strip.box) and track.strip == track.origin:
                    track.seen_again(picture, line)
            # What comes in behind a ticker is read later, a good stretch at a time.
            wakes = (track.wake for track in texts if any(track.step))
            if not any(wake.gap(line.strip) < 0 for wake in wakes):
                yield line

    def near(self, picture: Picture, places: list[Strip]) -> Iterator[Found]:
        return (line for line in self._lines if any(place.gap(line.strip) < 0 for place in places))

    def suspects(self, strip: Strip, besides: list[Strip]) -> bool:
        def shared(line: Strip, other: Strip) -> float:
            return min(max(0, -other.gap(line)), line.length, other.length)

        lines = (line.strip for line in self._lines)
        return any(shared(line, strip) - sum(shared(line, other) for other in besides) > line.height for line in lines)

    def forget(self, strip: Strip) -> None:
        """Every picture is searched whole, so there is nothing to forget."""
