"""What the queue, the clip page and the evidence page show."""

import pytest
from django.urls import reverse

from captions.caption import Caption, Character
from captions.geometry import Box
from moderation.models import Decision, Severity
from moderation.services.deciding import review
from moderation.web.views.desk import clips
from tests.helpers import making
from tests.helpers.desk import exported, table


def ticker(text):
    """A line that moves left at 100 pixels a second. Each character is read in the middle of the picture."""
    characters = tuple(Character(c, Box(480, 450, 100, 30), 5.0 + n, 0.9) for n, c in enumerate(text))
    return Caption(text, 0.2, len(text) + 10, Box(0, 450, 960, 30), 0.9, characters, velocity=(-100, 0))


def test_a_search_leads_to_the_words_of_a_moving_line_on_the_page_and_in_the_csv(moderator):
    making.video(ticker("今天天气很好欢迎来到网络赌场玩"))
    page = moderator.get(reverse("search"), {"q": "网络赌场"})
    [result] = page.context["results"]
    [row] = table(moderator.get(reverse("export_search"), {"q": "网络赌场"}))
    assert 15 <= float(row["Link"].split("#t=")[1]) <= 18
    assert row["Link"].endswith(result.link)
    assert row["Time"].startswith("0:1")
    assert f">{row['Time']}<" in page.text


@pytest.mark.parametrize("verdict", ["flagged", "violation", "escalated"])
def test_a_decision_without_a_hit_keeps_its_moment_as_evidence(moderator, verdict):
    video = making.video("hello", "ask me in private")
    making.decide(moderator, video, verdict, time=6.5, note="a lure")
    picture = reverse("moment_picture", args=[video.uid, Decision.objects.get().pk, 0, "crop"])
    for address in (reverse("evidence", args=[video.uid]), reverse("queue", query={"state": "all"})):
        page = moderator.get(address).text
        assert all(words in page for words in ("ask me in private", "0:06.5", picture))
        assert ("a lure" in page) or verdict == "violation"
    assert moderator.get(picture)["Content-Type"] == "image/jpeg"
    assert exported(moderator)[0]["Captions"] == "0:06.5 ask me in private"

    moderator.post(reverse("undo"))
    assert picture not in moderator.get(reverse("evidence", args=[video.uid])).text


def test_a_flag_keeps_only_the_words_of_a_moving_line_that_are_on_screen(moderator):
    making.decide(moderator, making.video(ticker("abcdefghijklmnopqrstuvwxyz"), duration=40), "flagged", time=20)
    assert [part["text"] for part in Decision.objects.get().parts] == ["klmnopqrst"]


def test_a_click_on_a_moving_line_shows_it_inside_the_picture(moderator):
    [line] = moderator.get(making.video(ticker("abcdefghijklmnop")).get_absolute_url()).context["transcript"]
    assert 5 < line.time < 9.8  # Its first letter is in the left half.


def test_a_flag_keeps_its_moment_and_severity_when_it_is_upheld(moderator):
    video = making.video("hello", "ask me in private")
    making.decide(moderator, video, "flagged", time=6.5)
    making.decide(moderator, video, "violation", time=1.5)
    assert [(row["Severity"], row["Captions"]) for row in exported(moderator)] == [
        ("Medium", "0:06.5 ask me in private")
    ]


def test_a_flag_between_captions_still_has_its_frame(moderator):
    video = making.video("hello")
    making.decide(moderator, video, "flagged", time=4)
    page = moderator.get(reverse("evidence", args=[video.uid])).text
    assert ("The frame at 0:04.0" in page, "hello" in page) == (True, False)


@pytest.mark.parametrize("name", ["clip", "evidence"])
def test_a_page_shows_a_bounded_number_of_detections_with_every_term_first(moderator, name):
    making.keyword_list("casino", name="High", severity=Severity.HIGH)
    making.keyword_list("spam", name="Low", severity=Severity.LOW)
    video = making.video(*[making.caption(f"casino {n}", 100 * n) for n in range(70)], making.caption("spam", 8000))
    pages = [moderator.get(reverse(name, args=[video.uid]), {"page": number}).text for number in (1, 2, 3)]
    assert [page.count("<article") for page in pages] == [30, 30, 11]
    assert all(words in pages[0] for words in ("30 of 71 hits", "×70", "/0/frame.jpg", ">spam</span>"))


def test_a_queue_row_does_not_count_a_false_match_among_a_terms_repeats(moderator):
    making.keyword_list("casino")
    video = making.video("casino royale", "a casino", "the casino")
    review.mark_false(moderator.user, video.detections.earliest("start"), True)
    page = moderator.get(reverse("queue")).text
    assert ("×2" in page, "royale" in page) == (True, False)


def test_a_long_transcript_says_how_many_lines_it_leaves_out(moderator, monkeypatch):
    monkeypatch.setattr(clips, "TRANSCRIPT_LINES", 2)
    page = moderator.get(making.video(*"abcde").get_absolute_url()).text
    assert (page.count("data-start"), "3 more lines" in page) == (2, True)


@pytest.mark.parametrize("verdict", ["violation", "cleared"])
def test_the_csv_has_the_severity_of_a_decided_video(moderator, verdict):
    making.keyword_list("casino", severity=Severity.HIGH)
    making.decide(moderator, making.video("casino"), verdict)
    assert [(row["Severity"], row["Terms"]) for row in exported(moderator)] == [("High", "casino")]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("網絡賭場", ["zh"]), ("网络 赌场", ["zh"]), ("ＯＮＬＩＮＥ-casino", ["en"]), ("online", []), ("!", [])],
)
def test_the_term_filter_ignores_what_a_search_ignores(moderator, typed, found):
    making.keyword_list("网络赌场", "online casino")
    making.video("网络赌场", name="zh")
    making.video("online casino", name="en")
    assert [row["File"] for row in exported(moderator, term=typed)] == found


def test_a_page_past_the_end_of_the_queue_shows_its_last_page(moderator):
    making.keyword_list("casino")
    making.video("casino", name="waiting.mp4")
    page = moderator.get(reverse("queue"), {"page": 7}).text
    assert ("waiting.mp4" in page, "Nothing to review" in page) == (True, False)
