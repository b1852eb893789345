"""Takes files in as videos, and deletes them again."""

import hashlib
import re
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from captions.video import VideoError, probe
from moderation import keywords, previews, scanning, search
from moderation.jobs import Job
from moderation.models import Action, AuditEntry, Batch, Scan, ScanStatus, Upload, User, Video

NAME_LENGTH = 255


def tidy_name(name: str) -> str:
    """Keeps the end of a long path, where the file's own name is."""
    return re.sub(r"[\x00-\x1f\x7f]", " ", name).strip()[-NAME_LENGTH:]


def accept(batch: Batch, name: str, file: "File[bytes]", path: Path) -> Upload:
    """Stores `file`, which lies at `path`, and queues its scan. The same bytes are stored and read only once."""
    name = tidy_name(name)
    with path.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    try:
        info = probe(path)
        media_type = previews.playable_type(path, info)
    except VideoError as error:
        return batch.uploads.create(name=name, refusal=str(error))

    with transaction.atomic():
        facts = {"name": name, "size": file.size, "media_type": media_type, "duration": info.duration}
        video, new = Video.objects.get_or_create(
            sha256=sha256, defaults=facts | {"width": info.width, "height": info.height}
        )
        if new:
            video.file.save(f"{video.folder}/original", file)
            Scan.objects.create(video=video)
            Job.scans.enqueue(video.pk)
        else:
            scanning.requeue(Scan.objects.filter(video=video, status__in=[ScanStatus.CANCELLED, ScanStatus.FAILED]))
        return batch.uploads.create(name=name, video=video)


def delete(user: User, video: Video) -> None:
    """Removes the video with its files, captions and decisions. The audit log keeps what happened to it."""
    with transaction.atomic():
        AuditEntry.record(user, Action.DELETED_VIDEO, video, sha256=video.sha256)
        terms = set(video.detections.values_list("term", flat=True))
        search.forget(video.pk)
        video.delete()
        keywords.recount(terms)
    if default_storage.exists(video.folder):
        for name in default_storage.listdir(video.folder)[1]:
            default_storage.delete(f"{video.folder}/{name}")
        default_storage.delete(video.folder)
