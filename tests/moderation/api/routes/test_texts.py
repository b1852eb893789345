from moderation.models import Detection, Role
from tests.helpers import making
from tests.helpers.calling import Caller


def check(caller, text, expect=200):
    return caller("POST", "texts", {"text": text}, expect=expect)


def test_a_text_is_checked_against_the_lists_and_not_stored(platform):
    making.keyword_list("casino", "彩金+{link}")
    result = check(platform, "😀 c4sino 送彩金 example点vip")
    found = [(hit["term"], hit["start"], hit["end"], hit["value"]) for hit in result["detections"]]
    assert result["flagged"]
    assert found == [("casino", 2, 8, None), *(("彩金+{link}", *span, "example.vip") for span in ((10, 12), (13, 24)))]
    assert check(platform, "hello") == {"flagged": False, "checked": True, "detections": []}
    assert not Detection.objects.exists()


def test_no_text_passes_while_no_term_is_active(platform):
    assert check(platform, "hello") == {"flagged": True, "checked": False, "detections": []}


def test_an_uploader_may_not_ask_and_a_text_has_a_limit(platform):
    uploader = Caller("partner", Role.UPLOADER)
    check(uploader, "casino", expect=403)
    uploader.get("videos?value=13800138000", expect=403)
    assert "20000" in check(platform, "a" * 20_001, expect=422)["detail"]
