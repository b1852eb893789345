"""The one place that says where a video stands."""

from collections import defaultdict
from collections.abc import Callable, Collection

from django.db.models import Case, F, IntegerField, Max, Q, QuerySet, When
from django.db.models.functions import Cast
from django.utils import timezone

from moderation import webhooks
from moderation.models import CopyGroup, Detection, GroupChange, ListAction, ScanStatus, Severity, State, Verdict, Video
from moderation.models.content.detections import FINAL
from moderation.models.content.videos import UNDECIDED
from moderation.queues import Job
from moderation.services.measuring import draws, statistics
from moderation.webhooks import reports

# Where there is no keyword to give a severity: a person's own flag or a copy of a violation, and a video that was
# not read to its end.
FLAGGED_PRIORITY = 2 * Severity.MEDIUM
UNFINISHED_PRIORITY = 2 * Severity.LOW


def lock(videos: QuerySet[Video]) -> list[int]:
    """Holds the videos until the transaction ends, and returns the ids of those that are there.

    Whatever changes a video's scan, detections or decision calls this first, once, and reads the rows after it.
    Always locking in the same order is what prevents deadlocks.
    """
    return list(videos.select_for_update(no_key=True, of=["self"]).order_by("pk").values_list("pk", flat=True))


def touch(video_ids: Collection[int]) -> None:
    """Notes that something has happened to the locked videos, so that retention counts its days from now."""
    Video.objects.filter(pk__in=video_ids).update(changed=timezone.now())


def settle(video_ids: Collection[int]) -> None:
    """Brings the locked videos' state in line with their scans, detections and decisions, and announces it."""
    if not video_ids:
        return
    # A hit that was marked false keeps its video in the queue until someone decides, but at the very end.
    of_hit = Case(When(false_match=True, then=1), default=2 * F("severity") - Cast("likely", IntegerField()))
    # An appeal puts every hit in question again, and an escalated video keeps those that were withdrawn.
    all_count = Q(video__decision__verdict__in=[Verdict.REOPENED, Verdict.ESCALATED])
    undecided = Detection.objects.filter(Q(verdict="", withdrawn=False) | all_count, video__in=video_ids)
    undecided = undecided.exclude(action=ListAction.RECORD)
    priorities = dict(undecided.values_list("video").annotate(worst=Max(of_hit, output_field=IntegerField())))
    touch(video_ids)

    moves = defaultdict(list)
    videos = list(reports.load(Video.objects.filter(pk__in=video_ids)))
    _update_violations(videos)
    for video in videos:
        state, priority = _standing(video, priorities.get(video.pk, 0))
        if (state, priority) != (video.state, video.priority):
            moves[state, priority, state in UNDECIDED and not video.undecided].append(video.pk)
            video.state = state
    statistics.count_flagged([video.pk for video in videos if video.undecided and not video.queued])
    draws.draw_passed([pk for (state, *_), ids in moves.items() if state == State.CLEAN for pk in ids])
    for (state, priority, enters_queue), ids in moves.items():
        queued = timezone.now() if enters_queue else F("queued")
        Video.objects.filter(pk__in=ids).update(state=state, priority=priority, queued=queued)
    webhooks.announce(videos)


def note_change(group_ids: Collection[int]) -> None:
    """Has a worker settle the other videos of these groups, which the caller may not lock."""
    if group_ids:
        GroupChange.objects.bulk_create(GroupChange(group_id=group_id) for group_id in group_ids)
        Job.copies.enqueue()


def _update_violations(videos: Collection[Video]) -> None:
    """Notes which of the videos are violations, and which are in a group with one."""
    ruled = _set_flag(videos, "ruled_violation", _is_ruled_violation)
    violating = CopyGroup.with_violation({video.group_id for video in videos if video.group_id})
    _set_flag(videos, "group_violates", lambda video: video.group_id in violating)
    note_change({video.group_id for video in ruled if video.group_id})


def _set_flag(videos: Collection[Video], field: str, wanted: Callable[[Video], bool]) -> list[Video]:
    """Returns the videos that it changed."""
    changed = [video for video in videos if getattr(video, field) != wanted(video)]
    for video in changed:
        setattr(video, field, not getattr(video, field))
    Video.objects.filter(pk__in=[video.pk for video in changed]).update(**{field: ~F(field)})
    return changed


def _is_ruled_violation(video: Video) -> bool:
    decision = video.decision
    while decision and decision.verdict not in FINAL:
        decision = decision.previous
    return decision is not None and decision.verdict == Verdict.VIOLATION


def _standing(video: Video, priority: int) -> tuple[State, int]:
    scan, decision = video.scan, video.decision
    verdict = decision.verdict if decision else None
    if verdict == Verdict.VIOLATION:
        return State.VIOLATION, 0
    # An appeal against an admin's ruling goes back to the admins.
    if verdict == Verdict.ESCALATED or (decision and verdict == Verdict.REOPENED and decision.video_was_escalated):
        return State.ESCALATED, priority or FLAGGED_PRIORITY
    if verdict == Verdict.REOPENED:
        return State.REVIEW, priority or FLAGGED_PRIORITY
    if verdict == Verdict.FLAGGED or (video.group_violates and verdict != Verdict.CLEARED):
        priority = max(priority, FLAGGED_PRIORITY)
    if scan.reason and not (decision and scan.unfinished_since and decision.created > scan.unfinished_since):
        priority = max(priority, UNFINISHED_PRIORITY)
    if priority:
        return State.REVIEW, priority
    if verdict == Verdict.CLEARED:
        return State.CLEARED, 0
    if scan.status == ScanStatus.COMPLETE:
        return State.CLEAN if video.checked_revision == video.revision else State.UNCHECKED, 0
    return State.CANCELLED if scan.status == ScanStatus.CANCELLED else State.WAITING, 0
