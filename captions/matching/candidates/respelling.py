"""Finds characters that spell other characters: 贝者 for 赌, ㅂr for ㅂㅏ, whssk for 존나."""

import re
from collections.abc import Iterator
from itertools import compress
from operator import add
from typing import NamedTuple

from captions.matching.spelling import chinese, components, korean, vocabulary
from captions.matching.spelling.folding import SPELLING
from captions.matching.values import Reason

# What writers use for a jamo because it has that shape. Unicode's list of look-alikes has none of these.
_CONSONANT_SHAPES = dict(zip("7LC2口人入^ΛA0OoE", "ㄱㄴㄷㄹㅁㅅㅅㅅㅅㅅㅇㅇㅇㅌ", strict=True))
_VOWEL_SHAPES = dict(zip("rFHlIi1|!丨卜", "ㅏㅑㅐㅣㅣㅣㅣㅣㅣㅣㅏ", strict=True))
_SHAPES = _CONSONANT_SHAPES | _VOWEL_SHAPES | {"^^": "ㅆ" + korean.PADDING}
_DRAWN_SYLLABLE = re.compile(
    rf"(\^\^|[{korean.CONSONANTS}{''.join(_CONSONANT_SHAPES)}])([ㅏ-ㅣ{''.join(_VOWEL_SHAPES)}])"
)
_SHAPE = re.compile(f"[A-Za-z{''.join(_SHAPES)}]")
_HANGUL = re.compile("[가-힣ㄱ-ㅣ]")
_LATIN_IN_KOREAN = re.compile("[A-Za-z](?:(?<=[가-힣].)[A-Za-z]{0,5}\\b|(?<![A-Za-z].)[A-Za-z]{0,5}(?=[가-힣]))", re.A)
# Two syllables or more, on the standard two-set keyboard.
_TYPED_WORD = re.compile(r"(?:[{0}]{{1,3}}[{1}]{{1,2}}){{2,}}[{0}]{{0,2}}".format(*korean.KEYS))


class Respelling(NamedTuple):
    """The text from the index `start` may be read as `text`, which has the same length."""

    start: int
    text: str
    reason: Reason

    def apply(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.start + len(self.text) :]


def respell_typed_korean(word: re.Match[str]) -> list[Respelling]:
    """For a run of Latin letters that is no English word."""
    if not _TYPED_WORD.fullmatch(word[0]):
        return []
    return [Respelling(n, korean.KEYBOARD[key], Reason.KEYBOARD) for n, key in enumerate(word[0], word.start())]


def respell_chinese_and_korean(text: str, wanted: set[str]) -> list[Respelling]:
    """To save time, components are joined only into the `wanted` characters."""
    found: list[Respelling] = []
    if _SHAPE.search(text) and _HANGUL.search(text):
        found += _korean(text)
    if chinese.HAN.search(text):
        found += _joined_components(text, wanted)
    return found


def _korean(text: str) -> Iterator[Respelling]:
    for syllable in _DRAWN_SYLLABLE.finditer(text):
        # Two shapes without a jamo, as in 7r입, count only beside Hangul. Two digits are a number.
        if not syllable[0].isdigit() and _HANGUL.search(text, max(0, syllable.start() - 1), syllable.end() + 1):
            for group in 1, 2:
                if syllable[group] in _SHAPES:
                    yield Respelling(syllable.start(group), _SHAPES[syllable[group]], Reason.LOOK_ALIKE)
    for latin in _LATIN_IN_KOREAN.finditer(text):
        for spoken in korean.from_latin(latin[0]):
            yield Respelling(latin.start(), spoken.ljust(len(latin[0]), korean.PADDING), Reason.NEAR_SOUND)


def _joined_components(text: str, wanted: set[str]) -> Iterator[Respelling]:
    joined = components.joined()
    pairs = list(map(add, text, text[1:]))
    for index, pair in compress(enumerate(pairs), map(joined.__contains__, pairs)):
        # A component that makes an ordinary word with either neighbour is meant as itself.
        if not any(vocabulary.zipf(word, "zh") for word in pairs[max(0, index - 1) : index + 2]):
            for character in joined[pair]:
                if SPELLING[ord(character)] in wanted:
                    yield Respelling(index, character + korean.PADDING, Reason.PARTS)
