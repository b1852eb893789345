"""The places in a text that can be read in more than one way, such as a digit that may be a letter or filler."""

import re
from collections.abc import Mapping
from string import ascii_lowercase

from ahocorasick_rs import AhoCorasick

from captions.matching.spelling import chinese, components, korean, vocabulary
from captions.matching.spelling.folding import MASKS, SPELLING, SUBSTITUTES, SURFACE, FoldingTable, Glyph, Kind, sounds

DOT_WORDS = "dot|点|닷"

_LETTER_KEYS = {
    symbol: tuple(dict.fromkeys(SPELLING[ord(letter)] for letter in letters))
    for symbol, letters in (SUBSTITUTES | dict.fromkeys(MASKS, ascii_lowercase)).items()
}
_LONG_VOWELS = "아어오우으이애에"
_SAME_VOWEL = "|".join(f"(?<=[{korean.with_vowel(vowel)}]{vowel})" for vowel in _LONG_VOWELS)
_AMBIGUOUS = re.compile(
    # A longer run of digits is a number.
    r"(?P<digits>[0-9](?<![0-9]{2})[0-9]{0,3}(?![0-9]))"
    rf"|(?P<symbol>[{re.escape(''.join(symbol for symbol in SUBSTITUTES if not symbol.isdigit()))}]"
    # A mask hides a few letters inside a word. Anywhere else, or after every letter, it is decoration.
    rf"|[{MASKS}](?<=[a-z].)[{MASKS}]{{0,2}}(?=[a-z])(?!.[{MASKS}].[{MASKS}]))"
    # A doubled consonant is laughter or the like, and one before a vowel is not cut off.
    rf"|(?P<consonant>[{korean.CONSONANTS}])(?<!(?P=consonant){{2}})(?!(?P=consonant)|\0*[ㅏ-ㅣ])"
    rf"|(?P<stretched>[a-z])(?P=stretched){{2,}}|(?:{DOT_WORDS})(?=[ )\]]*[a-z])"
    # After a whole syllable, this vowel is a dash.
    r"|ㅡ(?<=[가-힣ㅡ]ㅡ)"
    # A vowel that is written twice only makes the first longer, as in 씨이발.
    rf"|[{_LONG_VOWELS}](?=[가-힣])(?:{_SAME_VOWEL})"
)
# Every match of _AMBIGUOUS has one of these. Most ordinary lines have none, and this search is several times faster.
_TRIGGERS = AhoCorasick(
    [
        *_LETTER_KEYS,
        *korean.CONSONANTS,
        *(letter * 3 for letter in ascii_lowercase),
        *DOT_WORDS.split("|"),
        "ㅡ",
        *(syllable + vowel for vowel in _LONG_VOWELS for syllable in korean.with_vowel(vowel)),
    ]
)
# Without one of these in the text, no digit or symbol stands for a letter.
_LATIN = re.compile("[a-z@$]")
# Flags and blood types are made of letters, which may be meant as such or as emoji.
_LETTER_EMOJI = re.compile("[\U0001f170-\U0001f1ff]")


def choices(text: str, syllables: Mapping[str, tuple[str, ...]]) -> dict[int, tuple[str, ...]]:
    """The other keys that characters may have, by index. An empty key skips the character.

    `syllables` has the keys of the Korean syllables that a consonant may stand for.
    """
    found: dict[int, tuple[str, ...]] = {}
    if not text.isascii():
        for match in _LETTER_EMOJI.finditer(text):
            found[match.start()] = ("",)
    surface = text.translate(SURFACE)
    if not _TRIGGERS.find_matches_as_indexes(surface):
        return found
    latin = _LATIN.search(surface)
    for match in _AMBIGUOUS.finditer(surface):
        for index in range(*match.span()):
            letters = _LETTER_KEYS.get(surface[index], ()) if latin else ()
            if match["consonant"]:
                found[index] = syllables.get(surface[index], ())
            elif not match["symbol"]:
                found[index] = ("", *letters)
            elif letters:
                found[index] = letters
    return found


def sound_choices(text: str) -> dict[int, str]:
    """The other keys by sound of characters that ordinary text does not use, by index, with spaces between them."""
    if not text.translate(_OTHER_SOUNDS):
        return {}
    return {index: keys for index, code in enumerate(map(ord, text)) if (keys := _OTHER_SOUNDS[code])}


def _other_sounds(glyph: Glyph) -> str:
    character = glyph.character
    if korean.is_syllable(character) and character not in vocabulary.usual_syllables():
        return " ".join(korean.distorted_from(character))
    # A reader who does not know 洊 reads the 存 in it.
    if glyph.kind is Kind.HAN and chinese.is_unusual(glyph.plain):
        body = components.body(glyph.plain)
        if len(body) == 1 and sounds(body)[0] != sounds(character)[0]:
            return sounds(body)[0]
    return ""


_OTHER_SOUNDS = FoldingTable(_other_sounds)
