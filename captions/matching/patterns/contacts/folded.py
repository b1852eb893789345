"""The plain form of a text, in which contacts are looked for."""

from bisect import bisect_left, bisect_right
from functools import cached_property

from captions.matching.spelling.folding import SURFACE, FoldingTable, Glyph, Kind, fold
from captions.matching.spelling.vocabulary import zipf
from captions.matching.values import Reason

# Once in a million words. A rarer word is as likely the name of a site or an account.
WORD_ZIPF = 3.0
# In characters: how far before a contact a word such as "call" or "order" may start.
LABEL_REACH = 32
LOOK_ALIKE = frozenset([Reason.LOOK_ALIKE])


def _plain(glyph: Glyph) -> str:
    character = glyph.character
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

    def look_alike_reason(self, start: int, end: int) -> frozenset[Reason]:
        """`LOOK_ALIKE` if a letter here is written in another script or with an accent, and otherwise empty."""
        glyphs = map(fold, self.written(start, end))
        differs = any(glyph.kind is Kind.LETTER and glyph.small != glyph.plain for glyph in glyphs)
        return LOOK_ALIKE if differs else frozenset()


def is_word(text: str) -> bool:
    return text.isalpha() and zipf(text, "en") >= WORD_ZIPF
