"""The one place that says where a video stands."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import F, IntegerField, Max, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from moderation import webhooks
from moderation.models import Detection, ScanStatus, Severity, State, Verdict, Video
from moderation.webhooks import reports

# Where there is no keyword to give a severity: a person's own flag, and a video that was not read to its end.
FLAGGED_PRIORITY = 2 * Severity.MEDIUM
UNFINISHED_PRIORITY = 2 * Severity.LOW


def lock(videos: QuerySet[Video]) -> list[int]:
    """Holds the videos until the transaction ends, and returns the ids of those that are there.

    Whatever changes a video's scan, detections or decision calls this first, once, and reads the rows after it.
    Always locking in the same order is what prevents deadlocks.
    """
    return list(videos.select_for_update(no_key=True, of=["self"]).order_by("pk").values_list("pk", flat=True))


def settle(video_ids: Collection[int]) -> None:
    """Brings the locked videos' state in line with their scans, detections and decisions, and announces it."""
    if not video_ids:
        return
    undecided = Detection.objects.filter(video__in=video_ids, verdict="", withdrawn=False)
    worst = Max(2 * F("severity") - Cast("likely", IntegerField()))
    priorities = dict(undecided.values_list("video").annotate(worst=worst))

    moves = defaultdict(list)
    videos = list(reports.load(Video.objects.filter(pk__in=video_ids)))
    for video in videos:
        state, priority = _standing(video, priorities.get(video.pk, 0))
        if (state, priority) != (video.state, video.priority):
            moves[state, priority, state in (State.REVIEW, State.ESCALATED) and not video.undecided].append(video.pk)
            video.state = state
    for (state, priority, enters_queue), ids in moves.items():
        queued = timezone.now() if enters_queue else F("queued")
        Video.objects.filter(pk__in=ids).update(state=state, priority=priority, queued=queued)
    webhooks.announce(videos)


def _standing(video: Video, priority: int) -> tuple[State, int]:
    scan, decision = video.scan, video.decision
    verdict = decision.verdict if decision else None
    if verdict == Verdict.VIOLATION:
        return State.VIOLATION, 0
    if verdict == Verdict.ESCALATED:
        return State.ESCALATED, priority or FLAGGED_PRIORITY
    if verdict in (Verdict.FLAGGED, Verdict.REOPENED):
        priority = max(priority, FLAGGED_PRIORITY)
    cleared_since_scan = decision and scan.finished and decision.created > scan.finished
    if scan.reason and not cleared_since_scan:
        priority = max(priority, UNFINISHED_PRIORITY)
    if priority:
        return State.REVIEW, priority
    if verdict == Verdict.CLEARED:
        return State.CLEARED, 0
    if scan.status == ScanStatus.COMPLETE:
        return State.CLEAN, 0
    return State.CANCELLED if scan.status == ScanStatus.CANCELLED else State.WAITING, 0
