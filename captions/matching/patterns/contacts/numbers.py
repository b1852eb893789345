"""Tells phone numbers from amounts, scores, counts and other rows of digits, and gives their plain value."""

import re
from enum import IntEnum
from functools import lru_cache

import phonenumbers

from captions.matching.patterns.contacts import Contact
from captions.matching.patterns.contacts.digit_rows import DigitRow, rows_by_run
from captions.matching.patterns.contacts.folded import LABEL_REACH, Folded
from captions.matching.patterns.syntax import PHONE
from captions.matching.values import Reason

# In digits: a local number without its area code.
MIN_LOCAL_DIGITS = 7
# In digits, with the country code.
MIN_INTERNATIONAL_DIGITS = 10
AMERICAN_DIGITS = 10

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
_COUNTING = "01234567890123456789 98765432109876543210"


class Evidence(IntEnum):
    """How well a row of digits shows that it is a phone number. Of rows that overlap, the highest is kept."""

    NONE = 0
    WEAK = 1
    LABEL = 2
    SHAPE = 3
    MOBILE = 4


def find_numbers(folded: Folded) -> list[Contact]:
    """Phone numbers, and the other rows of digits that could be a listed number or an account."""
    found = []
    for rows in rows_by_run(folded.text):
        taken: set[int] = set()
        judged = [_judge(folded.text, row) for row in rows]
        for evidence, contact in sorted(judged, key=lambda item: (-item[0], item[1].start - item[1].end)):
            if taken.isdisjoint(range(contact.start, contact.end)):
                found.append(contact)
                if evidence:
                    taken.update(range(contact.start, contact.end))
    return found


def _judge(text: str, row: DigitRow) -> tuple[Evidence, Contact]:
    start, before = row.start, text[max(0, row.start - LABEL_REACH) : row.start]
    plus = _PLUS.search(before)
    value, is_international = national_number(row.digits, bool(plus), row.grouping)
    if plus and is_international:
        start -= len(plus[0])
    elif before.endswith("(") and ")" in text[start : row.end]:
        start -= 1
    evidence = _evidence(row, value, is_international, before, bool(UNIT.match(text, row.end)))
    # A listed number also matches where its country code has no plus.
    without_code = national_number(row.digits, len(row.digits) >= MIN_INTERNATIONAL_DIGITS)[0]
    keys = tuple(dict.fromkeys(map(number_key, [value, row.digits, without_code])))
    reasons = frozenset([Reason.NUMERAL] if row.is_respelled else [])
    return evidence, Contact(PHONE if evidence else "", start, row.end, value, keys, evidence is Evidence.WEAK, reasons)


def _evidence(row: DigitRow, value: str, is_international: bool, before: str, has_unit: bool) -> Evidence:
    is_mobile, is_labelled = bool(_MOBILE.fullmatch(value)), bool(_PHONE_LABEL.search(before))
    has_even_filler = is_mobile and len(row.separators) == 1 and len(row.groups) > 2
    if row.is_mostly_imitation or (row.has_filler and not has_even_filler):
        return Evidence.NONE
    is_amount = (has_unit and row.grouping != (3, 4, 4)) or row.grouping == (2, 3, 3, 3)
    if not is_labelled and (is_amount or _OTHER_LABEL.search(before) or _DATE_OR_ROUND.fullmatch(value)):
        return Evidence.NONE

    is_plain = len(row.groups) == 1 or row.has_usual_grouping or set(row.grouping) in ({1}, {4}) or not row.in_digits
    if is_mobile and (is_labelled or is_international):
        return Evidence.MOBILE
    if is_mobile and not _is_scores_or_prices(row):
        return Evidence.MOBILE if is_plain or "\n" not in row.separators else Evidence.WEAK
    if is_international:
        return Evidence.WEAK if row.has_stray_numeral else Evidence.SHAPE
    if value in _COUNTING and not (is_labelled and row.in_digits):
        return Evidence.NONE
    may_be_whole = is_labelled or (is_plain and not _PRODUCT_CODE.search(before))
    if may_be_whole and (shape := _shape_evidence(row, value, is_labelled or not row.in_digits)):
        return Evidence.WEAK if row.has_stray_numeral else shape
    if has_unit:
        return Evidence.NONE
    if len(value) < MIN_LOCAL_DIGITS:
        is_short_code = len(row.groups) == 1 and row.in_digits and _SHORT_CODE_LABEL.search(before)
        return Evidence.LABEL if is_short_code else Evidence.NONE
    if is_labelled:
        return Evidence.LABEL if row.in_digits else Evidence.WEAK
    return Evidence.NONE


def _is_scores_or_prices(row: DigitRow) -> bool:
    """Scores and lottery numbers have one or two digits, and prices end in 0 or 9."""
    sizes = list(row.grouping)
    if max(sizes) == 2:
        return sizes.count(2) > sizes.count(1) or sizes == sorted(sizes)
    return row.in_digits and len(sizes) > 1 and sizes[0] > 3 and all(group[-1] in "09" for group in row.groups)


def _shape_evidence(row: DigitRow, value: str, is_expected: bool) -> Evidence:
    """What the numbering plans say of a number that is not a Chinese or Korean mobile number."""
    if _NATIONAL.fullmatch(value):
        if is_expected:
            return Evidence.SHAPE
        if len(row.groups) == 1 and len(value) not in (10, 11):
            return Evidence.WEAK if _is_assigned(value, "KR") or _is_assigned(value, "CN") else Evidence.NONE
        return Evidence.NONE if value.endswith("00000") else Evidence.SHAPE
    if _KOREAN_SERVICE.fullmatch(value):
        is_range = value[:4] < value[4:] < "2100" or value[2:4] == value[6:] == "00"  # 1644-1912, 1800-2400
        return Evidence.SHAPE if is_expected or (row.grouping == (4, 4) and not is_range) else Evidence.NONE
    if len(value) != AMERICAN_DIGITS:
        return Evidence.NONE
    is_assigned = _NORTH_AMERICAN.fullmatch(value) and _is_assigned(value, "US")
    # Adverts and films also show numbers that are not assigned, such as 555-123-4567.
    if row.grouping[-3:] == (3, 3, 4) and (is_assigned or row.separators <= {"-", ".", ")", ") "}):
        return Evidence.SHAPE
    if is_assigned and is_expected:
        return Evidence.SHAPE
    return Evidence.WEAK if row.in_english or (is_assigned and not value.endswith("000")) else Evidence.NONE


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
