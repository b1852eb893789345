"""A rectangle in a picture."""

from collections.abc import Iterable
from operator import add
from typing import Any, NamedTuple, Self


class Box(NamedTuple):
    """A rectangle in pixels of the picture as shown."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """Its rows and columns in an image."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    @classmethod
    def of(cls, image: Any) -> Self:
        """The whole of an array."""
        return cls(0, 0, image.shape[1], image.shape[0])

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> Self:
        lefts, tops, widths, heights = zip(*boxes, strict=True)
        x, y = min(lefts), min(tops)
        return cls(x, y, max(map(add, lefts, widths)) - x, max(map(add, tops, heights)) - y)

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(round(self.x + dx), round(self.y + dy), self.width, self.height)

    def grown(self, dx: float, dy: float) -> "Box":
        dx, dy = round(dx), round(dy)
        return Box(self.x - dx, self.y - dy, self.width + 2 * dx, self.height + 2 * dy)

    def overlap(self, other: "Box") -> float:
        """The area that the two share, over that of the box around both."""
        return self.intersection(other).area / max(1, Box.around((self, other)).area)

    def holds(self, other: "Box") -> bool:
        return other.intersection(self) == other

    def intersection(self, other: "Box") -> "Box":
        """The part of this box that lies in the other, which has no area if they do not meet."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Box(x, y, max(0, min(self.right, other.right) - x), max(0, min(self.bottom, other.bottom) - y))
