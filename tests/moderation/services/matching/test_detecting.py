from dataclasses import replace

import pytest
from django.urls import reverse

from moderation.models import AllowedPhrase, Decision, Detection, Scan, Severity, State, Term
from moderation.services.matching import detecting
from moderation.services.scans import scanning
from moderation.services.terms import keywords
from moderation.services.terms.rules import current_rules
from moderation.webhooks import reports
from tests.helpers import making


def test_a_new_term_flags_stored_captions_with_a_box_on_the_word(work):
    video = making.video("请加微信领取")
    making.keyword_list("加微信")
    work()
    assert making.fresh(video).state == State.REVIEW
    assert video.detections.get().parts == [
        {"text": "请加微信领取", "span": [1, 4], "time": 1.5, "box": [120, 450, 60, 30], "stream": 0}
        | {"method": "", "moving": False}
    ]


def test_a_rematch_finds_what_a_scan_finds(work):
    lines = [
        making.caption("请加徽信", runners_up={2: "微"}),
        making.caption("try our online", start=5),
        making.caption("casino today", start=5, y=485),
    ]
    before = making.video(*lines)
    making.keyword_list("加微信", "online casino")
    after = making.video(*lines)
    work()
    found = [list(v.detections.order_by("start").values("term", "likely", "reasons", "parts")) for v in (before, after)]
    assert found[0] == found[1]
    assert [(d["term"], d["likely"], len(d["parts"])) for d in found[0]] == [
        ("加微信", True, 1),
        ("online casino", False, 2),
    ]


def test_a_cleared_video_returns_only_for_new_words(moderator, work):
    keyword_list = making.keyword_list("casino")
    video = making.video("casino", "free bitcoin")
    making.decide(moderator, video, "cleared")
    keywords.add_terms(None, keyword_list, ["unrelated"])
    work()
    assert making.fresh(video).state == State.CLEARED

    keywords.add_terms(None, keyword_list, ["bitcoin"])
    work()
    assert making.fresh(video).state == State.REVIEW
    making.decide(moderator, video, "violation")
    assert dict(video.detections.values_list("term", "verdict")) == {"casino": "cleared", "bitcoin": "violation"}


def test_a_removed_term_leaves_the_queue_but_decisions_keep_their_evidence(admin, work):
    keyword_list = making.keyword_list("casino")
    undecided, decided, escalated = (making.video("the casino") for _ in range(3))
    making.decide(admin, decided, "violation")
    making.decide(admin, escalated, "escalated")
    keywords.delete_list(admin.user, keyword_list)
    work()
    assert [making.fresh(v).state for v in (undecided, decided, escalated)] == ["unchecked", "violation", "escalated"]
    assert not undecided.detections.exists()
    assert [decision.evidence.get().term for decision in Decision.objects.all()] == ["casino", "casino"]
    assert "the <mark>casino</mark>" in admin.get(reverse("evidence", args=[decided.uid])).text


def test_switching_a_list_off_and_on_does_not_reopen_what_was_cleared(admin, work):
    keyword_list = making.keyword_list("casino")
    cleared, waiting = making.video("casino"), making.video("casino")
    making.decide(admin, cleared, "cleared")
    for keyword_list.active, expected in [(False, State.UNCHECKED), (True, State.REVIEW)]:
        keywords.save_list(admin.user, keyword_list)
        work()
        assert (making.fresh(cleared).state, making.fresh(waiting).state) == (State.CLEARED, expected)


def test_reading_again_keeps_decisions_and_repeats_no_detection(moderator):
    making.keyword_list("casino")
    video = making.video(making.caption("casino", start=1.0))
    making.decide(moderator, video, "cleared")
    video = making.read(video, making.caption("casino", start=0.92))
    assert (video.state, video.detections.count(), video.scan.captions.count()) == (State.CLEARED, 1, 1)


def test_a_list_change_during_a_scan_is_not_missed(work, monkeypatch):
    def rules_then_change():
        rules = current_rules()
        monkeypatch.undo()
        making.keyword_list("casino")
        making.rematch()
        return rules

    monkeypatch.setattr(scanning, "current_rules", rules_then_change)
    video = making.video("casino")
    work()
    assert making.fresh(video).state == State.REVIEW


def test_a_scan_that_ends_during_a_rematch_keeps_its_own_detections(site, monkeypatch):
    video = making.video("hello")
    making.keyword_list("casino")
    detect_stored = detecting.detect_stored

    def match_then_read(*arguments):
        found = detect_stored(*arguments)
        monkeypatch.undo()
        making.read(video, "casino")
        return found

    monkeypatch.setattr(detecting, "detect_stored", match_then_read)
    making.rematch()
    assert Detection.objects.get().term == "casino"


def test_a_term_in_two_lists_counts_once_for_the_more_severe(work):
    making.keyword_list("casino", name="Mild", severity=Severity.LOW)
    video = making.video("casino")
    making.keyword_list("casino", name="Grave", severity=Severity.HIGH)
    work()
    assert (video.detections.get().list_name, making.fresh(video).severity) == ("Grave", Severity.HIGH)


def test_every_change_that_lets_an_old_term_match_more_reaches_clean_videos(admin, work):
    keyword_list, dormant = making.keyword_list("casino"), making.keyword_list("bitcoin", name="Off", active=False)
    keywords.add_terms(None, keyword_list, ["jackpot"], exact=True)
    keywords.allow(admin.user, ["casino royale"])
    dormant.active = True
    changes = {
        "casino royale": lambda: keywords.disallow(admin.user, AllowedPhrase.objects.all()),
        "j4ckpot": lambda: keywords.set_exact(admin.user, keyword_list, keyword_list.terms.all(), False),
        "bitcoin": lambda: keywords.save_list(admin.user, dormant),
    }
    for text, change in changes.items():
        video = making.video(text)
        assert video.state == State.CLEAN
        change()
        keywords.add_terms(None, keyword_list, [f"unrelated to {len(text)}"])
        work()
        assert making.fresh(video).state == State.REVIEW, text


def report(video):
    return reports.findings([making.fresh(video)])[video.pk]


@pytest.mark.parametrize("spelling", ["Online Casino", "ｏｎｌｉｎｅ　ｃａｓｉｎｏ"])
def test_another_spelling_of_a_term_is_the_same_term(moderator, spelling):
    making.keyword_list("online casino", severity=Severity.LOW)
    cleared, waiting = making.video("an online casino"), making.video("an online casino")
    making.decide(moderator, cleared, "cleared")
    making.keyword_list(spelling, name="Grave", severity=Severity.HIGH)
    making.rematch()
    assert (making.fresh(cleared).state, cleared.detections.count()) == (State.CLEARED, 1)
    for video in (waiting, making.video("an online casino")):
        assert video.detections.values_list("term", "list_name").get() == (spelling, "Grave")
    assert list(Term.objects.values_list("hits", "overturned")) == [(3, 1), (3, 1)]


def test_editing_only_the_case_of_a_term_keeps_its_decisions_and_counts(admin):
    making.keyword_list("online casino")
    video = making.video("an online casino")
    making.decide(admin, video, "cleared")
    keywords.edit_term(admin.user, Term.objects.get(), "Online Casino", False)
    making.rematch()
    assert (making.fresh(video).state, video.detections.get().withdrawn) == (State.CLEARED, False)
    assert Term.objects.values_list("hits", "overturned").get() == (1, 1)


@pytest.mark.parametrize("verdict", ["escalated", "violation"])
def test_a_hit_that_joined_a_decided_video_stays_as_evidence(admin, verdict):
    first = making.keyword_list("casino")
    video = making.video("casino", "free bitcoin")
    making.decide(admin, video, verdict)
    second = making.keyword_list("bitcoin", name="Later")
    making.rematch()
    for keyword_list in (first, second):
        keywords.delete_list(admin.user, keyword_list)
    making.rematch()
    assert report(video)["flagged"]
    assert [hit["term"] for hit in report(video)["detections"]] == ["casino", "bitcoin"]


def test_without_an_active_term_a_video_is_unchecked_and_flagged_until_a_list_has_checked_it(admin):
    def standing():
        making.rematch()
        return report(video)["state"], report(video)["flagged"]

    video = making.video("hello")
    assert standing() == ("unchecked", True)
    keyword_list = making.keyword_list("casino")
    assert standing() == ("clean", False)
    keywords.delete_terms(admin.user, keyword_list, Term.objects.all())
    assert standing() == ("unchecked", False)


def watermark(seconds, text="快加微信 abc123", shift=0.0):
    places = [(0.6 * n + shift, 40 + 97 * n % 400) for n in range(round(seconds / 0.6))]
    return [replace(making.caption(text[: len(text) - y % 2], start, y), end=start + 0.6) for start, y in places]


def test_a_bouncing_watermark_is_one_detection_beside_the_other_lines(moderator):
    making.keyword_list("加微信")
    video = making.video(*watermark(600), making.caption("想要资料的朋友请加微信", start=100, y=500))
    found = [(d["start"], round(d["end"]), d["appearances"]) for d in report(video)["detections"]]
    assert found == [(0, 600, 1000), (100, 102, 1)]

    making.decide(moderator, video, "cleared")
    video = making.read(video, *watermark(590, "快加微信 abcl23", shift=3))
    assert (video.state, video.detections.count()) == (State.CLEARED, 2)


def test_a_report_is_bounded_and_still_names_every_term(site):
    making.keyword_list("casino", "bitcoin")
    found = report(making.video(*["casino"] * 150, "bitcoin"))
    assert (len(found["detections"]), found["more_detections"]) == (100, 51)
    assert found["detections"][-1]["term"] == "bitcoin"


def test_a_cleared_ticker_stays_cleared_when_it_is_read_at_another_moment(moderator):
    making.keyword_list("fixed match")
    video = making.video(making.caption("a fixed match toni", start=4, velocity=(-150, 0)))
    making.decide(moderator, video, "cleared")
    video = making.read(video, making.caption("tips on a fixed match tonight", start=5.2, velocity=(-150, 0)))
    assert (video.state, video.detections.count()) == (State.CLEARED, 1)


def test_a_decision_on_a_cut_file_stands_when_it_is_read_again(moderator):
    video = making.video("hello", reason="The file is cut short at about 3.0 s.")
    making.decide(moderator, video, "cleared")
    scanning.requeue(Scan.objects.filter(video=video))
    assert making.read(video, "hello", reason="The file is cut short at about 3.1 s.").state == State.CLEARED


def test_a_cleared_video_returns_if_a_later_reading_does_not_reach_its_end(moderator):
    making.keyword_list("casino")
    video = making.video("casino")
    making.decide(moderator, video, "cleared")
    assert making.read(video, "casino", reason="The file is cut short.").state == State.REVIEW


@pytest.mark.parametrize("severity", Severity)
def test_an_appeal_has_the_severity_of_the_hits(moderator, severity):
    making.keyword_list("casino", severity=severity)
    video = making.video("casino")
    making.decide(moderator, video, "violation")
    making.decide(moderator, video, "reopened")
    assert making.fresh(video).severity == severity
