import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from moderation import webhooks
from moderation.models import CopyGroup, Delivery, GroupChange, Sample, SampleKey, Site, Video
from moderation.services import retention
from moderation.services.deciding import review
from moderation.services.matching import grouping
from moderation.services.uploads import intake
from moderation.webhooks import reports
from tests.helpers import making
from tests.helpers.adverts import ADVERT, CHINESE, KOREAN, RECIPE


@pytest.fixture(autouse=True)
def keywords(site):
    making.keyword_list("casino")


def rule(client, video, verdict="violation"):
    decision = review.decide(client.user, video.pk, making.fresh(video).version, verdict)
    grouping.catch_up()
    return decision


def states(*videos):
    return [making.fresh(video).state for video in videos]


def report(video, viewer=None):
    videos = list(reports.load(Video.objects.filter(pk=video.pk)))
    return reports.describe(videos, reports.findings(videos), viewer)[0]


def test_a_new_copy_of_a_violation_is_never_reported_clean(admin):
    original = making.video(*ADVERT)
    rule(admin, original)
    webhooks.add_endpoint(admin.user, "https://example.com/hook")
    copy, other = making.video(*ADVERT[1:]), making.video(*RECIPE)
    grouping.catch_up()

    assert states(copy, other) == ["review", "clean"]
    [sent] = [json.loads(body)["data"] for body in Delivery.objects.filter(video=copy).values_list("body", flat=True)]
    assert sent["flagged"]
    assert sent["similar"] == [{"id": str(original.uid), "decision": "violation"}]
    assert not Delivery.objects.filter(video=original).exists()


def test_earlier_copies_enter_the_queue_and_leave_on_undo(admin, work, monkeypatch):
    monkeypatch.setattr(grouping, "VIDEOS_A_STEP", 2)
    original, *copies = [making.video(*ADVERT) for _ in range(6)]
    decision = review.decide(admin.user, original.pk, original.version, "violation")
    work()
    assert states(*copies) == ["review"] * 5
    review.undo(admin.user, decision.pk)
    work()
    assert states(original, *copies) == ["clean"] * 6
    assert not GroupChange.objects.exists()


def test_copies_wait_during_an_appeal_and_leave_if_it_succeeds(admin, moderator):
    original, copy = making.video(*ADVERT), making.video(*ADVERT)
    rule(moderator, original)
    rule(moderator, original, "reopened")
    assert states(copy) == ["review"]
    rule(admin, original, "cleared")
    assert states(copy) == ["clean"]


def test_copies_wait_while_any_violation_stands(admin):
    first, second, copy = [making.video(*ADVERT) for _ in range(3)]
    decision = rule(admin, first)
    rule(admin, second)
    review.undo(admin.user, decision.pk)
    grouping.catch_up()
    assert states(first, second, copy) == ["review", "violation", "review"]


def test_a_cleared_copy_stays_cleared(admin):
    original, before, after = [making.video(*ADVERT) for _ in range(3)]
    rule(admin, before, "cleared")
    rule(admin, original)
    rule(admin, after, "cleared")
    making.read(after, *ADVERT)
    assert states(before, after) == ["cleared", "cleared"]


@pytest.mark.parametrize("by_retention", [False, True])
def test_deleting_a_violation_does_not_take_it_back(admin, by_retention):
    original, copy = making.video(*ADVERT), making.video(*ADVERT)
    rule(admin, original)
    if by_retention:
        Site.objects.update(retention_days=1)
        Video.objects.update(changed=timezone.now() - timedelta(days=2))
        original.uploads.update(created=timezone.now() - timedelta(days=2))
        retention.sweep()
    else:
        intake.delete(admin.user, original)
    grouping.catch_up()
    later = making.video(*ADVERT)

    assert list(Video.objects.order_by("pk")) == [copy, later]
    assert states(copy, later) == ["review", "review"]
    assert "That video has been deleted" in admin.get(later.get_absolute_url()).text
    for video in (later, copy):
        intake.delete(admin.user, video)
    assert not CopyGroup.objects.exists()
    assert not SampleKey.objects.exists()


def test_reading_again_can_move_a_video_to_another_group(admin):
    advert, recipe, misread = making.video(*ADVERT), making.video(*RECIPE), making.video(*ADVERT)
    rule(admin, misread)
    making.read(misread, *RECIPE)
    assert making.read(recipe, *RECIPE).group_id == recipe.group_id
    grouping.catch_up()
    assert states(advert, recipe) == ["clean", "review"]


def test_a_chain_of_small_changes_does_not_join_two_adverts():
    lines = [*ADVERT, *RECIPE]
    videos = [making.video(*lines[start : start + 5], duration=30) for start in range(6)]
    assert videos[0].group_id == videos[1].group_id != videos[-1].group_id


def test_a_compilation_does_not_join_the_adverts_in_it():
    advert, _, recipe = (making.video(*lines, duration=60) for lines in (ADVERT, ADVERT + RECIPE, RECIPE))
    assert advert.group_id != recipe.group_id


def test_a_trimmed_copy_may_arrive_first():
    videos = [making.video(*lines) for lines in (ADVERT[:3], ADVERT, ADVERT[2:])]
    assert len({video.group_id for video in videos}) == 1


def test_stored_videos_are_indexed_in_the_background(admin, work):
    original, copy, other = making.video(*CHINESE), making.video(*CHINESE), making.video(*KOREAN)
    Video.objects.update(group=None, indexed=False)
    CopyGroup.objects.all().delete()
    GroupChange.objects.all().delete()
    review.decide(admin.user, original.pk, original.version, "violation")
    assert states(copy) == ["clean"]
    while grouping.is_due():
        work()
    assert states(copy, other) == ["review", "clean"]


def test_more_copies_cost_no_more_queries_or_index_entries():
    def cost():
        video = making.unread_video()
        with CaptureQueriesContext(connection) as queries:
            making.read(video, *ADVERT)
        return len(queries), SampleKey.objects.count(), Sample.objects.count()

    costs = [cost() for _ in range(8)]
    assert costs[2] == costs[-1]


def test_similar_lists_twenty_with_the_decided_ones_first(admin):
    first, *_, cleared, violation = [making.video(*ADVERT) for _ in range(24)]
    rule(admin, cleared, "cleared")
    rule(admin, violation)
    similar = report(first)["similar"]
    assert [copy["decision"] for copy in similar] == ["violation", "cleared", *[None] * 18]
    assert similar[0]["id"] == str(violation.uid)
    assert str(first.uid) not in {copy["id"] for copy in similar}
    assert report(making.video(*RECIPE))["similar"] == []


def test_an_uploader_sees_only_their_own_copies(admin, uploader):
    rule(admin, making.video(*ADVERT))
    own = making.video(*ADVERT, sender=uploader.user)
    assert report(own, uploader.user)["similar"] == []
    second = making.video(*ADVERT, sender=uploader.user)
    assert report(own, uploader.user)["similar"] == [{"id": str(second.uid), "decision": None}]
    assert len(report(own, admin.user)["similar"]) == 2
    page = uploader.get(own.uploads.get().batch.get_absolute_url()).text
    assert "In review" in page
    assert "Copy of" not in page


def test_an_automatic_block_counts_as_a_violation(admin):
    making.keyword_list("jackpot", name="Blocked", action="block", category="gambling")
    earlier, blocked = making.video(*ADVERT), making.video(*ADVERT, "jackpot")
    grouping.catch_up()
    assert states(earlier, blocked) == ["review", "violation"]
    assert "Automatic" in admin.get(earlier.get_absolute_url()).text
    making.decide(admin, earlier, "violation")
    assert making.fresh(earlier).decision.reason == "gambling"
