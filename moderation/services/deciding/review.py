"""What moderators do: claim a video, decide it, and take a decision back."""

from collections.abc import Collection, Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from moderation.models import (
    Action,
    AuditEntry,
    Decision,
    Detection,
    ListAction,
    Role,
    State,
    Tally,
    User,
    Verdict,
    Video,
)
from moderation.models.content.detections import FINAL
from moderation.models.content.videos import CLAIM_TIME
from moderation.queues import Job
from moderation.services import states
from moderation.services.deciding import moments
from moderation.services.measuring import draws, statistics
from moderation.services.media import previews
from moderation.services.terms import keywords

VIDEOS_PREPARED = 2  # After the one that is opened, at a few seconds a video.


class Refused(Exception):
    """The step conflicts with someone else's work. The message says how."""


class Deleted(Refused):
    def __init__(self) -> None:
        super().__init__(_("Not saved: this video has been deleted."))


class Stale(Refused):
    def __init__(self) -> None:
        super().__init__(_("Not saved: this video was decided or got new evidence after you opened it. Look again."))


def free_for(user: User) -> Q:
    return Q(claimed_by=None) | Q(claimed_by=user) | Q(claimed__lte=timezone.now() - CLAIM_TIME)


def may_decide(user: User, video: Video) -> bool:
    return not obstacle(user, video)


def obstacle(user: User, video: Video) -> str:
    """Why this user may not decide the video. Empty if they may."""
    if not video.file and video.scan.pending:
        return _("This video is still being fetched, so it cannot be decided yet.")
    # A video that was escalated stays with the admins, also after their ruling, until a new hit queues it again.
    if not user.is_admin and video.state != State.REVIEW and video.decision and video.decision.video_was_escalated:
        if video.undecided:
            return _("This video is escalated, so only an admin can decide it.")
        return _("This video was escalated, so only an admin can change its decision.")
    # A program's token speaks for many people, and we cannot tell which.
    if not user.is_program and (appealed := _appealed(video.decision)) and appealed.user_id == user.pk:
        role = Role.ADMIN if video.state == State.ESCALATED else Role.MODERATOR
        if User.people.with_access(role).exclude(pk=user.pk).exists():
            return _("This is an appeal against your decision, so someone else will decide it.")
    return ""


def _since_final(decision: Decision | None) -> Iterator[Decision]:
    """The flags, appeals and escalations since the last final decision, newest first."""
    while decision and decision.verdict not in FINAL:
        yield decision
        decision = decision.previous


def _appealed(decision: Decision | None) -> Decision | None:
    """The decision that an open appeal is against."""
    return next((step.previous for step in _since_final(decision) if step.verdict == Verdict.REOPENED), None)


def claim(user: User, video: Video, take_over: bool = False) -> datetime | None:
    """Reserves the video, or renews the user's claim. Returns the claim's time, or None if a colleague has it."""
    row, now = Video.objects.filter(pk=video.pk), timezone.now()
    if not take_over:
        row = row.filter(free_for(user))
    return now if row.update(claimed_by=user, claimed=now) else None


def release(videos: QuerySet[Video]) -> None:
    videos.update(claimed_by=None, claimed=None)


@transaction.atomic
def release_all(user: User) -> None:
    release(Video.objects.filter(pk__in=states.lock(Video.objects.filter(claimed_by=user))))


def claim_next(user: User, queue: QuerySet[Video]) -> Video | None:
    while video := queue.filter(free_for(user)).first():
        if not may_decide(user, video):
            queue = queue.exclude(pk=video.pk)
        elif claim(user, video):
            prepare(list(queue.filter(claimed_by=None).values_list("pk", flat=True)[:VIDEOS_PREPARED]))
            return video
    return None


def prepare(video_ids: Collection[int], job: Job = Job.pictures) -> None:
    """Has the videos' pictures and previews made before anyone waits for them."""
    for video_id in video_ids:
        job.enqueue(video_id)
    previews.request(Video.objects.filter(pk__in=video_ids, media_type=""))


def _lock_for(user: User, video_id: int, version: int | None, is_appeal: bool = False) -> Video:
    """Locks the video, or refuses if the user may not judge it now. Anyone may pass on an appeal against a ruling."""
    row = Video.objects.filter(pk=video_id)
    if not states.lock(row):
        raise Deleted
    video = row.select_related("decision", "claimed_by").get()
    if version not in (None, video.version):
        raise Stale
    if video.reviewer not in (None, user):
        raise Refused(_("Not saved: %(name)s is reviewing this video.") % {"name": video.reviewer})
    if not is_appeal and (why := obstacle(user, video)):
        raise Refused(_("Not saved. %(reason)s") % {"reason": why})
    return video


@transaction.atomic
def decide(
    user: User, video_id: int, version: int, verdict: str, reason: str = "", note: str = "", time: float | None = None
) -> Decision:
    """Records a decision on the video as it was at `version`. `time` is the moment that the user was looking at."""
    video = _lock_for(user, video_id, version, is_appeal=verdict == Verdict.REOPENED)
    if verdict == Verdict.REOPENED and video.state not in (State.VIOLATION, State.CLEARED):
        raise Refused(_("Not saved: only a video that was found a violation or cleared can be reopened."))

    covered = _covered(video, verdict)
    if verdict == Verdict.VIOLATION:
        reason = reason or statistics.cause([hit for hit in covered if not hit.false_match])["category"]
    decision = Decision(video=video, user=user, verdict=verdict, reason=reason, note=note, previous=video.decision)
    has_evidence = any(not detection.false_match for detection in covered) or _flagged_times(video.decision)
    if time is not None and (verdict == Verdict.FLAGGED or (verdict != Verdict.CLEARED and not has_evidence)):
        decision.parts = moments.parts_at(video, time)
    decision.tallies = statistics.tallies_for(decision, video, covered, _appealed(video.decision))
    decision.save()
    decision.evidence.add(*covered)
    _apply(decision, standing=decision)
    statistics.count_decision(decision, 1)
    draws.draw_decision(decision, statistics.cause(covered)["list_name"])
    replaced = {"before": {"verdict": video.decision.verdict}} if video.decision else {}
    AuditEntry.record(user, Action.DECIDED, video, verdict=verdict, reason=reason, note=note, **replaced)
    return decision


def block(video_id: int) -> None:
    """Rules a locked video a violation if a blocking list has a certain hit in it, and no person has touched it."""
    hits = list(Detection.objects.filter(video=video_id, action=ListAction.BLOCK, withdrawn=False, false_match=False))
    if not hits:
        return
    video = Video.objects.get(pk=video_id)
    if video.reviewer or video.decisions.exists():
        return
    cause = statistics.cause(hits)
    decision = Decision.objects.create(video=video, verdict=Verdict.VIOLATION, reason=cause["category"])
    decision.evidence.add(*hits)
    _apply(decision, standing=decision)
    Tally.add(Tally.BLOCKED, **cause)
    draws.draw_decision(decision, cause["list_name"])
    if Video.objects.filter(pk=video_id, queued=None).update(queued=decision.created):
        Tally.add(Tally.FLAGGED, **cause)
    terms = sorted({hit.term for hit in hits})[: keywords.LOGGED_TERMS]
    AuditEntry.record(None, Action.DECIDED, video, verdict=decision.verdict, reason=decision.reason, terms=terms)


def is_at_issue(video: Video, detection: Detection) -> bool:
    """One that no longer matches and was never judged is only history, unless an admin is to rule on it."""
    if detection.only_recorded and not detection.verdict:
        return False
    return not detection.withdrawn or bool(detection.verdict) or video.state == State.ESCALATED


def _covered(video: Video, verdict: str) -> list[Detection]:
    """The detections that a verdict is about.

    Clearing is about all of them. A violation leaves earlier cleared hits cleared, unless there is nothing else that
    it can be about: then it revises them.
    """
    detections = [detection for detection in video.detections.all() if is_at_issue(video, detection)]
    if verdict != Verdict.VIOLATION:
        return detections
    if not_cleared := [detection for detection in detections if detection.verdict != Verdict.CLEARED]:
        return not_cleared
    if flagged := _flagged_times(video.decision):
        return [detection for detection in detections if any(detection.start <= t <= detection.end for t in flagged)]
    return detections


def _flagged_times(decision: Decision | None) -> list[float]:
    """The moments that people have pointed at since the last final decision."""
    return [step.parts[0]["time"] for step in _since_final(decision) if step.parts]


@transaction.atomic
def undo(user: User, decision_id: int) -> Decision:
    """Takes back one of the user's decisions, if it still stands."""
    states.lock(Video.objects.filter(decisions=decision_id))
    video = Video.objects.filter(decision=decision_id, decision__user=user).first()
    if not video or not video.decision:
        raise Refused(_("Not undone: the video has been decided again or deleted since."))
    decision = video.decision
    Decision.objects.create(video=video, user=user, verdict=Verdict.UNDONE, previous=decision)
    _apply(decision, standing=decision.previous)
    # The video gets its old place in the queue back.
    Video.objects.filter(pk=video.pk).update(queued=video.queued or F("queued"))
    statistics.count_decision(decision, -1)
    draws.withdraw(decision)
    AuditEntry.record(user, Action.UNDID, video, verdict=decision.verdict)
    return decision


def _apply(decision: Decision, standing: Decision | None) -> None:
    """Carries the making or undoing of a decision to its detections, their terms and the video."""
    with keywords.counting([decision.video_id]):
        _update_verdicts(decision.evidence.all())
    video = Video.objects.filter(pk=decision.video_id)
    video.update(decision=standing, version=F("version") + 1)
    release(video)
    states.settle([decision.video_id])
    draws.follow_decision(decision.video_id, standing)


def _update_verdicts(detections: QuerySet[Detection]) -> None:
    """Each gets the last final verdict that covers it. A false match is never a violation."""
    final = Decision.not_undone().filter(evidence=OuterRef("pk"), verdict__in=FINAL).order_by("-pk")
    detections.update(verdict=Coalesce(Subquery(final.values("verdict")[:1]), Value("")))
    detections.filter(false_match=True, verdict=Verdict.VIOLATION).update(verdict=Verdict.CLEARED)


@transaction.atomic
def mark_false(user: User, detection: Detection, false_match: bool, version: int | None = None) -> int:
    """Returns the video's new version. The video stays in the queue until it is decided, even if all hits are false."""
    video = _lock_for(user, detection.video_id, version)
    row = Detection.objects.filter(pk=detection.pk)
    with keywords.counting([video.pk]):
        if not row.exclude(false_match=false_match).update(false_match=false_match):
            return video.version
        _update_verdicts(row)
    # This changes what a violation would mean, so a page that does not show it may no longer decide.
    Video.objects.filter(pk=video.pk).update(version=video.version + 1)
    states.settle([video.pk])
    action = Action.MARKED_FALSE if false_match else Action.UNMARKED_FALSE
    AuditEntry.record(user, action, video, terms=[detection.term])
    return video.version + 1
