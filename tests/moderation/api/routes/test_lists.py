from tests.helpers import making


def test_a_list_is_made_changed_and_deleted_and_videos_follow(platform):
    video = making.video("online casino")
    made = platform("POST", "lists", {"name": "Gambling", "severity": "high", "terms": ["casino", "CASINO"]}, 201)
    path = f"lists/{made['id']}"
    assert platform.get("lists")["items"] == [platform.get(path)] == [made]
    assert (made["size"], platform.report(video)["detections"][0]["severity"]) == (1, "high")
    platform("POST", "lists", {"name": "Gambling"}, 409)

    assert platform("PATCH", path, {"active": False}) == made | {"active": False}
    assert platform.report(video)["flagged"] is False
    platform("DELETE", path, expect=204)
    platform.get(path, expect=404)


def test_terms_are_added_found_changed_and_deleted(platform):
    path = f"lists/{making.keyword_list('casino').uid}/terms"
    assert platform("POST", path, {"terms": ["Casino", "win, big", "\\"]}) == {"added": 2}
    [term] = platform.get(f"{path}?q=WIN")["items"]
    assert platform("PATCH", f"{path}/{term['id']}", {"exact": True}) == term | {"exact": True}
    assert "already has" in platform("PATCH", f"{path}/{term['id']}", {"text": "casino"}, 422)["detail"]
    platform("DELETE", f"{path}/{term['id']}", expect=204)
    assert [term["text"] for term in platform.get(path)["items"]] == ["casino", "\\"]


def test_an_allowed_phrase_holds_until_it_is_deleted(platform):
    making.keyword_list("casino")
    video = making.video("Casino Royale")
    assert platform("POST", "allowed-phrases", {"phrases": ["casino royale"]}) == {"added": 1}
    assert platform.report(video)["flagged"] is False
    [phrase] = platform.get("allowed-phrases")["items"]
    platform("DELETE", f"allowed-phrases/{phrase['id']}", expect=204)
    assert platform.report(video)["flagged"] is True


def test_terms_are_stored_as_sent_or_refused_by_place(platform):
    path = f"lists/{making.keyword_list().uid}/terms"
    terms = ["'=x", "高薪、日结", "1. bet", "keyword"]
    platform("POST", path, {"terms": terms})
    assert platform("POST", path, {"terms": ["fine", "\u200b"]}, 422)["detail"].startswith("terms.1: ")
    assert [term["text"] for term in platform.get(path)["items"]] == terms


def test_a_blank_name_is_refused(platform):
    assert platform("POST", "lists", {"name": " "}, 422)["detail"].startswith("name: ")
