"""The limits on one video and on its reader, which the environment can set. docs/faults.md lists them."""

import os
from typing import NamedTuple

from captions.errors import FrameTooLarge, TooLarge, TooLong

GIB = 2**30


class Limits(NamedTuple):
    """Each field is set by CAPTIONWATCH_MAX_ and its name in capitals."""

    upload_bytes: int = 8 * GIB
    seconds: int = 12 * 3600
    # Pixels. The wider kind of 8K, either way up.
    long_side: int = 8192
    short_side: int = 4320
    # What one reader may hold. 8K video takes 1 GiB or more, and PyTorch with EasyOCR a few.
    memory_bytes: int = 6 * GIB
    # How long a reader may go without a step forward. The slowest step, a full page of text, takes about 15.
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


def limits() -> Limits:
    """Raises ValueError if a variable holds no whole number above zero."""
    values = {}
    for field in Limits._fields:
        if text := os.environ.get(name := f"CAPTIONWATCH_MAX_{field.upper()}"):
            if not text.isdecimal() or not int(text):
                raise ValueError(f"{name} must be a whole number above zero, not {text!r}.")
            values[field] = int(text)
    return Limits(**values)


def in_bytes(size: int) -> str:
    unit, name = next(pair for pair in ((GIB, "GiB"), (2**20, "MiB"), (1, "bytes")) if not size % pair[0])
    return f"{size // unit:,} {name}"


def _in_time(seconds: int) -> str:
    unit, name = next(pair for pair in ((3600, "hour"), (60, "minute"), (1, "second")) if not seconds % pair[0])
    return f"{seconds // unit} {name}{'s' * (seconds != unit)}"
