"""Finds one letter that stands between all the letters of a word, as when the hearts of w♥i♥r♥e are read as v."""

import re

# In repeats. With fewer, names such as Lulua would count.
MIN_LATIN_FILLERS = 3

_CJK = re.compile(r"[\u4e00-\u9fff가-힣]([^\W\d_])(?:[\u4e00-\u9fff가-힣]\1)+[\u4e00-\u9fff가-힣]")


def filler_indexes(text: str, unknown_words: list[re.Match[str]]) -> list[int]:
    found: list[int] = []
    for word in unknown_words:
        for first in 0, 1:
            letters = word[0][first::2]
            if len(letters) >= MIN_LATIN_FILLERS and len(set(letters)) == 1 and word[0].strip(letters):
                found += range(word.start() + first, word.end(), 2)
                break
    if not text.isascii():
        for run in _CJK.finditer(text):
            found += range(run.start() + 1, run.end(), 2)
    return found


def without_fillers(text: str, indexes: list[int]) -> str:
    """The text with a symbol for each filler, so that no character moves."""
    characters = list(text)
    for index in indexes:
        characters[index] = "♥"
    return "".join(characters)
