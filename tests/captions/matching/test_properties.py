import unicodedata

from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from captions.caption import Caption, Character
from captions.geometry import Box
from captions.matching import PATTERNS, Matcher, Term
from captions.matching.patterns.syntax import patterns_in
from tests.helpers.counting import count_calls

seeded = settings(derandomize=True, deadline=None, max_examples=500, database=None)

# Written out here, so that the test does not share the tables that it checks.
LATIN = dict(
    zip(
        "abceilnoprstu",
        ["4@аáα", "8ḃ", "сç¢", "3€еé", "1!іï", "1|ł", "ñ", "0оοö", "рρ", "ř", "5$ѕš", "7+ţ", "üυ"],
        strict=True,
    )
)
CHINESE = {"地": "帝第", "下": "夏吓", "钱": "錢前", "庄": "莊装", "办": "辦半", "假": "甲", "证": "證正"}
KOREAN = {
    "작": ["ㅈㅏㄱ", "자ㄱ", "ㅈ"],
    "업": ["ㅇㅓㅂ"],
    "대": ["ㄷㅐ", "ㄷ"],
    "출": ["ㅊㅜㄹ", "ㅊ"],
    "바": ["ㅂㅏ", "ㅂ"],
    "카": ["ㅋㅏ", "ㅋ"],
    "라": ["ㄹㅏ"],
}
FILLERS = ["", "", "", " ", "*", "-", ".", "_", "~", "/", "★", "❤️", "👍🏽", "\u200b", " * "]
TERMS = ["sports betting", "prostitute", "replica purse", "地下钱庄", "办假证", "작업대출", "바카라"]
MATCHER = Matcher(map(Term, TERMS))


def spellings(character):
    if character in CHINESE:
        return [character, *CHINESE[character]]
    if character in KOREAN:
        return [character, unicodedata.normalize("NFD", character), *KOREAN[character]]
    return [character, character.upper(), chr(ord(character) + 0xFEE0), character + "\u0301", *LATIN.get(character, "")]


@st.composite
def disguised(draw):
    term = draw(st.sampled_from(TERMS))
    first, *rest = [draw(st.sampled_from(spellings(character))) for character in term.replace(" ", "")]
    text = first
    for letter in rest:
        # A digit beside another, or a full stop before a space, would be a number or the end of a sentence.
        digits = ["2"] if not (text[-1].isdigit() or letter.isdigit()) else []
        filler = draw(st.sampled_from(FILLERS + digits))
        text += filler + letter
    return term, text


@seeded
@given(
    disguised(),
    st.sampled_from(["", "now ", "“", "快来：", "지금 "]),
    st.sampled_from(["", " now", "”", "。好", " 가능"]),
)
def test_a_term_under_any_mix_of_disguises_is_found_at_its_span(planted, before, after):
    term, text = planted
    hits = MATCHER.find(before + text + after)
    assert [(hit.term, hit.start, hit.end) for hit in hits] == [(term, len(before), len(before + text))]


ANYTHING = st.text(st.characters(exclude_categories=[]), max_size=12) | st.text(
    "as5$1!*.+ \n\u200b\u0301ßﬁ™①🇦ㅅㅂㅏㅡ시발\u1109\u1175\u11af日乾点", max_size=12
)


@seeded
@given(st.lists(ANYTHING, max_size=5), st.lists(ANYTHING, max_size=5), st.booleans())
def test_any_unicode_gives_spans_inside_the_text(terms, noise, exact):
    text = "".join(piece for pair in zip(noise, terms, strict=False) for piece in pair)
    for hit in Matcher([Term(term, exact) for term in terms], noise[:1]).find(text):
        assert hit.term in terms
        assert 0 <= hit.start < hit.end <= len(text)


@seeded
@given(ANYTHING.filter(lambda text: any(c.isalpha() and c.isascii() for c in text)), st.booleans())
def test_a_term_finds_itself(term, exact):
    assume(not patterns_in(term))
    assert Matcher([Term(term, exact)]).find(term)


@seeded
@given(ANYTHING, st.lists(st.tuples(ANYTHING, ANYTHING, st.integers(0, 2), st.integers(0, 2)), max_size=4))
def test_any_captions_give_spans_inside_their_lines(term, rows):
    captions = []
    for text, doubts, start, row in rows:
        box = Box(0, 50 * row, 300, 40)
        characters = tuple(Character(c, box, start, 1, doubts[n : n + 2]) for n, c in enumerate(text))
        captions.append(Caption(text, start, start + 1, box, 1, characters))
    terms = [term, "".join(caption.text for caption in captions)]
    for find in Matcher(map(Term, terms)).find_in(captions):
        assert all(0 <= span.start < span.end <= len(captions[span.line].text) for span in find.spans)


CONTACTS = Matcher(
    map(Term, [*PATTERNS, "*.vip", "彩金+{link}", "13912345670", "example.com", "18禁", "a$$"]),
    ["ours.com", "4008123123"],
)
PIECES = st.sampled_from(
    [
        *"0139一零공일ol.。,-_ +()@/:*$!❤\n\u200b①a点닷",
        *["139", "1234", "00", "010", "+86", "one ", "double "],
        *["com", ".vip", "www", "http://", " dot ", " at ", "t.me/"],
        *["微信", "加v", "qq", "카톡", "id", "call ", "example88", "彩金", "ours.com", "13912345670"],
    ]
)


@seeded
@given(st.lists(st.lists(PIECES, max_size=12).map("".join), min_size=1, max_size=3), st.booleans())
def test_any_mix_of_contact_pieces_gives_values_and_spans_inside_the_lines(texts, code):
    captions = [Caption(text, 0, 1, Box(0, 50 * n, 300, 40), 1, (), code=code) for n, text in enumerate(texts)]
    for find in CONTACTS.find_in(captions):
        assert find.value or find.term in ("18禁", "a$$")
        assert all(0 <= span.start < span.end <= len(texts[span.line]) for span in find.spans)


@seeded
@given(st.lists(PIECES, max_size=12).map("".join))
def test_the_value_of_any_contact_can_be_listed_to_find_it_again(text):
    for hit in Matcher(map(Term, PATTERNS)).find(text):
        assert hit.value in [again.value for again in Matcher([Term(hit.value)]).find(text)]


@settings(seeded, max_examples=60)
@given(st.lists(PIECES, min_size=1, max_size=3).map("".join))
@example("1")
@example("1.")
@example("1 ")
@example("a.")
@example("$")
@example("a.com/")
def test_the_steps_grow_linearly_with_a_run_of_digits_dots_or_symbols(unit):
    short = unit * (300 // len(unit))
    # Three times the text takes nine times the steps if they grow with its square.
    assert count_calls(CONTACTS.find, short * 3) <= 4 * count_calls(CONTACTS.find, short)
