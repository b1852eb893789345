"""Counts flags and decisions as they happen, and adds the counts up for any days.

The counts name no video, so deleting videos does not change them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise
from typing import Any, NamedTuple, TypedDict

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from moderation.models import Decision, Detection, ListAction, Tally, Verdict, Video
from moderation.models.content.detections import FINAL
from moderation.models.records.tallies import quarter_of

# A time to a decision is kept to this many digits, so that a year has a few thousand different ones.
SIGNIFICANT_DIGITS = 3
# What a report counts, in the order of its columns.
EVENTS = (Tally.SCANNED, Tally.FLAGGED, Tally.BLOCKED, *FINAL, Verdict.REOPENED, Tally.UPHELD, Tally.OVERTURNED)


class Cause(TypedDict):
    category: str
    list_name: str


def cause(detections: Collection[Detection]) -> Cause:
    """What a video is counted under: the category and the list of its most severe hit."""
    hits = [detection for detection in detections if detection.term and not detection.only_recorded]
    worst = max(hits, key=lambda hit: (not hit.false_match, hit.severity, not hit.likely), default=None)
    return {"category": worst.category, "list_name": worst.list_name} if worst else {"category": "", "list_name": ""}


def count_flagged(video_ids: Collection[int]) -> None:
    """To be called when videos are flagged for the first time."""
    hits = defaultdict(list)
    for hit in Detection.objects.filter(video__in=video_ids).exclude(action=ListAction.RECORD).defer("parts"):
        hits[hit.video_id].append(hit)
    causes = Counter(tuple(cause(hits[video_id]).values()) for video_id in video_ids)
    for (category, list_name), count in causes.items():
        Tally.add(Tally.FLAGGED, count, category=category, list_name=list_name)


def tallies_for(decision: Decision, video: Video, covered: Collection[Detection], appealed: Decision | None) -> Any:
    """What a new decision counts as. It is stored with the decision, so that an undo takes back just that."""
    labels = cause(covered)
    if decision.verdict == Verdict.VIOLATION and decision.reason:
        labels["category"] = decision.reason
    rows: list[dict[str, Any]] = [{"event": decision.verdict, **labels}]
    if decision.verdict in FINAL and video.undecided and video.queued:
        waited = max(0, (decision.created - video.queued).total_seconds())
        rows[0]["seconds"] = round(float(f"{waited:.{SIGNIFICANT_DIGITS}g}"))
    if decision.verdict in FINAL and appealed:
        rows.append({"event": Tally.UPHELD if appealed.verdict == decision.verdict else Tally.OVERTURNED, **labels})
    return rows


def count_decision(decision: Decision, count: int) -> None:
    for row in decision.tallies or [{"event": decision.verdict}]:
        Tally.add(count=count, user=decision.user, when=decision.created, **row)


class Period(NamedTuple):
    """From the first day to the last, both included, in the current time zone."""

    first: date
    last: date

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(days=number) for number in range((self.last - self.first).days + 1)]

    @property
    def quarters(self) -> tuple[int, int]:
        """Its first quarter of an hour, and the one after its last."""
        return _midnight(self.first), _midnight(self.last + timedelta(days=1))

    def tallies(self, events: Sequence[str]) -> QuerySet[Tally]:
        start, end = self.quarters
        return Tally.objects.filter(event__in=events, quarter__gte=start, quarter__lt=end)

    def by_day(self, events: Sequence[str] = EVENTS) -> dict[date, Counter[str]]:
        counts = {day: Counter[str]() for day in self.days}
        for run, quarters_a_day in self._runs():
            number = (F("quarter") - _midnight(run.first)) / quarters_a_day
            sums = run.tallies(events).annotate(day=number).values_list("day", "event").annotate(Sum("count"))
            for day, event, count in sums:
                counts[run.first + timedelta(days=day)][event] = count
        return counts

    def by_cause(self) -> tuple[dict[str, Counter[str]], dict[str, Counter[str]]]:
        """By category and by list. A video is read before it has either."""
        categories: dict[str, Counter[str]] = defaultdict(Counter)
        lists: dict[str, Counter[str]] = defaultdict(Counter)
        sums = self.tallies(EVENTS[1:]).values_list("category", "list_name", "event").annotate(Sum("count"))
        for category, list_name, event, count in sums:
            if count:
                categories[category][event] += count
                lists[list_name][event] += count
        return dict(categories), dict(lists)

    def waits(self, *percentiles: int) -> list[int | None]:
        """Percentiles, by nearest rank, of the seconds from entering the queue to a final decision."""
        timed = self.tallies(FINAL).exclude(seconds=None).values_list("seconds").annotate(Sum("count"))
        counts = sorted(timed)
        total = sum(count for _, count in counts)
        return [_at_rank(counts, math.ceil(total * percentile / 100)) if total else None for percentile in percentiles]

    def _runs(self) -> Iterator[tuple["Period", int]]:
        """Stretches of days that are equally long. A day on which the clocks change is not."""
        days = [*self.days, self.last + timedelta(days=1)]
        for length, pairs in groupby(pairwise(days), lambda pair: _midnight(pair[1]) - _midnight(pair[0])):
            run = [day for day, _ in pairs]
            if length:
                yield Period(run[0], run[-1]), length


def _midnight(day: date) -> int:
    return quarter_of(timezone.make_aware(datetime.combine(day, time.min)))


def _at_rank(counts: list[tuple[int, int]], rank: int) -> int:
    for value, count in counts:
        rank -= count
        if rank <= 0:
            return value
    raise IndexError(rank)
