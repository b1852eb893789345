"""Media in the data folder."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files.storage import FileSystemStorage


def sync(path: Path) -> None:
    """Returns once a file's bytes, or a folder's names, would outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Disk(FileSystemStorage):
    def put(self, name: str, path: Path) -> None:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        sync(path)
        try:
            path.replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            self._copy(path, target)  # The media folder is a disk of its own.
        for folder in Path(name).parents:  # Any of them may be new.
            sync(Path(self.location, folder))

    def _copy(self, path: Path, target: Path) -> None:
        part = target.with_name(f".{path.name}")
        try:
            shutil.copyfile(path, part)
            sync(part)
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)

    @contextmanager
    def local_path(self, name: str) -> Iterator[Path]:
        yield Path(self.path(name)).resolve(strict=True)

    def files(self, folder: str) -> Iterator[str]:
        for parent, _, names in os.walk(self.path(folder)):
            yield from (str(Path(parent, name).relative_to(self.location)) for name in names)

    def delete_folder(self, folder: str) -> None:
        while self.exists(folder):
            with suppress(FileNotFoundError):  # Another process is deleting it too.
                shutil.rmtree(self.path(folder))
