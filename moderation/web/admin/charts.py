"""The figures behind the overview's charts."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models import Tally, Term, User, Verdict, Video
from moderation.models.content.videos import UNDECIDED
from moderation.services.measuring.statistics import Period

DAYS = 14
TOP_TERMS = 10
AGES = {
    _("Under an hour"): timedelta(0),
    _("1 to 6 hours"): timedelta(hours=1),
    _("6 to 24 hours"): timedelta(hours=6),
    _("1 to 7 days"): timedelta(days=1),
    _("Over a week"): timedelta(days=7),
}
VERDICTS = (Verdict.VIOLATION, Verdict.CLEARED, Verdict.ESCALATED)


class Day(NamedTuple):
    date: date
    scanned: int
    flagged: int


class Moderator(NamedTuple):
    name: str
    violation: int
    cleared: int
    escalated: int

    @property
    def total(self) -> int:
        return self.violation + self.cleared + self.escalated


def backlog() -> tuple[list[tuple[object, int]], datetime | None]:
    """How many undecided videos there are of each age, and since when the oldest has waited."""
    now = timezone.now()
    older = {f"older{n}": Count("pk", filter=Q(queued__lte=now - age)) for n, age in enumerate(AGES.values())}
    totals = Video.objects.filter(state__in=UNDECIDED).aggregate(oldest=Min("queued"), **older)
    counts = [*(totals[name] for name in older), 0]
    return [(label, counts[n] - counts[n + 1]) for n, label in enumerate(AGES)], totals["oldest"]


def _period() -> Period:
    today = timezone.localdate()
    return Period(today - timedelta(days=DAYS - 1), today)


def days() -> list[Day]:
    counts = _period().by_day([Tally.SCANNED, Tally.FLAGGED])
    return [Day(day, count[Tally.SCANNED], count[Tally.FLAGGED]) for day, count in counts.items()]


def moderators() -> list[Moderator]:
    counts: defaultdict[int | None, Counter[str]] = defaultdict(Counter)
    tallies = _period().tallies(VERDICTS)
    for user, event, total in tallies.values_list("user", "event").annotate(total=Sum("count")):
        counts[user][event] = total
    rows = [Moderator(u.username, *(counts[u.pk][v] for v in VERDICTS)) for u in User.objects.filter(pk__in=counts)]
    return sorted((row for row in rows if row.total), key=lambda row: -row.total)


def top_terms() -> list[dict[str, object]]:
    terms = Term.objects.filter(hits__gt=0).order_by("-hits").values("text", "hits", "overturned").distinct()
    return [dict(term) for term in terms[:TOP_TERMS]]
