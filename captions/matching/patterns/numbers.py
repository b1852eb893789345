"""Finds phone numbers, in digits or numerals, and tells them from dates, prices, scores and counts."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import phonenumbers

from captions.matching.patterns.contact import Contact, Folded
from captions.matching.patterns.syntax import PHONE
from captions.matching.values import Reason

# In digits: from an SMS short code or a QQ account, to the 15 of E.164 after the international prefix 00.
MIN_DIGITS, MAX_DIGITS = 5, 17
# In digits: a local number without its area code.
MIN_LOCAL_DIGITS = 7
# In digits, with the country code.
MIN_INTERNATIONAL_DIGITS = 10
# In characters: how far before a number a word such as "call" or "order" may start.
CONTEXT = 32
# In numerals. Words such as 统一, 一起 and 이에요 put numerals at the edges of a number, where they may be cut off.
MAX_TRIMMED = 2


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
# These look or sound like a digit. They may make up less than half of a number in words, and more among digits.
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
UNIT = re.compile(
    r" ?(?:[%万亿千块円€]|[美欧日韩港]?元(?!宝)|人(?!工)|个(?!人)|[次票件条吨米]|播放|粉丝|积分|公里"
    r"|[만억천]|원(?![하장])|달러|개(?!인)"
    r"|[명회건뷰]($|[^가-힣]|[이의을를은는])|(?:dollars|won|yuan|usd|krw|rmb|views|likes|points|people|users|members|times"
    r"|votes|bytes|kcal|km|kg|ml|mah)\b)"
)
_OTHER_LABEL = re.compile(
    r"(?:[$£€¥₩]|(?:单号|订单|编号|编码|条码|卡号|证号|货号|型号|学号|工号|序列号|流水号|验证码|票房|金额|得分|比分|开奖号码"
    r"|(?:주문|송장|계좌|등록|인증|상품|승인|예약|일련|당첨|신고) ?번호|계좌|바코드|조회수"
    r"|\b(?:isbn|issn|order|invoice|tracking|serial|barcode|sku|upc|ean|score|ref|population))"
    r"(?: ?(?:number|no|id|is|[是为는은]))*)[ :#.]{0,3}$"
)
_PHONE_LABEL = re.compile(
    r"(?:电话|手机|热线|致电|联系|拨打|咨询|详询|座机|专线|[微薇]电|전화|문의|연락|상담|핸드폰|휴대폰|대표번호|폰번|[☎☏✆📞📱📲]"
    r"|\b(?:call|tel|telephone|phone|mobile|mob|cell|dial|ring|text|txt|sms|hotline|helpline|contact|whatsapp|fax))"
    r"(?: ?(?:me|us|now|free|on|at|number|no|is|号码?|方式|我们?|请|번호|주세요|[是为처는은]))*[\W_]{0,4}$"
)
_SHORT_CODE_LABEL = re.compile(r"\b(?:text|txt|sms|send|reply|rply)(?:ing)?\b[^\n]{0,24}[ :](?:to|2)(?: no)?[ :]{1,2}$")
_PRODUCT_CODE = re.compile(r"(?<![a-z])[a-z]{1,2}$")
_PLUS = re.compile(r"\+[ (]?$")

_MOBILE = re.compile(r"1[3-9]\d{9}|010\d{8}")  # China and Korea
# A national number after the trunk prefix 0, as in Korea, China and most of Europe and Asia, or a Chinese 400 number.
_NATIONAL = re.compile(r"0[1-9]\d{7,10}|[48]00\d{7}")
_KOREAN_SERVICE = re.compile(
    r"1(?:5(?:22|33|44|51|55|66|77|88|99)|6(?:00|11|44|55|6[0168]|70|88)|8(?:00|11|33|55|77|99))\d{4}"
)
_NORTH_AMERICAN = re.compile(r"[2-9]\d\d[2-9]\d{6}")
_DATE_OR_ROUND = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:\d\d)?|\d+0{6}")
# The codes that people write without a plus. Any other row of digits would fit the code of some country.
_BARE_COUNTRY_CODE = re.compile(r"861[3-9]\d{9}|820?10\d{8}|447\d{9}|85[23][5-9]\d{7}|8869\d{8}")
# The sizes of the groups in which numbers are usually printed, after any country code.
_GROUPINGS = {
    *[(3, 4, 4), (3, 3, 4), (3, 4, 3), (2, 3, 4), (2, 4, 4), (4, 3, 4), (4, 3, 3), (4, 4, 3), (5, 3, 3), (1, 3, 3, 4)],
    *[(3, 8), (3, 7), (2, 8), (4, 7), (4, 8), (7, 4), (5, 6), (4, 6)],
}
_COUNTING = "01234567890123456789 98765432109876543210"


class Evidence(IntEnum):
    """How well a row of digits shows that it is a phone number. Of rows that overlap, the highest is kept."""

    NONE = 0
    WEAK = 1
    LABEL = 2
    SHAPE = 3
    MOBILE = 4


class _Numeral(NamedTuple):
    digits: str
    start: int
    end: int
    separator: str  # What stands between it and the numeral before it.
    written: str

    @property
    def is_digit(self) -> bool:
        return self.written == self.digits


def find_numbers(folded: Folded) -> list[Contact]:
    """Phone numbers, and the other rows of digits that could be a listed number or an account."""
    text = folded.text
    if not (_MANY_NUMERALS.search(text) or _ENGLISH_NUMERALS.search(text)):
        return []
    masked = _NOT_A_NUMBER.sub(lambda match: "x" * len(match[0]), text)
    return [contact for run in _runs(masked) for contact in _numbers_in(text, run)]


def _runs(text: str) -> Iterator[list[_Numeral]]:
    """Each unbroken sequence of numerals and separators."""
    position = 0
    while match := _FIRST.search(text, position):
        run = []
        while match:
            separator, written = match.groups()
            repeats = _REPEATS.get(written[:6], 1)
            digit = _DIGITS[written[6:].strip() if repeats > 1 else written]
            run.append(_Numeral(digit * repeats, *match.span(2), separator, written))
            position = match.end()
            match = _STEP.match(text, position)
        if len(run) >= MIN_DIGITS:
            yield run


def _numbers_in(text: str, run: list[_Numeral]) -> Iterator[Contact]:
    judged = [(*_judge(text, run[first:stop]), range(first, stop)) for first, stop in _rows(run)]
    taken: set[int] = set()
    for evidence, contact, row in sorted(judged, key=lambda item: (-item[0], -len(item[2]))):
        if taken.isdisjoint(row):
            taken.update(row if evidence else ())
            yield contact


def _rows(run: list[_Numeral]) -> Iterator[tuple[int, int]]:
    """The parts of a run that could be one number, as ranges of indexes."""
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
        for stop in cuts[position + 1 : position + 1 + MAX_DIGITS]:
            if stop - first > MAX_DIGITS:
                break
            outside = {breaks[cut] for cut in (first, stop) if cut not in edges}
            # In a long row of evenly spaced digits, such as a card number, no part is a number of its own.
            if stop - first >= MIN_DIGITS and (
                inside.isdisjoint(outside) or ("" not in outside and _is_usual(_grouping(run[first:stop])))
            ):
                yield first, stop
            if stop in breaks:
                inside.add(breaks[stop])


def _grouping(row: list[_Numeral]) -> tuple[int, ...]:
    sizes = [0]
    for numeral in row:
        if numeral.separator and sizes[-1]:
            sizes.append(0)
        sizes[-1] += len(numeral.digits)
    return tuple(sizes)


def _is_usual(grouping: tuple[int, ...]) -> bool:
    return grouping in _GROUPINGS or (grouping[0] <= 2 and len(grouping) > 3 and grouping[1:] in _GROUPINGS)


def _judge(text: str, row: list[_Numeral]) -> tuple[Evidence, Contact]:
    start, end = row[0].start, row[-1].end
    digits = "".join(numeral.digits for numeral in row)
    before = text[max(0, start - CONTEXT) : start]
    plus = _PLUS.search(before)
    value, is_international = national_number(digits, bool(plus), _grouping(row))
    if plus and is_international:
        start -= len(plus[0])
    elif before.endswith("(") and ")" in text[start:end]:
        start -= 1
    evidence = _evidence(row, value, is_international, before, text[end : end + CONTEXT])
    # A listed number also matches where its country code has no plus.
    spellings = [value, digits, national_number(digits, len(digits) >= MIN_INTERNATIONAL_DIGITS)[0]]
    keys = tuple(dict.fromkeys(map(number_key, spellings)))
    reasons = frozenset([] if all(numeral.is_digit for numeral in row) else [Reason.NUMERAL])
    return evidence, Contact(PHONE if evidence else "", start, end, value, keys, evidence is Evidence.WEAK, reasons)


def _evidence(row: list[_Numeral], value: str, is_international: bool, before: str, after: str) -> Evidence:
    grouping = _grouping(row)
    separators = {numeral.separator for numeral in row[1:]} - {""}
    imitations = [numeral for numeral in row if numeral.written in _IMITATIONS]
    in_digits = all(numeral.written.isascii() and len(numeral.written) == 1 for numeral in row)
    has_filler = any(
        len(separator) == 1 and separator.isalpha() and separator not in "에杠ㅡ" for separator in separators
    )
    if len(imitations) > len(row) * (2 / 3 if in_digits else 1 / 2):
        return Evidence.NONE
    if has_filler and not (len(separators) == 1 and len(grouping) > 2 and _MOBILE.fullmatch(value)):
        return Evidence.NONE
    is_labelled = bool(_PHONE_LABEL.search(before))
    is_amount = (UNIT.match(after) and grouping != (3, 4, 4)) or grouping == (2, 3, 3, 3)
    if not is_labelled and (is_amount or _OTHER_LABEL.search(before) or _DATE_OR_ROUND.fullmatch(value)):
        return Evidence.NONE

    is_plain = len(grouping) == 1 or _is_usual(grouping) or set(grouping) in ({1}, {4}) or not in_digits
    words = [numeral for numeral in row if not numeral.written.isascii()]
    has_stray_numeral = 0 < len(words) <= MAX_TRIMMED and (row[0] in words or row[-1] in words)
    # Scores and lottery numbers come in pairs of digits, and prices end in 0 or 9.
    in_pairs = max(grouping) == 2 and (grouping.count(2) > grouping.count(1) or list(grouping) == sorted(grouping))
    last_digits = {one.digits for one, after in pairwise(row) if after.separator} | {value[-1]}
    in_prices = in_digits and len(grouping) > 1 and grouping[0] > 3 and last_digits <= {"0", "9"}
    if _MOBILE.fullmatch(value) and (is_labelled or is_international or not (in_pairs or in_prices)):
        is_sure = is_plain or is_labelled or is_international or "\n" not in separators
        return Evidence.MOBILE if is_sure else Evidence.WEAK
    if is_international:
        return Evidence.WEAK if has_stray_numeral else Evidence.SHAPE
    if value in _COUNTING and not (is_labelled and in_digits):
        return Evidence.NONE
    may_be_whole = is_labelled or (is_plain and not _PRODUCT_CODE.search(before))
    if may_be_whole and (shape := _shape_evidence(value, grouping, is_labelled or not in_digits)):
        return Evidence.WEAK if has_stray_numeral else shape
    # Adverts and films also show numbers that are not assigned, such as 555-123-4567.
    has_american_form = grouping[-3:] == (3, 3, 4) and separators <= {"-", ".", ")", ") "}
    in_english = all(numeral.written.isascii() and len(numeral.written) > 1 for numeral in row)
    if len(value) == len("5551234567") and may_be_whole and (has_american_form or in_english):
        return Evidence.WEAK if in_english else Evidence.SHAPE
    if is_labelled and len(value) >= MIN_LOCAL_DIGITS and not UNIT.match(after):
        return Evidence.LABEL if in_digits else Evidence.WEAK
    if len(grouping) == 1 and len(value) < MIN_LOCAL_DIGITS and _SHORT_CODE_LABEL.search(before):
        return Evidence.NONE if UNIT.match(after) or not in_digits else Evidence.LABEL
    return Evidence.NONE


def _shape_evidence(value: str, grouping: tuple[int, ...], is_expected: bool) -> Evidence:
    """What the numbering plans say of a number that is not a Chinese or Korean mobile number."""
    if _NATIONAL.fullmatch(value):
        if value[0] == "0" and len(value) not in (10, 11) and len(grouping) == 1 and not is_expected:
            return Evidence.WEAK if _is_assigned(value, "KR") or _is_assigned(value, "CN") else Evidence.NONE
        return Evidence.NONE if value.endswith("00000") and not is_expected else Evidence.SHAPE
    if _KOREAN_SERVICE.fullmatch(value):
        is_range = value[:4] < value[4:] < "2100" or value[2:4] == value[6:] == "00"
        return Evidence.SHAPE if is_expected or (grouping == (4, 4) and not is_range) else Evidence.NONE
    if _NORTH_AMERICAN.fullmatch(value) and _is_assigned(value, "US"):
        if is_expected or grouping[-3:] == (3, 3, 4):
            return Evidence.SHAPE
        return Evidence.NONE if value.endswith("000") else Evidence.WEAK
    return Evidence.NONE


def _is_assigned(number: str, region: str) -> bool:
    return phonenumbers.is_valid_number(phonenumbers.parse(number, region))


def number_key(number: str) -> str:
    """The trunk prefix 0 is often left out, but a short number has none."""
    return number.removeprefix("0") if len(number) > MIN_LOCAL_DIGITS else number


@lru_cache(maxsize=1000)
def national_number(digits: str, has_plus: bool, grouping: tuple[int, ...] = ()) -> tuple[str, bool]:
    """The number as it is dialled inside its country, and whether it was written with a country code."""
    if digits.startswith("1") and _NORTH_AMERICAN.fullmatch(digits[1:]):
        # +1 312 555 0143 has the digits of a Chinese mobile number, and a plus before one of those means "add".
        is_american = grouping[:1] == (1,) and grouping[1:2] != (1,)
        if is_american or not _MOBILE.fullmatch(digits) or (has_plus and not grouping):
            return digits[1:], has_plus
    if _MOBILE.fullmatch(digits) or not (has_plus or digits.startswith("00") or _BARE_COUNTRY_CODE.fullmatch(digits)):
        return digits, False
    try:
        number = phonenumbers.parse("+" + digits.removeprefix("00"))
    except phonenumbers.NumberParseException:
        return digits, False
    is_possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    if not (
        phonenumbers.is_valid_number(number) or (has_plus and is_possible and len(digits) >= MIN_INTERNATIONAL_DIGITS)
    ):
        return digits, False
    national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return phonenumbers.normalize_digits_only(national), True
