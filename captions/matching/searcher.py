"""Finds single phrases in one text: looks up their keys, judges each candidate, and keeps the best for each place."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from captions.matching import korean
from captions.matching.alignment import align, past_marks
from captions.matching.boundaries import judge_boundaries
from captions.matching.certainty import Certainty
from captions.matching.choices import choices
from captions.matching.disguises import judge_disguise
from captions.matching.folding import SOUND, SPELLING, VISIBLE, Kind
from captions.matching.forms import Form, spelled_forms, spoken_forms
from captions.matching.index import Candidate, Forks, Index
from captions.matching.values import Reason, Term

# The reasons that leave a text saying exactly what the term says.
EXACT = frozenset([Reason.CASE, Reason.WIDTH, Reason.BROKEN, Reason.INSIDE_WORD])

# A text with its forks by spelling and by sound, and the keys begun by spelling and by sound.
Prepared = tuple[str, Forks, Forks]
OpenEnds = tuple[set[str], set[str]]

_PASS = ("", "")


class Occurrence(NamedTuple):
    phrase: Term
    start: int
    end: int
    reasons: frozenset[Reason] = frozenset()
    likely: bool = False


class Searcher:
    def __init__(self, phrases: Iterable[Term]) -> None:
        spelled: defaultdict[str, list[Form]] = defaultdict(list)
        spoken: defaultdict[str, list[Form]] = defaultdict(list)
        symbols: defaultdict[str, list[Term]] = defaultdict(list)
        characters: set[str] = set()
        for phrase in phrases:
            text = korean.compose(phrase.text.strip())
            characters.update(text)
            if text.translate(SPELLING):
                for form in spelled_forms(phrase, text):
                    spelled[form.text.translate(SPELLING)].append(form)
                for form in spoken_forms(phrase, text):
                    spoken["".join(form.sounds)].append(form)
            elif visible := text.translate(VISIBLE).strip():
                symbols[visible].append(phrase)
        self._spelled = Index(spelled, SPELLING)
        self._spoken = Index(spoken, SOUND)
        self._symbols = list(symbols.values())
        self._symbol_automaton = AhoCorasick(symbols)
        syllables = sorted(SPELLING[ord(syllable)] for syllable in characters if korean.is_syllable(syllable))
        self._syllables = {first: tuple(key for key in syllables if key[0] == first) for first in korean.CONSONANTS}

    def prepare(self, text: str, runners_up: Mapping[int, str]) -> Prepared:
        text = korean.compose(text)
        forks = {index: [(key, "") for key in keys] for index, keys in choices(text, self._syllables).items()}
        # A sound may have filler in it. With a misread character as well, it is too far from the term.
        fillers = {index: [_PASS] for index, ways in forks.items() if _PASS in ways} if not text.isascii() else {}
        for index, others in runners_up.items():
            forks.setdefault(index, []).extend((SPELLING[ord(other)], other) for other in others)
        return text, forks, fillers

    def search(self, prepared: Prepared, covering: range | None = None) -> list[Occurrence]:
        """With `covering`, only what starts before that stretch of the text and ends after it."""
        text, forks, fillers = prepared
        candidates = self._spelled.search(text, forks)
        if self._spoken:
            candidates += self._spoken.search(text, fillers)
        if covering is not None:
            candidates = [c for c in candidates if c.places[0] < covering.start and c.places[-1] >= covering.stop]
        found = [occurrence for candidate in candidates for occurrence in _judge(text, candidate)]
        if self._symbols and covering is None:
            found += self._search_symbols(text)
        return _best(found) if len(found) > 1 else found

    def open_ends(self, prepared: Prepared) -> OpenEnds:
        """The phrases that a line may have begun."""
        text, forks, fillers = prepared
        spoken = self._spoken.open_ends(text, fillers) if self._spoken and not text.isascii() else set()
        return self._spelled.open_ends(text, forks), spoken

    def carry_on(self, ends: OpenEnds, prepared: Prepared) -> tuple[bool, OpenEnds]:
        """Whether a line may complete one of the phrases begun, and those that run through all of it."""
        text, forks, fillers = prepared
        spelled, still_spelled = self._spelled.carry_on(ends[0], text, forks)
        spoken, still_spoken = self._spoken.carry_on(ends[1], text, fillers)
        return spelled or spoken, (still_spelled, still_spoken)

    def _search_symbols(self, text: str) -> Iterator[Occurrence]:
        matches = self._symbol_automaton.find_matches_as_indexes(text.translate(VISIBLE), overlapping=True)
        offsets = VISIBLE.offsets(text) if matches else []
        for number, start, end in matches:
            for phrase in self._symbols[number]:
                yield Occurrence(phrase, bisect_right(offsets, start) - 1, past_marks(text, bisect_left(offsets, end)))


def _judge(text: str, candidate: Candidate) -> Iterator[Occurrence]:
    for index, character in candidate.misread:
        text = text[:index] + character + text[index + 1 :]
    for form in candidate.forms:
        found = align(text, form, candidate.places)
        if not found or (form.sounds and Reason.HOMOPHONE not in found.reasons):
            continue
        certainty = judge_disguise(found)
        if candidate.misread:
            found.reasons.add(Reason.MISREAD)
            # Half of a term must have been read right, and one Latin letter is no evidence.
            right = found.size - len(candidate.misread)
            enough = 2 * right >= found.size and (right > 1 or found.layout.letters[0].kind in (Kind.HAN, Kind.HANGUL))
            certainty = min(certainty, Certainty.LIKELY if enough else Certainty.NO)
        if (
            certainty
            and (not form.term.exact or found.reasons <= EXACT)
            and (certainty := min(certainty, judge_boundaries(found)))
        ):
            yield Occurrence(form.term, found.start, found.end, frozenset(found.reasons), certainty is Certainty.LIKELY)


def _best(found: list[Occurrence]) -> list[Occurrence]:
    """Of the readings of a phrase that overlap, keep the surest, then the longest, then the plainest."""
    taken: defaultdict[Term, set[int]] = defaultdict(set)
    kept = []
    for one in sorted(found, key=lambda one: (one.likely, one.start - one.end, len(one.reasons), one.start)):
        if taken[one.phrase].isdisjoint(range(one.start, one.end)):
            taken[one.phrase].update(range(one.start, one.end))
            kept.append(one)
    return kept
