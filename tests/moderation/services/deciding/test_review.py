from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from moderation.models import AllowedPhrase, Decision, Severity, State, Term, Video
from moderation.services.terms import keywords
from moderation.web.admin import charts
from tests.helpers import making


@pytest.fixture
def clips(site):
    making.keyword_list("casino")
    return [making.video("a casino", name=f"{n}.mp4") for n in range(3)]


def listed(client, **filters):
    return [video.name for video in client.get(reverse("queue"), filters).context["page"].rows]


def opened(client, **fields):
    return client.post(reverse("next"), fields, follow=True).context.get("video")


def test_the_queue_goes_by_severity_then_certainty_then_age(moderator):
    making.keyword_list("spam", name="Low", severity=Severity.LOW)
    making.keyword_list("加微信", name="High", severity=Severity.HIGH)
    making.video("spam", name="low")
    making.video(making.caption("加徽信", runners_up={1: "微"}), name="likely")
    making.video("加微信", name="older")
    making.video("加微信", name="newer")
    making.video("hello", name="clean")
    assert listed(moderator) == ["older", "newer", "likely", "low"]


def test_the_queue_filters_by_list_term_batch_state_and_date(moderator, clips):
    other = making.keyword_list("bitcoin", name="Other")
    video = making.video("bitcoin", name="coin")
    making.video("hello", name="clean")
    Video.objects.filter(pk=video.pk).update(created="2020-05-05T12:00:00Z")
    batch = video.uploads.get().batch
    for filters in ({"list": other.uid}, {"term": "Bitcoin"}, {"batch": batch.uid}, {"until": "2020-05-05"}):
        assert listed(moderator, **filters) == ["coin"]
    assert listed(moderator, state="clean") == ["clean"]
    assert len(listed(moderator, state="all", since="0001-01-01", page="x")) == 5
    assert listed(moderator, batch="nonsense") == []


def test_two_moderators_get_different_clips_until_a_claim_runs_out(moderator, colleague, clips):
    assert (opened(moderator), opened(colleague)) == (clips[0], clips[1])
    assert "moderator is reviewing this video" in making.decide(colleague, clips[0], "cleared").text
    Video.objects.filter(pk=clips[0].pk).update(claimed=timezone.now() - timedelta(minutes=10))
    assert opened(colleague) == clips[0]


def test_a_skipped_clip_is_left_to_others(moderator, colleague, clips):
    opened(moderator)
    assert opened(moderator, skip="", video=making.seen(clips[0])) == clips[1]
    assert making.decide(moderator, clips[1], "cleared", advance="").context["video"] == clips[2]
    assert opened(colleague) == clips[0]


def test_a_stale_page_cannot_overwrite_a_decision_and_keeps_its_note(moderator, colleague, clips):
    stale = making.seen(clips[0])
    making.decide(colleague, clips[0], "violation")
    page = moderator.post(
        reverse("decide", args=[clips[0].uid]), {"video": stale, "verdict": "cleared", "note": "my note"}, follow=True
    )
    assert "Not saved" in page.text
    assert 'value="my note"' in page.text
    assert making.fresh(clips[0]).state == State.VIOLATION


def test_a_page_from_before_a_new_hit_cannot_clear_it(moderator, clips, work):
    video = making.video("casino", "bitcoin")
    stale = making.seen(video)
    making.keyword_list("bitcoin", name="Other")
    work()
    moderator.post(reverse("decide", args=[video.uid]), {"video": stale, "verdict": "cleared"})
    assert making.fresh(video).state == State.REVIEW


def test_undo_steps_back_through_decisions_and_restores_the_order(moderator, clips):
    making.decide(moderator, clips[0], "cleared")
    making.decide(moderator, clips[1], "escalated")
    assert [moderator.post(reverse("undo"), follow=True).context["video"] for _ in range(2)] == [clips[1], clips[0]]
    assert "nothing to undo" in moderator.post(reverse("undo"), follow=True).text
    assert listed(moderator) == ["0.mp4", "1.mp4", "2.mp4"]
    assert (Decision.objects.count(), Term.objects.get().overturned, charts.moderators()) == (4, 0, [])


def test_undoing_a_revision_brings_the_earlier_verdict_back(moderator, admin, clips):
    making.decide(moderator, clips[0], "cleared")
    making.decide(admin, clips[0], "violation")
    assert "Not undone" in moderator.post(reverse("undo"), follow=True).text
    assert Term.objects.get().overturned == 0
    admin.post(reverse("undo"))
    assert (making.fresh(clips[0]).state, Term.objects.get().overturned) == (State.CLEARED, 1)


def test_only_an_admin_decides_what_was_escalated(moderator, colleague, admin, clips):
    making.decide(moderator, clips[0], "escalated", reason="gambling", note="unsure")
    assert "only an admin" in making.decide(colleague, clips[0], "cleared").text
    page = admin.post(reverse("next") + "?state=escalated", follow=True)
    assert page.context["video"] == clips[0]
    assert "unsure" in page.text
    making.decide(admin, clips[0], "violation")
    assert making.fresh(clips[0]).state == State.VIOLATION


def test_a_video_flagged_by_hand_stays_in_the_queue_through_a_rematch(moderator, work):
    video = making.video("hello")
    making.decide(moderator, video, "flagged")
    making.keyword_list("casino")
    work()
    assert making.fresh(video).state == State.REVIEW


def test_many_are_decided_and_undone_at_once_except_a_colleagues(moderator, colleague, clips):
    opened(colleague)
    moderator.post(reverse("decide_many"), {"video": [making.seen(clip) for clip in clips], "verdict": "violation"})
    assert listed(moderator) == ["0.mp4"]
    moderator.post(reverse("undo"))
    assert len(listed(moderator)) == 3


def test_terms_are_listed_noisiest_first(admin, clips):
    keyword_list = Term.objects.get().keyword_list
    keywords.add_terms(None, keyword_list, ["bet", "quiet"])
    video = making.video("a bet", "another bet")
    admin.post(reverse("false_match", args=[video.uid, video.detections.first().pk]), {"false": "true"})
    terms = admin.get(keyword_list.get_absolute_url()).context["page"].rows
    assert [(t.text, t.hits, t.overturned) for t in terms] == [("bet", 2, 1), ("casino", 3, 0), ("quiet", 0, 0)]
    assert making.fresh(video).state == State.REVIEW


def test_a_false_match_becomes_an_allowed_phrase_that_clears_its_like(admin, clips, work):
    film, other = making.video("see Casino Royale"), making.video("Casino Royale again")
    address = reverse("allow_phrase", args=[film.uid, film.detections.get().pk])
    assert "error" in admin.post(address, {"text": "Royale"}).json()
    assert admin.post(address, {"text": "casino royale"}).json() == {}
    work()
    assert AllowedPhrase.objects.get().edited_by == admin.user
    assert [making.fresh(v).state for v in (film, other, clips[0])] == [State.CLEAN, State.CLEAN, State.REVIEW]


@pytest.mark.parametrize(
    ("term", "lines"),
    [
        ("online casino", [making.caption("no online"), making.caption("casino here", y=485)]),
        ("free+bitcoin", [making.caption("free talk on bitcoin")]),
        ("加微信", [making.caption("参加徽信会", runners_up={2: "微"})]),
    ],
)
def test_the_offered_phrase_clears_broken_combined_and_misread_hits(admin, work, term, lines):
    making.keyword_list(term)
    video = making.video(*lines)
    detection = video.detections.get()
    assert admin.post(reverse("allow_phrase", args=[video.uid, detection.pk]), {"text": detection.text}).json() == {}
    work()
    assert making.fresh(video).state == State.CLEAN


def test_the_overview_counts_what_happened(moderator, clips):
    making.video("hello")
    making.decide(moderator, clips[0], "violation")
    Video.objects.filter(pk=clips[1].pk).update(queued=timezone.now() - timedelta(days=2))
    context = moderator.get(reverse("overview")).context
    assert [count for label, count in context["ages"]] == [1, 0, 0, 1, 0]
    assert [sum(day[n] for day in context["days"]) for n in (1, 2)] == [4, 3]
    assert context["moderators"] == [("moderator", 1, 0, 0)]
    assert context["terms"] == [{"text": "casino", "hits": 3, "overturned": 0}]
