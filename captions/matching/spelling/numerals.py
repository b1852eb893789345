"""The other ways to write a small number inside a Chinese or Korean term, as in 18禁, 十八禁 and 십구금."""

import re
from functools import cache

# From 0 to 10.
_CHINESE = ["零一二三四五六七八九十", "零壹贰叁肆伍陆柒捌玖拾"]
_KOREAN = ["영일이삼사오육칠팔구십"]

_DIGITS = re.compile(r"(?<![0-9A-Za-z.])[1-9][0-9]?(?![0-9A-Za-z.])")
# Numbers below ten are left out. In Chinese they sound like their digits, and in Korean they are common syllables.
_TENS = re.compile("[二三四五六七八九]?十[一二三四五六七八九]?|십[일이삼사오육칠팔구]")


def other_spellings(text: str, korean: bool) -> list[str]:
    """The text with its numbers below 100 in numerals, or in digits if it has them in numerals."""
    if _DIGITS.search(text):
        scripts = _KOREAN if korean else _CHINESE
        return [_in_numerals(text, numerals) for numerals in scripts]
    if (number := _TENS.search(text)) and number[0] != text:
        return [_TENS.sub(lambda match: _values()[match[0]], text)]
    return []


def continues_number(before: str, first: str) -> bool:
    """Whether a term's first character continues a Chinese numeral, as 十八 does in 二十八."""
    return bool(before) and all(character in "".join(_CHINESE) for character in (before, first))


def _in_numerals(text: str, numerals: str) -> str:
    return _DIGITS.sub(lambda match: _spell(int(match[0]), numerals), text)


def _spell(number: int, numerals: str) -> str:
    tens, ones = divmod(number, 10)
    if not tens:
        return numerals[ones]
    return (numerals[tens] if tens > 1 else "") + numerals[10] + (numerals[ones] if ones else "")


@cache
def _values() -> dict[str, str]:
    return {_spell(number, numerals): str(number) for number in range(10, 100) for numerals in _CHINESE + _KOREAN}
