"""Tells the languages of captions by their scripts."""

from collections import Counter
from collections.abc import Iterable

import regex

# The weight of a character is about how much it says, compared with a Latin letter.
_SCRIPTS = {
    "zh": (regex.compile(r"\p{Han}"), 3),
    "ko": (regex.compile(r"\p{Hangul}"), 2),
    "ja": (regex.compile(r"[\p{Hiragana}\p{Katakana}]"), 2),
    "en": (regex.compile(r"\p{Latin}"), 1),
}
# Of the weighted text. Less than this is a brand name, or a misread icon.
MIN_SHARE = 0.15


def languages(texts: Iterable[str]) -> list[str]:
    """Those of zh, ko, ja and en that have a fair share of the text. Any text in Latin letters counts as English."""
    text = "".join(set(texts))
    weights = Counter({code: weight * len(script.findall(text)) for code, (script, weight) in _SCRIPTS.items()})
    least = MIN_SHARE * weights.total()
    if weights["ja"] > least:  # Japanese is written with Chinese characters too.
        weights["ja"] += weights.pop("zh")
    return [code for code, weight in weights.items() if weight > least]
