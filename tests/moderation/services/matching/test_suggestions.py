import random

import pytest
import wordfreq
from django.urls import reverse

from moderation.models import Scan, State, StoredCaption, Video
from moderation.services.matching import suggestions
from tests.helpers import making

BANNER = "subscribe to our channel"


def chatter(rng, language):
    words = [word for word in wordfreq.top_n_list(language, 1500) if word.isalpha()]
    return [("" if language == "zh" else " ").join(rng.sample(words, 6)) for _ in range(4)]


def add_passed(transcripts):
    facts = {"size": 1, "width": 1, "height": 1, "state": State.CLEAN}
    videos = Video.objects.bulk_create(Video(sha256=str(n), name="passed", **facts) for n in range(len(transcripts)))
    Scan.objects.bulk_create(Scan(video=video, status="complete") for video in videos)
    StoredCaption.objects.bulk_create(
        StoredCaption.pack(video.pk, making.caption(line, 5 * number))
        for video, lines in zip(videos, transcripts, strict=True)
        for number, line in enumerate(lines)
    )


def missed(client, *lines):
    making.decide(client, making.video(*lines), "violation")


def texts():
    return [item.text for item in suggestions.suggest().items]


@pytest.mark.parametrize(
    ("language", "phrase"), [("en", "golden lotus club"), ("zh", "金莲会所"), ("ko", "황금 연꽃 클럽")]
)
def test_a_phrase_of_ten_missed_clips_among_a_thousand_passed_comes_first(moderator, language, phrase):
    rng = random.Random(3)
    making.keyword_list("unrelated term")
    add_passed([chatter(rng, language) + [BANNER] * (n % 3 == 0) for n in range(1000)])
    for _ in range(10):
        first, second, *others = chatter(rng, language)
        missed(moderator, f"{first} {phrase} {second}", *others, BANNER)
    assert texts()[0] == phrase
    assert not any(text in BANNER for text in texts())


def test_contact_details_are_suggested_in_their_plain_form(moderator):
    missed(moderator, "电话 138 0013 8000")
    missed(moderator, "请拨打一三八零零一三八零零零")
    assert texts() == ["13800138000"]


def test_a_suggestion_shows_what_it_would_flag_and_is_added_or_dismissed_with_one_click(admin):
    keyword_list = making.keyword_list("casino")
    for _ in range(3):
        missed(admin, "golden lotus club")
        missed(admin, "silver orchid lounge")
        missed(admin, "casino", "words of a video that was caught")
    add_passed([["hello"]] * 100 + [["the g0lden lotus club"]])
    page = admin.get(reverse("suggestions"))
    assert [(item.text, len(item.missed), len(item.passed)) for item in page.context["found"].items] == [
        ("silver orchid lounge", 3, 0),
        ("golden lotus club", 3, 1),
    ]
    for _ in range(2):
        admin.post(reverse("suggestions"), {"text": "golden lotus club", "keyword_list": keyword_list.uid})
        admin.post(reverse("suggestions"), {"text": "silver orchid lounge", "dismiss": ""})
    assert (texts(), keyword_list.terms.count()) == ([], 2)
