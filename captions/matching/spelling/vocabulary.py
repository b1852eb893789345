"""How common words are in English, Korean and Chinese, on the Zipf scale: 3 is once in a million words."""

import re
from functools import cache, lru_cache
from math import inf, log10

from captions.matching.spelling import korean

# A word this frequent occurs in some innocent video every day.
EVERYDAY_ZIPF = 3.7
COMMON_ZIPF = 4.0
# Words such as "the", 的 and 는, which can stand beside any other.
GRAMMAR_ZIPF = 5.8
# Below it, the long English list has typing errors and words that were run together.
RARE_ZIPF = 2.0
# By length: how frequent a part of joined letters must be to count as a word. Any letters split into rare short words.
MIN_PART_ZIPF = {2: 5.5, 3: COMMON_ZIPF}
# The least frequency in the short lists, and that of a word with probability 1.
LISTED_ZIPF, MAX_ZIPF = 3, 9
# In letters. Nearly all longer words are in the long list only.
MAX_WORD = 15

# Shorter runs have no room for any of the disguises that make an unknown word.
_LATIN_WORD = re.compile("[A-Za-z]{4,}")


@cache
def _zipf_table(language: str, size: str = "small") -> dict[str, float]:
    import wordfreq  # Slow to load, and not every text needs it.

    # The lists come in steps of a hundredth on the Zipf scale, from the top down.
    steps = wordfreq.get_frequency_list(language, size)[: round(100 * (MAX_ZIPF - RARE_ZIPF))]
    return {word: MAX_ZIPF - step / 100 for step, words in enumerate(steps) for word in words}


def zipf(word: str, language: str) -> float:
    """0 for a word that is rarer than `LISTED_ZIPF`. It must be in small letters or simplified characters."""
    return _zipf_table(language).get(word, 0)


def is_everyday(word: str) -> bool:
    language = "en" if word.isascii() else "ko" if korean.is_syllable(word[0]) else "zh"
    return zipf(word, language) >= EVERYDAY_ZIPF


@cache
def usual_syllables() -> frozenset[str]:
    """The 1,600 or so Korean syllables that ordinary words use."""
    return frozenset(filter(korean.is_syllable, "".join(_zipf_table("ko"))))


def unknown_words(text: str) -> list[re.Match[str]]:
    """The runs of Latin letters that are no English word. They may be several words, or one in disguise."""
    known = _zipf_table("en")
    runs = [run for run in _LATIN_WORD.finditer(text) if run[0].lower() not in known]
    return runs and [run for run in runs if run[0].lower() not in _zipf_table("en", "large")]


def stands_between_words(before: str, word: str, after: str) -> bool:
    """Whether letters without spaces are most probably read with `word` whole, and other words around it."""
    own = max(_log_probability(word), RARE_ZIPF - MAX_ZIPF)
    around = _log_probability(before) + _log_probability(after)
    # The margin allows for rounding, as both sides are often the same sum.
    return around > -inf and around + own >= _log_probability(before + word + after) + log10(0.5)


@lru_cache(maxsize=1000)
def _log_probability(letters: str) -> float:
    """Of the most probable way to split the letters into English words, by the Viterbi algorithm."""
    best = [0.0]
    for end in range(1, len(letters) + 1):
        scores = [-inf]
        for start in range(max(0, end - MAX_WORD), end):
            if _is_english_word(word := letters[start:end]):
                scores.append(best[start] + zipf(word, "en") - MAX_ZIPF)
        best.append(max(scores))
    return best[-1]


def _is_english_word(word: str) -> bool:
    """The list also has single letters and abbreviations, from which any text could be built."""
    if len(word) == 1:
        return word in "ai"
    return zipf(word, "en") >= MIN_PART_ZIPF.get(len(word), LISTED_ZIPF)
