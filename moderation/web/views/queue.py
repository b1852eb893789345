"""The list of videos, which by default shows those that wait for a decision."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from moderation.access.roles import Request
from moderation.models import Video
from moderation.web import evidence, spreadsheet
from moderation.web.display import clock, standing
from moderation.web.filters import VideoFilter
from moderation.web.forms.decisions import DecisionForm
from moderation.web.paging import paginate
from moderation.web.status import Status

EXPORTED_HITS = 100  # A cell of Excel holds 32,767 characters.


def page(request: Request) -> HttpResponse:
    filters = VideoFilter(request.GET)
    videos = paginate(request, filters.rows.select_related("scan", "claimed_by"))
    evidence.attach_leads(videos.rows)
    filters.offer_batches()
    context = {
        "form": filters.form,
        "state": filters.data["state"],
        "filtered": any(value for name, value in filters.data.items() if name in filters.filters and name != "state"),
        "page": videos,
        "decision_form": DecisionForm(),
        "no_videos": not videos.rows and not Video.objects.exists(),
    }
    return render(request, "review/queue.html", context)


def export(request: Request) -> HttpResponseBase:
    videos = VideoFilter(request.GET).rows.select_related("scan", "decision__user").prefetch_related("detections")
    status = Status()

    def row(video: Video) -> list[object]:
        hits = sorted((d for d in video.detections.all() if d.term and (d.verdict or d.open)), key=lambda d: d.start)
        decision = video.decision
        return [
            video.name,
            video.created,
            standing(video, status)[1],
            video.severity and video.severity.label,
            "; ".join(dict.fromkeys(hit.list_name for hit in hits)),
            "; ".join(dict.fromkeys(hit.term for hit in hits)),
            "\n".join(f"{clock(hit.start)} {hit.text}" for hit in hits[:EXPORTED_HITS]),
            video.scan.reason,
            *(
                [decision.user, decision.created, decision.get_reason_display(), decision.note]
                if decision
                else [""] * 4
            ),
            video.sha256,
            request.build_absolute_uri(video.get_absolute_url()),
        ]

    header = [_("File"), _("Uploaded"), _("State"), _("Severity"), _("Lists"), _("Terms"), _("Captions"), _("Details")]
    header += [_("Decided by"), _("Decided at"), _("Reason"), _("Note"), "SHA-256", _("Link")]
    return spreadsheet.download("videos", header, map(row, videos.iterator(500)))
