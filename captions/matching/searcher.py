"""Finds single phrases in one text: looks up their keys, judges each candidate, and keeps the best for each place."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from captions.matching.candidates.alignment import REPLACEMENTS, align, past_marks
from captions.matching.candidates.choices import choices, sound_choices
from captions.matching.candidates.fillers import filler_indexes, without_fillers
from captions.matching.candidates.forms import Form, distorted_forms, shaped_forms, spelled_forms, spoken_forms
from captions.matching.candidates.index import Candidate, Fork, Forks, Index
from captions.matching.candidates.respelling import Respelling, respell_chinese_and_korean, respell_typed_korean
from captions.matching.judging.boundaries import is_lone_character, judge_boundaries
from captions.matching.judging.certainty import Certainty
from captions.matching.judging.disguises import judge_disguise
from captions.matching.judging.replacements import may_be_replaced
from captions.matching.spelling import chinese, korean, vocabulary
from captions.matching.spelling.folding import SHAPE, SOUND, SPELLING, SURFACE, VISIBLE
from captions.matching.values import Reason, Term

# The reasons that leave a text saying exactly what the term says.
_EXACT_REASONS = frozenset([Reason.CASE, Reason.WIDTH, Reason.BROKEN, Reason.INSIDE_WORD])
_UNDISGUISED = _EXACT_REASONS | {Reason.ACCENT, Reason.TRADITIONAL, Reason.LOST_SPACE, Reason.PLURAL}

# The keys begun by spelling and by sound.
OpenEnds = tuple[set[str], set[str]]

# The fork that skips a character.
_SKIP = ("", None)


class Occurrence(NamedTuple):
    phrase: Term
    start: int
    end: int
    reasons: frozenset[Reason] = frozenset()
    likely: bool = False
    only_as_part: bool = False  # It is too weak to count unless the other parts of an a+b are there.


class Prepared(NamedTuple):
    """A text with the other ways to read it. `joined` has the letters that may be several words run together."""

    text: str
    spelled: Forks
    spoken: Forks
    joined: set[int]
    fillers: list[int]


# A form that a text may have at the places of a candidate, with the text as the candidate respells it.
_Attempt = tuple[str, Form, Candidate]


class Searcher:
    def __init__(self, phrases: Iterable[Term], parts: Container[Term] = ()) -> None:
        """`parts` has the phrases that are part of an a+b."""
        self._parts = parts
        shaped: defaultdict[str, list[Form]] = defaultdict(list)
        spelled: defaultdict[str, list[Form]] = defaultdict(list)
        spoken: defaultdict[str, list[Form]] = defaultdict(list)
        symbols: defaultdict[str, list[Term]] = defaultdict(list)
        characters: set[str] = set()
        for phrase in phrases:
            text = korean.compose(phrase.text.strip())
            if text.translate(SPELLING):
                for form in spelled_forms(phrase, text):
                    spelled[form.text.translate(SPELLING)].append(form)
                    if form.text.isascii():
                        continue
                    characters.update(form.text)
                    if not phrase.exact and form.reason is not Reason.TRADITIONAL:
                        for other in spoken_forms(form):
                            spoken[other.keys.replace(" ", "")].append(other)
                        for other in distorted_forms(form):
                            spelled[other.keys.replace(" ", "")].append(other)
                        for other in shaped_forms(form):
                            shaped[other.keys.replace(" ", "")].append(other)
            elif visible := text.translate(VISIBLE).strip():
                symbols[visible].append(phrase)
        self._spelled = Index(spelled, SPELLING)
        self._spoken = Index(spoken, SOUND)
        self._shaped = Index(shaped, SHAPE)
        self._characters = set("".join(characters).translate(SURFACE))
        self._symbols = list(symbols.values())
        self._symbol_automaton = AhoCorasick(symbols)
        syllables = sorted(SPELLING[ord(syllable)] for syllable in characters if korean.is_syllable(syllable))
        self._syllables = {first: tuple(key for key in syllables if key[0] == first) for first in korean.CONSONANTS}

    def prepare(self, text: str, runners_up: Mapping[int, str]) -> Prepared:
        text = korean.compose(text)
        unknown = vocabulary.unknown_words(text)
        respellings: list[Respelling] = []
        joined: set[int] = set()
        for word in unknown:
            respellings += respell_typed_korean(word)
            joined.update(range(*word.span()))
        spelled: dict[int, list[Fork]] = {}
        spoken: dict[int, list[Fork]] = {}
        for index, keys in choices(text, self._syllables).items():
            spelled[index] = [(key, None) for key in keys]
        if not text.isascii():
            # A sound may have filler in it. With a misread character as well, it is too far from the term.
            for index, forks in spelled.items():
                if _SKIP in forks:
                    spoken[index] = [_SKIP]
            for index, others in sound_choices(text).items():
                spoken.setdefault(index, []).extend((key, None) for key in others.split())
            respellings += respell_chinese_and_korean(text, self._characters)
        for index, others in runners_up.items():
            respellings += [Respelling(index, other, Reason.MISREAD) for other in others]
        for other in respellings:
            spelled.setdefault(other.start, []).append((other.text.translate(SPELLING), other))
            if other.reason is Reason.NEAR_SOUND:
                spoken.setdefault(other.start, []).append((other.text.translate(SOUND), other))
        return Prepared(text, spelled, spoken, joined, filler_indexes(text, unknown))

    def search(
        self, prepared: Prepared, covering: range | None = None, are_enough: Callable[[set[Term]], bool] | None = None
    ) -> list[Occurrence]:
        """With `covering`, only what starts before that stretch of the text and ends after it.

        Judging is the slow step. It is skipped, and nothing is found, unless the possible phrases `are_enough`.
        """
        attempts = self._attempts(prepared, covering)
        around_fillers: list[_Attempt] = []
        if prepared.fillers:
            text = without_fillers(prepared.text, prepared.fillers)
            around_fillers = self._attempts(self.prepare(text, {}), covering)
        symbols = list(self._search_symbols(prepared.text)) if self._symbols and covering is None else []
        if not (attempts or around_fillers or symbols):
            return []
        if are_enough and not symbols and not are_enough({form.term for _, form, _ in attempts + around_fillers}):
            return []
        found = _judge(attempts, self._parts)
        found += [one for one in _judge(around_fillers, self._parts) if Reason.INSERTED in one.reasons]
        found += symbols
        return _best(found) if len(found) > 1 else found

    def search_undisguised(self, text: str) -> list[Occurrence]:
        """Only the phrases that are not disguised, which are much quicker to find."""
        text = korean.compose(text)
        found = _judge(_plausible(text, self._spelled.search(text, {})), ())
        if self._symbols:
            found += self._search_symbols(text)
        return [one for one in found if one.reasons <= _UNDISGUISED]

    def _attempts(self, prepared: Prepared, covering: range | None) -> list[_Attempt]:
        text, forks, sounds, joined, _ = prepared
        candidates = self._spelled.search(text, forks, joined)
        candidates += self._spoken.search(text, sounds)
        if not text.isascii() and chinese.HAN.search(text):
            candidates += self._shaped.search(text, {})
        if covering is not None:
            candidates = [c for c in candidates if c.places[0] < covering.start and c.places[-1] >= covering.stop]
        return _plausible(text, candidates) if candidates else []

    def open_ends(self, prepared: Prepared) -> OpenEnds:
        """The phrases that a line may have begun."""
        text, forks, sounds, *_ = prepared
        spoken = self._spoken.open_ends(text, sounds) if not text.isascii() else set()
        return self._spelled.open_ends(text, forks), spoken

    def continue_keys(self, ends: OpenEnds, prepared: Prepared) -> tuple[bool, OpenEnds]:
        """Whether a line may complete one of the phrases begun, and those that run through all of it."""
        text, forks, sounds, *_ = prepared
        spelled, still_spelled = self._spelled.continue_keys(ends[0], text, forks)
        spoken, still_spoken = self._spoken.continue_keys(ends[1], text, sounds)
        return spelled or spoken, (still_spelled, still_spoken)

    def _search_symbols(self, text: str) -> Iterator[Occurrence]:
        matches = self._symbol_automaton.find_matches_as_indexes(text.translate(VISIBLE), overlapping=True)
        offsets = VISIBLE.offsets(text) if matches else []
        for number, start, end in matches:
            for phrase in self._symbols[number]:
                yield Occurrence(phrase, bisect_right(offsets, start) - 1, past_marks(text, bisect_left(offsets, end)))


def _plausible(text: str, candidates: list[Candidate]) -> list[_Attempt]:
    attempts = []
    for candidate in candidates:
        respelled = text
        for respelling in candidate.respellings:
            respelled = respelling.apply(respelled)
        for form in candidate.forms:
            if not form.keys or may_be_replaced(respelled, form, candidate.places):
                attempts.append((respelled, form, candidate))
    return attempts


def _judge(attempts: list[_Attempt], parts: Container[Term]) -> list[Occurrence]:
    occurrences = []
    for text, form, candidate in attempts:
        found = align(text, form, candidate.places)
        if not found or (form.keys and found.reasons.isdisjoint(REPLACEMENTS)):
            continue
        found.respellings = candidate.respellings
        found.reasons.update(respelling.reason for respelling in found.respellings)
        if not (certainty := judge_disguise(found)):
            continue
        certainty = min(certainty, judge_boundaries(found))
        only_as_part = not certainty and form.term in parts and is_lone_character(found)
        if only_as_part:
            found.reasons.add(Reason.INSIDE_WORD)
        if (certainty or only_as_part) and (not form.term.exact or found.reasons <= _EXACT_REASONS):
            reasons, likely = frozenset(found.reasons), certainty is not Certainty.YES
            occurrences.append(Occurrence(form.term, found.start, found.end, reasons, likely, only_as_part))
    return occurrences


def _best(found: list[Occurrence]) -> list[Occurrence]:
    """Of the readings of a phrase that overlap, keep the surest, then the longest, then the plainest."""
    taken: defaultdict[Term, set[int]] = defaultdict(set)
    kept = []
    for one in sorted(found, key=lambda one: (one.likely, one.start - one.end, len(one.reasons), one.start)):
        if taken[one.phrase].isdisjoint(range(one.start, one.end)):
            taken[one.phrase].update(range(one.start, one.end))
            kept.append(one)
    return kept
