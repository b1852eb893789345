"""What the spot checks of a period show: the share of violations among passed videos, and agreement on decisions."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from django.db.models import Count, QuerySet

from moderation.models import SpotCheck
from moderation.models.content.detections import FINAL
from moderation.models.records.tallies import QUARTERS_A_DAY
from moderation.services.measuring.statistics import Period

Z = NormalDist().inv_cdf(0.975)  # For a 95% interval.
# Days are pooled until they have this many answers. With fewer, single answers would get very large weights.
ANSWERS_A_CLASS = 20


class Draws(NamedTuple):
    """Checks of one day that are alike. `missed` is None for those that have no answer."""

    day: int
    percent: float
    missed: bool | None
    size: int

    @property
    def videos(self) -> float:
        """How many passed videos they stand for."""
        return self.size * 100 / self.percent


class MissRate(NamedTuple):
    drawn: int
    checked: int
    violations: int
    # The estimate and the ends of its interval, from 0 to 1. None while no check has an answer.
    rate: float | None = None
    low: float | None = None
    high: float | None = None


class Agreement(NamedTuple):
    drawn: int
    checked: int
    agreed: int
    overruled: int  # Disagreements in which an admin ruled against the first decision.

    @property
    def rate(self) -> float | None:
        return self.agreed / self.checked if self.checked else None


def _drawn_in(period: Period) -> QuerySet[SpotCheck]:
    start, end = period.quarters
    days = (start // QUARTERS_A_DAY, end // QUARTERS_A_DAY)
    return SpotCheck.objects.filter(day__range=days, quarter__gte=start, quarter__lt=end)


def miss_rate(period: Period) -> MissRate | None:
    """None if no passed video was drawn.

    An answer's weight is the inverse of its chance of being drawn, raised so that it also stands for the unanswered
    checks of its days. The interval is Wilson's, for Kish's effective sample size: (Σw)² / Σw².
    """
    counts = (
        _drawn_in(period).filter(first_verdict="").values_list("day", "percent", "missed").annotate(size=Count("*"))
    )
    draws = [Draws(*row) for row in counts.order_by("day", "percent", "missed")]
    if not draws:
        return None
    drawn, checked = sum(row.size for row in draws), _answers(draws)
    if not checked:
        return MissRate(drawn, 0, 0)
    total = missed = squares = 0.0
    for rows in _classes(draws):
        answered = [row for row in rows if row.missed is not None]
        scale = sum(row.videos for row in rows) / sum(row.videos for row in answered)
        for row in answered:
            weight = scale * row.videos
            total += weight
            missed += weight if row.missed else 0
            squares += weight**2 / row.size
    rate = missed / total
    violations = sum(row.size for row in draws if row.missed)
    return MissRate(drawn, checked, violations, rate, *_wilson(rate, total**2 / squares))


def _answers(draws: Sequence[Draws]) -> int:
    return sum(row.size for row in draws if row.missed is not None)


def _classes(draws: Sequence[Draws]) -> list[list[Draws]]:
    """Runs of whole days with enough answers each. The days that are left over join the last run."""
    classes: list[list[Draws]] = [[]]
    answers = 0
    for row in draws:
        if answers >= ANSWERS_A_CLASS and row.day != classes[-1][-1].day:
            classes.append([])
            answers = 0
        classes[-1].append(row)
        answers += _answers([row])
    if answers < ANSWERS_A_CLASS and len(classes) > 1:
        left_over = classes.pop()
        classes[-1] += left_over
    return classes


def _wilson(rate: float, size: float) -> tuple[float, float]:
    """The score interval, which keeps its coverage for rates near zero."""
    centre = rate + Z**2 / (2 * size)
    margin = Z * math.sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2))
    scale = 1 + Z**2 / size
    return max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale)


def agreement(period: Period) -> tuple[dict[str, Agreement], dict[str, Agreement]]:
    """By the name of the first decider, which is empty for automatic blocks, and by list."""
    deciders: dict[str, Counter[str]] = defaultdict(Counter)
    lists: dict[str, Counter[str]] = defaultdict(Counter)
    checks = _drawn_in(period).filter(first_verdict__in=FINAL)
    sums = checks.values_list("decider__username", "list_name", "first_verdict", "verdict", "ruling")
    for decider, list_name, first, verdict, ruling, count in sums.annotate(size=Count("*")):
        holds = {
            "drawn": True,
            "checked": verdict != "",
            "agreed": verdict == first,
            "overruled": ruling not in ("", first),
        }
        counts = {name: count for name in holds if holds[name]}
        deciders[decider or ""].update(counts)
        lists[list_name].update(counts)
    return _agreements(deciders), _agreements(lists)


def _agreements(by_name: dict[str, Counter[str]]) -> dict[str, Agreement]:
    return {name: Agreement(*(by_name[name][field] for field in Agreement._fields)) for name in sorted(by_name)}
