"""The one pipeline that folds a character of a term or of a text to its plain form, and on to its search key."""

import unicodedata
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex
from anyascii import anyascii
from confusable_homoglyphs.confusables import confusables_data

from captions.matching.spelling import chinese, components, korean
from captions.matching.values import Reason

# The letters that a digit or symbol may stand for. This is a habit of writers, which Unicode does not record.
SUBSTITUTES = {
    **{"0": "o", "1": "il", "2": "z", "3": "e", "4": "a", "5": "s", "6": "bg", "7": "t", "8": "b", "9": "g"},
    **{"@": "ao", "$": "s", "!": "il", "¡": "i", "|": "il", "+": "t", "€": "e", "£": "el", "¢": "c", "¥": "y"},
    **{"₿": "b", "©": "c", "®": "r", "§": "s"},
}
MASKS = "*#"

# Plain letters that pass for each other share a key. Whether one may stand for the other depends on the term.
_SHAPES = str.maketrans({"l": "i", "u": "v", "w": "vv", "m": "rn", " ": ""})


class Kind(Enum):
    LETTER = auto()  # Of a script that puts spaces between words, Korean aside
    DIGIT = auto()
    HAN = auto()  # With the other scripts that have no spaces
    HANGUL = auto()
    SPACE = auto()
    SYMBOL = auto()
    INVISIBLE = auto()  # With the marks that sit on another character


# The first that fits wins. Lone strokes and the Korean middle dot are letters to Unicode, but decoration to writers.
_KINDS = [
    (Kind.SPACE, regex.compile(r"[\s\u3164\uffa0\u2800]")),
    (Kind.INVISIBLE, regex.compile(r"[\p{M}\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]")),
    (Kind.SYMBOL, regex.compile(r"[丶丨丿灬ㆍ\u119e\p{Lm}]|[^\p{L}\p{Nd}〇]")),
    (Kind.DIGIT, regex.compile(r"\p{Nd}")),
    (Kind.HANGUL, regex.compile(r"\p{Hangul}")),
    (Kind.HAN, regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Thai}]")),
    (Kind.LETTER, regex.compile(r"\p{L}")),
]
_ACCENTS = regex.compile(r"\p{M}")
_LATIN_NAME = regex.compile(r"LATIN (\w+ )*LETTER|REGIONAL INDICATOR")


class Glyph(NamedTuple):
    """A character after each step of folding. Spaces, symbols and invisible characters have an empty key."""

    kind: Kind
    character: str
    narrow: str
    small: str
    unaccented: str
    plain: str
    key: str

    @property
    def steps(self) -> tuple[str, ...]:
        return self.character, self.narrow, self.small, self.unaccented, self.plain


def _kind(character: str) -> Kind:
    return next((kind for kind, pattern in _KINDS if pattern.match(character)), Kind.SYMBOL)


def _narrow(character: str) -> str:
    narrow = unicodedata.normalize("NFKC", character)
    # ⒜ and ⒈ are a letter and a digit, but ™, ½ and ㈜ are signs that only spell out as several.
    bare = narrow.strip("().") or narrow
    if len(bare) > 1 and not character.isalpha():
        return character
    return str(unicodedata.digit(character)) if character.isdigit() else bare.strip() or character


def _latin(character: str) -> str:
    """The ASCII letter that a character looks like, if any."""
    if _LATIN_NAME.search(unicodedata.name(character, "")):
        spelled = anyascii(character).strip(":").lower()
        if spelled.isalpha() and (len(spelled) == 1 or character in "æœÆŒ"):
            return spelled
    if _kind(character) is Kind.LETTER:
        # Small Cyrillic letters such as т and к look like Latin capitals, as their own capitals do.
        for form in character, character.lower(), character.upper():
            for twin in confusables_data.get(form, ()):
                letter = _ACCENTS.sub("", twin["c"])
                if len(letter) == 1 and letter.isascii() and letter.isalpha():
                    return "i" if letter == "l" and form.isupper() else letter.lower()
    return ""


@cache
def fold(character: str) -> Glyph:
    narrow = character if _kind(character) in (Kind.SPACE, Kind.INVISIBLE) else _narrow(character)
    kind = _kind(narrow[0])
    small = unaccented = plain = narrow.casefold()
    if kind is Kind.HANGUL:
        plain = "".join(map(korean.spell, narrow))
    elif kind is Kind.HAN:
        plain = chinese.simplify(narrow)
    elif kind in (Kind.LETTER, Kind.SYMBOL):
        cased = _ACCENTS.sub("", unicodedata.normalize("NFD", narrow)) if kind is Kind.LETTER else narrow
        unaccented = plain = cased.casefold()
        if not plain.isascii() and len(cased) == 1 and (latin := _latin(cased)):
            kind, plain = Kind.LETTER, latin
    key = "" if kind in (Kind.SPACE, Kind.SYMBOL, Kind.INVISIBLE) else plain.translate(_SHAPES)
    return Glyph(kind, character, narrow, small, unaccented, plain, key)


def differences(one: Glyph, other: Glyph) -> set[Reason]:
    """The steps of folding that make two characters with the same plain form equal."""
    last = {Kind.HAN: Reason.TRADITIONAL, Kind.HANGUL: Reason.JAMO}.get(one.kind, Reason.LOOK_ALIKE)
    reasons = [Reason.WIDTH, Reason.CASE, Reason.ACCENT, last]
    found = set()
    for reason, (a, next_a), (b, next_b) in zip(reasons, pairwise(one.steps), pairwise(other.steps), strict=True):
        changes_only_one = (a == next_a) != (b == next_b)
        if a != b and (next_a == next_b or changes_only_one):
            found.add(reason)
    return found


class FoldingTable(dict[int, str]):
    """A table for `str.translate` that folds each character when it is first met."""

    def __init__(self, entry: Callable[[Glyph], str]) -> None:
        self._entry = entry
        self._length = cache(lambda character: len(self[ord(character)]))

    def __missing__(self, code: int) -> str:
        self[code] = entry = self._entry(fold(chr(code)))
        return entry

    def offsets(self, text: str) -> list[int]:
        """Where each character of the text starts in its translation, and where the last one ends."""
        return list(accumulate(map(self._length, text), initial=0))


def pinyin_key(reading: str) -> str:
    return reading.translate(_SHAPES)


@cache
def sounds(character: str) -> tuple[str, ...]:
    """A character's keys by sound, commonest first. What has no known sound keeps its usual key."""
    glyph = fold(character)
    if korean.is_syllable(character):
        return (korean.sound(character),)
    readings = chinese.readings(glyph.plain) if glyph.kind in (Kind.HAN, Kind.DIGIT) else ()
    return tuple(map(pinyin_key, readings)) or (glyph.key,)


def _surface(glyph: Glyph) -> str:
    if glyph.kind is Kind.INVISIBLE:
        return "\0"
    if glyph.kind is Kind.SPACE:
        return " "
    return glyph.narrow[0] if korean.is_syllable(glyph.narrow) else glyph.plain[0]


SPELLING = FoldingTable(lambda glyph: glyph.key)
SOUND = FoldingTable(lambda glyph: sounds(glyph.character)[0])
SHAPE = FoldingTable(lambda glyph: components.shape(glyph.plain) if glyph.kind is Kind.HAN else glyph.key)
# Everything that can be seen, for comparing symbols.
VISIBLE = FoldingTable(lambda glyph: {Kind.INVISIBLE: "", Kind.SPACE: " "}.get(glyph.kind, glyph.plain))
# One character for each character, so that a pattern can run over the result and give places in the original.
SURFACE = FoldingTable(_surface)
