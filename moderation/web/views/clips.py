"""One video: its review page, its printable evidence and its captions."""

from pathlib import PurePosixPath
from typing import Any, Literal
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from captions.cli import subtitles as subtitle_files
from moderation.access.roles import Request
from moderation.models import Preview, Video
from moderation.services import intake, repeats, rereading, review
from moderation.services.media import previews
from moderation.web import evidence as arranged
from moderation.web.forms.decisions import DecisionForm
from moderation.web.paging import whole_number

SUBTITLE_TYPES = {"srt": "application/x-subrip", "vtt": "text/vtt"}
SHOWN_UPLOADS = 5


def _context(uid: UUID) -> dict[str, Any]:
    video = get_object_or_404(Video.objects.select_related("scan", "decision__user", "claimed_by"), uid=uid)
    detections = list(video.detections.all())
    return {
        "video": video,
        "detections": detections,
        "groups": arranged.groups(detections),
        "decisions": video.decisions.select_related("user").order_by("-pk"),
        "uploads": video.uploads.select_related("batch__sender").order_by("pk")[:SHOWN_UPLOADS],
    }


def page(request: Request, uid: UUID) -> HttpResponse:
    context = _context(uid)
    video = context["video"]
    may_decide = review.may_decide(request.user, video)
    mine = may_decide and (review.claim(request.user, video) or not video.undecided)
    if may_decide and not mine:
        video.refresh_from_db(fields=["claimed_by", "claimed"])
    playable = video.media_type or video.preview == Preview.READY
    if not playable:
        previews.request(Video.objects.filter(pk=video.pk), urgent=True)
    context |= {
        "may_decide": may_decide,
        "mine": mine,
        "playable": playable,
        "transcript": arranged.transcript(video, context["detections"]),
        "decision_form": DecisionForm(initial=request.session.pop("unsaved", None)),
    }
    return render(request, "review/clip.html", context | _looks(video))


def _looks(video: Video) -> dict[str, Any]:
    taken = {look.method: look for look in video.looks.all()}
    return {
        "looks": [(method, words, taken.get(method)) for method, words in rereading.METHODS.items()],
        "looked": bool(taken),
        "finished_looks": sum(not look.pending for look in taken.values()),
    }


def looks(request: Request, uid: UUID) -> HttpResponse:
    """For an open clip page, which says in `looked` how many looks had finished when it was made."""
    video = get_object_or_404(Video, uid=uid)
    context = _looks(video)
    news = context["finished_looks"] > whole_number(request, "looked")
    return render(request, "review/looks.html", context | {"video": video, "news": news})


def evidence(request: Request, uid: UUID) -> HttpResponse:
    return render(request, "review/evidence.html", _context(uid))


def subtitles(request: Request, uid: UUID, format: Literal["srt", "vtt"]) -> HttpResponse:
    if format not in SUBTITLE_TYPES:
        raise Http404
    video = get_object_or_404(Video, uid=uid)
    text = subtitle_files.render((c.unpack() for c in repeats.of_video(video, whole=True)), format)
    disposition = content_disposition_header(True, f"{PurePosixPath(video.name).stem}.{format}")
    return HttpResponse(text, f"{SUBTITLE_TYPES[format]}; charset=utf-8", headers={"Content-Disposition": disposition})


@require_POST
def read_again(request: Request, uid: UUID) -> HttpResponse:
    video = get_object_or_404(Video, uid=uid)
    if (method := request.POST.get("method", "")) not in ("", *rereading.METHODS):
        raise BadRequest("No such method.")
    rereading.request(request.user, video, method)
    return redirect(reverse("clip", args=[uid], query=request.GET))


@require_POST
def delete(request: Request, uid: UUID) -> HttpResponse:
    video = get_object_or_404(Video, uid=uid)
    intake.delete(request.user, video)
    messages.success(request, _("Deleted %(name)s.") % {"name": video})
    return redirect("queue")
