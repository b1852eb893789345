"""Takes files in as videos, and deletes them again."""

import errno
import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from captions import VideoError
from captions.limits import limits
from captions.process.isolation import isolated
from moderation import storage, webhooks
from moderation.models import Action, AuditEntry, Batch, Scan, ScanStatus, StoredCaption, Upload, User, Video
from moderation.models.content.uploads import MISSING, upload_result
from moderation.queues import Job
from moderation.services import search, states
from moderation.services.matching import grouping
from moderation.services.media import leftovers
from moderation.services.media.inspection import Facts, inspect
from moderation.services.scans import scanning
from moderation.services.terms import keywords

NAME_LENGTH = 255
TWIN_RETRIES = 5  # Each needs the same file to be sent and deleted again, within milliseconds.
# What uploads leave free, so that the results of those already accepted can be written: this much, or of a small
# disk this share.
HEADROOM_BYTES, HEADROOM_SHARE = 2**28, 0.05
# The files and folders that macOS, Windows, Linux desktops and Synology drives put beside a user's own.
SYSTEM_FILE = re.compile(
    r"(^|/)(\.DS_Store|\._[^/]*|\.localized|\.directory|(eh)?thumbs\.db|desktop\.ini|Icon\r"
    r"|__MACOSX|\.Spotlight-V100|\.fseventsd|\.Trashes|\$RECYCLE\.BIN|System Volume Information|@eaDir)(/|$)",
    re.IGNORECASE,
)


class NotMissing(Exception):
    """The listed file has arrived by another request, or was cancelled."""


def tidy_name(name: str) -> str:
    """Keeps the end of a long path, where the file's own name is."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", name).strip()[-NAME_LENGTH:]


def check_size(size: int) -> None:
    limits()._replace(upload_bytes=settings.MAX_UPLOAD_BYTES).check_size(size)


def check_room(size: int = 0) -> None:
    """Raises the OSError of a full disk unless this many bytes more can be received."""
    disk = shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR)
    if disk.free - size < min(HEADROOM_BYTES, HEADROOM_SHARE * disk.total):
        raise OSError(errno.ENOSPC, "The disk of the data folder is full")


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def copy_of(path: Path) -> Iterator[Path]:
    """For a file that must stay where it is."""
    check_room(path.stat().st_size)
    with storage.draft() as draft:
        yield shutil.copyfile(path, draft)


def accept(upload: Upload, path: Path) -> Upload:
    """As `admit`, for a new or listed upload. A file that is refused stays in the batch, with the reason.

    A listed file is taken once: if it is no longer missing, nothing changes.
    """
    try:
        try:
            _store(upload, path)
        except VideoError as error:
            with transaction.atomic():
                _save(upload, refusal=str(error))
    except NotMissing:
        upload.refresh_from_db()
    return upload


def admit(batch: Batch, name: str, path: Path, **fields: Any) -> Upload:
    """Stores the file, which may move it, and queues its scan. The same bytes are stored and read only once.

    `fields` are the upload's. Raises one of captions.errors for a file that is no video or is past a limit, and
    OSError or DatabaseError if it cannot be stored. Nothing is kept then.
    """
    return _store(Upload(batch=batch, name=tidy_name(name), **fields), path)


def _store(upload: Upload, path: Path) -> Upload:
    check_size(size := path.stat().st_size)
    sha256 = digest(path)
    twin = Video.objects.filter(sha256=sha256)
    if twin.exists():
        with transaction.atomic():
            if ids := states.lock(twin):
                return _attach(upload, ids[0])

    check_room()
    video = Video(name=upload.name, size=size, **isolated(inspect, path.absolute(), brief=True)._asdict())
    facts = {field: getattr(video, field) for field in ("uid", "name", "size", *Facts._fields)}
    # The file first, outside any transaction, as that can take minutes. Until it has a video, it is a leftover.
    leftover, file, kept = leftovers.expect(video), f"{video.folder}/original", False
    try:
        storage.put(file, path)
        with transaction.atomic():
            video, new = _twin_or_new(sha256, facts | {"file": file})
            if new:
                if not leftovers.keep(leftover):
                    raise OSError(errno.EIO, "Storing the file took too long")
                scan = Scan.objects.create(video=video, long=scanning.is_film(video))
                Job.reading(scan.long).enqueue()
            _attach(upload, video.pk)
        kept = new
    finally:
        if not kept:
            leftovers.clear_now(leftover)
    return upload


def _twin_or_new(sha256: str, facts: dict[str, Any]) -> tuple[Video, bool]:
    """A twin can arrive in time to refuse our row, and be deleted before we have fetched it. Then we try again."""
    attempt = partial(Video.objects.select_for_update(no_key=True).get_or_create, sha256=sha256, defaults=facts)
    for _ in range(TWIN_RETRIES):
        with suppress(IntegrityError):
            return attempt()
    return attempt()


def _save(upload: Upload, video_id: int | None = None, refusal: str = "") -> None:
    """Records that the file has arrived. To be called in a transaction, which NotMissing then rolls back."""
    if upload.pk and not Upload.objects.filter(MISSING, pk=upload.pk).select_for_update(no_key=True).first():
        raise NotMissing
    upload.video_id, upload.refusal, upload.created = video_id, refusal, timezone.now()
    upload.save()


def _attach(upload: Upload, video_id: int) -> Upload:
    _save(upload, video_id)
    read_if_given_up(video_id)
    return upload


def read_if_given_up(video_id: int) -> None:
    """For a locked video that has been sent again."""
    if (given_up := Scan.objects.filter(pk=video_id, status__in=[ScanStatus.CANCELLED, ScanStatus.FAILED])).exists():
        scanning.requeue(given_up)


@transaction.atomic
def delete(user: User | None, video: Video) -> None:
    """Removes the video with its files, captions and decisions. The audit log and its batches keep its outcome."""
    if not states.lock(Video.objects.filter(pk=video.pk)):
        return
    AuditEntry.record(user, Action.DELETED_VIDEO, video, sha256=video.sha256)
    webhooks.announce_deletion(video)
    leftovers.discard(video)
    search.forget(StoredCaption.objects.filter(scan=video.pk))
    result = Upload.objects.filter(pk=OuterRef("pk")).values(result=upload_result(for_uploader=True))
    video.uploads.update(outcome=Subquery(result), sha256=video.sha256 or "", title="", link="")
    grouping.remove(video.pk)
    with keywords.counting([video.pk]):
        video.delete()
