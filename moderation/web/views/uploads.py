"""Sending videos, and following a batch. This is all that an uploader sees."""

from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access.roles import Request
from moderation.models import Batch, ScanStatus, State, Upload
from moderation.models.tasks import UNDER_WAY
from moderation.services import demo as demonstration
from moderation.services import intake, scanning
from moderation.web import evidence, spreadsheet
from moderation.web.display import standing
from moderation.web.paging import paginate
from moderation.web.status import Status

_PENDING = Q(video__scan__status__in=UNDER_WAY)
TOTALS = {
    "files": Count("pk"),
    "accepted": Count("video"),
    "refused": Count("pk", filter=Q(video=None)),
    "pending": Count("pk", filter=_PENDING),
    "read": Count("pk", filter=Q(video__scan__status=ScanStatus.COMPLETE)),
    "unfinished": Count("video", filter=~_PENDING & ~Q(video__scan__status=ScanStatus.COMPLETE)),
    "in_review": Count("pk", filter=Q(video__state__in=[State.REVIEW, State.ESCALATED])),
    "violations": Count("pk", filter=Q(video__state=State.VIOLATION)),
}


def _visible(request: Request) -> QuerySet[Batch]:
    batches = Batch.objects.select_related("sender")
    return batches if request.user.moderates else batches.filter(sender=request.user)


def _uploads(batch: Batch) -> QuerySet[Upload]:
    return batch.uploads.select_related("video__scan").order_by("-refusal", "pk")


def page(request: Request) -> HttpResponse:
    batches = paginate(request, _visible(request), size=15)
    totals = {
        row["batch"]: row for row in Upload.objects.filter(batch__in=batches.rows).values("batch").annotate(**TOTALS)
    }
    rows = [(batch, totals.get(batch.pk)) for batch in batches.rows]
    context = {"page": batches, "rows": rows, "max_bytes": settings.MAX_UPLOAD_BYTES}
    return render(request, "uploads/index.html", context)


@require_POST
def start_batch(request: Request) -> HttpResponse:
    name = intake.tidy_name(request.POST.get("name", "")) or _("Batch")
    batch = Batch.objects.create(sender=request.user, name=name)
    return JsonResponse({"page": batch.get_absolute_url(), "files": reverse("add_file", args=[batch.uid])})


@require_POST
def add_file(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(Batch, uid=uid, sender=request.user)
    file = request.FILES.get("file")
    if not isinstance(file, TemporaryUploadedFile):
        raise BadRequest("The field 'file' is missing.")
    upload = intake.accept(batch, request.POST.get("path") or file.name or "", Path(file.temporary_file_path()))
    return JsonResponse({"refusal": upload.refusal})


def batch(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(_visible(request), uid=uid)
    uploads = paginate(request, _uploads(batch))
    if request.user.moderates:
        evidence.attach_leads([upload.video for upload in uploads.rows if upload.video])
    context = {"batch": batch, "page": uploads, "totals": batch.uploads.aggregate(**TOTALS)}
    return render(request, "uploads/batch.html", context)


@require_POST
def retry(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(_visible(request), uid=uid)
    messages.success(request, _("Videos queued again: %(count)d.") % {"count": scanning.retry(batch)})
    return redirect(batch)


@require_POST
def cancel(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(_visible(request), uid=uid)
    if batch.sender != request.user and not request.user.is_admin:
        raise PermissionDenied
    messages.success(request, _("Videos cancelled: %(count)d.") % {"count": scanning.cancel(request.user, batch)})
    return redirect(batch)


def export(request: Request, uid: UUID) -> HttpResponseBase:
    uploads, status = _uploads(get_object_or_404(_visible(request), uid=uid)), Status()

    def row(upload: Upload) -> list[object]:
        if not upload.video:
            return [upload.name, upload.created, _("Refused"), upload.refusal, ""]
        words = standing(upload.video, status, for_uploader=not request.user.moderates)[1]
        return [upload.name, upload.created, words, upload.video.scan.reason, upload.video.sha256]

    header = [_("File"), _("Uploaded"), _("State"), _("Details"), "SHA-256"]
    return spreadsheet.download("batch", header, map(row, uploads.iterator()))


@require_POST
def demo(request: Request) -> HttpResponse:
    return redirect(demonstration.load(request.user))
