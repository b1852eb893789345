"""Sending videos, and asking what was found in them."""

from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import File, Form, Router, Status, UploadedFile

from moderation import intake, reports
from moderation.api import video_shapes as shapes
from moderation.api.auth import UPLOADER, Bearer, Call
from moderation.api.shapes import answers
from moderation.models import Batch, Role, Upload, User, Video
from moderation.problems import Problem

router = Router(tags=["Videos"])
BATCH_FILES = 1000  # The pages that show a batch count its files.


def visible(user: User) -> QuerySet[Video]:
    if user.moderates:
        return Video.objects.all()
    return Video.objects.filter(pk__in=reports.visible_uploads(user).values("video"))


def report(user: User, uid: UUID) -> reports.Report:
    video = get_object_or_404(reports.load(visible(user)), uid=uid)
    return reports.describe([video], reports.findings([video]), user)[0]


def _batch(sender: User) -> Batch:
    """A program sends no batches, so its uploads are gathered by the day."""
    name = f"API {timezone.now():%Y-%m-%d}"
    latest = sender.batches.first()
    if latest and latest.name == name and latest.uploads.count() < BATCH_FILES:
        return latest
    return sender.batches.create(name=name)


@router.post("", auth=Bearer(Role.UPLOADER, settings.MAX_UPLOAD_BYTES), response=answers(201, shapes.Video, 507))
def upload_video(request: Call, file: File[UploadedFile], reference: str = Form("", max_length=255)) -> object:
    upload = intake.accept(_batch(request.auth), file.name or "", Path(file.temporary_file_path()))
    Upload.objects.filter(pk=upload.pk).update(reference=reference)
    if not upload.video:
        raise Problem(422, "refused", upload.refusal)
    own = {"reference": reference or None, "name": upload.name}
    return Status(201, report(request.auth, upload.video.uid) | own)


@router.get("/{uuid:id}", auth=UPLOADER, response=answers(200, shapes.Video))
def get_video(request: Call, id: UUID) -> object:
    return report(request.auth, id)
