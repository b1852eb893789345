from typing import NamedTuple

import pytest

from captions.geometry import Box
from captions.matching import PATTERNS, Find, Matcher, Reason, Span, Term

TOP, BOTTOM, CORNER = Box(300, 600, 600, 40), Box(350, 650, 500, 40), Box(20, 20, 200, 40)


class Line(NamedTuple):
    text: str
    start: float = 0
    end: float = 2
    box: Box = TOP
    stream: int = 0
    runners_up: dict = {}
    code: bool = False


def found(term, *lines, allowed=()):
    """The highlighted pieces of each find."""
    finds = Matcher([Term(term)], allowed).find_in(lines)
    return [[lines[span.line].text[span.start : span.end] for span in find.spans] for find in finds]


BREAKS = pytest.mark.parametrize(
    ("term", "first", "second", "pieces"),
    [
        ("sports betting", "Try our sports", "betting today", ["sports", "betting"]),
        ("sports betting", "Try our $p0rts...", "...b3ttings", ["$p0rts...", "...b3ttings"]),
        ("cocaine", "We sell co-", "caine here", ["co-", "caine"]),
        ("地下钱庄", "快来找地下", "钱庄换钱", ["地下", "钱庄"]),
        ("地下钱庄", "快来找地", "下前莊换钱", ["地", "下前莊"]),
        ("불법 도박", "오늘도 불법", "도박사이트 안내", ["불법", "도박"]),
        ("작업대출", "당일 작업", "대출을 해 드려요", ["작업", "대출"]),
        ("lucky-spin.net", "Visit lucky-", "spin.net now", ["lucky-", "spin.net"]),
    ],
)


@BREAKS
def test_a_term_broken_over_two_lines_is_found(term, first, second, pieces):
    assert found(term, Line(first), Line(second, box=BOTTOM)) == [pieces]


@BREAKS
def test_a_term_broken_over_two_captions_in_a_row_is_found(term, first, second, pieces):
    assert found(term, Line(first), Line("logo", 0, 60, CORNER), Line(second, 2.1, 4)) == [pieces]


@pytest.mark.parametrize(
    "second",
    [
        Line("betting", box=CORNER),
        Line("betting", box=Box(300, 550, 600, 40)),
        Line("betting", box=Box(300, 650, 600, 150)),
        Line("betting", box=BOTTOM, stream=1),
        Line("betting", 6, 8),
        Line("betting", -2, 0),
    ],
    ids=["elsewhere", "above", "another size", "another stream", "much later", "earlier"],
)
def test_lines_that_do_not_read_on_are_not_joined(second):
    assert found("sports betting", Line("sports"), second) == []


def test_a_caption_in_between_parts_two_others():
    assert found("sports betting", Line("sports", 0, 1), Line("and", 1, 1.5), Line("betting", 1.5, 3)) == []


@pytest.mark.parametrize(
    ("term", "first", "second"),
    [
        ("sports betting", "I like sports.", "Betting is dull"),
        ("地下钱庄", "车在地下。", "钱庄在哪"),
        ("口交", "走到门口", "交通很堵"),
    ],
)
def test_the_end_of_a_sentence_or_an_ordinary_word_parts_two_lines(term, first, second):
    assert found(term, Line(first), Line(second, box=BOTTOM)) == []


def test_the_last_line_of_a_caption_reads_on_to_the_first_of_the_next():
    lines = Line("Come and"), Line("try sports", box=BOTTOM), Line("betting with", 2, 4), Line("us", 2, 4, BOTTOM)
    assert found("sports betting", *lines) == [["sports", "betting"]]


def test_pieces_of_one_row_read_on():
    assert found("sports betting", Line("sports"), Line("betting", box=Box(950, 602, 200, 40))) == [
        ["sports", "betting"]
    ]


def test_a_narrow_letter_is_no_column():
    lines = Line("I", box=Box(100, 600, 8, 40)), Line("win big", box=Box(180, 600, 200, 40))
    assert found("I win big", *lines) == [["I", "win big"]]


@pytest.mark.parametrize("x", [50, 150])
def test_columns_read_on_in_either_direction(x):
    first, second = Line("快来找地下", box=Box(100, 50, 40, 200)), Line("钱庄换钱", box=Box(x, 50, 40, 160))
    assert found("地下钱庄", first, second) == [["地下", "钱庄"]]


def test_a_term_shown_one_piece_at_a_time_is_found():
    assert found("地下钱庄", *(Line(c, n / 2, n / 2 + 0.5) for n, c in enumerate("找地下钱庄吧"))) == [list("地下钱庄")]


def test_a_find_says_that_it_is_broken_and_a_short_one_over_two_captions_is_only_likely():
    finds = Matcher([Term("裸聊")]).find_in([Line("来裸"), Line("聊", 2, 4)])
    assert finds == [Find("裸聊", (Span(0, 1, 2), Span(1, 0, 1)), (Reason.BROKEN,), likely=True)]


def test_an_allowed_phrase_may_be_broken_too():
    lines = Line("with a police"), Line("escort", box=BOTTOM), Line("escort", 9, 11)
    assert Matcher([Term("escort")], ["police escort"]).find_in(lines) == [Find("escort", (Span(2, 0, 6),))]


def test_parts_count_only_while_on_screen_together():
    logo = Line("代孕中心", 0, 100, CORNER)
    others = [
        Line("包成功", 10, 12),
        Line("也包成功", 50, 52),
        Line("包成功", 100, 102),
        Line("包成功", 20, 22, stream=1),
    ]
    finds = Matcher([Term("代孕+包成功")]).find_in([logo, *others])
    assert [find.spans for find in finds] == [(Span(0, 0, 2), Span(1, 0, 3)), (Span(0, 0, 2), Span(2, 1, 4))]


def test_three_parts_must_all_be_on_screen_at_once():
    buy, cheap = Line("buy", 0, 4, CORNER), Line("cheap", 3, 8)
    assert found("buy+cheap+likes", buy, cheap, Line("likes", 5, 9, BOTTOM)) == []
    assert found("buy+cheap+likes", buy, cheap, Line("likes", 2, 9, BOTTOM)) == [["buy", "cheap", "likes"]]


@pytest.mark.parametrize(
    ("term", "text", "runners_up"),
    [
        ("地下钱庄", "找地下钟庄", {3: "种钱"}),
        ("地下钱庄", "找场下钟庄", {1: "地", 3: "錢"}),
        ("바카라", "#바키라", {2: "카"}),
        ("cocaine", " c0caire", {6: "n"}),
        ("fake id", " fakerid", {5: " "}),
    ],
)
def test_a_misread_character_is_forgiven_where_the_right_one_was_a_runner_up(term, text, runners_up):
    matcher = Matcher([Term(term)])
    [find] = matcher.find_in([Line(text, runners_up=runners_up)])
    assert (find.spans, find.likely) == ((Span(0, 1, len(text)),), True)
    assert Reason.MISREAD in find.reasons
    assert matcher.find_in([Line(text, runners_up=dict.fromkeys(runners_up, "x"))]) == []


def test_a_runner_up_completes_a_broken_term():
    assert found("地下钱庄", Line("地下"), Line("线庄", box=BOTTOM, runners_up={0: "钱"})) == [["地下", "线庄"]]


def test_runners_up_alone_make_no_term():
    assert found("操", Line("澡", runners_up={0: "操"})) == []
    assert found("办假证", Line("为暇证", runners_up={0: "办", 1: "假"})) == []


def test_a_term_that_was_read_right_is_sure_whatever_else_was_weighed():
    assert Matcher([Term("lottery")]).find_in([Line("lottery", runners_up={0: "I1"})]) == [
        Find("lottery", (Span(0, 0, 7),))
    ]


@pytest.mark.parametrize(
    ("term", "texts", "value"),
    [
        ("{phone}", ["电话 139 1234", "5670 王经理"], "13912345670"),
        ("{phone}", ["010-", "2345-", "6780"], "01023456780"),
        ("{phone}", ["一三九一二", "三四五六七零"], "13912345670"),
        ("13912345670", ["一三九一二", "三四五六七零"], "13912345670"),
        ("{link}", ["Visit lucky-", "spin.net now"], "lucky-spin.net"),
        ("{link}", ["上 example88", ".vip 领取"], "example88.vip"),
        ("{link}", ["www.example88.", "com"], "example88.com"),
        ("{link}", ["example88", "点com"], "example88.com"),
        ("{link}", ["t.me/", "example_deals"], "t.me/example_deals"),
        ("{email}", ["deals@", "example.com"], "deals@example.com"),
        ("{handle}", ["加微信", "example_888"], "example_888"),
        ("{handle}", ["카톡 ID", "example77"], "example77"),
        ("{handle}", ["加V：example_", "888"], "example_888"),
    ],
)
@pytest.mark.parametrize("at_once", [True, False])
def test_a_contact_broken_over_lines_is_one_find(term, texts, value, at_once):
    lines = [
        Line(text, box=TOP._replace(y=50 * n)) if at_once else Line(text, 2 * n, 2 * n + 2)
        for n, text in enumerate(texts)
    ]
    [find] = Matcher([Term(term)]).find_in(lines)
    assert (find.value, len(find.spans), Reason.BROKEN in find.reasons) == (value, len(texts), True)


@pytest.mark.parametrize(
    ("first", "second"),
    [("It was late.", "Top marks"), ("139,000", "15,900"), ("I use Telegram", "every day"), ("13900", "159000")],
)
def test_lines_that_only_meet_make_no_contact(first, second):
    assert Matcher(map(Term, PATTERNS)).find_in([Line(first), Line(second, box=BOTTOM)]) == []


def test_a_whole_contact_takes_nothing_from_the_next_line():
    assert found("{phone}", Line("139 1234 5670"), Line("24 hours", box=BOTTOM)) == [["139 1234 5670"]]
    assert found("{link}", Line("example.com."), Line("Net profit", box=BOTTOM)) == [["example.com"]]


def test_an_allowed_domain_may_be_broken():
    assert found("{link}", Line("our-"), Line("shop.com", box=BOTTOM), allowed=["our-shop.com"]) == []


def test_a_word_and_a_contact_combine_while_on_screen_together():
    lines = Line("送彩金", box=CORNER), Line("example88.vip"), Line("other88.vip", 9, 11)
    assert [find.value for find in Matcher([Term("彩金+{link}")]).find_in(lines)] == ["example88.vip"]


def test_a_code_is_matched_like_any_caption_and_by_its_own_pattern():
    payload = "https://example.vip/a"
    finds = Matcher(map(Term, ["{qr}", "{link}", payload])).find_in([Line(payload, code=True), Line("words", 5, 6)])
    assert {(find.term, find.value) for find in finds} == {
        ("{qr}", payload),
        ("{link}", "example.vip"),
        (payload, payload),
    }


def test_a_code_is_no_neighbour():
    assert found("sports betting", Line("sports", code=True), Line("betting", box=BOTTOM)) == []


@pytest.mark.parametrize(
    ("payload", "count"),
    [("https://example.com/app", 0), ("https://example.com.evil.vip", 1), ("https://example.com/?to=evil.vip", 1)],
)
def test_a_code_that_only_leads_to_an_allowed_domain_is_cleared(payload, count):
    assert len(found("{qr}", Line(payload, code=True), allowed=["example.com"])) == count
