"""What people do with spot checks: take one, answer it, take the answer back, and rule on a disagreement."""

from contextlib import suppress
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moderation.models import Action, AuditEntry, Decision, Role, SpotCheck, User, Verdict, Video
from moderation.models.content.detections import FINAL
from moderation.models.content.videos import CLAIM_TIME
from moderation.services import states
from moderation.services.deciding import review


def held_by(user: User) -> QuerySet[SpotCheck]:
    """The checks that the user has opened and may still answer."""
    return SpotCheck.waiting().filter(checker=user)


def claims_since() -> datetime:
    return timezone.now() - CLAIM_TIME


def _free() -> QuerySet[SpotCheck]:
    return SpotCheck.waiting().filter(Q(checker=None) | Q(claimed__lte=claims_since()))


def offered_to(user: User) -> QuerySet[SpotCheck]:
    """Free checks of videos that the user has not decided, seen or checked, and of which they decided no copy.

    The order is random, so the checks that get done are a random sample of those that wait.
    """
    decided = Decision.objects.filter(user=user)
    seen = SpotCheck.objects.filter(seen_by=user, video__isnull=False)
    return (
        _free()
        .exclude(video__in=decided.values("video"))
        .exclude(video__group__in=decided.filter(video__group__isnull=False).values("video__group"))
        .exclude(video__in=seen.values("video"))
        .order_by("uid")
    )


def take_next(user: User) -> SpotCheck | None:
    if check := held_by(user).first():
        return check
    while upcoming := list(offered_to(user)[: 1 + review.VIDEOS_PREPARED]):
        check = upcoming[0]
        with transaction.atomic():
            if not _free().filter(pk=check.pk).update(checker=user, claimed=timezone.now()):
                continue
            check.seen_by.add(user)
        review.prepare([other.video_id for other in upcoming[1:] if other.video_id])
        return check
    return None


def renew(user: User, checks: QuerySet[SpotCheck]) -> datetime | None:
    """Returns the claim's new time, or None if the check is no longer the user's."""
    now = timezone.now()
    return now if (checks & held_by(user)).update(claimed=now) else None


def give_up(user: User, checks: QuerySet[SpotCheck]) -> None:
    """Leaves them to colleagues for good, because the user can now look up the earlier verdict."""
    (checks & held_by(user)).update(checker=None, claimed=None)


@transaction.atomic
def note_seen(user: User, video: Video) -> None:
    """The user is on the video's own page, which shows its verdict and those of its copies."""
    shown = Q(video=video) | Q(video__in=video.copies)
    unseen = SpotCheck.waiting().filter(shown).exclude(seen_by=user).select_for_update(no_key=True, skip_locked=True)
    seen = SpotCheck.seen_by.through
    seen.objects.bulk_create((seen(spotcheck=check, user=user) for check in unseen), ignore_conflicts=True)


def _lock(uid: UUID) -> tuple[SpotCheck, Video]:
    """Locks the video and then the check, and returns both as they are now."""
    video = Video.objects.filter(pk__in=states.lock(Video.objects.filter(checks__uid=uid))).first()
    locked = SpotCheck.objects.select_for_update(no_key=True).filter(uid=uid).first()
    if not video or not locked:
        raise review.Refused(_("Not saved: this check is no longer needed."))
    return locked, video


@transaction.atomic
def answer(user: User, uid: UUID, verdict: str, reason: str = "", note: str = "", time: float | None = None) -> None:
    """The same answer may be sent twice."""
    check, video = _lock(uid)
    if check.checker != user or check.verdict not in ("", verdict):
        raise review.Refused(_("Not saved: this check has been answered, or is no longer yours."))
    if check.verdict:
        return
    check.verdict, check.reason, check.note = verdict, reason, note
    AuditEntry.record(user, Action.CHECKED, video, verdict=verdict, reason=reason, note=note)
    if check.first_verdict:
        check.disputed = verdict not in (check.first_verdict, video.state)
    elif video.state in FINAL:  # The passed video has been decided since it was drawn.
        check.disputed = verdict != video.state
    elif video.decision and video.decision.verdict == Verdict.REOPENED:  # The checker has not read the appeal.
        check.disputed = verdict == Verdict.VIOLATION
    elif verdict == Verdict.VIOLATION:
        with suppress(review.Refused):  # It has been flagged since, and is with a colleague or with the admins.
            check.finding = review.decide(user, video.pk, video.version, verdict, reason, note, time)
        check.disputed = not check.finding
    if not check.first_verdict:
        check.missed = verdict == Verdict.VIOLATION
    check.save()


@transaction.atomic
def undo(user: User, uid: UUID) -> None:
    """Opens the check again. The caller makes sure that the user has seen no verdict since they answered."""
    check, video = _lock(uid)
    if check.checker != user or not check.verdict or check.ruling:
        raise review.Refused(_("Not undone: the video has been decided again or deleted since."))
    if check.finding_id:
        review.undo(user, check.finding_id)
    AuditEntry.record(user, Action.UNDID_CHECK, video, verdict=check.verdict)
    unanswered = {"verdict": "", "finding": None, "missed": None, "disputed": False, "claimed": timezone.now()}
    SpotCheck.objects.filter(pk=check.pk).update(**unanswered)


def obstacle(user: User, check: SpotCheck) -> str:
    """Why this admin may not rule on the disagreement. Empty if they may."""
    sides = [pk for pk in (check.checker_id, check.decider_id) if pk]
    if user.pk in sides and User.people.with_access(Role.ADMIN).exclude(pk__in=sides).exists():
        return _("One of these verdicts is yours, so another admin will rule.")
    return ""


@transaction.atomic
def rule(
    user: User,
    uid: UUID,
    version: int,
    verdict: str,
    reason: str = "",
    note: str = "",
    time: float | None = None,
) -> None:
    """Ends a disagreement. The video gets a new decision only if the ruling changes where it stands."""
    check, video = _lock(uid)
    if check.ruling == verdict:
        return
    if not SpotCheck.disputes().filter(pk=check.pk).exists():
        raise review.Refused(_("This disagreement has been settled."))
    if why := obstacle(user, check):
        raise review.Refused(_("Not saved. %(reason)s") % {"reason": why})
    if version != video.version:
        raise review.Stale
    if verdict != video.state:
        reason = reason or (check.reason if verdict == check.verdict else "")
        review.decide(user, video.pk, version, verdict, reason, note, time)
    missed = None if check.first_verdict else verdict == Verdict.VIOLATION
    SpotCheck.objects.filter(pk=check.pk).update(ruling=verdict, missed=missed)
    AuditEntry.record(user, Action.RULED, video, verdict=verdict, reason=reason, note=note)
