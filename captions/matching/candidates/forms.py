"""The ways in which a term may be written, each of which gets a key in the index."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

from captions.matching.spelling import chinese, korean, numerals
from captions.matching.spelling.folding import (
    SHAPE,
    SOUND,
    SPELLING,
    VISIBLE,
    FoldingTable,
    Glyph,
    Kind,
    fold,
    pinyin_key,
    sounds,
)
from captions.matching.values import Reason, Term

# In Korean syllables or Chinese characters. Terms up to this size occur inside and across ordinary words.
SHORT_CJK_TERM = 2
# In keys for each term. It bounds the index when a long term has many characters with several readings.
MAX_PRONUNCIATIONS = 8

# One letter for each Chinese character or Korean syllable, to count them.
_SCRIPTS = FoldingTable(
    lambda glyph: "c" if glyph.kind is Kind.HAN else "k" if korean.is_syllable(glyph.character) else ""
)
_SPACED_SPELLING = FoldingTable(lambda glyph: glyph.key + " ")
_SPACED_SOUND = FoldingTable(lambda glyph: SOUND[ord(glyph.character)] + " ")
_SPACED_SHAPE = FoldingTable(lambda glyph: SHAPE[ord(glyph.character)] + " ")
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
    """A term written as `text`, for a `reason`. By sound or shape, `keys` has the key of each letter, spaced."""

    term: Term
    text: str
    reason: Reason | None = None
    keys: str = ""


class FormLayout(NamedTuple):
    """A form's letters, and the spaces and symbols before each of them and after the last."""

    letters: list[Glyph]
    gaps: list[str]
    domain: bool
    lead: int  # Characters before the first letter


@lru_cache(maxsize=10_000)
def layout(text: str) -> FormLayout:
    letters, gaps = [], [""]
    for character in text:
        if (glyph := fold(character)).key:
            letters.append(glyph)
            gaps.append("")
        else:
            gaps[-1] += VISIBLE[ord(character)]
    return FormLayout(letters, gaps, bool(_DOMAIN.fullmatch(text)), text.index(letters[0].character))


def spelled_forms(term: Term, text: str) -> Iterator[Form]:
    if "." in text and (domain := _DOMAIN.fullmatch(text.rstrip("./"))):
        # The scheme and "www." are often left out, and name the same site.
        yield from (Form(term, form) for form in dict.fromkeys(domain.group(0, 1, 2)))
        return
    if not term.exact and not text[-1].isalnum():
        text = _CLOSING_PUNCTUATION.sub("", text)
    yield Form(term, text)
    scripts = "" if text.isascii() else text.translate(_SCRIPTS)
    if scripts:
        yield from (Form(term, other, Reason.NUMERAL) for other in numerals.other_spellings(text, "k" in scripts))
    if scripts.count("c") > SHORT_CJK_TERM:
        regional = chinese.in_taiwan(text.translate(VISIBLE))
        if regional.translate(SPELLING) != text.translate(SPELLING):
            yield Form(term, regional, Reason.TRADITIONAL)
    if last := _LAST_WORD.search(text, len(text) - 3):
        for ending in _plural_endings(last[0]):
            yield Form(term, text[: last.start()] + ending, Reason.PLURAL)
        # A single word without its s is too often another word, as with "news".
        if " " in text and text[-1] in "sS":
            for plural, singular in _SINGULARS:
                if match := plural.search(text, last.start()):
                    yield Form(term, text[: match.start()] + singular, Reason.PLURAL)


@lru_cache(maxsize=10_000)
def _plural_endings(ending: str) -> tuple[str, ...]:
    """What the last three characters of a term may become in the plural."""
    return tuple(
        ending[: match.start()] + plural for singular, plural in _PLURALS if (match := singular.search(ending))
    )


def spoken_forms(form: Form) -> list[Form]:
    """The form by the sound of its Chinese characters or Korean syllables."""
    scripts = form.text.translate(_SCRIPTS)
    if len(scripts) < SHORT_CJK_TERM:
        return []
    if "c" not in scripts:
        return [Form(form.term, form.text, form.reason, form.text.translate(_SPACED_SOUND))]
    letters = [character for character in form.text if SPELLING[ord(character)]]
    pronunciations = list(islice(product(*map(sounds, letters)), MAX_PRONUNCIATIONS))
    if len(scripts) > SHORT_CJK_TERM:
        usual = pronunciations[0]
        for number, letter in enumerate(letters):
            for near in _near_sounds(letter):
                pronunciations.append((*usual[:number], near, *usual[number + 1 :]))
    return [Form(form.term, form.text, form.reason, " ".join(keys)) for keys in pronunciations[:MAX_PRONUNCIATIONS]]


@cache
def _near_sounds(character: str) -> tuple[str, ...]:
    return tuple(map(pinyin_key, chinese.near_readings(fold(character).plain)))


def distorted_forms(form: Form) -> list[Form]:
    """The spellings of a short Korean term with one syllable distorted, such as 빙신 for 병신."""
    if len(form.text) != SHORT_CJK_TERM or not all(map(korean.is_syllable, form.text)):
        return []
    first, last = form.text[0], form.text[1]
    texts = [f"{other}{last}" for other in korean.distortions(first)]
    texts += [f"{first}{other}" for other in korean.distortions(last)]
    return [Form(form.term, form.text, form.reason, text.translate(_SPACED_SPELLING)) for text in texts]


def shaped_forms(form: Form) -> list[Form]:
    """The form by the shape of its Chinese characters."""
    if form.text.translate(_SCRIPTS).count("c") < SHORT_CJK_TERM:
        return []
    return [Form(form.term, form.text, form.reason, form.text.translate(_SPACED_SHAPE))]
