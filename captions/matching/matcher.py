"""Finds terms in one text, or in all the lines of a video."""

from collections.abc import Iterable, Sequence

from ahocorasick_rs import AhoCorasick

from captions.matching.folding import SPELLING
from captions.matching.values import Find, Hit, Line, Span, Term


class Matcher:
    def __init__(self, terms: Iterable[Term], allowed: Iterable[str] = ()) -> None:
        phrases = [*((term.text, False) for term in terms), *((phrase, True) for phrase in allowed)]
        self._phrases = [phrase for phrase in phrases if phrase[0].translate(SPELLING)]
        self._automaton = AhoCorasick([text.translate(SPELLING) for text, _ in self._phrases])

    def find(self, text: str) -> list[Hit]:
        origin = [index for index, character in enumerate(text) for _ in SPELLING[ord(character)]]
        matches = self._automaton.find_matches_as_indexes(text.translate(SPELLING), overlapping=True)
        found = [(*self._phrases[n], origin[start], origin[end - 1] + 1) for n, start, end in matches]
        cleared = [(start, end) for _, allowed, start, end in found if allowed]
        return [
            Hit(term, a, b) for term, _, a, b in found if not any(start <= a and b <= end for start, end in cleared)
        ]

    def find_in(self, lines: Sequence[Line]) -> list[Find]:
        return [Find(h.term, (Span(n, h.start, h.end),)) for n, line in enumerate(lines) for h in self.find(line.text)]
