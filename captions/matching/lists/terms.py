"""Turns the cells of a list into its terms, within the limits."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

MAX_BYTES = 50 * 1024 * 1024
MAX_TERMS = 1_000_000
# In characters. No caption is longer, so a longer cell is prose, or terms with a separator that was not recognised.
MAX_TERM_LENGTH = 200

_INVISIBLE = "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\xad"
# Control characters other than white space, and halves of characters. No database takes them all.
_UNSTORABLE = re.compile("[\\0-\\x08\\x0e-\\x1b\\x7f\\ud800-\\udfff]")
# A spreadsheet would run such a cell as a formula, so exports put an apostrophe before it.
_GUARDED = re.compile(r"'[=+\-@＝＋－＠﹦﹢﹣﹫]")


class ListError(ValueError):
    """A list cannot be read. The message names the cause."""


class ParsedList(NamedTuple):
    """The terms in their order, how many were given again, and how many rows held none (blank, title or header)."""

    terms: list[str]
    repeats: int
    skipped: int


def clean(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_UNSTORABLE.sub("", cell).split()).strip(_INVISIBLE + " "))


def identity(term: str) -> str:
    """What two spellings of a term share if they differ only in letter case, width or the kind of space."""
    return unicodedata.normalize("NFKC", clean(term)).casefold()


def check_count(count: int, slack: int = 0) -> None:
    """Refuse too many terms. A count of rows may be higher by `slack`, for the title and header."""
    if count > MAX_TERMS + slack:
        raise ListError(f"The list has more than {MAX_TERMS:,} terms. Split it into several.")


def collect(cells: Iterable[str]) -> ParsedList:
    """Gather the terms. An empty cell stands for a row that was skipped."""
    cells = list(cells)
    filled = list(filter(None, cells))
    check_count(len(filled))
    terms: dict[str, str] = {}
    count = 0
    for term in filter(None, map(clean, filled)):
        if _GUARDED.match(term):
            term = term[1:]
        if len(term) > MAX_TERM_LENGTH:
            raise ListError(f"“{term[:30]}…” is longer than {MAX_TERM_LENGTH} characters. Put one term on each line.")
        terms.setdefault(identity(term), term)
        count += 1
    return ParsedList(list(terms.values()), count - len(terms), len(cells) - count)
