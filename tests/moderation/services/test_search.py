import random

import pytest
from django.urls import reverse

from moderation.services import search
from tests.helpers import making

LINES = ["請加微信領取", "오늘 카지노 이벤트", 'Say "NEAR" or $5*', "Ｆree 🎰 spins"]


@pytest.mark.parametrize(
    ("query", "line", "piece"),
    [
        ("微", 0, "微"),
        ("取", 0, "取"),
        ("领取", 0, "領取"),
        ("加 微 信", 0, "加微信"),
        ("请加微信领取", 0, "請加微信領取"),
        ("트", 1, "트"),
        ("카지노이벤트", 1, "카지노 이벤트"),
        ('"near" OR', 2, 'NEAR" or'),
        ("$", 2, "$"),
        ("free", 3, "Ｆree"),
        ("🎰", 3, "🎰"),
    ],
)
def test_any_piece_of_a_caption_is_found_and_marked(site, query, line, piece):
    making.video(*LINES)
    assert [caption.text for caption in search.find(query, 10)] == [LINES[line]]
    assert [LINES[line][start:end] for start, end in search.spans(LINES[line], query)] == [piece]


@pytest.mark.parametrize("query", ["加信", "微信领了", "", '"', "*", "runs:", "x" * 5000])
def test_other_queries_find_nothing(moderator, query):
    making.video(*LINES)
    assert moderator.get(reverse("search"), {"q": query}).context["results"] == []


def test_results_come_newest_first_in_pages_and_link_to_the_moment(moderator):
    video = making.video(*(f"line {n}" for n in range(60)))
    first = moderator.get(reverse("search"), {"q": "line"})
    second = moderator.get(reverse("search"), {"q": "line", "before": first.context["before"]})
    found = [result.caption.text for page in (first, second) for result in page.context["results"]]
    assert found == [f"line {n}" for n in reversed(range(60))]
    assert f"{video.get_absolute_url()}#t=6.500" in second.text


def test_search_agrees_with_a_plain_look_at_every_caption(site, monkeypatch):
    monkeypatch.setattr(search, "BLOCK", 16)
    chance, letters = random.Random(1), "ab$ 微信카🎰"
    lines = ["".join(chance.choices(letters, k=chance.randint(1, 12))) for _ in range(200)]
    stored = list(making.video(*lines).scan.captions.order_by("-pk"))
    for _ in range(150):
        query, before = "".join(chance.choices(letters, k=chance.randint(1, 4))), chance.choice(stored).pk
        folded = search.fold(query)
        expected = [c for c in stored if folded and c.pk < before and folded in search.fold(c.text)]
        assert search.find(query, 20, before) == expected[:20]
