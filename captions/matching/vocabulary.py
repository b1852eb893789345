"""How common a word is in English, Korean or Chinese, on the Zipf scale: 3 is once in a million words."""

from functools import cache

from captions.matching import korean

# A word this frequent turns up in some innocent video every day.
EVERYDAY_ZIPF = 3.7


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq  # Slow to load, and few texts need it.

    return wordfreq.get_frequency_dict(language, "small")


def reaches(word: str, language: str, zipf: float) -> bool:
    return bool(_frequencies(language).get(word, 0) >= 10 ** (zipf - 9))


def is_everyday(word: str) -> bool:
    """The word must be in small letters or simplified characters."""
    language = "en" if word.isascii() else "ko" if korean.is_syllable(word[0]) else "zh"
    return reaches(word, language, EVERYDAY_ZIPF)
