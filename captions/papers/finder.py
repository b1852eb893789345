"""Puts a paper's method in the place of the scout and the detector.

In each sampled frame, the method marks the places that look like text, and projections cut those into lines. A method
is a module with `marks`, and with `binarised` if it hands the recogniser a black-and-white line.
"""

import math
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from threadpoolctl import threadpool_limits

from captions.detection.interface import FoundLine, TrackerState
from captions.geometry import Box
from captions.papers import binary, projection
from captions.papers.binary import ACROSS, ALONG
from captions.recognition.recogniser import Reader
from captions.video.pictures.picture import Image, Picture, Strip, resized

MAX_PIXELS = 1280 * 720  # A larger frame is shrunk to this.
LONG = 5  # Line heights from which a line is taken for text even if its script is unknown.
SAME_AREA = 0.6  # Share of the smaller box that two outlines of one line have in common, as outlines vary by frame.


def _module(method: str) -> ModuleType:
    """Only the one in use is loaded, as scikit-learn takes a second."""
    module = import_module(f"captions.papers.{method}")
    threadpool_limits(1)  # The matrices are small, and the other cores read other videos.
    return module


def reader(method: str, recognise: Reader) -> Reader:
    binarise = getattr(_module(method), "binarised", None)
    return binary.reader(binarise, recognise) if binarise else recognise


def luma(picture: Picture) -> Image:
    """The frame as the methods see it."""
    scale = min(1, math.sqrt(MAX_PIXELS / picture.box.area))
    return resized(picture.planes[0], *(max(1, round(side * scale)) for side in picture.box[2:]))


def found(box: Box, scale: float = 1) -> FoundLine:
    x, y, width, height = (value * scale for value in box)
    letters = Strip(x + width / 2, y + height / 2, width, height)
    return FoundLine(letters.grown(ALONG * height, ACROSS * height), width > LONG * height, letters)


def _is_same(a: Box, b: Box) -> bool:
    shared = a.intersection(b)
    return shared.area > SAME_AREA * min(a.area, b.area) and shared.width > max(a.width, b.width) / 2


class PaperFinder:
    def __init__(self, method: str, tracker: TrackerState, frame: Box) -> None:
        self._tracker, self._marks = tracker, _module(method).marks
        self._lines: list[FoundLine] = []

    def update(self, picture: Picture) -> None:
        grey = luma(picture)
        scale = picture.box.height / len(grey)
        self._lines = [found(box, scale) for box in projection.lines(grey, self._marks(grey))]

    def find(self, picture: Picture, hints: list[Strip]) -> Iterator[FoundLine]:
        texts = self._tracker.text_tracks()
        for line in self._lines:
            for track in texts:
                if _is_same(line.strip.box, track.strip.box) and track.strip == track.origin:
                    track.seen_again(picture, line)
            # What comes in behind a ticker is read later, a long part at a time.
            swept = (track.swept_area for track in texts if track.just_moved)
            if not any(area.gap(line.strip) < 0 for area in swept):
                yield line

    def find_near(self, picture: Picture, places: list[Strip]) -> Iterator[FoundLine]:
        return (line for line in self._lines if any(place.gap(line.strip) < 0 for place in places))

    def sees_text(self, strip: Strip, besides: list[Strip]) -> bool:
        def shared(line: Strip, other: Strip) -> float:
            return min(max(0, -other.gap(line)), line.length, other.length)

        lines = (line.strip for line in self._lines)
        return any(shared(line, strip) - sum(shared(line, other) for other in besides) > line.height for line in lines)

    def forget(self, strip: Strip) -> None:
        """Every picture is searched whole, so there is nothing to forget."""
