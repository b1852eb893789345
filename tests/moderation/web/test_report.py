import csv
import io
from datetime import UTC, date, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from moderation.models import Severity, Tally, Video
from moderation.services.deciding import review
from moderation.services.measuring.statistics import Period
from moderation.services.uploads import intake
from tests.helpers import making


def exported(client, name, **query):
    return list(csv.DictReader(io.StringIO(client.get(reverse(name), query).getvalue().decode("utf-8-sig"))))


def test_the_report_agrees_with_the_videos_export_and_outlives_the_videos(admin, moderator):
    making.keyword_list("casino", name="Betting", category="gambling", severity=Severity.HIGH)
    making.keyword_list("heroin", name="Drugs", category="drugs", action="block")
    violation, cleared, undone, _waiting = (making.video("casino") for _ in range(4))
    blocked, by_hand, _clean = making.video("heroin"), making.video("hello"), making.video("hello")
    steps = [(violation, "violation"), (cleared, "cleared"), (undone, "violation"), (by_hand, "flagged")]
    for video, verdict in [*steps, (blocked, "reopened"), (blocked, "cleared")]:
        making.decide(moderator, video, verdict)
    review.undo(moderator.user, making.fresh(undone).decision_id)

    rows = exported(admin, "export_report")
    assert list(rows[0].values())[2:10] == ["7", "6", "1", "1", "2", "1", "0", "1"]
    flagged = {(row["Kind"], row["Name"]): row["Flagged"] for row in rows if row["Kind"] in ("List", "Category")}
    assert flagged == {
        **{("Category", "Gambling"): "4", ("Category", "Drugs"): "1", ("Category", "No keyword"): "1"},
        **{("List", "Betting"): "4", ("List", "Drugs"): "1", ("List", "No keyword"): "1"},
    }
    states = [row["State"] for row in exported(admin, "export_queue", state="all")]
    assert [len(states), states.count("Violation"), states.count("Cleared")] == [7, 1, 2]

    for video in Video.objects.all():
        intake.delete(admin.user, video)
    assert exported(admin, "export_report") == rows
    assert admin.get(reverse("report")).context["decided"] == 3


def test_the_time_to_a_decision_has_its_median_and_95th_percentile(moderator):
    making.keyword_list("casino")
    for minutes in range(1, 21):
        video = making.video("casino")
        Video.objects.filter(pk=video.pk).update(queued=timezone.now() - timedelta(minutes=10 * minutes))
        review.decide(moderator.user, video.pk, video.version, "cleared")
    page = moderator.get(reverse("report"))
    assert (page.context["waits"], "1 h 40 min" in page.text) == ([6000, 11_400], True)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu", "America/New_York", "Australia/Lord_Howe"])
def test_days_follow_the_viewers_time_zone_through_changes_of_the_clocks(db, zone):
    moments = [datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=437 * n) for n in range(150)]
    for moment in moments:
        Tally.add(Tally.SCANNED, when=moment)
    with timezone.override(zone):
        days = Period(date(2026, 3, 3), date(2026, 4, 10)).by_day()
        local = [timezone.localdate(moment) for moment in moments]
    assert {day: counts[Tally.SCANNED] for day, counts in days.items()} == {day: local.count(day) for day in days}


@pytest.mark.parametrize(
    ("since", "until"), [("2026-02-01", "2026-01-01"), ("0001-01-01", ""), ("9999-12-30", "9999-12-31")]
)
def test_impossible_dates_are_named(moderator, since, until):
    for name in ("report", "export_report"):
        assert "Choose dates" in moderator.get(reverse(name), {"since": since, "until": until}).text


def test_only_admins_see_the_workers(admin, moderator):
    assert ["live-workers" in client.get(reverse("overview")).text for client in (admin, moderator)] == [True, False]
