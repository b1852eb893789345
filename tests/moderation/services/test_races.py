"""Many writers at once. SQLite lets only one in, so these bite on PostgreSQL."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from json import loads

from django.db import connection, transaction
from django.db.models import Sum

from moderation import webhooks
from moderation.models import Decision, Delivery, Detection, Role, Tally, Term, User, Verdict, Video
from moderation.models.content.detections import FINAL
from moderation.services.deciding import copies, review
from moderation.services.matching import grouping
from moderation.services.terms import keywords
from tests.helpers import making
from tests.helpers.adverts import ADVERT
from tests.helpers.calling import Caller
from tests.helpers.committing import db  # noqa: F401

THREADS = 6


def together(task):
    def run(number):
        try:
            return task(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def admins():
    return [User.objects.create(username=f"admin{number}", role=Role.ADMIN) for number in range(THREADS)]


def test_of_those_who_saw_the_same_version_one_decides(site):
    users, videos = admins(), [making.video("hello") for _ in range(10)]

    def decide(number):
        for video in videos:
            with suppress(review.Refused):
                review.decide(users[number], video.pk, video.version, Verdict.VIOLATION)

    together(decide)
    assert Decision.objects.count() == len(videos)


def test_of_a_false_match_and_a_violation_on_the_same_version_one_is_saved(site):
    making.keyword_list("casino", "poker")
    users, videos = admins(), [making.video("casino", "poker") for _ in range(10)]

    def judge(number):
        for video in videos:
            with suppress(review.Refused):
                if number % 2:
                    review.mark_false(users[number], video.detections.get(term="poker"), True, video.version)
                else:
                    review.decide(users[number], video.pk, video.version, Verdict.VIOLATION)

    together(judge)
    for video in videos:
        hit = video.detections.get(term="poker")
        assert (hit.false_match, hit.verdict) in [(True, ""), (False, Verdict.VIOLATION)]


def test_moderators_who_start_at_once_get_different_clips_and_free_them_at_once(site):
    making.keyword_list("casino")
    users, videos = admins(), [making.video("casino") for _ in range(THREADS)]
    assert set(together(lambda number: review.claim_next(users[number], Video.objects.order_by("pk")))) == set(videos)
    together(lambda number: review.release_all(users[number]))
    assert not Video.objects.exclude(claimed_by=None).exists()


def test_tallies_lose_nothing_and_never_deadlock(site):
    def count(number):
        for _ in range(20):
            with transaction.atomic():
                for event in ("a", "b")[:: 1 if number % 2 else -1]:
                    Tally.add(event)

    together(count)
    assert dict(Tally.objects.values_list("event").annotate(Sum("count"))) == {"a": 20 * THREADS, "b": 20 * THREADS}


def test_decisions_undos_and_rematches_at_once_leave_every_count_and_version_right(site):
    platform, users, terms = Caller(), admins(), ["casino", "poker", "lottery"]
    webhooks.add_endpoint(platform.user, "http://127.0.0.1:1/")
    keyword_list = making.keyword_list(*terms)
    videos = [making.video(*terms[::step]) for step in (1, -1, 2, -2)]

    def meddle(number):
        user, chance = users[number], random.Random(number)
        for _ in range(15):
            video = making.fresh(chance.choice(videos))
            if number == 0:
                keywords.set_exact(user, keyword_list, keyword_list.terms.all(), chance.random() < 0.5)
                making.rematch()
                continue
            review.claim(user, video, take_over=True)
            with suppress(review.Refused):
                version = review.mark_false(user, video.detections.first(), chance.random() < 0.5, video.version)
                decision = review.decide(user, video.pk, version, chance.choice(FINAL))
                if chance.random() < 0.5:
                    review.undo(user, decision.pk)

    together(meddle)
    for term in Term.objects.all():
        hits = Detection.objects.filter(term=term.text)
        assert (term.hits, term.overturned) == (len(hits), sum(d.false_match or d.verdict == "cleared" for d in hits))
    for video in Video.objects.all():
        sent = [loads(delivery.body)["data"] for delivery in Delivery.objects.filter(video=video).order_by("pk")]
        assert [report["version"] for report in sent] == list(range(2, len(sent) + 2))
        assert sent[-1] == platform.report(video)


def test_copies_that_are_read_at_once_form_one_group(site):
    videos = [making.unread_video() for _ in range(THREADS)]
    together(lambda number: making.read(videos[number], *ADVERT))
    assert [making.fresh(video).copies.count() for video in videos] == [THREADS - 1] * THREADS


def test_people_who_decide_one_group_from_different_clips_decide_each_copy_once(site):
    making.keyword_list("casino")
    users, videos = admins(), [making.video(*ADVERT, "casino") for _ in range(THREADS)]
    shown = {video.pk: video.version for video in videos}

    def decide(number):
        with suppress(review.Refused):
            copies.decide(users[number], videos[number], videos[number].version, shown, verdict=Verdict.VIOLATION)

    together(decide)
    assert [video.decisions.count() for video in videos] == [1] * THREADS
    assert Decision.objects.values("user").distinct().count() == 1


def test_copies_follow_their_violation_while_it_is_made_and_undone(site):
    making.keyword_list("casino")
    user, original = admins()[0], making.video(*ADVERT)
    unread = [[making.unread_video() for _ in range(3)] for _ in range(THREADS)]

    def act(number):
        for video in unread[number]:
            if number == 0:
                decision = review.decide(user, original.pk, making.fresh(original).version, Verdict.VIOLATION)
                grouping.catch_up()
                review.undo(user, decision.pk)
            making.read(video, *ADVERT)
            grouping.catch_up()

    together(act)
    while grouping.is_due():
        grouping.catch_up()
    assert set(Video.objects.values_list("state", flat=True)) == {"clean"}
