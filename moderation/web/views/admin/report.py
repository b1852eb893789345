"""What the site did between two dates, as a page and as CSV."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from moderation.access.roles import Request
from moderation.models import Category, Tally, Verdict
from moderation.services.measuring import estimates
from moderation.services.measuring.statistics import EVENTS, Period
from moderation.web.responses import spreadsheet

DEFAULT_DAYS = 30
EARLIEST, LONGEST_DAYS = date(2000, 1, 1), 3660
MOST_BARS = 31  # A longer period has several days to a bar.
HEADINGS = {
    Tally.SCANNED: pgettext_lazy("state", "Read"),
    Tally.FLAGGED: _("Flagged"),
    Tally.BLOCKED: _("Blocked"),
    Verdict.VIOLATION: _("Violation"),
    Verdict.CLEARED: _("Cleared"),
    Verdict.REOPENED: _("Appeals"),
    Tally.UPHELD: _("Decision kept"),
    Tally.OVERTURNED: _("Decision changed"),
}
CHECK_HEADINGS = [
    _("Drawn"),
    _("Checked"),
    _("Agreed"),
    _("Overruled"),
    _("Agreement, percent"),
    _("Violations found"),
    _("Estimated violations, percent"),
    _("Interval from"),
    _("Interval to"),
]


class PeriodForm(forms.Form):
    since = forms.DateField(label=_("From"), widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("To"), widget=forms.DateInput({"type": "date"}))

    def __init__(self, request: Request) -> None:
        today = timezone.localdate()
        defaults = {"since": today - timedelta(days=DEFAULT_DAYS - 1), "until": today}
        super().__init__({name: request.GET.get(name) or day.isoformat() for name, day in defaults.items()})

    def clean(self) -> None:
        if self.errors:
            return
        self.period = Period(self.cleaned_data["since"], self.cleaned_data["until"])
        first, last = self.period
        if not (first >= EARLIEST and last < date.max.replace(month=1) and 0 <= (last - first).days < LONGEST_DAYS):
            raise forms.ValidationError(_("Choose dates in order, after 1999 and at most ten years apart."))


class Bar(NamedTuple):
    first: date
    last: date
    counts: Counter[str]


def _figures(period: Period) -> dict[str, Any]:
    days, (categories, lists) = period.by_day(), period.by_cause()
    totals = Counter[str]()
    for counts in days.values():
        totals.update(counts)
    labels = dict(Category.choices)
    return {
        "days": days,
        "totals": totals,
        "causes": {
            gettext("Category"): _rows({labels.get(name, ""): counts for name, counts in categories.items()}),
            gettext("List"): _rows(lists),
        },
        "waits": period.waits(50, 95),
        **_spot_checks(period),
    }


def _spot_checks(period: Period) -> dict[str, Any]:
    deciders, lists = estimates.agreement(period)
    nothing = estimates.Agreement(0, 0, 0, 0)
    return {
        "misses": estimates.miss_rate(period),
        "agreement": estimates.Agreement(*map(sum, zip(nothing, *deciders.values(), strict=True))),
        "agreements": {
            gettext("Agreement by moderator"): [(name or _("Automatic"), row) for name, row in deciders.items()],
            gettext("Agreement by list"): [(name or _("No keyword"), row) for name, row in lists.items()],
        },
    }


def _check_rows(figures: dict[str, Any]) -> Iterator[list[object]]:
    """Each has a kind, a name, and a value for each of `CHECK_HEADINGS`."""

    def percent(rate: float | None) -> float | str:
        return "" if rate is None else round(100 * rate, 2)

    if misses := figures["misses"]:
        rates = map(percent, (misses.rate, misses.low, misses.high))
        yield [
            _("Spot checks"),
            _("Passed videos"),
            misses.drawn,
            misses.checked,
            "",
            "",
            "",
            misses.violations,
            *rates,
        ]
    if figures["agreement"].drawn:
        total = {_("Spot checks"): [(_("Decisions"), figures["agreement"])]}
        for kind, rows in (total | figures["agreements"]).items():
            yield from ([kind, name, *row, percent(row.rate), "", "", "", ""] for name, row in rows)


def _rows(by_name: dict[Any, Counter[str]]) -> list[tuple[object, list[int]]]:
    """The busiest first. A video without a hit has no list, and perhaps no category."""
    ranked = sorted(by_name.items(), key=lambda item: (-item[1][Tally.FLAGGED], str(item[0])))
    return [(name or gettext("No keyword"), [counts[event] for event in EVENTS[1:]]) for name, counts in ranked]


def _bars(days: dict[date, Counter[str]]) -> list[Bar]:
    dates, size = list(days), -(-len(days) // MOST_BARS)
    groups = [dates[start : start + size] for start in range(0, len(dates), size)]
    return [Bar(group[0], group[-1], sum((days[day] for day in group), Counter[str]())) for group in groups]


def _in_words(seconds: int | None) -> str:
    if seconds is None:
        return "–"
    minutes, rest = divmod(seconds, 60)
    if minutes < 60:
        return gettext("%(minutes)d min %(seconds)d s") % {"minutes": minutes, "seconds": rest}
    return gettext("%(hours)d h %(minutes)d min") % {"hours": minutes // 60, "minutes": minutes % 60}


def page(request: Request) -> HttpResponse:
    form = PeriodForm(request)
    if not form.is_valid():
        return render(request, "report.html", {"form": form})
    figures = _figures(form.period)
    bars = _bars(figures["days"])
    context = {
        "form": form,
        "headings": [HEADINGS[event] for event in EVENTS[1:]],
        "decided": figures["totals"][Verdict.VIOLATION] + figures["totals"][Verdict.CLEARED],
        "median": _in_words(figures["waits"][0]),
        "slowest": _in_words(figures["waits"][1]),
        "bars": bars,
        "most_videos": max(bar.counts[event] for bar in bars for event in (Tally.SCANNED, Tally.FLAGGED)),
        "most_decisions": max(bar.counts[event] for bar in bars for event in (Verdict.VIOLATION, Verdict.CLEARED)),
    }
    return render(request, "report.html", figures | context)


def export(request: Request) -> HttpResponseBase:
    form = PeriodForm(request)
    if not form.is_valid():
        return page(request)
    figures = _figures(form.period)

    def rows() -> Iterator[list[object]]:
        first, last = form.period
        yield [_("Total"), f"{first} – {last}", *(figures["totals"][event] for event in EVENTS), *figures["waits"]]
        for kind, causes in figures["causes"].items():
            yield from ([kind, name, "", *counts, "", ""] for name, counts in causes)
        for day, counts in figures["days"].items():
            yield [_("Day"), day, *(counts[event] for event in EVENTS), "", ""]

    header = [_("Kind"), _("Name"), *(HEADINGS[event] for event in EVENTS)]
    header += [_("Median seconds to a decision"), _("95th percentile")]
    table = list(rows())
    if checks := list(_check_rows(figures)):
        table = [row + [""] * len(CHECK_HEADINGS) for row in table]
        table += [[kind, name, *[""] * len(header[2:]), *values] for kind, name, *values in checks]
        header += CHECK_HEADINGS
    return spreadsheet.download("report", header, table)
