"""Temporary files that do not outlive a killed process for long."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadhandler import TemporaryFileUploadHandler

LOCKING_SECONDS = 10  # A file exists for a moment before it is locked.


@contextmanager
def draft() -> Iterator[Path]:
    """An empty file in the data folder. Its lock, which ends with the process, says that it is in use."""
    descriptor, name = tempfile.mkstemp(dir=settings.FILE_UPLOAD_TEMP_DIR)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
        os.close(descriptor)


class UploadHandler(TemporaryFileUploadHandler):
    """Makes an upload a draft while it arrives."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        fcntl.flock(self.file, fcntl.LOCK_SH)


def sweep() -> None:
    """Removes the drafts that killed processes have left on this machine."""
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(FileNotFoundError, BlockingIOError):
            if path.stat().st_mtime < time.time() - LOCKING_SECONDS:
                with path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()
