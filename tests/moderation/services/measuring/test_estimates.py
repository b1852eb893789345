import random
from datetime import date, timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from moderation.models import Site, SpotCheck, Video
from moderation.models.records.tallies import QUARTERS_A_DAY
from moderation.services.measuring import draws, estimates
from moderation.services.measuring.statistics import Period

JANUARY = Period(date(2026, 1, 1), date(2026, 1, 31))


def test_the_interval_covers_a_miss_rate_of_two_percent_in_about_95_of_100_draws(db, monkeypatch):
    """The share is halved midway, and a tenth of the checks stay undone."""
    videos = Video.objects.bulk_create(Video(sha256=str(n), size=1, width=1, height=1) for n in range(2000))
    ids = [video.pk for video in videos]
    today = timezone.localdate()
    covered, rates = 0, []
    for seed in range(100):
        monkeypatch.setattr(draws, "chance", chance := random.Random(seed))
        violations, undone = chance.sample(ids, 40), chance.sample(ids, 200)
        with transaction.atomic():
            for percent, passed in [(16, ids[:1000]), (8, ids[1000:])]:
                Site.objects.update(check_passed=percent)
                draws.draw_passed(passed)
            done = SpotCheck.objects.exclude(video__in=undone)
            done.update(missed=False)
            done.filter(video__in=violations).update(missed=True)
            found = estimates.miss_rate(Period(today, today + timedelta(days=1)))
            transaction.set_rollback(True)
        covered += found.low <= 0.02 <= found.high
        rates.append(found.rate)
    assert 92 <= covered <= 99
    assert sum(rates) / 100 == pytest.approx(0.02, abs=0.003)


def add(day, percent, violations, cleared, undone=0):
    quarter = JANUARY.quarters[0] + QUARTERS_A_DAY * day
    SpotCheck.objects.bulk_create(
        SpotCheck(quarter=quarter, day=quarter // QUARTERS_A_DAY, percent=percent, missed=missed)
        for missed in [True] * violations + [False] * cleared + [None] * undone
    )


def test_a_plain_sample_gets_the_wilson_interval(db):
    add(0, 5, violations=10, cleared=90)
    assert estimates.miss_rate(JANUARY) == pytest.approx((100, 100, 10, 0.1, 0.0552, 0.1744), abs=0.0001)


def test_days_weigh_by_their_videos_whatever_the_share(db):
    add(0, 100, violations=10, cleared=90)
    add(1, 10, violations=0, cleared=90)
    assert estimates.miss_rate(JANUARY).rate == pytest.approx(10 / 1000)


def test_days_weigh_by_their_videos_however_many_checks_were_done(db):
    add(0, 10, violations=0, cleared=100)
    add(1, 10, violations=5, cleared=20, undone=50)
    add(2, 10, violations=0, cleared=0, undone=25)
    found = estimates.miss_rate(JANUARY)
    assert found[:4] == pytest.approx((200, 125, 5, 0.1))
    assert found.high > 0.18  # For 125 answers of equal weight, it would be 0.165.


def test_there_is_no_estimate_without_an_answer(db):
    assert estimates.miss_rate(JANUARY) is None
    add(0, 10, violations=0, cleared=0, undone=3)
    assert estimates.miss_rate(JANUARY) == (3, 0, 0, None, None, None)
