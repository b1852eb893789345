"""What a list's action does, the reason of a violation, and who decides an appeal."""

import json

import pytest
from django.urls import reverse

from moderation import webhooks
from moderation.models import AuditEntry, Delivery, Role, Severity, State, User
from moderation.services.deciding import review
from moderation.services.terms import keywords, lists
from tests.helpers import making
from tests.helpers.calling import Caller


def test_a_certain_hit_of_a_blocking_list_is_a_violation_at_once(admin):
    webhooks.add_endpoint(admin.user, "http://127.0.0.1:1/")
    making.keyword_list("casino", action="block", category="gambling")
    video = making.video("casino", reason="The file is cut short.")
    (report,) = (json.loads(delivery.body)["data"] for delivery in Delivery.objects.all())
    assert [report[field] for field in ("decision", "reason", "scan")] == ["violation", "gambling", "incomplete"]
    assert "Automatic" in admin.get(video.get_absolute_url()).text
    entries = admin.get(reverse("audit"), {"user": "automatic"}).context["page"].rows
    assert entries == list(AuditEntry.objects.filter(action="decided")) != []


def test_a_likely_hit_and_a_disguise_of_an_exact_term_go_to_review(site):
    blocking = making.keyword_list("加微信", action="block")
    keywords.add_terms(None, blocking, ["casino"], exact=True)
    making.keyword_list("casino", name="Loose", severity=Severity.HIGH)
    lines = [making.caption("请加会信", runners_up={2: "微"}), "c4sino", "casino"]
    assert [making.video(line).state for line in lines] == [State.REVIEW, State.REVIEW, State.VIOLATION]


def test_nothing_automatic_overrides_a_person_or_blocks_a_stored_video(moderator):
    stored, cleared = making.video("casino"), making.unread_video()
    making.decide(moderator, cleared, "cleared")
    making.keyword_list("casino", action="block")
    making.rematch()
    assert making.fresh(stored).state == State.REVIEW
    assert [making.read(video, "casino").state for video in (stored, cleared)] == [State.REVIEW] * 2


def test_a_blocked_video_that_was_cleared_on_appeal_stays_cleared(moderator):
    making.keyword_list("casino", action="block")
    video = making.video("casino")
    for verdict in ("reopened", "cleared"):
        making.decide(moderator, video, verdict)
    assert making.read(video, "casino").state == State.CLEARED


def test_a_recording_list_keeps_its_hits_without_flagging_until_it_is_switched_to_review(admin):
    trial, platform = making.keyword_list("bitcoin", name="Trial", action="record"), Caller()
    making.keyword_list("casino")
    video, cleared = making.video("bitcoin"), making.video("bitcoin", "casino")
    making.decide(admin, cleared, "cleared")
    report = platform.report(video)
    assert (report["state"], report["flagged"], report["detections"][0]["action"]) == ("clean", False, "record")
    assert (trial.terms.get().hits, platform("POST", "texts", {"text": "bitcoin"})["flagged"]) == (2, False)

    lists.save(admin.user, trial, action="review")
    making.rematch()
    assert [making.fresh(v).state for v in (video, cleared)] == [State.REVIEW] * 2


def test_a_recording_list_neither_hides_nor_widens_the_term_of_another(site):
    making.keyword_list("casino", name="Trial", action="record", severity=Severity.HIGH)
    keywords.add_terms(None, making.keyword_list(severity=Severity.LOW), ["casino"], exact=True)
    assert (making.video("casino").severity, making.video("c4sino").state) == (Severity.LOW, State.CLEAN)


@pytest.mark.parametrize(("given", "expected"), [("", "gambling"), ("scam", "scam")])
def test_the_reason_of_a_violation_defaults_to_the_category_of_its_most_severe_list(moderator, given, expected):
    making.keyword_list("casino", category="gambling", severity=Severity.HIGH)
    making.keyword_list("idiot", name="Abuse", category="abuse")
    video = making.video("idiot", "casino")
    making.decide(moderator, video, "violation", reason=given)
    assert Caller().report(video)["reason"] == expected


@pytest.mark.parametrize("change", [{"role": Role.UPLOADER}, {"is_active": False}, {"has_group": False}])
def test_an_appeal_goes_to_someone_else_unless_there_is_nobody(moderator, colleague, change):
    making.keyword_list("casino")
    video = making.video("casino")
    making.decide(moderator, video, "violation")
    Caller()("POST", f"videos/{video.uid}/reopen", {})
    assert moderator.post(reverse("next"))["Location"] == reverse("queue")
    assert "appeal against your decision" in making.decide(moderator, video, "cleared").text
    assert (making.fresh(video).state, review.may_decide(colleague.user, making.fresh(video))) == (State.REVIEW, True)

    User.objects.filter(pk=colleague.user.pk).update(**change)
    making.decide(moderator, video, "cleared")
    assert making.fresh(video).state == State.CLEARED
