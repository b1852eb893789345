"""One video: its review page, its printable evidence and its captions."""

from collections.abc import Callable
from functools import wraps
from pathlib import PurePosixPath
from typing import Any, Literal
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from captions.cli import subtitles as subtitle_files
from moderation.access.roles import Request
from moderation.models import CopyGroup, Decision, Verdict, Video
from moderation.models.content.uploads import by_id
from moderation.services.deciding import review
from moderation.services.matching import repeats
from moderation.services.media import previews
from moderation.services.scans import rereading
from moderation.services.uploads import intake
from moderation.web.desk import copies, notes
from moderation.web.desk import evidence as arranged
from moderation.web.responses.paging import paginate, whole_number

SUBTITLE_TYPES = {"srt": "application/x-subrip", "vtt": "text/vtt"}
SHOWN_UPLOADS = 5
SHOWN_MOMENTS = 5
DETECTIONS_A_PAGE = 30  # Each has a frame to be cut from the video.
TRANSCRIPT_LINES = 3000  # More than a feature film has.


def _video(uid: UUID) -> Video:
    video = get_object_or_404(by_id(uid).select_related("scan", "decision__user", "claimed_by"))
    arranged.attach_leads([video])  # The badges of its severity and of an appeal come from these.
    return video


def _context(request: Request, video: Video) -> dict[str, Any]:
    if video.group_id:
        # The stored flag follows a decision only once a worker has gone through the group.
        video.group_violates = bool(CopyGroup.with_violation([video.group_id]))
    detections = arranged.current_detections().filter(video=video)
    shown = paginate(request, arranged.first_of_each_term(detections), DETECTIONS_A_PAGE)
    undone = Exists(Decision.objects.filter(previous=OuterRef("pk"), verdict=Verdict.UNDONE))
    decisions = list(video.decisions.select_related("user").annotate(undone=undone).order_by("-pk"))
    return {
        "video": video,
        "page": shown,
        "detection_count": detections.count(),
        "groups": arranged.groups(shown.rows),
        "decisions": decisions,
        "moments": [decision for decision in decisions if decision.parts and not decision.undone][:SHOWN_MOMENTS],
        "uploads": video.uploads.select_related("batch__sender").order_by("pk")[:SHOWN_UPLOADS],
    }


def page(request: Request, uid: UUID) -> HttpResponse:
    video = _video(uid)
    obstacle = review.obstacle(request.user, video)
    may_decide = not obstacle
    claimed = review.claim(request.user, video) if may_decide and video.undecided else None
    mine = may_decide and (claimed or not video.undecided)
    if may_decide and not mine:
        video.refresh_from_db(fields=["claimed_by", "claimed"])
    context = _context(request, video) | notes.context(request, video.decisions.all()) | _readings(video)
    context |= copies.context(request.user, video) | player(video)
    return render(request, "review/clip.html", context | {"obstacle": obstacle, "mine": mine, "claimed": claimed})


def player(video: Video) -> dict[str, Any]:
    """For review/_player.html. Asks for a preview if browsers cannot play the original."""
    if not (playable := video.media_type or video.has_preview):
        previews.request(Video.objects.filter(pk=video.pk), urgent=True)
    captions = repeats.of_video(video)
    return {
        "playable": playable,
        "transcript": arranged.transcript(video, captions[:TRANSCRIPT_LINES]),
        "lines_left_out": len(captions[TRANSCRIPT_LINES:]),
    }


def _readings(video: Video) -> dict[str, Any]:
    taken = list(video.looks.order_by("pk"))
    missing = rereading.missing(video)
    ends = [task.finished.timestamp() for task in (video.scan, *taken) if task.finished]
    return {
        "readings": [video.scan, *taken] if video.scan.thorough else taken,
        "missing_readings": missing,
        "methods": {method: words for method, words in rereading.METHODS.items() if method in missing},
        "last_read_ms": round(1000 * max(ends, default=0)),
    }


def looks(request: Request, uid: UUID) -> HttpResponse:
    """Keeps an open clip page fresh. Its `looked` is the `last_read_ms` that it was made with."""
    video = _video(uid)
    context = _readings(video)
    news = context["last_read_ms"] > whole_number(request, "looked")
    return render(request, "review/looks.html", context | {"video": video, "news": news})


def evidence(request: Request, uid: UUID) -> HttpResponse:
    return render(request, "review/evidence.html", _context(request, _video(uid)))


def subtitles(request: Request, uid: UUID, format: Literal["srt", "vtt"]) -> HttpResponse:
    if format not in SUBTITLE_TYPES:
        raise Http404
    video = get_object_or_404(Video, uid=uid)
    text = subtitle_files.render((c.unpack() for c in repeats.of_video(video, whole=True)), format)
    disposition = content_disposition_header(True, f"{PurePosixPath(video.name).stem}.{format}")
    return HttpResponse(text, f"{SUBTITLE_TYPES[format]}; charset=utf-8", headers={"Content-Disposition": disposition})


def _with_video(view: Callable[[Request, Video], HttpResponse]) -> Callable[[Request, UUID], HttpResponse]:
    """Hands a view its video. If a colleague has deleted that, it says so."""

    @wraps(view)
    def find(request: Request, uid: UUID) -> HttpResponse:
        if video := Video.objects.filter(uid=uid).first():
            return view(request, video)
        messages.error(request, _("This video has been deleted."))
        return redirect(reverse("queue", query=request.GET))

    return find


@require_POST
@_with_video
def read_again(request: Request, video: Video) -> HttpResponse:
    if (method := request.POST.get("method", "")) not in ("", rereading.EVERY_WAY, *rereading.METHODS):
        raise BadRequest("No such method.")
    rereading.request(request.user, video, method)
    return redirect(reverse("clip", args=[video.uid], query=request.GET))


@require_POST
@_with_video
def delete(request: Request, video: Video) -> HttpResponse:
    intake.delete(request.user, video)
    messages.success(request, _("Deleted %(name)s.") % {"name": video})
    return redirect(reverse("queue", query=request.GET))
