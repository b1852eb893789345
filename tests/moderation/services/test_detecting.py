from django.urls import reverse

from moderation.models import AllowedPhrase, Decision, Detection, Severity, State
from moderation.services import detecting, keywords, scanning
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
    assert [making.fresh(v).state for v in (undecided, decided, escalated)] == ["clean", "violation", "escalated"]
    assert not undecided.detections.exists()
    assert [decision.evidence.get().term for decision in Decision.objects.all()] == ["casino", "casino"]
    assert "the <mark>casino</mark>" in admin.get(reverse("evidence", args=[decided.uid])).text


def test_switching_a_list_off_and_on_does_not_reopen_what_was_cleared(admin, work):
    keyword_list = making.keyword_list("casino")
    cleared, waiting = making.video("casino"), making.video("casino")
    making.decide(admin, cleared, "cleared")
    for active, expected in [("false", State.CLEAN), ("true", State.REVIEW)]:
        admin.post(reverse("switch_list", args=[keyword_list.uid]), {"active": active})
        work()
        assert (making.fresh(cleared).state, making.fresh(waiting).state) == (State.CLEARED, expected)


def test_reading_again_keeps_decisions_and_repeats_no_detection(moderator):
    making.keyword_list("casino")
    video = making.video(making.caption("casino", start=1.0))
    making.decide(moderator, video, "cleared")
    video = making.read(video, making.caption("casino", start=0.92))
    assert (video.state, video.detections.count(), video.scan.captions.count()) == (State.CLEARED, 1, 1)


def test_a_list_change_during_a_scan_is_not_missed(work, monkeypatch):
    current_rules = detecting.current_rules

    def rules_then_change():
        rules = current_rules()
        monkeypatch.undo()
        making.keyword_list("casino")
        detecting.rematch()
        return rules

    monkeypatch.setattr(scanning.detecting, "current_rules", rules_then_change)
    video = making.video("casino")
    work()
    assert making.fresh(video).state == State.REVIEW


def test_a_scan_that_ends_during_a_rematch_keeps_its_own_detections(site, monkeypatch):
    video = making.video("hello")
    making.keyword_list("casino")
    detect_stored = detecting.Rules.detect_stored

    def match_then_read(rules, ids):
        found = detect_stored(rules, ids)
        if ids:
            making.read(video, "casino")
        return found

    monkeypatch.setattr(detecting.Rules, "detect_stored", match_then_read)
    detecting.rematch()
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
