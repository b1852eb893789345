"""Reads a line in black and white, as Song and Jung hand it to their recognisers.

A binariser gives several guesses at the ink. The recogniser reads them, likeliest first, until it is sure.
"""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from captions.geometry import Box
from captions.papers import ink
from captions.recognition.ctc import SURE
from captions.recognition.recogniser import Reader, Text
from captions.video.pictures.picture import Image, resized

ALONG, ACROSS = 0.5, 0.2  # Line heights of footage around a line in its crop.
HEIGHT = 64  # Pixels to which a crop is brought first. At its own size, small print would lose its thin strokes.
MIN_WIDTH, MAX_WIDTH = 8, 4096  # Pixels of that crop. The second bounds the work on a very long line.
MAX_REMOVED = 0.05  # Share of the line's columns that may lose ink as footage. More may have been letters.

# From a BGR line and the box of its letters, to guesses at the ink if it is light and if it is dark.
Binariser = Callable[[Image, Box], tuple[list[Image], list[Image]]]


def enlarged(crop: Image) -> tuple[Image, Box]:
    """The line, and where in it the letters are."""
    line = resized(crop, min(MAX_WIDTH, max(MIN_WIDTH, round(crop.shape[1] * HEIGHT / len(crop)))), HEIGHT)
    height = HEIGHT / (1 + 2 * ACROSS)
    return line, Box.of(line).grown(-min(ALONG * height, line.shape[1] / 4), -ACROSS * height)


def guesses(crop: Image, binarise: Binariser) -> Iterator[Image]:
    """The likeliest ink without the footage; the same with it, if letters may have gone too; then two more guesses."""
    line, core = enlarged(crop)
    (whole, letters), *others = ink.ranked(*binarise(line, core), core)
    yield letters
    if ink.spread(whole & ~letters, core) > MAX_REMOVED:
        yield whole
    yield from (letters for _, letters in others[:2])


def black_on_white(mask: Image) -> Image:
    """The ink in the three channels that a recogniser takes."""
    return cv2.cvtColor((~mask).view(np.uint8) * np.uint8(255), cv2.COLOR_GRAY2BGR)


def reader(binarise: Binariser, recognise: Reader) -> Reader:
    def read(crop: Image) -> Text:
        readings = []
        for mask in guesses(crop, binarise):
            readings.append(text := recognise(black_on_white(mask)))
            if text.hopeless or (text.legible and text.confidence > SURE and not text.doubtful):
                break
        return max(readings, key=lambda text: (text.legible, text.score))

    return read
