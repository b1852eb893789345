"""The messages here are model-written and model-labelled."""

import pytest

from captions.matching import Matcher, Term, starter
from captions.matching.lists import read_list

LISTS = {one.name: one for one in starter.lists()}
MATCHERS = {name: Matcher(one.terms, one.allowed) for name, one in LISTS.items()}

SPAM = {
    "gambling": ["新人首洊多送一半", "신규 첫충 이벤트", "Grab 50 free spins", "第一次充值赠一半"],
    "scams": ["黑户也能贷款", "무직자도 대출 됩니다", "Double your money by Friday"],
    "forgery": ["发漂保真，量大从优", "졸업장 위조 전문", "Scannable IDs, shipped fast", "普通专用都有，找王会计"],
    "sexual": ["同城约泡", "24시 출장안마", "Hot singles near you"],
    "drugs": ["出售听话水", "아이스작대기 있어요", "Xanax, no prescription"],
    "abuse": ["你这个煞笔", "야 이 ㅂㅕㅇ신아", "Go kill yourself", "말하는 꼬라지 봐라"],
    "contacts": ["加V：example_888", "문의 010-2345-6789", "See example-88.vip"],
}
ORDINARY = [
    "酒店可以开发票，服务很好",
    "远离赌博，珍爱家庭",
    "给自己惹了大麻烦",
    "银行下调了贷款利率",
    "새끼 고양이 세 마리가 태어났어요",
    "고르곤졸라 피자와 마약 김밥",
    "여행의 시발점",
    "꿈을 좇는 사람들의 5개년 계획",
    "영화를 보지를 못했어요",
    "살을 빼고 싶어요",
    "发票上写着保修两年",
    "놀이터에서 놀았어요",
    "이상사례 신고 1577-2488",
    "I bet you won the spelling prize",
    "The heroine took out a student loan",
]


def test_there_are_seven_lists():
    assert list(LISTS) == list(SPAM)


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in SPAM.items() for text in texts])
def test_each_list_flags_its_kind_of_spam_in_three_languages(name, text):
    assert MATCHERS[name].find(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_no_list_flags_ordinary_text(text):
    assert [hit for matcher in MATCHERS.values() for hit in matcher.find(text)] == []


@pytest.mark.parametrize("name", LISTS)
def test_a_list_can_be_exported_and_imported_unchanged(name):
    terms = tuple(term.text for term in LISTS[name].terms)
    assert tuple(read_list("\n".join(terms).encode(), "list.txt").terms) == terms


@pytest.mark.parametrize("name", LISTS)
def test_every_term_of_words_finds_itself(name):
    for term in LISTS[name].terms:
        if "{" not in term.text:
            hits = MATCHERS[name].find(term.text.replace("+", " "), every_spelling=True)
            assert term in [Term(hit.term) for hit in hits]


def test_everyday_words_are_named_as_they_were_given():
    terms = [
        "客服",
        "赌场",
        "網絡",
        "충전",
        "카지노",
        "Free",
        "casino",
        "代开发票",
        "free spins",
        "客服+彩金",
        "{link}",
        "",
    ]
    assert starter.everyday_words(terms) == ["客服", "網絡", "충전", "Free"]
