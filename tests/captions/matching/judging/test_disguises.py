"""The disguises of real spam, and the ordinary text that resembles them. All cases are model-labelled."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from captions.caption import Caption
from captions.geometry import Box
from captions.matching import Matcher, Reason, Term
from tests.helpers.counting import count_calls

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

# A term, a text with the hit between square brackets, and the reason that the hit must give.
DISGUISED = [
    ("嫖娼", "[女票女昌]被抓", "parts"),
    ("裸聊", "同城[衤果聊]", "parts"),
    ("赌场", "去[貝者場]", "parts"),
    ("代孕", "专业[代运]", "homophone"),
    ("彩票", "[菜票]平台", "homophone"),
    ("博彩", "[搏彩]网站", "look_alike"),
    ("裸聊", "同城[棵聊]", "look_alike"),
    ("微信", "详情[徽❤信]", "look_alike"),
    ("彩金", "送[婇唫]", "homophone"),
    ("首存就送", "[首洊就餸]", "look_alike"),
    ("赌博", "网上[du博]", "homophone"),
    ("地下钱庄", "找[地下钱zhuang]", "homophone"),
    ("私家侦探", "找[私家征探]", "near_sound"),
    ("18禁", "[拾捌禁]漫画", "numeral"),
    ("十八禁", "[18禁]漫画", "numeral"),
    ("19금", "[십구금] 영상", "numeral"),
    ("카지노", "[ㅋrㅈl노] 추천", "look_alike"),
    ("개새끼", "[7H새끼]야", "look_alike"),
    ("씨발", "[^^ㅣ발]", "look_alike"),
    ("바카라", "[ba카라] 추천", "near_sound"),
    ("병신", "[byung신]아", "near_sound"),
    ("씨발", "[C발] 뭐야", "near_sound"),
    ("병신", "[븅신]아", "near_sound"),
    ("시발", "[씨발] 뭐야", "near_sound"),
    ("지랄", "[지럴] 하네", "near_sound"),
    ("카지노", "[캬지노] 추천", "near_sound"),
    ("시발", "[시이발]", "inserted"),
    ("병신", "[qudtls] 아니야", "keyboard"),
    ("개새끼", "[rotoRl]", "keyboard"),
    ("escort", "[exsxcxoxrxt] here", "inserted"),
    ("escort", "v[evsvcvovrvt]v", "inserted"),
    ("加微信", "[加v微v信]", "inserted"),
    ("网上赌场", "[网的上的赌的场]", "inserted"),
    ("payday loan", "geta[paydayloan]today", "lost_space"),
    ("escort", "book[escort]now", "lost_space"),
]
ORDINARY = [
    ("贷款", "货款已经付了"),
    ("冰毒", "电脑中了病毒"),
    ("发票", "她的头发漂亮"),
    ("大麻", "房间很大吗"),
    ("大麻", "这是天大麻烦"),
    ("枪支", "抢支付宝红包"),
    ("妈妈的", "妈妈得了奖"),
    ("艳情小说", "写言情小说的人"),
    ("好人", "女子人数"),
    ("18禁", "二十八禁区"),
    ("자지", "자리를 차지"),
    ("자지", "국이 좀 짜지"),
    ("대마", "볼 때마다"),
    ("야동", "아동 도서"),
    ("꼬추", "매운 고추"),
    ("ㅂㅗㅈㅣ", "영화 보지 마"),
    ("시ㅂ", "십 년"),
    ("ㅈㄴ", "ㅋㅈㄴ"),
    ("도박", "ㅋㄷㅂ"),
    ("양", "did"),
    ("rapist", "mytherapistsays"),
    ("cock", "cockatoo"),
    ("heroin", "heroinesofwar"),
    ("tit", "isn`t it"),
    ("bnns", "bananas"),
]


def unmark(marked):
    return marked.replace("[", "").replace("]", "")


@pytest.mark.parametrize(("term", "marked", "reason"), DISGUISED)
def test_a_disguise_is_found_at_its_span_with_its_reason(term, marked, reason):
    [hit] = Matcher([Term(term)]).find(unmark(marked))
    assert (hit.start, hit.end) == (marked.index("["), marked.index("]") - 1)
    assert Reason(reason) in hit.reasons
    assert Matcher([Term(term, exact=True)]).find(unmark(marked)) == []


@pytest.mark.parametrize(("term", "text"), ORDINARY)
def test_ordinary_words_that_resemble_a_term_are_left_alone(term, text):
    assert Matcher([Term(term)]).find(text) == []


@pytest.mark.parametrize(
    ("term", "text", "likely"),
    [
        ("赌博", "睹博", False),
        ("代孕", "代运", True),
        ("性服务", "给4星服务", True),
        ("网络博彩", "网络菠菜", True),
        ("병신", "븅신", False),
        ("시발", "시팔", True),
        ("free bitcoin", "getfreebitcoinnow", False),
        ("escort", "bookescortnow", True),
    ],
)
def test_a_disguise_that_could_be_chance_is_only_likely(term, text, likely):
    assert [hit.likely for hit in Matcher([Term(term)]).find(text)] == [likely]


def test_one_character_inside_a_word_counts_only_as_part_of_a_combination():
    assert {hit.term for hit in Matcher([Term("枪"), Term("枪+出售")]).find("出售手枪", every_spelling=True)} == {
        "枪+出售"
    }


def test_a_character_in_parts_is_found_across_two_lines():
    lines = [Caption(text, 0, 1, Box(0, 50 * row, 300, 40), 1, ()) for row, text in enumerate(["网上贝者", "博平台"])]
    [find] = Matcher([Term("网上赌博")]).find_in(lines)
    assert find.reasons == (Reason.BROKEN, Reason.PARTS)


TERMS = sorted({case[0] for case in DISGUISED + ORDINARY})
TEXTS = [unmark(case[1]) for case in DISGUISED + ORDINARY]
EVERY_TERM = Matcher(map(Term, TERMS))
ONE_TERM = [Matcher([Term(term)]) for term in TERMS]
MIXED = st.lists(st.sampled_from(TEXTS) | st.sampled_from("".join(TEXTS) + "ㅅㅂ1 "), max_size=6).map("".join)


@seeded
@given(MIXED)
def test_the_verdict_on_a_term_does_not_depend_on_the_other_terms(text):
    alone = [hit for matcher in ONE_TERM for hit in matcher.find(text)]
    assert sorted(EVERY_TERM.find(text, every_spelling=True)) == sorted(alone)
    assert all(0 <= hit.start < hit.end <= len(text) for hit in alone)


@seeded
@given(st.text("abcdefghijklmnop", min_size=4, max_size=10), st.sampled_from("qvxz"), st.booleans())
def test_any_word_is_found_with_a_letter_between_all_its_letters(word, filler, also_around):
    text = filler.join(["", *word, ""] if also_around else word)
    if len(set(word)) > 1:
        assert Matcher([Term(word)]).find(text)


@settings(seeded, max_examples=25)
@given(st.sampled_from(TEXTS))
@example("贝者")
@example("qudtls")
@example("escort")
@example("ex")
@example("ㅋr")
def test_the_steps_grow_linearly_with_a_repeated_disguise(unit):
    short = unit * (200 // len(unit))
    assert count_calls(EVERY_TERM.find, short * 3) <= 4 * count_calls(EVERY_TERM.find, short)
