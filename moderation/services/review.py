"""What moderators do: claim a clip, decide it, and take a decision back."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from moderation.models import Action, AuditEntry, Decision, Detection, State, Tally, User, Verdict, Video
from moderation.models.videos import CLAIM_TIME
from moderation.queues import Job
from moderation.services import keywords, states
from moderation.services.media import previews

FINAL = (Verdict.VIOLATION, Verdict.CLEARED)
CLIPS_PREPARED = 2  # After the one that is opened, at a few seconds a clip.


class Refused(Exception):
    """The step would trample on someone's work. The message says whose."""


def free_for(user: User) -> Q:
    return Q(claimed_by=None) | Q(claimed_by=user) | Q(claimed__lte=timezone.now() - CLAIM_TIME)


def may_decide(user: User, video: Video) -> bool:
    return user.is_admin or video.state != State.ESCALATED


def claim(user: User, video: Video, take_over: bool = False) -> bool:
    """Reserves the clip, and lets go of the user's last one: in two steps, so as never to hold two locks."""
    row = Video.objects.filter(pk=video.pk)
    if not (row if take_over else row.filter(free_for(user))).update(claimed_by=user, claimed=timezone.now()):
        return False
    release(Video.objects.filter(claimed_by=user).exclude(pk=video.pk))
    return True


def renew(videos: QuerySet[Video]) -> None:
    videos.update(claimed=timezone.now())


def release(videos: QuerySet[Video]) -> None:
    videos.update(claimed_by=None, claimed=None)


def claim_next(user: User, queue: QuerySet[Video]) -> Video | None:
    while video := queue.filter(free_for(user)).first():
        if claim(user, video):
            prepare(list(queue.filter(claimed_by=None).values_list("pk", flat=True)[:CLIPS_PREPARED]))
            return video
    return None


def prepare(video_ids: Collection[int], job: Job = Job.pictures) -> None:
    """Has the videos' pictures and previews made before anyone waits for them."""
    for video_id in video_ids:
        job.enqueue(video_id)
    previews.request(Video.objects.filter(pk__in=video_ids, media_type=""))


@transaction.atomic
def decide(user: User, video_id: int, version: int, verdict: str, reason: str = "", note: str = "") -> Decision:
    """Records a decision on the video as it was at `version`."""
    row = Video.objects.filter(pk=video_id)
    if not states.lock(row):
        raise Refused(_("Not saved: this clip has been deleted."))
    video = row.select_related("decision__user", "claimed_by").get()
    if video.version != version:
        raise Refused(_("Not saved: this clip was decided or got new evidence after you opened it. Look again."))
    if video.reviewer not in (None, user):
        raise Refused(_("Not saved: %(name)s is reviewing this clip.") % {"name": video.reviewer})
    if not may_decide(user, video):
        raise Refused(_("Not saved: only an admin can decide an escalated clip."))
    if verdict == Verdict.REOPENED and video.state not in (State.VIOLATION, State.CLEARED):
        raise Refused(_("Not saved: only a clip that was found a violation or cleared can be reopened."))

    decision = Decision.objects.create(
        video=video, user=user, verdict=verdict, reason=reason, note=note, previous=video.decision
    )
    # New hits are judged on their own, and earlier verdicts stand. With none, the earlier ones are being revised.
    detections = list(video.detections.all())
    new, judged = [d for d in detections if d.open], [d for d in detections if d.verdict]
    decision.evidence.add(*(new + judged if _under_appeal(decision) else new or judged))
    _apply(decision, standing=decision)
    Tally.add(verdict, 1, user, decision.created)
    AuditEntry.record(user, Action.DECIDED, video, verdict=verdict, reason=reason, note=note)
    return decision


def _under_appeal(decision: Decision | None) -> bool:
    """An appeal puts every hit in question, until the next final decision."""
    while decision and (decision := decision.previous) and decision.verdict not in FINAL:
        if decision.verdict == Verdict.REOPENED:
            return True
    return False


@transaction.atomic
def undo(user: User, decision_id: int) -> Video:
    """Takes back one of the user's decisions, if it still stands."""
    states.lock(Video.objects.filter(decisions=decision_id))
    video = Video.objects.filter(decision=decision_id, decision__user=user).first()
    if not video or not video.decision:
        raise Refused(_("Not undone: the clip has been decided again or deleted since."))
    decision = video.decision
    Decision.objects.create(video=video, user=user, verdict=Verdict.UNDONE, previous=decision)
    _apply(decision, standing=decision.previous)
    # The clip gets its old place in the queue back.
    Video.objects.filter(pk=video.pk).update(queued=video.queued or F("queued"))
    Tally.add(decision.verdict, -1, user, decision.created)
    AuditEntry.record(user, Action.UNDID, video, verdict=decision.verdict)
    return video


def _apply(decision: Decision, standing: Decision | None) -> None:
    """Spreads the making or undoing of a decision to its detections, their terms and the video."""
    in_force = Decision.objects.filter(evidence=OuterRef("pk"), verdict__in=FINAL)
    in_force = in_force.exclude(followers__verdict=Verdict.UNDONE).order_by("-pk")
    with keywords.counting([decision.video_id]):
        decision.evidence.update(verdict=Coalesce(Subquery(in_force.values("verdict")[:1]), Value("")))
    video = Video.objects.filter(pk=decision.video_id)
    video.update(decision=standing, version=F("version") + 1)
    release(video)
    states.settle([decision.video_id])


@transaction.atomic
def mark_false(user: User, detection: Detection, false_match: bool) -> None:
    """The clip stays in the queue until someone decides it, even if all of its detections are false."""
    ids = states.lock(Video.objects.filter(pk=detection.video_id))
    with keywords.counting(ids):
        row = Detection.objects.filter(pk=detection.pk)
        changed = row.exclude(false_match=false_match).update(false_match=false_match)
    if changed:
        states.settle(ids)
        action = Action.MARKED_FALSE if false_match else Action.UNMARKED_FALSE
        AuditEntry.record(user, action, detection.video, terms=[detection.term])
