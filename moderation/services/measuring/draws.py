"""Draws passed videos and final decisions for spot checks, each with one chance. The caller has locked the videos.

What happens to a video later does not take it out of the sample. Those that are flagged or decided again are the
likeliest mistakes, so leaving them out would make the site look better than it is.
"""

import random
from collections.abc import Collection
from typing import Any

from django.db.models import Q
from django.utils import timezone

from moderation.models import Decision, PassedVideo, Site, SpotCheck, Verdict, bulk
from moderation.models.content.detections import FINAL
from moderation.models.records.tallies import QUARTERS_A_DAY, quarter_of

chance: random.Random = random.SystemRandom()


def _is_drawn(percent: float) -> bool:
    return 100 * chance.random() < percent


def _check(percent: float, **fields: Any) -> SpotCheck:
    quarter = quarter_of(timezone.now())
    return SpotCheck(quarter=quarter, day=quarter // QUARTERS_A_DAY, percent=percent, **fields)


def draw_passed(video_ids: Collection[int]) -> None:
    """To be called when videos become clean. Only a video's first time counts."""
    if not video_ids:
        return
    earlier = set(PassedVideo.objects.filter(video__in=video_ids).values_list("video", flat=True))
    new = [pk for pk in video_ids if pk not in earlier]
    bulk.insert(PassedVideo._meta.db_table, ["video_id"], [(pk,) for pk in new])
    percent = Site.objects.get().check_passed or 0
    SpotCheck.objects.bulk_create(_check(percent, video_id=pk) for pk in new if _is_drawn(percent))


def draw_decision(decision: Decision, list_name: str) -> None:
    """To be called once for each new decision or automatic block."""
    if not decision.video.file:  # It could not be fetched, so there is nothing to look at.
        return
    if decision.verdict in FINAL and _is_drawn(percent := Site.objects.get().check_decisions or 0):
        first = {"first_verdict": decision.verdict, "decider": decision.user, "list_name": list_name}
        _check(percent, video_id=decision.video_id, decision=decision, **first).save()


def withdraw(undone: Decision) -> None:
    """An undone decision is not checked. An answer that was already given stays in the figures."""
    SpotCheck.objects.filter(decision=undone, verdict="").delete()
    SpotCheck.objects.filter(decision=undone).update(disputed=False)


def follow_decision(video_id: int, standing: Decision | None) -> None:
    """Keeps `missed` in line with the decision that now stands, such as one on an appeal against the checker."""
    answered = SpotCheck.objects.filter(video=video_id, missed__isnull=False)
    if standing is None:
        answered.update(missed=Q(verdict=Verdict.VIOLATION))
    elif standing.verdict in FINAL:
        answered.update(missed=standing.verdict == Verdict.VIOLATION)
