import pytest

from moderation.models import Action, AuditEntry, Role
from tests.helpers import making
from tests.helpers.calling import Caller


@pytest.fixture
def video(site):
    making.keyword_list("casino")
    return making.video("casino", "poker")


def decide(caller, video, verdict, expect=200, **fields):
    return caller("POST", f"videos/{video.uid}/decisions", {"verdict": verdict, **fields}, expect)


def test_a_decision_shows_in_the_report_the_history_and_the_log(platform, video):
    report = decide(platform, video, "violation", reason="gambling", note="plain")
    assert (report["decision"], report["flagged"]) == ("violation", True)
    [decision] = platform.get(f"videos/{video.uid}/decisions")["items"]
    assert (decision["by"], decision["reason"], decision["note"]) == ("platform (API)", "gambling", "plain")
    assert AuditEntry.objects.get(action=Action.DECIDED).user == platform.user


def test_a_cleared_video_with_a_new_hit_is_no_longer_reported_as_cleared(platform, video):
    assert decide(platform, video, "cleared")["flagged"] is False
    making.keyword_list("poker", name="More")
    report = platform.report(video)
    assert (report["decision"], report["flagged"]) == (None, True)


def test_a_decision_on_an_older_version_is_refused(platform, video):
    seen = platform.report(video)["version"]
    making.keyword_list("poker", name="More")
    assert decide(platform, video, "cleared", version=seen, expect=409)["error"] == "stale"
    decide(platform, video, "cleared", version=platform.report(video)["version"])


def test_a_token_keeps_the_rules_of_the_desk(platform, moderator, video):
    moderator.get(video.get_absolute_url())
    assert "moderator is reviewing" in decide(platform, video, "cleared", expect=409)["detail"]
    making.decide(moderator, video, "escalated")
    assert "only an admin" in decide(Caller("desk", Role.MODERATOR), video, "cleared", expect=409)["detail"]
    platform("POST", f"videos/{video.uid}/undo", expect=409)
    decide(platform, video, "cleared")
    assert platform("POST", f"videos/{video.uid}/undo")["decision"] == "escalated"


def test_an_appeal_puts_the_video_and_all_of_its_hits_before_a_person_again(platform, moderator, video):
    platform("POST", f"videos/{video.uid}/reopen", expect=409)
    making.decide(moderator, video, "violation")
    making.keyword_list("poker", name="More")
    report = platform("POST", f"videos/{video.uid}/reopen", {"note": "It is a film review"})
    assert (report["state"], report["decision"], report["flagged"]) == ("review", None, True)
    assert "It is a film review" in moderator.get(video.get_absolute_url()).text

    making.decide(moderator, video, "cleared")
    report = platform.report(video)
    assert (report["flagged"], [found["verdict"] for found in report["detections"]]) == (False, ["cleared"] * 2)
