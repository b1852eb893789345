import random

import pytest

from captions import matching
from moderation.models import AllowedPhrase, Term
from moderation.services.matching import detecting, rematching
from moderation.services.terms import keywords, rules
from tests.helpers import making

FILLER = [f"filler {number}" for number in range(30)]


@pytest.fixture(autouse=True)
def built(site, monkeypatch):
    """The size of each matcher that is built. Twenty terms count as many."""
    sizes, build = [], matching.Matcher.__init__

    def counting(matcher, terms, allowed=()):
        sizes.append(len(terms))
        build(matcher, terms, allowed)

    monkeypatch.setattr(rules, "SMALL_MATCHER", 20)
    monkeypatch.setattr(matching.Matcher, "__init__", counting)
    return sizes


def test_small_edits_never_rebuild_the_large_matcher(admin, built):
    keyword_list = making.keyword_list("casino", *FILLER)
    making.video("casino")
    built.clear()
    keywords.add_terms(None, keyword_list, ["bitcoin"])
    keywords.delete_terms(admin.user, keyword_list, Term.objects.filter(text="casino"))
    keywords.allow(admin.user, ["bitcoin news"])
    keywords.disallow(admin.user, AllowedPhrase.objects.all())
    making.rematch()
    assert making.video("casino", "bitcoin news").detections.get().term == "bitcoin"
    assert max(built) == 1


def test_a_process_catches_a_video_up_without_the_large_matcher(built):
    keyword_list = making.keyword_list("casino", *FILLER)
    video = making.video("casino", "bitcoin")
    rules.matcher_cache.clear()
    built.clear()
    keywords.add_terms(None, keyword_list, ["bitcoin"])
    making.rematch()
    assert (video.detections.count(), max(built)) == (2, 2)


def test_catching_up_ends_although_the_edits_go_on(monkeypatch):
    video, keyword_list, detect_stored = making.video("casino"), making.keyword_list("casino"), detecting.detect_stored

    def edit_meanwhile(*arguments):
        keywords.add_terms(None, keyword_list, [FILLER[Term.objects.count()]])
        return detect_stored(*arguments)

    monkeypatch.setattr(detecting, "detect_stored", edit_meanwhile)
    making.rematch()
    assert (video.detections.count(), Term.objects.count(), rematching.outdated().count()) == (1, 2, 1)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_hits_are_those_of_a_matcher_built_afresh(admin, seed):
    rng, user = random.Random(seed), admin.user
    lines = ["c4sino night", "casino royale", "free bitcoin", "请加微信", "jackpots and prizes"]
    texts = ["casino", "Casino", "bitcoin", "free+bitcoin", "加微信", "jackpot", "JACKPOT", "prizes"]
    making.keyword_list(*FILLER, name="Large")
    lists = [making.keyword_list(name=name, severity=severity) for name, severity in (("A", 1), ("B", 3))]
    videos = [making.video(*lines), *(making.video(line) for line in lines)]

    def switch(keyword_list):
        keyword_list.active = not keyword_list.active
        keywords.save_list(user, keyword_list)

    def some(keyword_list):
        return keyword_list.terms.filter(text__in=rng.sample(texts, 3))

    edits = [
        lambda to: keywords.add_terms(user, to, rng.sample(texts, 2), exact=rng.random() < 0.4),
        lambda to: keywords.add_terms(user, to, rng.sample(texts, 2)),
        lambda to: keywords.delete_terms(user, to, some(to)),
        lambda to: keywords.set_exact(user, to, some(to), rng.random() < 0.5),
        lambda to: keywords.allow(user, ["casino royale"]),
        lambda to: keywords.disallow(user, AllowedPhrase.objects.all()),
        switch,
    ]
    for _ in range(15):
        for edit in rng.choices(edits, k=rng.randint(1, 3)):
            edit(rng.choice(lists))
        making.rematch()
        terms = [matching.Term(term.text, term.exact) for term in rules.active_terms()]
        fresh = matching.Matcher(terms, rules.allowed_phrases())
        for video in [*videos, making.video(*lines)][-7:]:
            captions = video.scan.captions.values_list("text", flat=True)
            expected = {(hit.term.lower(), text) for text in captions for hit in fresh.find(text)}
            assert sorted((d.key, d.text) for d in video.detections.all()) == sorted(expected)
