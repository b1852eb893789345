import pytest

from captions.matching import Find, Matcher, Span, Term, one_per_place


@pytest.mark.parametrize(
    ("terms", "text", "kept"),
    [
        (["賭場", "赌场", "赌*场"], "去赌场", "赌场"),
        (["casino", "c4sino", "casinos"], "casinos", "casinos"),
        (["www.example.com", "example.com"], "www.example.com", "example.com"),
        (["+8613912345670", "139-1234-5670"], "+86 一三九一二三四五六七零", "+8613912345670"),
    ],
)
def test_spellings_of_one_term_give_one_hit(terms, text, kept):
    for order in terms, terms[::-1]:
        matcher = Matcher(map(Term, order))
        assert [hit.term for hit in matcher.find(text)] == [kept]
        assert len(matcher.find(text, every_spelling=True)) > 1


def test_a_pattern_and_a_longer_term_are_no_spellings():
    terms = {"{link}", "*.vip", "example.vip", "上example.vip"}
    assert {hit.term for hit in Matcher(map(Term, terms)).find("上example.vip")} == terms


def test_the_caller_chooses_which_find_is_kept():
    plain, disguised = Find("赌场", (Span(0, 0, 2),)), Find("賭場", (Span(0, 0, 2),), likely=True)
    assert one_per_place([disguised, plain]) == [plain]
    assert one_per_place([disguised, plain], rank=lambda find: find.term == "賭場") == [disguised]


def test_a_term_listed_as_exact_and_not_gives_one_find():
    finds = [Find("Bet", (Span(0, 0, 3),), exact=True), Find("bet", (Span(0, 0, 4),))]
    assert one_per_place(finds) == one_per_place(finds[::-1]) == finds[:1]
