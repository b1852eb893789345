"""Media in an S3 bucket."""

import errno
import io
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import boto3
import botocore.session
from boto3.exceptions import Boto3Error
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage
from s3transfer.exceptions import RetriesExceededError
from s3transfer.utils import S3_RETRYABLE_DOWNLOAD_ERRORS
from urllib3.exceptions import SSLError

from moderation.storage.drafts import draft

logger = logging.getLogger(__name__)

# Bytes for each request. Reading a header costs little, and sequential reads double it until latency does not matter.
FIRST_PIECE, LARGEST_PIECE = 2**18, 2**23
READ_ATTEMPTS = 5  # As many as boto3 makes for a whole download.
BROKEN_BODY_ERRORS = (*S3_RETRYABLE_DOWNLOAD_ERRORS, SSLError)
# HTTP statuses for a permission that is missing, a locked object, or an operation that the server does not have.
PERMANENT_REFUSALS = (400, 403, 405, 501)

AMAZON_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".amazonaws.eu", ".api.aws")
# Alibaba OSS and Tencent COS refuse path-style addresses, which are boto3's default for any endpoint but Amazon's.
VIRTUAL_HOSTED_DOMAINS = (".aliyuncs.com", ".myqcloud.com", ".tencentcos.cn")

CLIENT_CONFIG = Config(
    connect_timeout=settings.CONNECT_SECONDS,
    read_timeout=30,
    retries={"mode": "standard"},
    max_pool_connections=50,
    request_checksum_calculation="when_required",  # Not all S3 servers know the optional checksums.
)


@contextmanager
def _as_os_error(name: str) -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError, RetriesExceededError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(errno.ENOENT, "No such file in the bucket", name) from error
        raise OSError(errno.EIO, f"The S3 bucket failed: {error}") from error


class RemoteFile(io.RawIOBase):
    """Reads an object by range, so that one frame of a film does not need a download of all of it."""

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


class Bucket(Storage):
    def __init__(self, bucket_name: str, endpoint_url: str | None, addressing: str | None) -> None:
        self.bucket_name, self.endpoint_url, self.addressing = bucket_name, endpoint_url, addressing

    @cached_property
    def client(self) -> Any:
        """One for all threads, because each costs a tenth of a second and several megabytes."""
        session = botocore.session.get_session()
        # boto3's own configuration can name an endpoint too. A client that does not sign looks for no key.
        unsigned = session.create_client(
            "s3", endpoint_url=self.endpoint_url, config=Config(signature_version=UNSIGNED)
        )
        host = urlsplit(unsigned.meta.endpoint_url).hostname or ""

        metadata_is_configured = (
            session.get_config_variable("ec2_metadata_service_endpoint")
            or os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "false"
        )
        if not host.endswith(AMAZON_DOMAINS) and not metadata_is_configured:
            # Without keys, boto3 would ask EC2's instance metadata address, whose keys are valid only at Amazon.
            session.get_component("credential_provider").remove("iam-role")

        addressing = self.addressing or ("virtual" if host.endswith(VIRTUAL_HOSTED_DOMAINS) else None)
        config = CLIENT_CONFIG.merge(Config(s3={"addressing_style": addressing})) if addressing else CLIENT_CONFIG
        return boto3.Session(botocore_session=session).client("s3", endpoint_url=self.endpoint_url, config=config)

    def put(self, name: str, path: Path) -> None:
        with _as_os_error(name):
            self.client.upload_file(str(path), self.bucket_name, name, {"ContentType": "application/octet-stream"})

    def read(self, name: str, start: int, length: int) -> bytes:
        """boto3 retries a request until the headers arrive, but not a body that breaks off."""
        request = {"Bucket": self.bucket_name, "Key": name, "Range": f"bytes={start}-{start + length - 1}"}
        with _as_os_error(name):
            for _ in range(READ_ATTEMPTS):
                body = self.client.get_object(**request)["Body"]
                try:
                    return bytes(body.read())
                except BROKEN_BODY_ERRORS as error:
                    body.close()
                    failure = error
        raise OSError(errno.EIO, f"The S3 bucket failed: {failure}") from failure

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
        self._delete([name], name, lambda key: key == name)

    def files(self, folder: str) -> Iterator[str]:
        with _as_os_error(folder):
            pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket_name, Prefix=f"{folder}/")
            for page in pages:
                yield from (entry["Key"] for entry in page.get("Contents", ()))

    def delete_folder(self, folder: str) -> None:
        self._delete(self.files(folder), f"{folder}/", lambda key: True)

    def _delete(self, names: Iterable[str], prefix: str, selects: Callable[[str], bool]) -> None:
        """Deletes the files, and then the versions that a versioned bucket still holds under the prefix.

        In this order, a bucket without versioning needs no permission for versions, and no support for them.
        """
        with _as_os_error(prefix):
            versioned = False
            for name in names:
                versioned |= self.client.delete_object(Bucket=self.bucket_name, Key=name).get("DeleteMarker", False)
            try:
                pages = self.client.get_paginator("list_object_versions")
                for page in pages.paginate(Bucket=self.bucket_name, Prefix=prefix):
                    for entry in (*page.get("Versions", ()), *page.get("DeleteMarkers", ())):
                        if selects(entry["Key"]):
                            self.client.delete_object(
                                Bucket=self.bucket_name, Key=entry["Key"], VersionId=entry["VersionId"]
                            )
            except ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] not in PERMANENT_REFUSALS:
                    raise
                if versioned:
                    logger.warning("The bucket keeps old versions of %s, which was deleted: %s", prefix, error)
