import pytest

from captions.matching import PATTERNS, Matcher, Term
from captions.matching.lists import ListError, parse_text, read_list
from captions.matching.lists.terms import checked

EXPRESSIONS = [
    r"\d{11}",
    r"1[3-9]\d{9}",
    r"\d{5,11}",
    "(赌博|博彩)",
    "加.*微信",
    "^casino$",
    r"example\.com",
    "[微薇]信",
    "(?i)bet",
]
UNKNOWN = ["{url}", "{手机}", "彩金+{links}", "call {phone}", "{phone}{link}", "{phone", "*.v", "*.a0"]
USABLE = [
    *PATTERNS,
    *["{Phone}", "｛link｝", "*.vip", "*.co.kr", "彩金+{link}", "{qr}+{phone}"],
    *["a+*.vip", "彩金 + {link}", "c++", "f*ck", "a$$"],
    *["^_^", "[ad] buy", "(주)대출", "f.*.c.k", "18+", "what?", "https://example.com/a?b[0-1]={c}", r"\o/", "s.o.b."],
]


@pytest.mark.parametrize(
    ("term", "advice"),
    [(term, "regular expression") for term in EXPRESSIONS] + [(term, "known pattern") for term in UNKNOWN],
)
def test_a_term_that_could_not_match_is_refused_with_advice(term, advice):
    for read in (
        checked,
        lambda text: parse_text(f"casino\n{text}"),
        lambda text: read_list(text.encode("utf-8-sig"), "a.txt"),
    ):
        with pytest.raises(ListError, match=advice) as refusal:
            read(term)
        assert term in str(refusal.value)
    parsed = read_list(f"casino\n{term}\npoker".encode("utf-8-sig"), "list.txt")
    assert parsed.terms == ["casino", "poker"]
    assert [(row.place, row.text, advice in row.reason) for row in parsed.skipped] == [("2", term, True)]


@pytest.mark.parametrize("term", USABLE)
def test_patterns_and_terms_with_symbols_are_accepted(term):
    assert parse_text(f"{term}\ncasino").terms == [term, "casino"]
    assert read_list(f"{term}\ncasino".encode("utf-8-sig"), "list.csv").terms == [term, "casino"]


def test_such_terms_that_were_stored_earlier_do_no_harm():
    stored = [*EXPRESSIONS, *UNKNOWN, "{}", "+{phone}", "{phone}+", "{phone}+ +{link}", "*."]
    assert [hit.term for hit in Matcher(map(Term, [*stored, "poker"]), stored).find("poker")] == ["poker"]


@pytest.mark.parametrize(
    "term", ["{PHONE}", "｛phone｝", "发票+{phone}", "{phone}+发票", "发票 + {phone}", "{phone}＋*.vip"]
)
def test_a_hit_names_the_term_as_listed(term):
    assert {hit.term for hit in Matcher([Term(term)]).find("发票 13912345670 example.vip")} == {term}


def test_a_pattern_does_not_match_its_own_name():
    assert Matcher(map(Term, [*PATTERNS, "*.vip"])).find("{phone} link email handle qr vip") == []
