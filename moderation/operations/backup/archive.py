"""A tar file whose members carry checksums, written and read in constant memory."""

import hashlib
import io
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypedDict

from django.core.management import CommandError

FORMAT = 1
MANIFEST, TABLES, MEDIA = "manifest.json", "tables/", "media/"
CHECKSUM = "comment"  # The one free field of a pax header that tar programs ignore without a warning.


class Manifest(TypedDict):
    """The last member, so that a backup that was cut short has none."""

    format: int
    secret_key: str
    migrations: list[tuple[str, str]]
    last_ids: dict[str, int]


def _copy(source: IO[bytes], target: IO[bytes] | None = None) -> str:
    digest = hashlib.sha256()
    while piece := source.read(2**20):
        digest.update(piece)
        if target:
            target.write(piece)
    return f"sha256:{digest.hexdigest()}"


def add(tar: IO[bytes], name: str, content: IO[bytes] | bytes) -> None:
    """Appends a member, whole or not at all.

    `tarfile` needs the checksum before the content. That would mean two downloads from a bucket, or a copy on a disk.
    """
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = source.seek(0, io.SEEK_END), 0o600, int(time.time())
    source.seek(0)
    start = tar.tell()
    try:
        member.pax_headers = {CHECKSUM: _copy(io.BytesIO())}  # A placeholder of the right length.
        tar.write(member.tobuf())
        member.pax_headers = {CHECKSUM: _copy(source, tar)}
    except FileNotFoundError:
        tar.truncate(tar.seek(start))
        raise
    tar.write(bytes(-member.size % tarfile.BLOCKSIZE))
    tar.seek(start)
    tar.write(member.tobuf())
    tar.seek(0, io.SEEK_END)


def finish(tar: IO[bytes]) -> None:
    """Writes the two empty blocks that end a tar file."""
    tar.write(bytes(2 * tarfile.BLOCKSIZE))


class Member:
    def __init__(self, tar: tarfile.TarFile, info: tarfile.TarInfo, name: str) -> None:
        self.tar, self.info, self.name = tar, info, name

    def copy_to(self, target: IO[bytes]) -> None:
        source = self.tar.extractfile(self.info)
        if not source or _copy(source, target) != self.info.pax_headers.get(CHECKSUM):
            raise CommandError(f"The backup is damaged: {self.info.name} does not match its checksum.")

    def read(self) -> bytes:
        self.copy_to(content := io.BytesIO())
        return content.getvalue()


def members(path: Path, prefix: str) -> Iterator[Member]:
    """Those whose names start with the prefix, named without it."""
    with tarfile.open(path, "r:") as tar:
        while info := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            if info.isfile() and info.name.startswith(prefix):
                yield Member(tar, info, info.name.removeprefix(prefix))
