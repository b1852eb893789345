"""A video as the API and the webhooks report it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from moderation.models import Detection, ReportVersion, Severity, State, Upload, User, Video
from moderation.models.tasks import UNDER_WAY

Report = dict[str, Any]
# The same bytes can be sent a million times. A report names the latest, and the API pages through the rest.
LISTED_UPLOADS = 100
SUSPECT = (State.REVIEW, State.ESCALATED, State.VIOLATION, State.CANCELLED)
PASSED = (State.CLEAN, State.CLEARED)
# The listing's filter, under which an unread video is neither. Most have passed: named so, SQLite would sort them all.
FLAGGED = {
    True: Q(state__in=SUSPECT),
    False: ~Q(state__in=set(State) - set(PASSED)) & ~Q(scan__status__in=UNDER_WAY),
}


def load(videos: QuerySet[Video]) -> QuerySet[Video]:
    return videos.select_related("scan", "decision", "report_version")


def visible_uploads(viewer: User | None) -> QuerySet[Upload]:
    return Upload.objects.filter(batch__sender=viewer) if viewer and not viewer.moderates else Upload.objects.all()


def version(video: Video) -> int:
    return video.report_version.version if hasattr(video, "report_version") else ReportVersion.FIRST


def findings(videos: Collection[Video]) -> dict[int, Report]:
    """The part of each report that its version stands for."""
    detections = defaultdict(list)
    standing = Detection.objects.filter(video__in=videos).exclude(withdrawn=True, verdict="")
    for detection in standing.order_by("start", "pk"):
        detections[detection.video_id].append(_detection(detection))
    return {
        video.pk: {
            "scan": video.scan.status,
            "flagged": video.state in SUSPECT,
            # Taken from the state, because a cleared video that has gained a hit is no longer cleared.
            "decision": video.state if video.state in (State.VIOLATION, State.CLEARED, State.ESCALATED) else None,
            "state": video.state,
            "problem": video.scan.reason or None,
            "detections": [found for found in detections[video.pk] if found["term"]],
            "unread": [{"start": d["start"], "end": d["end"]} for d in detections[video.pk] if not d["term"]],
        }
        for video in videos
    }


def _detection(detection: Detection) -> Report:
    return {
        "term": detection.term,
        "start": detection.start,
        "end": detection.end,
        "text": detection.text,
        "box": detection.parts[0]["box"],
        "list": detection.list_name,
        "severity": Severity(detection.severity).name.lower(),
        "likely": detection.likely,
        "verdict": detection.verdict or None,
        "false_match": detection.false_match,
    }


def describe(videos: Sequence[Video], found: dict[int, Report], viewer: User | None = None) -> list[Report]:
    """Whole reports, with only what the viewer may know. Without one, they are for the platform."""
    newest = Window(RowNumber(), partition_by=F("video"), order_by="-pk")
    rows = visible_uploads(viewer).filter(video__in=videos).annotate(rank=newest).filter(rank__lte=LISTED_UPLOADS)
    uploads = defaultdict(list)
    for upload in rows.order_by("-pk"):
        uploads[upload.video_id].append(upload)
    # Even the time of a hit would give its term away to someone who has the video.
    hidden: Report = {"detections": [], "unread": []} if viewer and not viewer.moderates else {}

    def report(video: Video) -> Report:
        references = list(dict.fromkeys(upload.reference for upload in uploads[video.pk] if upload.reference))
        return {
            "id": str(video.uid),
            "version": version(video),
            **found[video.pk],
            **hidden,
            "reference": next(iter(references), None),
            "references": references,
            "name": next((upload.name for upload in uploads[video.pk]), ""),
            "sha256": video.sha256,
            "size": video.size,
            "duration": video.duration,
            "width": video.width,
            "height": video.height,
        }

    return [report(video) for video in videos]
