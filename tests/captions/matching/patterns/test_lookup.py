import pytest

from captions.matching import PATTERNS, Matcher, Term

ALLOWING = Matcher(
    map(Term, [*PATTERNS, "*.com"]), ["example.com", "400-812-3123", "*.gov.cn", "example_help", "t.me/ours"]
)


@pytest.mark.parametrize(
    "text",
    [
        *["example.com", "https://www.example.com/help?a=1", "m.example.com"],
        *["EXAMPLE点COM", "help@example.com", "a.gov.cn"],
        *["4008123123", "+86 400 812 3123", "四零零八一二三一二三"],
        *["微信：example_help", "t.me/ours", "example.com.Thanks"],
    ],
)
def test_an_allowed_contact_is_cleared_in_any_spelling(text):
    assert ALLOWING.find(text) == []


@pytest.mark.parametrize(
    "text",
    [
        *["example.com.evil.vip", "example.com.evil.so", "example.com.cn", "example.com.vip", "example.com-evil.vip"],
        *["my-example.com", "myexample.com", "examp1e.com", "exаmple.com", "example.corn", "evil.vip/example.com"],
        *["https://example.com@evil.vip", "example.com@evil.vip"],
        *["example.com/go?to=evil.vip", "example.com, evil.vip"],
        *["400-812-3124", "4008123123 13912345670", "微信：example_help2"],
        *["t.me/ours2", "t.me/theirs", "example.com.top"],
    ],
)
def test_a_contact_that_imitates_an_allowed_one_is_not_cleared(text):
    assert ALLOWING.find(text)


def test_an_allowed_phrase_clears_the_contact_inside_it():
    matcher = Matcher([Term("{phone}")]).allowing(["反诈热线 010-2345-6780"])
    assert [len(matcher.find(text)) for text in ("反诈热线 010-2345-6780", "贷款 010-2345-6780")] == [0, 1]


def test_only_the_contact_of_a_combination_has_a_value():
    matcher = Matcher([Term("彩金+{link}")], ["example.com"])
    assert [(hit.start, hit.value) for hit in matcher.find("彩金 example.vip")] == [(0, ""), (3, "example.vip")]
    assert matcher.find("彩金") == matcher.find("example.vip") == matcher.find("彩金 example.com") == []
