"""Reads rows of digits, however they are written: spaced, in numerals of three languages, or with O for 0."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

# In digits: from an SMS short code or a QQ account, to the 15 of E.164 after the international prefix 00.
MIN_DIGITS, MAX_DIGITS = 5, 17
# In groups of a usual grouping, with the country code and a change of numerals.
MAX_GROUPS = 6
# In numerals. Words such as 统一, 一起 and 이에요 put numerals at the edges of a number, where they may be cut off.
MAX_TRIMMED = 2
# The share of a number that may only look or sound like digits: among digits, and among numerals in words.
MAX_IMITATED_DIGITS, MAX_IMITATED_WORDS = 2 / 3, 1 / 2


def _by_digit(*spellings: str) -> dict[str, str]:
    return {word: str(digit) for digit, words in enumerate(spellings) for word in words.split()}


_NUMERALS = _by_digit(
    "0 零 〇 ○ 洞 공 영 빵 zero oh",
    "1 一 壹 幺 么 일 하나 one",
    "2 二 贰 两 이 둘 two",
    "3 三 叁 参 삼 셋 three",
    "4 四 肆 사 넷 four",
    "5 五 伍 오 다섯 five",
    "6 六 陆 육 륙 여섯 six",
    "7 七 柒 拐 칠 일곱 seven",
    "8 八 捌 팔 여덟 eight",
    "9 九 玖 勾 구 아홉 nine",
)
# These look or sound like a digit.
_IMITATIONS = _by_digit(
    "o ㅇ 灵 林 凌 玲",
    "l i 妖 腰 要",
    "z 尔 耳",
    "山 伞",
    "思 斯",
    "s 吴 舞 午",
    "溜 流 留",
    "期 奇 妻",
    "b 吧 巴 扒",
    "酒 久",
)
_NUMERALS["hundred"] = "00"  # As in "one eight hundred".
_DIGITS = _NUMERALS | _IMITATIONS
_REPEATS = {"double": 2, "triple": 3}

_ENGLISH = "|".join(word for word in _NUMERALS if word.isascii() and word.isalpha())
_KOREAN = "|".join(word for word in _NUMERALS if not word.isascii() and len(word) > 1)
_SIGNS = "".join(word for word in _DIGITS if len(word) == 1 and not word.isascii())
_NUMERAL = (
    rf"[0-9]|{_KOREAN}|[{_SIGNS}]|(?:(?:double|triple) ?)?(?:{_ENGLISH})(?=[^a-z]|$|{_ENGLISH})"
    r"|(?<![a-hj-km-np-z])[oli](?=[oli]{0,4}(?![a-z]))|(?<=[0-9])[zsb](?=[0-9])"
)
_SEPARATOR = r"(?:[^\w:%$£€¥₩○]|[_丶丨ㆍㅡ]){1,4}?|(?<=[0-9])[^\W\d](?=[0-9])| ?(?:다시|에|杠|dash) ?"
_STEP = re.compile(rf"(|{_SEPARATOR})({_NUMERAL})")
_FIRST = re.compile(rf"()(?!(?<=[a-z])[a-z])({_NUMERAL})")
# A quick test that nearly all ordinary lines fail.
_MANY_NUMERALS = re.compile(rf"[0-9{_SIGNS}섯곱덟홉](?:[^0-9{_SIGNS}]{{0,5}}+[0-9{_SIGNS}섯곱덟홉]){{3}}")
_ENGLISH_NUMERALS = re.compile(rf"(?:{_ENGLISH})\W{{0,3}}(?:{_ENGLISH}|double|triple|[0-9])")

_NOT_A_NUMBER = re.compile(
    r"""(?<![0-9])(?<![0-9][-./])(?:
        (?:19|20)\d\d([-./])\ ?(?:0?[1-9]|1[0-2])\1\ ?[0-3]?\d(?!\d)  # 2027-01-02
        | [0-3]?\d([-./])[0-3]?\d\2(?:19|20)?\d\d(?![-./]?\d)  # 02/01/2027
        | \d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)  # An IP address
        | (?:\d\d?\.\d++|\d++\.\d\d?)(?![-.]?\d)  # A decimal fraction
    )
    | (?<![0-9])(?:\d\d?(?::\d\d){1,2}(?!\d) | (?<!\d,)\d{1,3}(?:[,.]\d{3}){2,5}(?![,.]?\d) | \d{1,3},\d{3}(?!\d))
    """,
    re.VERBOSE,
)
# The sizes of the groups in which numbers are usually printed, after any country code.
_GROUPINGS = {
    *[(3, 4, 4), (3, 3, 4), (3, 4, 3), (2, 3, 4), (2, 4, 4), (4, 3, 4), (4, 3, 3), (4, 4, 3), (5, 3, 3), (1, 3, 3, 4)],
    *[(3, 8), (3, 7), (2, 8), (4, 7), (4, 8), (7, 4), (5, 6), (4, 6)],
}


class _Numeral(NamedTuple):
    digits: str
    start: int
    end: int
    separator: str  # What stands between it and the numeral before it.
    written: str

    @property
    def is_digit(self) -> bool:
        return self.written == self.digits


class DigitRow:
    """Numerals that could be one number."""

    def __init__(self, numerals: list[_Numeral]) -> None:
        self._numerals = numerals
        self.start, self.end = numerals[0].start, numerals[-1].end
        self.digits = "".join(numeral.digits for numeral in numerals)
        self.separators = {numeral.separator for numeral in numerals[1:]} - {""}
        self.groups = "".join(" " * bool(numeral.separator) + numeral.digits for numeral in numerals).split()
        self.grouping = tuple(map(len, self.groups))

    @property
    def has_usual_grouping(self) -> bool:
        has_country_code = self.grouping[0] <= 2 and len(self.grouping) > 3
        return self.grouping in _GROUPINGS or (has_country_code and self.grouping[1:] in _GROUPINGS)

    @property
    def is_respelled(self) -> bool:
        return not all(numeral.is_digit for numeral in self._numerals)

    @cached_property
    def in_digits(self) -> bool:
        """Whether it has only digits, and letters that look like them."""
        return all(numeral.written.isascii() and len(numeral.written) == 1 for numeral in self._numerals)

    @property
    def in_english(self) -> bool:
        return all(numeral.written.isascii() and len(numeral.written) > 1 for numeral in self._numerals)

    @property
    def is_mostly_imitation(self) -> bool:
        share = sum(numeral.written in _IMITATIONS for numeral in self._numerals) / len(self._numerals)
        return share > (MAX_IMITATED_DIGITS if self.in_digits else MAX_IMITATED_WORDS)

    @property
    def has_filler(self) -> bool:
        """Whether a letter stands between its digits, as in 139啊1234啊5670."""
        return any(len(one) == 1 and one.isalpha() and one not in "에杠ㅡ丶丨ㆍ" for one in self.separators)

    @property
    def has_stray_numeral(self) -> bool:
        """Whether it starts or ends with a numeral that more probably belongs to the word beside it."""
        is_word = [not numeral.written.isascii() for numeral in self._numerals]
        return sum(is_word) <= MAX_TRIMMED and (is_word[0] or is_word[-1])


def rows_by_run(text: str) -> Iterator[list[DigitRow]]:
    """For each run of numerals in a folded text, the rows that it may be read as. They overlap."""
    if _MANY_NUMERALS.search(text) or _ENGLISH_NUMERALS.search(text):
        for run in _runs(_NOT_A_NUMBER.sub(lambda match: "x" * len(match[0]), text)):
            yield list(_rows(run))


def _runs(text: str) -> Iterator[list[_Numeral]]:
    """Each unbroken sequence of numerals and separators."""
    position = 0
    while match := _FIRST.search(text, position):
        run = []
        while match:
            separator, written = match.groups()
            run.append(_Numeral(_digits_of(written), *match.span(2), separator, written))
            position = match.end()
            match = _STEP.match(text, position)
        if len(run) >= MIN_DIGITS:
            yield run


def _digits_of(written: str) -> str:
    for word, count in _REPEATS.items():
        if written.startswith(word):
            return count * _DIGITS[written.removeprefix(word).strip()]
    return _DIGITS[written]


def _rows(run: list[_Numeral]) -> Iterator[DigitRow]:
    """The parts of a run that could be one number."""
    # A change between digits and other numerals is a break too, though nothing stands there.
    breaks = {
        index: numeral.separator
        for index, (before, numeral) in enumerate(pairwise(run), 1)
        if numeral.separator or numeral.is_digit != before.is_digit
    }
    edges = {0, len(run)}
    for count in range(1, MAX_TRIMMED + 1):
        if not any(numeral.is_digit for numeral in run[:count]):
            edges.add(count)
        if not any(numeral.is_digit for numeral in run[-count:]):
            edges.add(len(run) - count)
    cuts = sorted(edges | breaks.keys())
    for position, first in enumerate(cuts):
        inside: set[str] = set()
        for groups, stop in enumerate(cuts[position + 1 : position + 1 + MAX_DIGITS], 1):
            if stop - first > MAX_DIGITS:
                break
            outside = {breaks[cut] for cut in (first, stop) if cut not in edges}
            # In a long run of evenly spaced digits, such as a card number, no part is a number of its own.
            is_set_apart = inside.isdisjoint(outside)
            may_be_grouped = "" not in outside and groups <= MAX_GROUPS
            if stop - first >= MIN_DIGITS and (is_set_apart or may_be_grouped):
                row = DigitRow(run[first:stop])
                if is_set_apart or row.has_usual_grouping:
                    yield row
            if stop in breaks:
                inside.add(breaks[stop])
