"""What the finders of contacts read, and what they return."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

from captions.matching.spelling.folding import SURFACE, FoldingTable, Glyph, Kind, fold
from captions.matching.spelling.vocabulary import zipf
from captions.matching.values import Reason

# Once in a million words. A rarer word is as likely the name of a site or an account.
WORD_ZIPF = 3.0
LOOK_ALIKE = frozenset([Reason.LOOK_ALIKE])


class Contact(NamedTuple):
    """A contact at `[start:end]` of a folded text.

    `pattern` is empty where only a listed value can tell that it is a contact, as with a bare row of digits.
    `keys` are what a list may hold to match it, such as its domain and each ending of that domain.
    """

    pattern: str
    start: int
    end: int
    value: str
    keys: tuple[str, ...]
    likely: bool = False
    reasons: frozenset[Reason] = frozenset()


def _plain(glyph: Glyph) -> str:
    character = glyph.steps[0]
    if character == "\n":
        return character
    return "" if glyph.kind is Kind.INVISIBLE else SURFACE[ord(character)]


# In lower case, narrow and simplified, without accents or invisible characters.
PLAIN = FoldingTable(_plain)


class Folded:
    """A text in plain characters, with the way back to the original."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = original.translate(PLAIN)

    @cached_property
    def _offsets(self) -> list[int]:
        return PLAIN.offsets(self.original)

    def span(self, start: int, end: int) -> tuple[int, int]:
        return bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)

    def written(self, start: int, end: int) -> str:
        return self.original[slice(*self.span(start, end))]

    def disguise(self, start: int, end: int) -> frozenset[Reason]:
        """Says so if a Latin letter stands here for a letter of another script, or for one with an accent."""
        glyphs = map(fold, self.written(start, end))
        differs = any(glyph.kind is Kind.LETTER and glyph.steps[2] != glyph.plain for glyph in glyphs)
        return LOOK_ALIKE if differs else frozenset()


def is_word(text: str) -> bool:
    return text.isalpha() and zipf(text, "en") >= WORD_ZIPF
