"""What the libraries know of Chinese: simplified forms, pinyin, and where words begin and end."""

import re
from collections import defaultdict
from functools import cache
from itertools import accumulate

import rjieba
from anyascii import anyascii
from opencc import OpenCC

# In occurrences in jieba's corpus: about once in a million words.
COMMON_FREQUENCY = 70
# In the same unit. The dictionary's rarer entries are often no words at all, or misspelled ones such as 六和彩.
WORD_FREQUENCY = 10

HAN = re.compile("[\u4e00-\u9fff]")
# The pairs that many speakers do not tell apart, and that input methods offer as "fuzzy pinyin".
_FUZZY = [
    (re.compile(sound), other)
    for sound, other in [("(?<=^[zcs])h", ""), ("(?<=^[zcs])(?!h)", "h"), ("(?<=[ei]n)g", ""), ("(?<=[ei]n)$", "g")]
]
_NUMERALS = dict(zip("0123456789", "零一二三四五六七八九", strict=True))
_converter = cache(OpenCC)


def simplify(character: str) -> str:
    # The Hong Kong and Japanese tables also rewrite some everyday simplified characters, which GB 2312 lists.
    tables = ["t2s"] if character.encode("gb2312", "ignore") else ["hk2s", "jp2t", "t2s"]
    for table in tables:
        character = _converter(table).convert(character)
    return character


def in_taiwan(text: str) -> str:
    """A text in the characters and the vocabulary of Taiwan, where 网络 is 網路."""
    return str(_converter("s2twp").convert(text))


@cache
def _pinyin_tables() -> tuple[dict[int, str], dict[str, set[str]]]:
    """All readings of each code point, and the readings that each character has in words."""
    from pypinyin.constants import PHRASES_DICT, PINYIN_DICT  # Slow and large, and many processes never match.

    readings: defaultdict[str, set[str]] = defaultdict(set)
    for phrase, syllables in PHRASES_DICT.items():
        for character, syllable in zip(phrase, syllables, strict=False):
            readings[character].add(syllable[0])
    return PINYIN_DICT, readings


@cache
def readings(character: str) -> tuple[str, ...]:
    """The pinyin of a character or digit without tones, commonest first. Readings that no word uses are left out."""
    character = _NUMERALS.get(character, character)
    listed, in_words = _pinyin_tables()
    if len(character) != 1 or ord(character) not in listed:
        return ()
    commonest = listed[ord(character)].partition(",")[0]
    return tuple(dict.fromkeys(map(anyascii, [commonest, *sorted(in_words.get(character, ()))])))


@cache
def near_readings(character: str) -> tuple[str, ...]:
    """The pinyin that is one step from a character's commonest reading, such as zen and zheng for 真."""
    usual = readings(character)[:1]
    return tuple(sound.sub(other, reading) for reading in usual for sound, other in _FUZZY if sound.search(reading))


def is_unusual(character: str) -> bool:
    """Whether a simplified character is outside the 3,755 of GB 2312's first level, the everyday ones."""
    return not b"\xb0" <= character.encode("gb2312", "ignore") < b"\xd8"


def words(text: str) -> list[range]:
    """Where the words of a simplified text stand. What the dictionary lacks falls apart into single characters."""
    ends = list(accumulate(map(len, rjieba.cut(text, hmm=False))))
    return list(map(range, [0, *ends], ends))


def is_word(text: str) -> bool:
    return _frequency(text) >= WORD_FREQUENCY


def is_common(word: str) -> bool:
    return _frequency(word) >= COMMON_FREQUENCY


def _frequency(word: str) -> int:
    """How often a word of the dictionary occurs in jieba's corpus of 60 million words."""
    return int(rjieba.suggest_freq(word)) if word else 0
