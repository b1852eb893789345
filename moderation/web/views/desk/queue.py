"""The list of videos, which by default shows those that wait for a decision."""

from collections.abc import Iterable

from django.db.models import Prefetch
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access.roles import Request
from moderation.models import Decision, Detection, SavedQueue, Upload, Video
from moderation.models.content.uploads import POST_FIELDS
from moderation.web.desk import copies, evidence, notes
from moderation.web.desk.posts import POST_HEADINGS
from moderation.web.display import clock, standing
from moderation.web.filters import VideoFilter, own_queue
from moderation.web.reasons import reason_words
from moderation.web.responses import spreadsheet
from moderation.web.status import Status

MAIN_FILTERS = ("state", "list", "category", "language", "term")
EXPORTED_HITS, EXPORTED_POSTS = 100, 10  # A cell of Excel holds 32,767 characters.


def page(request: Request) -> HttpResponse:
    own = own_queue(request.user)
    if own and not request.GET:
        return redirect(reverse("queue", query=own))
    filters = VideoFilter(request.GET)
    videos = copies.queue_page(request, filters.rows.select_related("scan", "claimed_by"), filters.data["state"])
    evidence.attach_leads(videos.rows)
    filters.offer_batches()
    more_fields = [field for field in filters.form.visible_fields() if field.name not in MAIN_FILTERS]
    context = {
        "form": filters.form,
        "main_fields": [filters.form[name] for name in MAIN_FILTERS],
        "more_fields": more_fields,
        "more_are_set": any(field.value() for field in more_fields),
        "state": filters.data["state"],
        "filtered": any(value for name, value in filters.data.items() if name in filters.filters and name != "state"),
        "has_own_queue": bool(own),
        "is_own_queue": bool(own) and filters.chosen == VideoFilter(own).chosen,
        "page": videos,
        "no_videos": not videos.rows and not Video.objects.exists(),
    }
    return render(request, "review/queue.html", context | notes.context(request, Decision.objects.all()))


@require_POST
def save(request: Request) -> HttpResponse:
    """Makes the filters in the address the user's own queue, or forgets that."""
    filters = VideoFilter(request.GET)
    if "forget" in request.POST:
        SavedQueue.objects.filter(user=request.user).delete()
    elif filters.is_valid() and filters.chosen:
        SavedQueue.objects.update_or_create(user=request.user, defaults={"query": filters.chosen})
    else:
        return redirect(reverse("queue", query=request.GET))
    return redirect("queue")


def export(request: Request) -> HttpResponseBase:
    videos = VideoFilter(request.GET).rows.select_related("scan", "decision__user")
    videos = videos.prefetch_related(
        Prefetch("detections", evidence.current_detections()),
        Prefetch("decisions", Decision.not_undone().order_by("pk")),
        Prefetch("uploads", Upload.objects.order_by("-pk")[:EXPORTED_POSTS], to_attr="latest_uploads"),
    )
    status = Status()

    def row(video: Video) -> list[object]:
        summary = evidence.Summary(video, list(video.detections.all()), list(video.decisions.all()))
        hits = sorted((hit for hit in summary.relevant if hit.term), key=lambda hit: hit.start)
        dismissed = sorted(set(summary.detections) - set(summary.relevant), key=lambda hit: hit.start)
        requests = [decision.get_verdict_display() for decision in summary.requests]
        requests += [_("Copy of a violation")] if video.copies_violation else []
        decision = video.decision
        return [
            video.name,
            video.created,
            standing(video, status)[1],
            summary.severity and summary.severity.label,
            _joined(hit.list_name for hit in hits),
            _joined(hit.term for hit in hits),
            _captions(hits, summary.moment),
            _joined([*requests, reason_words(video.scan.reason)]),
            *([decision.by, decision.created, decision.get_reason_display(), decision.note] if decision else [""] * 4),
            video.sha256,
            request.build_absolute_uri(video.get_absolute_url()),
            _joined(hit.term for hit in dismissed),
            _joined(hit.value for hit in hits[:EXPORTED_HITS]),
            *(_joined(getattr(upload, name) for upload in vars(video)["latest_uploads"]) for name in POST_FIELDS),
        ]

    header = [_("File"), _("Uploaded"), _("State"), _("Severity"), _("Lists"), _("Terms"), _("Captions"), _("Details")]
    header += [_("Decided by"), _("Decided at"), _("Reason"), _("Note"), "SHA-256", _("Link"), _("Dismissed terms")]
    header += [_("Number, link or account")]
    return spreadsheet.download("videos", [*header, *POST_HEADINGS], map(row, videos.iterator(500)))


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(text for text in texts if text))


def _captions(hits: list[Detection], moment: Decision | None) -> str:
    lines = [f"{clock(part['time'])} {part['text']}" for part in (moment and moment.parts) or []]
    lines += [f"{clock(hit.start)} {hit.text}" for hit in hits[:EXPORTED_HITS]]
    if left_out := len(hits[EXPORTED_HITS:]):
        lines.append(_("and %(more)s more") % {"more": left_out})
    return "\n".join(lines)
