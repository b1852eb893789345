"""Decides a video together with its copies."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from moderation.models import Decision, Detection, State, User, Verdict, Video
from moderation.models.content.videos import CLAIM_TIME
from moderation.services import states
from moderation.services.deciding import review
from moderation.services.matching import repeats

SHARED_VERDICTS = (Verdict.VIOLATION, Verdict.CLEARED, Verdict.ESCALATED)


def waiting_with(video: Video) -> QuerySet[Video]:
    """The copies that can be decided with the video. An appeal, or a video that was once cleared, is decided alone."""
    state = State.ESCALATED if video.state == State.ESCALATED else State.REVIEW
    waiting = video.copies.filter(state=state).exclude(decision__verdict__in=[Verdict.REOPENED, Verdict.CLEARED])
    return waiting.order_by("-priority", "queued", "pk")


def taken_groups(user: User) -> list[int]:
    """The groups of which a colleague is reviewing a video."""
    claimed = Video.objects.filter(claimed_by__in=User.objects.exclude(pk=user.pk))
    videos = claimed.filter(claimed__gt=timezone.now() - CLAIM_TIME).only("group", "state")
    return [video.group_id for video in videos if video.group_id and video.undecided]


def with_own_reason(video: Video, copies: Collection[Video]) -> set[int]:
    """The copies that wait for something which the video's page does not show, and so are not cleared with it."""
    hits = defaultdict(list)
    for hit in Detection.objects.filter(video__in=[video, *copies], withdrawn=False):
        hits[hit.video_id].append(hit)

    def has_own_reason(copy: Video) -> bool:
        flagged = copy.decision is not None and copy.decision.verdict == Verdict.FLAGGED
        open_hits = [hit for hit in hits[copy.pk] if hit.open and not (hit.false_match or hit.only_recorded)]
        own_hit = any(not any(_same_hit(hit, shown) for shown in hits[video.pk]) for hit in open_hits)
        return flagged or own_hit or bool(copy.scan.reason) or copy.scan.pending

    return {copy.pk for copy in copies if has_own_reason(copy)}


def _same_hit(hit: Detection, shown: Detection) -> bool:
    """The same term, with the same number or address, in much the same line. Unread text equals nothing."""
    if not hit.term or (hit.key, hit.value) != (shown.key, shown.value):
        return False
    return repeats.says_no_more(hit.text, shown.text)


@transaction.atomic
def decide(user: User, video: Video, version: int, shown: Mapping[int, int], **choices: Any) -> list[Decision]:
    """Decides the video as `review.decide` does, and then the copies in `shown`, which holds their versions by id.

    If the video is refused, nothing is saved. A copy that is refused is left out. The video's decision comes first.
    """
    if video.pk not in states.lock(Video.objects.filter(pk__in=[video.pk, *shown])):
        raise review.Deleted
    video = Video.objects.get(pk=video.pk)
    copies = []
    if choices["verdict"] in SHARED_VERDICTS:
        copies = list(waiting_with(video).filter(pk__in=shown).select_related("scan", "decision"))
    left_out = with_own_reason(video, copies) if choices["verdict"] == Verdict.CLEARED else set()
    if choices["verdict"] == Verdict.VIOLATION and not choices.get("reason") and not video.detections.exists():
        earlier = video.copies.filter(ruled_violation=True).values_list("decision__reason", flat=True)[:1]
        choices["reason"] = next(iter(earlier), "")
    decisions = [review.decide(user, video.pk, version, **choices)]
    # The moment that the user pointed at is one of the video that they watched.
    choices |= {"reason": decisions[0].reason, "time": None}
    for copy in copies:
        if copy.pk not in left_out:
            with suppress(review.Refused):
                decisions.append(review.decide(user, copy.pk, shown[copy.pk], **choices))
    return decisions
