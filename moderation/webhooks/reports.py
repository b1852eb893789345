"""A video as the API and the webhooks report it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from moderation.models import Detection, ReportVersion, Severity, State, Upload, User, Video
from moderation.models.content.detections import EVIDENCE
from moderation.models.content.tasks import UNDER_WAY
from moderation.models.content.uploads import POST_FIELDS
from moderation.models.content.videos import UNDECIDED, WITH_DECISION
from moderation.webhooks import similar

Report = dict[str, Any]
# The same bytes can be sent a million times. A report names the latest, and the API pages through the rest.
LISTED_UPLOADS, LISTED_POSTS = 100, 20
# A report holds at most this many detections, and as many stretches of unread text. The API pages through them all.
LISTED_DETECTIONS = 100
SUSPECT = (*UNDECIDED, State.VIOLATION, State.CANCELLED)
# Switching all lists off must not flag the videos that had passed them.
NEVER_CHECKED = Q(state=State.UNCHECKED, checked_revision=None)
# The listing's filter, under which an unread video is neither. Most have passed: named so, SQLite would sort them all.
FLAGGED = {
    True: Q(state__in=SUSPECT) | NEVER_CHECKED,
    False: ~Q(state__in=[*SUSPECT, State.WAITING]) & ~NEVER_CHECKED & ~Q(scan__status__in=UNDER_WAY),
}


def load(videos: QuerySet[Video]) -> QuerySet[Video]:
    return videos.select_related("scan", "decision", "report_version")


def visible_uploads(viewer: User | None) -> QuerySet[Upload]:
    return Upload.objects.filter(batch__sender=viewer) if viewer and not viewer.moderates else Upload.objects.all()


def version(video: Video) -> int:
    return video.report_version.version if hasattr(video, "report_version") else ReportVersion.FIRST


def findings(videos: Collection[Video]) -> dict[int, Report]:
    """The part of each report that its version stands for."""
    hits: dict[int, list[Detection]] = defaultdict(list)
    unread: dict[int, list[Detection]] = defaultdict(list)
    for detection in Detection.objects.filter(EVIDENCE, video__in=videos).order_by("start", "pk"):
        (hits if detection.term else unread)[detection.video_id].append(detection)
    return {
        video.pk: {
            "scan": video.scan.status,
            "flagged": video.state in SUSPECT or (video.state == State.UNCHECKED and video.checked_revision is None),
            # Taken from the state, because a cleared video that has gained a hit is no longer cleared.
            "decision": video.state if video.state in WITH_DECISION else None,
            "reason": _reason(video),
            "state": video.state,
            "problem": video.scan.reason or None,
            "detections": [describe_detection(hit) for hit in _listed(hits[video.pk])],
            "more_detections": max(0, len(hits[video.pk]) - LISTED_DETECTIONS),
            "unread": [{"start": line.start, "end": line.end} for line in unread[video.pk][:LISTED_DETECTIONS]],
        }
        for video in videos
    }


def _reason(video: Video) -> str | None:
    if video.decision and video.state == State.VIOLATION:
        return video.decision.reason or None
    return None


def _listed(hits: list[Detection]) -> list[Detection]:
    """Of too many, each term's surest hit comes before any term's second. They stay in order of time."""
    ranks, counts = {}, Counter[str]()
    for hit in sorted(hits, key=lambda hit: (hit.false_match, hit.likely)):
        counts[hit.key] += 1
        ranks[hit.pk] = (counts[hit.key], hit.only_recorded, -hit.severity)
    chosen = set(sorted(ranks, key=ranks.__getitem__)[:LISTED_DETECTIONS])
    return [hit for hit in hits if hit.pk in chosen]


def describe_detection(detection: Detection) -> Report:
    return {
        "term": detection.term,
        "start": detection.start,
        "end": detection.end,
        "text": detection.text,
        "value": detection.value or None,
        "box": detection.parts[0]["box"],
        "list": detection.list_name,
        "severity": Severity(detection.severity).name.lower(),
        "category": detection.category or None,
        "action": detection.action,
        "likely": detection.likely,
        "appearances": detection.appearances,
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
    hidden: Report = {"detections": [], "more_detections": 0, "unread": []} if viewer and not viewer.moderates else {}
    copies = similar.of_videos(videos, viewer)

    def report(video: Video) -> Report:
        references = list(dict.fromkeys(upload.reference for upload in uploads[video.pk] if upload.reference))
        posts = {tuple(upload.post.values()): upload.post for upload in uploads[video.pk] if any(upload.post.values())}
        return {
            "id": str(video.uid),
            "same_as": None,
            "version": version(video),
            **found[video.pk],
            **hidden,
            **(uploads[video.pk][0].post if uploads[video.pk] else dict.fromkeys(POST_FIELDS)),
            "reference": next(iter(references), None),
            "references": references,
            "posts": list(posts.values())[:LISTED_POSTS],
            "name": next((upload.name for upload in uploads[video.pk]), ""),
            "similar": copies[video.pk],
            "sha256": video.sha256,
            "size": video.size or None,
            "duration": video.duration,
            "width": video.width or None,
            "height": video.height or None,
        }

    return [report(video) for video in videos]


def under_alias(report: Report, upload: Upload) -> Report:
    """The report of the upload's video, as it is given under the upload's alias."""
    return report | upload.post | {"id": str(upload.alias), "same_as": report["id"], "name": upload.name}
