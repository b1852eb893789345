"""The ways in which a term may be written, each of which gets a key in the index."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from captions.matching import chinese
from captions.matching.folding import SPELLING, VISIBLE, Glyph, Kind, fold, sounds
from captions.matching.values import Reason, Term

# In characters. Shorter terms sound like ordinary words all the time.
MIN_HOMOPHONE = 3
# In keys for each term. It bounds the index when a long term has many characters with several readings.
MAX_PRONUNCIATIONS = 8

_PLUS = re.compile(r"(?<=[^\W_])[+＋](?=[^\W_])")
_DOMAIN = re.compile(r"(?:https?://)?((?:www\.)?((?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]+(?::\d+)?(?:/\S*)?))", re.IGNORECASE)
_CLOSING_PUNCTUATION = re.compile(r"(?<=[^\W\d_]{2})[.!?。！？]+$")
# With fewer letters, an s makes another word: his, has, its.
_LAST_WORD = re.compile(r"(?:[a-z]| )[a-z]{2}$", re.IGNORECASE)
_PLURALS = [
    (re.compile(ending + "$", re.IGNORECASE), plural)
    for ending, plural in [
        ("(?<![sxz])(?<![cs]h)", "s"),
        ("(?:(?<=[sxzo])|(?<=[cs]h))", "es"),
        ("(?<=[^aeiou])y", "ies"),
        ("(?:(?<=[la])f|(?<=i)fe)", "ves"),
        ("(?<=m)an", "en"),
    ]
]
_SINGULARS = [
    (re.compile(rf"(?<=[a-z]{{3}}){ending}$", re.IGNORECASE), singular)
    for ending, singular in [("(?<![siu])s", ""), ("(?<=[sxzh])es", ""), ("ies", "y")]
]


class Form(NamedTuple):
    """A term written as `text`, for a `reason`. In a form by pinyin, `sounds` has the key of each letter."""

    term: Term
    text: str
    reason: Reason | None = None
    sounds: tuple[str, ...] = ()


class Layout(NamedTuple):
    """A form's letters, and the spaces and symbols before each of them and after the last."""

    letters: list[Glyph]
    gaps: list[str]
    domain: bool
    lead: int  # Characters before the first letter


@lru_cache(maxsize=10_000)
def layout(text: str) -> Layout:
    letters, gaps = [], [""]
    for character in text:
        if (glyph := fold(character)).key:
            letters.append(glyph)
            gaps.append("")
        else:
            gaps[-1] += VISIBLE[ord(character)]
    return Layout(letters, gaps, bool(_DOMAIN.fullmatch(text)), text.index(letters[0].steps[0]))


def parts(term: Term) -> list[Term]:
    """What must all be there for a term to count: a and b for `a+b`, and otherwise the term itself."""
    return [Term(text, term.exact) for text in dict.fromkeys(_PLUS.split(term.text))]


def _is_long_chinese(text: str) -> bool:
    return not text.isascii() and sum(fold(character).kind is Kind.HAN for character in text) >= MIN_HOMOPHONE


def spelled_forms(term: Term, text: str) -> Iterator[Form]:
    if domain := _DOMAIN.fullmatch(text.rstrip("./")):
        # The scheme and "www." are often left out, and name the same site.
        yield from (Form(term, form) for form in dict.fromkeys(domain.group(0, 1, 2)))
        return
    if not term.exact:
        text = _CLOSING_PUNCTUATION.sub("", text)
    yield Form(term, text)
    if _is_long_chinese(text):
        regional = chinese.in_taiwan(text.translate(VISIBLE))
        if regional.translate(SPELLING) != text.translate(SPELLING):
            yield Form(term, regional, Reason.TRADITIONAL)
    if last := _LAST_WORD.search(text):
        # A single word without its s is too often another word, as with "news".
        for ending, other in _PLURALS + (_SINGULARS if " " in text else []):
            if match := ending.search(text, last.start()):
                yield Form(term, text[: match.start()] + other, Reason.PLURAL)


def spoken_forms(term: Term, text: str) -> Iterator[Form]:
    if not term.exact and _is_long_chinese(text):
        text = _CLOSING_PUNCTUATION.sub("", text)
        letters = [glyph for glyph in map(fold, text) if glyph.key]
        for pronunciation in islice(product(*map(sounds, letters)), MAX_PRONUNCIATIONS):
            yield Form(term, text, sounds=pronunciation)
