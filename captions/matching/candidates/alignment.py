"""Aligns a term with the text that has its key, and names each difference between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from captions.matching.candidates.choices import DOT_WORDS
from captions.matching.candidates.forms import Form, FormLayout, layout
from captions.matching.candidates.respelling import Respelling
from captions.matching.spelling import chinese, components, korean, vocabulary
from captions.matching.spelling.folding import MASKS, SUBSTITUTES, VISIBLE, Kind, differences, fold
from captions.matching.values import Reason

# In letters. Below it, one plain letter for another makes another word: fail and fall, corn and com.
MIN_FOR_SIMILAR_SHAPES = 7
# In letters. Up to this size a term may also be an abbreviation, a unit or the name of a product.
TINY_TERM = 3
# In letters. A term this long does not occur by chance, whatever stands between its letters.
LONG_TERM = 8

REPLACEMENTS = frozenset([Reason.HOMOPHONE, Reason.NEAR_SOUND, Reason.LOOK_ALIKE])

_CJK = (Kind.HAN, Kind.HANGUL)
# What only joins the words of a term, and may be lost or changed. Its other symbols must be in the text.
_JOINERS = " -‐–—_'’‘.,:;?·、。…\"“”"
_DOT = re.compile(f"{DOT_WORDS}|[。·]")
_SIMILAR = str.maketrans({"l": "i", "w": "vv", "m": "rn"})


class Pair(NamedTuple):
    """Letters of the term, and the characters that stand for them, the first of which is at the index `place`."""

    wanted: str
    written: str
    place: int


class Cut(NamedTuple):
    """Visible `filler` that was put in at `text[start:end]`, where the term has a gap of its own or has none."""

    start: int
    end: int
    filler: str
    at_own_gap: bool


@dataclass(slots=True)
class Alignment:
    """A term that stands at `text[start:end]`."""

    text: str
    form: Form
    layout: FormLayout
    start: int
    end: int
    reasons: set[Reason] = field(default_factory=set)
    changes: list[tuple[Pair, Reason]] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    respellings: Sequence[Respelling] = ()  # `text` has them already.

    @property
    def size(self) -> int:
        return len(self.layout.letters)

    @property
    def spelled_out(self) -> bool:
        """Whether every letter stands alone, which ordinary writing never does."""
        inserted = sum(not cut.at_own_gap for cut in self.cuts)
        own = sum(map(bool, self.layout.gaps[1:-1]))
        return self.size > 2 and inserted + own >= self.size - 1

    def changed(self, reason: Reason) -> list[Pair]:
        return [pair for pair, why in self.changes if why is reason]

    def replaced(self) -> list[Pair]:
        """The Chinese characters and Korean syllables that are written as others of a like sound or shape."""
        pairs = [pair for pair, why in self.changes if why in REPLACEMENTS and fold(pair.wanted[0]).kind in _CJK]
        return list(dict.fromkeys(pairs))

    def pieces(self) -> list[str]:
        """What stands between the cuts, in plain form."""
        edges = [self.start, *(edge for cut in self.cuts for edge in (cut.start, cut.end)), self.end]
        return [self.text[a:b].translate(VISIBLE) for a, b in zip(edges[::2], edges[1::2], strict=True)]


def align(text: str, form: Form, places: Sequence[int]) -> Alignment | None:
    """None if the text only shares the term's key, and cannot be read as the term."""
    found = Alignment(text, form, layout(form.text), places[0], places[-1] + 1)
    start = found.start - found.layout.lead
    if start >= 0 and found.end <= start + len(form.text) and text.startswith(form.text, start):
        found.start, found.end = start, start + len(form.text)
    else:
        own_gaps = {}
        for number, pair in _pairs(found, places):
            own_gaps[pair.place] = found.layout.gaps[number]
            if pair.wanted != pair.written and not _compare(found, pair):
                return None
        for before, after in pairwise(dict.fromkeys(places)):
            own = own_gaps.get(after, "")
            if (own or after > before + 1) and not _compare_gap(found, before + 1, after, own):
                return None
        if not _take_symbols(found):
            return None
    found.end = past_marks(text, found.end)
    if form.reason:
        found.reasons.add(form.reason)
    return found


def past_marks(text: str, end: int) -> int:
    """Move the end of a span past the accents and skin tones that sit on its last character."""
    while end < len(text) and fold(text[end]).kind is Kind.INVISIBLE and text[end].isprintable():
        end += 1
    return end


def _pairs(found: Alignment, places: Sequence[int]) -> Iterator[tuple[int, Pair]]:
    """The shortest runs of the term and of the text that cover the same part of the key, by the term's letter."""
    letters = found.layout.letters
    first = start = end = 0
    for number, key in enumerate(found.form.keys.split() or [letter.key for letter in letters], 1):
        end += len(key)
        if end == len(places) or places[end] != places[end - 1]:
            wanted = "".join([letter.character for letter in letters[first:number]])
            written = "".join([found.text[index] for index in dict.fromkeys(places[start:end])])
            yield first, Pair(wanted, written, places[start])
            first, start = number, end


def _compare(found: Alignment, pair: Pair) -> bool:
    reasons = _explain(pair.wanted, pair.written)
    if reasons is None:
        if not _has_same_shape(found, pair):
            return False
        reasons = frozenset([Reason.LOOK_ALIKE])
    found.reasons |= reasons
    found.changes += [(pair, reason) for reason in reasons]
    return True


@lru_cache(maxsize=100_000)
def _explain(wanted: str, written: str) -> frozenset[Reason] | None:
    """Why characters of the text may stand for letters of the term wherever they are, or None if they may not."""
    letter, glyph = fold(wanted[0]), fold(written[0])
    plain = written.translate(VISIBLE)
    if wanted.translate(VISIBLE) == plain:
        if len(wanted) == len(written) == 1:
            return frozenset(differences(letter, glyph))
        if letter.kind is not Kind.HANGUL:
            return frozenset([Reason.LOOK_ALIKE])
        # 시바 and 십아 have jamo in common, but a syllable is only ever spelled by its own.
        return None if any(map(korean.is_syllable, wanted[1:] + written[1:])) else frozenset([Reason.JAMO])
    if len(wanted) > 1:
        return None
    if letter.kind is Kind.HAN:
        return _explain_chinese(letter.plain, plain)
    if korean.is_syllable(wanted) and len(written) == 1 and korean.is_syllable(written):
        made_up = written not in vocabulary.usual_syllables()
        near = korean.distorted_from(written) if made_up else [korean.sound(written)]
        is_near = korean.sound(wanted) in near or written in korean.distortions(wanted)
        return frozenset([Reason.NEAR_SOUND]) if is_near else None
    if korean.is_syllable(wanted) and plain == letter.plain[0]:
        return frozenset([Reason.INITIAL])
    if letter.kind is Kind.LETTER and (letter.plain in SUBSTITUTES.get(plain, "") or plain in MASKS):
        return frozenset([Reason.SUBSTITUTE])
    return None


def _explain_chinese(wanted: str, written: str) -> frozenset[Reason] | None:
    readings, reasons = {written, *chinese.readings(written)}, set()
    if not readings.isdisjoint(chinese.readings(wanted)):
        reasons.add(Reason.HOMOPHONE)
    elif fold(written[0]).kind is Kind.HAN and not readings.isdisjoint(chinese.near_readings(wanted)):
        reasons.add(Reason.NEAR_SOUND)
    if components.look_alike(wanted, written):
        reasons.add(Reason.LOOK_ALIKE)
    return frozenset(reasons) or None


def _has_same_shape(found: Alignment, pair: Pair) -> bool:
    """Whether one plain letter stands for another of the same shape."""
    wanted, written = pair.wanted.translate(VISIBLE), pair.written.translate(VISIBLE)
    if (wanted, written) == ("u", "v"):
        return found.size > TINY_TERM
    if wanted.translate(_SIMILAR) != written.translate(_SIMILAR):
        return False
    if found.size >= MIN_FOR_SIMILAR_SHAPES or written == "vv" or not pair.written.isascii():
        return True
    # A capital I among small letters reads as l, and a small l among capitals as I.
    rest = found.text[found.start : pair.place] + found.text[pair.place + 1 : found.end]
    if rest.isupper():
        return pair.written == "l"
    return pair.written == "I" and pair.place > found.start and not any(map(str.isupper, rest[1:].replace("I", "")))


def _compare_gap(found: Alignment, start: int, end: int, own: str) -> bool:
    """Compare what lies between two letters in the text with what lies between them in the term."""
    raw = found.text[start:end]
    gap = raw.translate(VISIBLE)
    if found.layout.domain:
        gap = _DOT.sub(".", gap)
    filler = gap
    for symbol in own:
        if symbol not in filler and (found.layout.domain or _is_needed(found, symbol, start)):
            return False
        filler = filler.replace(symbol, "", 1)
    if "\n" in raw:
        found.reasons.add(Reason.BROKEN)
    if own and len(gap) - len(filler) < len(own):
        found.reasons.add(Reason.LOST_SPACE)
    if own and not filler.strip():
        if not raw.isprintable() and not raw.isspace():
            found.reasons.add(Reason.INSERTED)
        if not found.layout.domain or gap == own:
            return True
    if filler:
        # A Latin letter is filler only if it repeats the one beside it.
        beside = (found.text[start - 1] + found.text[end]).translate(VISIBLE)
        if any(c.isalpha() and fold(c).kind is Kind.LETTER and fold(c).plain in set(filler) - set(beside) for c in raw):
            return False
        if not (filler.isalpha() and filler.isascii()):
            found.cuts.append(Cut(start, end, filler, bool(own)))
        if raw.strip(korean.PADDING) != "\n":
            found.reasons.add(Reason.INSERTED)
    elif marks := raw.strip(korean.PADDING):
        found.reasons.add(Reason.ACCENT if marks.isprintable() else Reason.INSERTED)
    return True


def _is_needed(found: Alignment, symbol: str, index: int) -> bool:
    """Whether a symbol inside a term is part of it, as in c++ and s&m, and does not only join its words."""
    return found.text[index - 1].isascii() if symbol == "!" else symbol not in _JOINERS


def _take_symbols(found: Alignment) -> bool:
    """Widen the span over the symbols that the term starts or ends with, if they are there."""
    text, gaps = found.text, found.layout.gaps
    for symbols, step in (gaps[0][::-1], -1), (gaps[-1], 1):
        index = found.start if step < 0 else found.end - 1
        for symbol in symbols.replace(" ", ""):
            index += step
            while 0 <= index < len(text) and not VISIBLE[ord(text[index])].strip():
                index += step
            if not (0 <= index < len(text) and VISIBLE[ord(text[index])] == symbol):
                return False
        found.start, found.end = min(found.start, index), max(found.end, index + 1)
    return True
