"""A file that only takes up room, so that a full disk does not block the ways to free it.

Signing in, opening a video and deleting a video all write to the database first. Each takes a small part of the reserve
when the disk is full. So it helps many times, even if another program takes whatever comes free.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from django.conf import settings

MAX_BYTES = 32 * 2**20
MAX_DISK_SHARE = 0.1  # The limit on a very small disk.
PARTS = 16  # One part is room for a sign-in, or for a video's claim and pictures.
FILLER_BYTES = 2**16


def make_room(extra_bytes: int = 0) -> None:
    """Shrinks the reserve until one part of it, plus `extra_bytes`, is free on the disk."""
    if _shortage(extra_bytes) > 0:
        with suppress(OSError), _locked() as file:  # There may be no reserve, and no room to make the file.
            size = file.seek(0, os.SEEK_END)
            file.truncate(min(size, max(0, size - _shortage(extra_bytes))))


def refill() -> None:
    """Grows the reserve, but leaves as much free as its full size, so as not to take back room that was just made."""
    with suppress(OSError), _locked() as file:  # Another program may fill the disk meanwhile.
        size = _full_size()
        missing = min(size - file.seek(0, os.SEEK_END), shutil.disk_usage(settings.DATA_DIR).free - size)
        while missing > 0:  # Random bytes, because a file system that compresses would store zeros in no room.
            missing -= file.write(os.urandom(min(missing, FILLER_BYTES)))


def _full_size() -> int:
    return min(MAX_BYTES, int(shutil.disk_usage(settings.DATA_DIR).total * MAX_DISK_SHARE))


def _shortage(extra_bytes: int) -> int:
    return _full_size() // PARTS + extra_bytes - shutil.disk_usage(settings.DATA_DIR).free


@contextmanager
def _locked() -> Iterator[BinaryIO]:
    with (settings.DATA_DIR / "reserve").open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file
