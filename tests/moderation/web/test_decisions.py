"""A decision means what the person meant."""

import pytest
from django.urls import reverse

from moderation.models import AllowedPhrase, Decision, KeywordList, Role, Severity, State, Video
from moderation.services.terms import keywords
from moderation.services.uploads import intake
from tests.helpers import making
from tests.helpers.calling import Caller
from tests.helpers.desk import exported, mark_false, verdicts


@pytest.fixture
def video(site):
    making.keyword_list("casino", name="Gambling", severity=Severity.HIGH)
    making.keyword_list("spam", name="Adverts", severity=Severity.LOW)
    return making.video("see Casino Royale", "buy spam", "free bitcoin")


@pytest.fixture
def add_hit(work):
    def add_hit():
        making.keyword_list("bitcoin", name="Coins")
        work()

    return add_hit


def test_a_false_match_is_no_violation_on_any_page_or_in_any_export(moderator, video):
    mark_false(moderator, video, "casino")
    row = moderator.get(reverse("queue")).text
    assert row.index("<mark>spam") < row.index("<mark>Casino")
    assert "severity-3" not in row
    making.decide(moderator, video, "violation")

    assert verdicts(video) == {"casino": "cleared", "spam": "violation"}
    assert [hit["verdict"] for hit in Caller().report(video)["detections"]] == ["cleared", "violation"]
    [row] = exported(moderator)
    assert [row[name] for name in ("Severity", "Lists", "Terms")] == ["Low", "Adverts", "spam"]
    assert (row["Captions"], row["Dismissed terms"]) == ("0:06.0 buy spam", "casino")
    for name in ("clip", "evidence"):
        hits = moderator.get(reverse(name, args=[video.uid])).text.split("<article")[1:]
        assert ["badge violation" in hit for hit in hits] == [True, False]


def test_a_false_match_that_is_marked_or_taken_back_after_the_decision_changes_the_hits_verdict(moderator, video):
    making.decide(moderator, video, "violation")
    mark_false(moderator, video, "casino")
    assert verdicts(video) == {"casino": "cleared", "spam": "violation"}
    mark_false(moderator, video, "casino", false="false")
    assert verdicts(video) == {"casino": "violation", "spam": "violation"}


def test_clearing_clears_every_hit_and_undo_brings_the_violations_back(moderator, video, add_hit):
    making.decide(moderator, video, "violation")
    add_hit()
    making.decide(moderator, video, "cleared")
    assert set(verdicts(video).values()) == {"cleared"}
    moderator.post(reverse("undo"))
    assert verdicts(video) == {"casino": "violation", "spam": "violation", "bitcoin": ""}


def test_a_violation_that_is_upheld_leaves_the_cleared_hits_cleared(moderator, video, add_hit):
    making.decide(moderator, video, "cleared")
    add_hit()
    for verdict in ("violation", "violation", "reopened", "violation"):
        making.decide(moderator, video, verdict)
    assert verdicts(video) == {"casino": "cleared", "spam": "cleared", "bitcoin": "violation"}
    assert exported(moderator)[0]["Terms"] == "bitcoin"


@pytest.mark.parametrize(("time", "violations"), [(11.5, []), (6.5, ["spam"]), ("", ["casino", "spam"])])
def test_a_violation_after_a_flag_revises_only_the_hits_at_the_flagged_moment(moderator, video, time, violations):
    making.decide(moderator, video, "cleared")
    making.decide(moderator, video, "flagged", time=time)
    making.decide(moderator, video, "violation")
    assert sorted(term for term, verdict in verdicts(video).items() if verdict == "violation") == violations


@pytest.mark.parametrize("obstacle", ["stale page", "escalated", "claimed", "ruled"])
def test_a_false_match_is_refused_where_a_decision_is(moderator, colleague, admin, video, obstacle):
    page = {"video": making.seen(video)} if obstacle == "stale page" else {}
    if obstacle == "claimed":
        colleague.get(video.get_absolute_url())
    else:
        making.decide(colleague, video, "violation" if page else "escalated")
    if obstacle == "ruled":
        making.decide(admin, video, "violation")
    answer = mark_false(moderator, video, "casino", **page)
    assert "Not saved" in moderator.get(answer["location"]).text
    assert not video.detections.filter(false_match=True).exists()


def test_a_phrase_is_not_allowed_from_a_stale_page(admin, moderator, video):
    fields = {"text": "casino royale", "video": making.seen(video)}
    making.decide(moderator, video, "violation")
    answer = admin.post(reverse("allow_phrase", args=[video.uid, video.detections.get(term="casino").pk]), fields)
    assert "Not saved" in admin.get(answer.json()["location"]).text
    assert not AllowedPhrase.objects.exists()


def test_only_the_page_that_marked_a_false_match_can_still_decide(moderator, video):
    other_tab = making.seen(video)
    this_tab = mark_false(moderator, video, "casino")["video"]
    for page, state in [(other_tab, State.REVIEW), (this_tab, State.VIOLATION)]:
        moderator.post(reverse("decide", args=[video.uid]), {"video": page, "verdict": "violation"})
        assert making.fresh(video).state == state


def test_an_admins_ruling_is_changed_by_admins_alone(moderator, admin, video):
    making.decide(moderator, video, "escalated")
    making.decide(admin, video, "cleared")
    making.decide(admin, video, "violation")
    for verdict in ("cleared", "flagged", "escalated"):
        assert "only an admin" in making.decide(moderator, video, verdict).text
    moderator.post(reverse("decide_many"), {"video": making.seen(video), "verdict": "cleared", "confirmed": "all"})
    token = Caller("desk", Role.MODERATOR)
    token("POST", f"videos/{video.uid}/decisions", {"verdict": "cleared"}, 409)
    assert making.fresh(video).state == State.VIOLATION

    assert token("POST", f"videos/{video.uid}/reopen")["state"] == "escalated"
    assert "only an admin" in making.decide(moderator, video, "cleared").text


def test_moderators_decide_a_new_hit_in_a_clip_that_an_admin_cleared(moderator, admin, video, add_hit):
    making.decide(moderator, video, "escalated")
    making.decide(admin, video, "cleared")
    add_hit()
    making.decide(moderator, video, "violation")
    assert verdicts(video) == {"casino": "cleared", "spam": "cleared", "bitcoin": "violation"}


def test_an_admin_rules_on_the_hits_that_were_escalated_even_if_their_list_is_gone(admin, video, work):
    making.decide(admin, video, "escalated")
    keywords.delete_list(admin.user, KeywordList.objects.get(name="Gambling"))
    work()
    assert "<mark>Casino</mark>" in admin.get(reverse("queue"), {"state": "escalated"}).text
    making.decide(admin, video, "violation")
    assert verdicts(video) == {"casino": "violation", "spam": "violation"}


def test_an_undone_escalation_reserves_nothing_for_admins(moderator, video):
    making.decide(moderator, video, "escalated")
    moderator.post(reverse("undo"))
    making.decide(moderator, video, "violation")
    making.decide(moderator, video, "cleared")
    assert making.fresh(video).state == State.CLEARED


@pytest.mark.parametrize(("confirmed", "cleared"), [("others", 1), ("all", 4)])
def test_deciding_many_warns_before_it_overturns_or_passes_an_unread_video(moderator, video, confirmed, cleared):
    for _ in range(2):
        making.decide(moderator, making.video("casino"), "violation")
    making.unread_video()
    fields = {"video": [making.seen(video) for video in Video.objects.all()], "verdict": "cleared"}
    warning = moderator.post(reverse("decide_many"), fields).text
    assert "This overturns 2 violations." in warning
    assert "1 video has not been checked yet." in warning
    assert Decision.objects.count() == 2
    moderator.post(reverse("decide_many"), fields | {"confirmed": confirmed})
    assert Decision.objects.filter(verdict="cleared").count() == cleared


def test_an_appeal_is_marked_and_keeps_its_severity(moderator, video):
    making.decide(moderator, video, "violation")
    Caller()("POST", f"videos/{video.uid}/reopen", {"note": "It is a film review"})
    for address in (reverse("queue"), video.get_absolute_url()):
        page = moderator.get(address).text
        assert all(words in page for words in (">Appeal<", ">High<", "It is a film review"))
    assert [(row["Severity"], row["Details"]) for row in exported(moderator)] == [("High", "Reopened on appeal")]
    making.decide(moderator, video, "cleared")
    assert ">Appeal<" not in moderator.get(reverse("queue"), {"state": "all"}).text


def test_a_second_clip_leaves_the_first_claimed_and_signing_out_frees_both(moderator, video):
    videos = [video, making.video("casino")]
    for opened in videos:
        moderator.get(opened.get_absolute_url())
    assert [making.fresh(opened).reviewer for opened in videos] == [moderator.user] * 2
    moderator.post(reverse("logout"))
    assert [making.fresh(opened).reviewer for opened in videos] == [None] * 2


def test_a_page_that_was_reloaded_does_not_give_up_the_new_pages_claim(moderator, video):
    old, new = (moderator.get(video.get_absolute_url()).context["claimed"] for _ in range(2))
    for claimed, reviewer in [(old, moderator.user), (new, None)]:
        moderator.post(reverse("claim", args=[video.uid]), {"release": claimed.isoformat()})
        assert making.fresh(video).reviewer == reviewer


def test_undo_hands_the_note_back_and_shows_in_the_history(moderator, video):
    making.decide(moderator, video, "violation", note="my note", reason="scam")
    page = moderator.post(reverse("undo"), follow=True).text
    assert all(html in page for html in ('value="my note"', 'value="scam" selected', ">Violation</s>"))
    assert "badge violation" not in moderator.get(reverse("evidence", args=[video.uid])).text


def test_an_undo_that_is_sent_twice_takes_back_one_decision(moderator, video):
    making.decide(moderator, video, "violation")
    making.decide(moderator, making.video("casino"), "violation")
    step = {"step": Decision.objects.latest("pk").pk}
    moderator.post(reverse("undo"), step)
    assert "Not undone" in moderator.post(reverse("undo"), step, follow=True).text
    assert making.fresh(video).state == State.VIOLATION


def test_every_step_on_a_deleted_clip_says_so_and_moves_on(admin, video):
    following, seen, hit = making.video("casino"), making.seen(video), video.detections.first()
    intake.delete(admin.user, video)
    fields = {"video": seen, "verdict": "cleared", "advance": "", "take_over": ""}
    page = admin.post(reverse("decide", args=[video.uid]), fields, follow=True)
    assert (page.context["video"], "has been deleted" in page.text) == (following, True)
    steps = [reverse(name, args=[video.uid]) for name in ("claim", "read_again", "delete_video")]
    for address in [*steps, reverse("decide_many")]:
        assert "been deleted" in admin.post(address, fields, follow=True).text
    answer = admin.post(reverse("false_match", args=[video.uid, hit.pk]), fields).json()
    assert "been deleted" in admin.get(answer["location"]).text
