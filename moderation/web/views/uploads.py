"""Sending videos, and following a batch. This is all that an uploader sees."""

from pathlib import Path
from typing import Annotated, Any
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import Field, TypeAdapter

from captions.limits import in_bytes
from moderation.access.problems import Problem
from moderation.access.roles import Request
from moderation.models import Batch, Upload
from moderation.models.content.uploads import MISSING, Result
from moderation.services import demo as demonstration
from moderation.services.scans import scanning
from moderation.services.uploads import batches, intake
from moderation.services.uploads.batches import Listed
from moderation.web import batch_results
from moderation.web.desk import evidence
from moderation.web.desk.posts import POST_HEADINGS
from moderation.web.display import standing
from moderation.web.reasons import reason_words
from moderation.web.responses import spreadsheet
from moderation.web.responses.paging import paginate
from moderation.web.status import Status

BATCHES_A_PAGE = 15
NAMED_MISSING = 10  # Files that a batch's notice names. The filter lists them all.
_Number = Annotated[int, Field(ge=0, lt=2**63)]
_FILE_LIST = TypeAdapter(list[tuple[str, _Number, _Number]])


def _visible(request: Request) -> QuerySet[Batch]:
    every = Batch.objects.select_related("sender")
    return every if request.user.moderates else every.filter(sender=request.user)


def page(request: Request) -> HttpResponse:
    shown = paginate(request, _visible(request), size=BATCHES_A_PAGE)
    totals = batch_results.totals(batch_results.with_results(Upload.objects.filter(batch__in=shown.rows), request.user))
    rows = [(batch, totals.get(batch.pk)) for batch in shown.rows]
    context = {"page": shown, "rows": rows, "max_size": in_bytes(settings.MAX_UPLOAD_BYTES)}
    return render(request, "uploads/index.html", context)


@require_POST
def start_batch(request: Request) -> HttpResponse:
    """Lists `files` in the `batch`, and says of each whether it is still to be sent. Asking again changes nothing."""
    try:
        uid = UUID(request.POST["batch"]) if "batch" in request.POST else uuid4()
        chosen = _FILE_LIST.validate_json(request.POST.get("files", "[]"))
    except ValueError:
        raise Problem(400, "bad_request", _("The list of files is not well-formed.")) from None
    listed = [_listed(*file) for file in chosen]
    files = [file for file in listed if file]
    if chosen and not files:
        return JsonResponse({"rows": [_answer(None)] * len(chosen)})
    name = intake.tidy_name(request.POST.get("name", "")) or _batch_name(files)
    batch = batches.find_or_start(request.user, uid, name, files)
    _check_sender(request, batch)
    rows = batches.list_files(batch, files, intake.tidy_name(request.POST.get("account", "")))
    addresses = {"page": batch.get_absolute_url(), "files": reverse("add_file", args=[batch.uid])}
    return JsonResponse({"batch": batch.uid, **addresses, "rows": [_answer(file and rows[file]) for file in listed]})


def _listed(name: str, size: int, copy: int) -> Listed | None:
    return None if intake.SYSTEM_FILE.search(name) else Listed(intake.tidy_name(name), size, copy)


def _batch_name(files: list[Listed]) -> str:
    """The folder's name, or else the first file's with a count of the others."""
    tops = list(dict.fromkeys(file.name.partition("/")[0] for file in files))
    name = f"{tops[0]} +{len(tops) - 1}" if len(tops) > 1 else "".join(tops)
    return intake.tidy_name(name) or _("Batch")


def _check_sender(request: Request, batch: Batch) -> None:
    if batch.sender_id != request.user.pk:
        raise Problem(404, "other_user", _("Another user began this batch. Sign in as that user, or reload the page."))


def _answer(upload: Upload | None) -> dict[str, Any]:
    """A file's state and its words, for upload.js."""
    if not upload:
        return {"state": "skipped"}
    if upload.missing:
        return {"state": "waiting", "id": upload.pk}
    if upload.refusal:
        return {"state": "refused", "words": reason_words(upload.refusal)}
    return {"state": "sent", "words": _("Sent")} if upload.arrived else {"state": "cancelled", "words": _("Cancelled")}


@require_POST
def add_file(request: Request, uid: UUID) -> HttpResponse:
    """Takes the `file` for the row `id`. A file that was not listed gets a new row, named `path`."""
    batch = get_object_or_404(Batch, uid=uid)
    _check_sender(request, batch)
    file = request.FILES.get("file")
    if not isinstance(file, TemporaryUploadedFile):
        raise BadRequest("The field 'file' is missing.")
    if (row := request.POST.get("id", "")).isdecimal():
        upload = get_object_or_404(batch.uploads, pk=row[:20])
    else:
        upload = Upload(batch=batch, name=intake.tidy_name(request.POST.get("path") or file.name or ""))
    if upload.missing:
        intake.accept(upload, Path(file.temporary_file_path()))
    return JsonResponse(_answer(upload))


def _filtered(request: Request, uploads: QuerySet[Any]) -> QuerySet[Any]:
    if chosen := batch_results.FILTERS.get(request.GET.get("result", "")):
        return uploads.filter(chosen[1])
    return uploads


def batch(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(_visible(request), uid=uid)
    uploads = batch_results.with_results(batch.uploads.all(), request.user)
    names = Upload.objects.filter(pk__in=_filtered(request, uploads).values("pk")).only("name")
    shown = paginate(request, batch_results.in_name_order(names))
    shown.rows = batch_results.in_name_order(
        uploads.filter(pk__in=[row.pk for row in shown.rows]).select_related("video__scan")
    )
    if request.user.moderates:
        evidence.attach_leads([upload.video for upload in shown.rows if upload.video])
    context = {
        "batch": batch,
        "page": shown,
        "totals": batch_results.totals(uploads).get(batch.pk),
        "missing": batch_results.in_name_order(batch.uploads.filter(MISSING).only("name", "batch"))[:NAMED_MISSING],
    }
    return render(request, "uploads/batch.html", context)


@require_POST
def retry(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(_visible(request), uid=uid)
    messages.success(request, _("Files to be tried again: %(count)d.") % {"count": batches.retry(batch)})
    if count := batch.uploads.filter(scanning.NOT_FETCHABLE).count():
        messages.warning(request, _("Files whose address must be sent again: %(count)d.") % {"count": count})
    return redirect(batch)


@require_POST
def cancel(request: Request, uid: UUID) -> HttpResponse:
    batch = get_object_or_404(_visible(request), uid=uid)
    if batch.sender != request.user and not request.user.is_admin:
        raise PermissionDenied
    messages.success(request, _("Files cancelled: %(count)d.") % {"count": batches.cancel(request.user, batch)})
    return redirect(batch)


def export(request: Request, uid: UUID) -> HttpResponseBase:
    batch, status = get_object_or_404(_visible(request), uid=uid), Status()
    uploads = _filtered(request, batch_results.with_results(batch.uploads.select_related("video__scan"), request.user))

    def row(upload: Any) -> list[object]:
        video, state, details = upload.video, upload.result_label, reason_words(upload.refusal)
        if upload.outcome:
            details = upload.get_outcome_display()
        elif video and upload.result != Result.CANCELLED:
            state = standing(video, status, for_uploader=not request.user.moderates)[1]
            details = reason_words(video.scan.reason)
        arrived = upload.created if upload.arrived else None
        sha256 = video.sha256 if video else upload.sha256
        return [upload.name, arrived, state, details, sha256, upload.same_as, *upload.post.values()]

    header = [_("File"), _("Uploaded"), _("State"), _("Details"), "SHA-256", _("Duplicate of"), *POST_HEADINGS]
    return spreadsheet.download("batch", header, map(row, batch_results.in_name_order(uploads)))


@require_POST
def demo(request: Request) -> HttpResponse:
    keyword_list, batch = demonstration.load(request.user)
    words = _("The demo added the active list “%(name)s”. It applies to all videos until you switch it off.")
    messages.warning(request, words % {"name": keyword_list.name})
    return redirect(batch)
