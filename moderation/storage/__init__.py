"""All code reaches the media through these functions, and so works alike on the disk and in an S3 bucket.

Each raises FileNotFoundError for a file that is not there, and another OSError if the storage is full or unreachable.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, cast

from django.core.files.storage import default_storage

from moderation.storage.disk import Disk
from moderation.storage.drafts import draft as draft
from moderation.storage.drafts import sweep as sweep

_media = cast(Disk, default_storage)  # Or a Bucket, which has the same methods.


def put(name: str, path: Path) -> None:
    """Stores the file at `path`, whole or not at all, over any of that name. The file may be moved for that."""
    _media.put(name, path)


def write(name: str, content: bytes) -> None:
    with draft() as path:
        path.write_bytes(content)
        put(name, path)


def open(name: str) -> BinaryIO:
    """A seekable file that fetches little more than is read."""
    return cast(BinaryIO, _media.open(name).file)


def local_path(name: str) -> AbstractContextManager[Path]:
    """The file itself if it is on the disk, or otherwise a download that is removed afterwards."""
    return _media.local_path(name)


def exists(name: str) -> bool:
    return _media.exists(name)


def delete(name: str) -> None:
    _media.delete(name)


def files(folder: str) -> Iterator[str]:
    """The name of each file anywhere below the folder."""
    return _media.files(folder)


def delete_folder(folder: str) -> None:
    _media.delete_folder(folder)
