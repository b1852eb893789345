"""Media in an S3 bucket."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from moderation.storage.drafts import draft

# Bytes a request. A look at a header costs little, and reading on doubles the piece until latency no longer counts.
FIRST_PIECE, LARGEST_PIECE = 2**18, 2**23


@contextmanager
def _as_os_error(name: str) -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError, RetriesExceededError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(errno.ENOENT, "No such file in the bucket", name) from error
        raise OSError(errno.EIO, f"The S3 bucket failed: {error}") from error


class RemoteFile(io.RawIOBase):
    """Reads by range. The file of django-storages downloads all of an object before it gives the first byte."""

    def __init__(self, bucket: "Bucket", key: str) -> None:
        self.bucket, self.key, self.size = bucket, key, bucket.size(key)
        self.position, self.piece_start, self.piece = 0, 0, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.size:
            return 0
        offset = self.position - self.piece_start
        if not 0 <= offset < len(self.piece):
            length = max(FIRST_PIECE, len(buffer), 2 * len(self.piece) if offset == len(self.piece) else 0)
            self.piece = self.bucket.read(self.key, self.position, min(length, LARGEST_PIECE))
            self.piece_start, offset = self.position, 0
        part = self.piece[offset : offset + len(buffer)]
        buffer[: len(part)] = part
        self.position += len(part)
        return len(part)


class Bucket(S3Storage):  # type: ignore[misc]
    # Checksums only where S3 demands them, as not all servers that speak it know the optional ones.
    client_config = Config(
        connect_timeout=settings.CONNECT_SECONDS,
        read_timeout=30,
        retries={"mode": "standard"},
        max_pool_connections=50,
        request_checksum_calculation="when_required",
    )

    @cached_property
    def client(self) -> Any:
        """One for all threads. `connection` costs each thread a tenth of a second and several megabytes."""
        return self.connection.meta.client

    def put(self, name: str, path: Path) -> None:
        with _as_os_error(name):
            self.client.upload_file(str(path), self.bucket_name, name, {"ContentType": self.default_content_type})

    def read(self, name: str, start: int, length: int) -> bytes:
        with _as_os_error(name):
            answer = self.client.get_object(
                Bucket=self.bucket_name, Key=name, Range=f"bytes={start}-{start + length - 1}"
            )
            return bytes(answer["Body"].read())

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        return File(io.BufferedReader(RemoteFile(self, name)), name)

    @contextmanager
    def local_path(self, name: str) -> Iterator[Path]:
        with draft() as path:
            with _as_os_error(name), path.open("wb") as file:
                self.client.download_fileobj(self.bucket_name, name, file)
            yield path

    def size(self, name: str) -> int:
        with _as_os_error(name):
            return int(self.client.head_object(Bucket=self.bucket_name, Key=name)["ContentLength"])

    def exists(self, name: str) -> bool:
        try:
            return self.size(name) >= 0
        except FileNotFoundError:
            return False

    def delete(self, name: str) -> None:
        with _as_os_error(name):
            self.client.delete_object(Bucket=self.bucket_name, Key=name)

    def files(self, folder: str) -> Iterator[str]:
        with _as_os_error(folder):
            pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket_name, Prefix=f"{folder}/")
            for page in pages:
                yield from (entry["Key"] for entry in page.get("Contents", ()))

    def delete_folder(self, folder: str) -> None:
        for name in self.files(folder):
            self.delete(name)
