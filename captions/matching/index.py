"""Finds the places where a text has the key of a term. Whether the term is really there is judged later."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from captions.matching.folding import Table
from captions.matching.forms import Form

# In characters. More digits or repeated letters in a row than this are not filler, and would cost a long search.
MAX_PASSED_OVER = 8
# In steps of one walk. Words in heavy disguise take a few hundred; this only bounds the time spent on noise.
MAX_STEPS = 5000

# No term starts or ends here. Most keys that turn up in ordinary text fail this cheap test.
_MID_WORD = re.compile("(?<=[a-z])[a-z]|(?<=[A-Z])[A-Za-z]").match
_STARTS = re.compile("[A-Z]+[a-z]*|[a-z]+|[^ ]").finditer


class Candidate(NamedTuple):
    """`places` has the index in the text of each unit of the key. `misread` has the runners-up that were taken."""

    forms: list[Form]
    places: Sequence[int]
    misread: tuple[tuple[int, str], ...] = ()


class Index:
    """Aho-Corasick reads the text in its usual way, and a walk through the sorted keys tries the other ways."""

    def __init__(self, forms: dict[str, list[Form]], table: Table) -> None:
        self._forms = forms
        self._table = table
        self._keys = sorted(forms)
        self._automaton = AhoCorasick(self._keys, store_patterns=False)
        self._longest = max(map(len, forms), default=0)
        self._keys.append("\U0010ffff")  # So that a bisection always lands on a key.

    def __bool__(self) -> bool:
        return bool(self._forms)

    def runs_on(self, text: str) -> bool:
        """Whether some key begins with the whole of this text's key."""
        key = text.translate(self._table)
        return self._keys[bisect_left(self._keys, key)].startswith(key)

    def search(
        self, text: str, choices: Mapping[int, tuple[str, ...]], runners_up: Mapping[int, str]
    ) -> list[Candidate]:
        key = text.translate(self._table)
        matches = self._automaton.find_matches_as_indexes(key, overlapping=True)
        if not (matches or choices or runners_up):
            return []
        pieces = list(map(self._table.__getitem__, map(ord, text)))
        offsets = list(accumulate(map(len, pieces), initial=0))
        found = []
        for number, start, end in matches:
            first, stop = bisect_right(offsets, start) - 1, bisect_left(offsets, end)
            if (
                offsets[first] == start
                and offsets[stop] == end
                and not (_MID_WORD(text, first) or _MID_WORD(text, stop))
            ):
                found.append(Candidate(self._forms[self._keys[number]], _places(pieces, first, stop)))
        if choices or runners_up:
            forks = {index: [(piece, "") for piece in others] for index, others in choices.items()}
            for index, characters in runners_up.items():
                forks.setdefault(index, []).extend((self._table[ord(other)], other) for other in characters)
            keys, order = self._keys, sorted(forks)
            for word in _STARTS(text, 0, order[-1] + 1):
                start = word.start()
                fork = order[bisect_left(order, start)]
                if offsets[fork] - offsets[start] <= self._longest:
                    prefix = key[offsets[start] : offsets[fork]]
                    if (pieces[start] or start == fork) and keys[bisect_left(keys, prefix)].startswith(prefix):
                        found += self._walk(text, pieces, forks, fork, prefix, _places(pieces, start, fork))
        return found

    def _walk(
        self,
        text: str,
        pieces: list[str],
        forks: Mapping[int, list[tuple[str, str]]],
        index: int,
        prefix: str,
        places: tuple[int, ...],
    ) -> Iterator[Candidate]:
        """Read on from `index` in every way that some key allows, and give the keys that took a fork."""
        keys = self._keys
        stack: list[tuple[int, str, tuple[int, ...], tuple[tuple[int, str], ...], bool, int]]
        stack = [(index, prefix, places, (), False, 0)]
        seen = set()
        while stack and len(seen) < MAX_STEPS:
            index, prefix, places, misread, forked, passed = stack.pop()
            if index == len(text) or (index, prefix, misread, forked) in seen:
                continue
            seen.add((index, prefix, misread, forked))
            # The usual reading goes on the stack last, and so is the one kept where two ways meet.
            ways = [*forks.get(index, ()), (pieces[index], None)]
            for piece, other in ways:
                longer = prefix + piece
                if not longer or (piece and not keys[bisect_left(keys, longer)].startswith(longer)):
                    continue
                taken = (*misread, (index, other)) if other else misread
                turned = forked or other is not None
                if piece:
                    reached = places + (index,) * len(piece)
                    if turned and longer in self._forms and not _MID_WORD(text, index + 1):
                        yield Candidate(self._forms[longer], reached, taken)
                    stack.append((index + 1, longer, reached, taken, turned, 0))
                elif passed < MAX_PASSED_OVER and not (pieces[index].isdigit() and prefix[-1].isdigit()):
                    stack.append((index + 1, longer, places, taken, turned, passed + (index in forks)))


def _places(pieces: list[str], start: int, stop: int) -> tuple[int, ...]:
    return tuple([index for index in range(start, stop) for _ in pieces[index]])
