"""One frame as a player shows it, and a line's place in it."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from captions.geometry import Box

Image = np.ndarray[Any, np.dtype[Any]]
CONTRAST_RANGE = 200  # Levels over which faint text is spread.
MIN_GAIN, MAX_GAIN = 1.5, 6  # Of contrast. Less is not worth a copy, and more would raise compression noise too far.
MAX_ROW_SINE = 0.3  # Of the angle between two strips on one row: 17 degrees.
MAX_ROW_OFFSET = 0.4  # Line heights by which their centres may differ across the row. The next row is about 1 away.
MAX_HEIGHT_FACTOR = 2  # Between the heights of two pieces of one line. Small letters alone are half as tall.

# The operations are small, and the other cores read other videos.
cv2.setNumThreads(1)


class Display(NamedTuple):
    """What a player does to a stored frame, in this order."""

    interlaced: bool = False
    stretch: float = 1.0
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def apply(self, plane: Image, width: int) -> Image:
        if self.interlaced:
            plane = cv2.GaussianBlur(plane, (1, 3), 0)
        if width != plane.shape[1]:
            plane = cv2.resize(plane, (width, plane.shape[0]), interpolation=cv2.INTER_CUBIC)
        if self.transpose:
            plane = cv2.transpose(plane)
        if self.flip_x:
            plane = cv2.flip(plane, 1)
        if self.flip_y:
            plane = cv2.flip(plane, 0)
        return plane


AS_STORED = Display()


class Picture:
    """The Y, U and V planes of a frame, of which U and V are half the size. It is shown from `time` on.

    Most frames are never looked at, so nothing is converted until it is asked for. `still` says that it is the only
    frame of its stream: a photograph, a screenshot or a page.
    """

    def __init__(
        self, stored: list[Image], time: float, duration: float, display: Display = AS_STORED, still: bool = False
    ) -> None:
        self._stored, self._display = stored, display
        self.time, self.duration, self.still = time, duration, still
        self._width = max(1, round(stored[0].shape[1] * display.stretch))
        size = (self._width, len(stored[0]))
        self.box = Box(0, 0, *(size[::-1] if display.transpose else size))

    @cached_property
    def planes(self) -> list[Image]:
        widths = (self._width, (self._width + 1) // 2, (self._width + 1) // 2)
        return [self._display.apply(plane, width) for plane, width in zip(self._stored, widths, strict=True)]

    def parts(self, box: Box) -> list[Image]:
        """Each plane's part in this box, which must lie inside the picture."""
        half = np.s_[box.y // 2 : (box.bottom + 1) // 2, box.x // 2 : (box.right + 1) // 2]
        return [self.planes[0][box.slices], self.planes[1][half], self.planes[2][half]]

    def bgr(self, box: Box, size: tuple[int, int] | None = None) -> Image:
        """The box in colour, at its own size or at this width and height."""
        luma, *chroma = self.parts(box)
        if size:
            planes = [resized(plane, *size) for plane in (luma, *chroma)]
        else:
            planes = [luma, *(cv2.resize(plane, box[2:]) for plane in chroma)]
        return cv2.transform(cv2.merge(planes), _TO_BGR)


# BT.601 with video range. Other matrices shift hues slightly, which no reading depends on.
_TO_BGR = np.array([(1.164, 2.017, 0, -276.8), (1.164, -0.392, -0.813, 135.6), (1.164, 0, 1.596, -222.9)], np.float32)


class Strip(NamedTuple):
    """A rectangle around one line: its centre, and its size along and across the direction of reading.

    `angle` is that direction in radians: 0 to the right, and a quarter turn downwards.
    """

    x: float
    y: float
    length: float
    height: float
    angle: float = 0.0

    @property
    def box(self) -> Box:
        cos, sin = abs(math.cos(self.angle)), abs(math.sin(self.angle))
        width, height = self.length * cos + self.height * sin, self.length * sin + self.height * cos
        return Box(round(self.x - width / 2), round(self.y - height / 2), round(width), round(height))

    def project(self, dx: float, dy: float) -> tuple[float, float]:
        """A step in the picture, as steps along and across the line."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return dx * cos + dy * sin, dy * cos - dx * sin

    def offset(self, other: "Strip") -> tuple[float, float]:
        """How far the other's centre is from this one's, along and across this line."""
        return self.project(other.x - self.x, other.y - self.y)

    def holds(self, x: float, y: float) -> bool:
        along, across = self.project(x - self.x, y - self.y)
        return abs(along) < self.length / 2 and abs(across) < self.height / 2

    def has_similar_height(self, other: "Strip") -> bool:
        return 1 / MAX_HEIGHT_FACTOR < self.height / other.height < MAX_HEIGHT_FACTOR

    def moved(self, dx: float, dy: float) -> "Strip":
        return Strip(self.x + dx, self.y + dy, *self[2:])

    def slid(self, along: float, across: float = 0.0) -> "Strip":
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.moved(along * cos - across * sin, along * sin + across * cos)

    def point(self, share: float) -> complex:
        """The point this share of the way along the line, as x + iy."""
        return complex(*self.slid((share - 0.5) * self.length)[:2])

    def part(self, start: float, end: float) -> "Strip":
        """The part between two distances from the centre."""
        return Strip(*self.slid((start + end) / 2)[:2], end - start, *self[3:])

    def grown(self, along: float, across: float) -> "Strip":
        return Strip(self.x, self.y, self.length + 2 * along, self.height + 2 * across, *self[4:])

    def scaled(self, along: float, across: float) -> "Strip":
        return Strip(self.x, self.y, self.length * along, self.height * across, *self[4:])

    def grown_by_heights(self, along: float, across: float) -> "Strip":
        return self.grown(along * self.height, across * self.height)

    def gap(self, other: "Strip") -> float:
        """The room between two strips on one row, negative if they overlap, and infinite if they share no row."""
        along, across = self.offset(other)
        parallel = abs(math.sin(self.angle - other.angle)) < MAX_ROW_SINE
        if not parallel or abs(across) > MAX_ROW_OFFSET * max(self.height, other.height):
            return math.inf
        return abs(along) - (self.length + other.length) / 2

    def joined(self, other: "Strip") -> "Strip":
        """This strip, lengthened to take in another on its row."""
        along, half = self.offset(other)[0], other.length / 2
        return self.part(min(-self.length / 2, along - half), max(self.length / 2, along + half))

    def sample(self, image: Image, size: tuple[int, int], scale: float = 1.0) -> Image:
        """The strip laid level at this size, from an image that is `scale` times the picture's size."""
        along, across = self.length / size[0], self.height / size[1]
        cos, sin = math.cos(self.angle) * scale, math.sin(self.angle) * scale
        first = self.slid((along - self.length) / 2, (across - self.height) / 2)
        matrix = (along * cos, -across * sin, first.x * scale - 0.5), (along * sin, across * cos, first.y * scale - 0.5)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, np.array(matrix), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def crop(self, picture: Picture) -> Image:
        """The strip laid level, in colour and at the picture's own resolution."""
        box = self.box.grown(2, 2).intersection(picture.box)
        size = (max(1, round(self.length)), max(1, round(self.height)))
        return self.moved(-box.x, -box.y).sample(picture.bgr(box), size)


def with_contrast(image: Image) -> Image:
    """The image with its contrast stretched, if its middle rows are faint."""
    middle = image[len(image) // 4 : len(image) - len(image) // 4]
    darkest, brightest = int(middle.min()), int(middle.max())
    gain = min(MAX_GAIN, CONTRAST_RANGE / max(1, brightest - darkest))
    offset = 128 - gain * (darkest + brightest) / 2
    return cv2.addWeighted(image, gain, image, 0, offset) if gain > MIN_GAIN else image


def resized(image: Image, width: int, height: int) -> Image:
    """Without aliasing when it shrinks, and quickly: OpenCV averages areas fast only when it halves."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    if image.shape[:2] == (height, width):
        return image
    interpolation = cv2.INTER_CUBIC if height > len(image) else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=interpolation)
