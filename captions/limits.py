"""The limits on one video and on its reader, which the environment can set. docs/faults.md lists them."""

import os
from typing import NamedTuple

from captions.errors import FrameTooLarge, TooLarge, TooLong

GIB = 2**30
BYTE_UNITS = {"GiB": GIB, "MiB": 2**20, "bytes": 1}
TIME_UNITS = {"hour": 3600, "minute": 60, "second": 1}


class Limits(NamedTuple):
    """Each field is set by CAPTIONWATCH_MAX_ and its name in capitals."""

    upload_bytes: int = 8 * GIB
    seconds: int = 12 * 3600
    # Pixels. The wider kind of 8K, landscape or portrait.
    long_side: int = 8192
    short_side: int = 4320
    # Of a still picture, whatever its sides. A phone's photograph of 108 megapixels fits.
    picture_pixels: int = 128_000_000
    # What one reader may hold. 8K video takes 1 GiB or more, and PyTorch with EasyOCR a few.
    memory_bytes: int = 6 * GIB
    # How long a reader may go without progress. The slowest step, a full page of text, takes about 15.
    stall_seconds: int = 30

    def check_size(self, size: int) -> None:
        if size > self.upload_bytes:
            raise TooLarge(f"The file is larger than the limit of {in_bytes(self.upload_bytes)}.")

    def check_length(self, seconds: float) -> None:
        if seconds > self.seconds:
            raise TooLong(f"The video is longer than the limit of {_in_time(self.seconds)}.")

    def check_frame(self, width: int, height: int) -> None:
        if max(width, height) > self.long_side or min(width, height) > self.short_side:
            name = " (8K)" if self.long_side == Limits().long_side else ""
            limit = f"{self.long_side}×{self.short_side}{name}"
            raise FrameTooLarge(f"Frames of {width}×{height} pixels are larger than the limit of {limit}.")

    def check_picture(self, width: int, height: int) -> None:
        if width * height > self.picture_pixels:
            raise self.too_many_pixels()

    def too_many_pixels(self) -> FrameTooLarge:
        return FrameTooLarge(f"The picture is larger than the limit of {self.picture_pixels:,} pixels.")


def limits() -> Limits:
    """Raises ValueError if a variable holds no whole number above zero."""
    values = {}
    for field in Limits._fields:
        name = f"CAPTIONWATCH_MAX_{field.upper()}"
        if text := os.environ.get(name):
            if not text.isdecimal() or not int(text):
                raise ValueError(f"{name} must be a whole number above zero, not {text!r}.")
            values[field] = int(text)
    return Limits(**values)


def in_bytes(size: int) -> str:
    count, unit = _in_largest_unit(size, BYTE_UNITS)
    return f"{count:,} {unit}"


def _in_time(seconds: int) -> str:
    count, unit = _in_largest_unit(seconds, TIME_UNITS)
    return f"1 {unit}" if count == 1 else f"{count} {unit}s"


def _in_largest_unit(amount: int, units: dict[str, int]) -> tuple[int, str]:
    """The first of the units that divides the amount exactly."""
    unit = next(name for name, size in units.items() if amount % size == 0)
    return amount // units[unit], unit
