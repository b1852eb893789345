"""Finds the places where a text has the key of a term. Whether the term is really there is judged later."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from captions.matching.candidates.forms import Form
from captions.matching.candidates.respelling import Respelling
from captions.matching.spelling.folding import FoldingTable, Glyph

# In characters. More digits, repeated letters or symbols like $ in a row than this are not filler.
MAX_SKIPPED = 8
# In forks of one walk. Words in heavy disguise take a few hundred; this only bounds the time spent on noise.
MAX_FORKS = 2000
# In units of a key. Looking up a beginning of up to this size in a set saves most searches through the sorted keys.
PREFIX_SIZE = 5
# In letters. Shorter terms are found in words that run together by chance.
MIN_JOINED = 4

# No term starts or ends here.
_MID_WORD = re.compile("(?<=[a-z])[a-z]|(?<=[A-Z])[A-Za-z]").match
_STARTS = re.compile("[A-Z]+[a-z]*|[a-z]+|[^ ]").finditer

# Another key that a character may have, with the respelling that it comes from, if any. They are held by index.
Fork = tuple[str, Respelling | None]
Forks = Mapping[int, Sequence[Fork]]
# The next index, the key so far, its places, the respellings taken, whether a fork was taken, characters skipped.
_Step = tuple[int, str, tuple[int, ...], tuple[Respelling, ...], bool, int]


class Candidate(NamedTuple):
    """`places` has the index in the text of each unit of the key."""

    forms: list[Form]
    places: Sequence[int]
    respellings: tuple[Respelling, ...] = ()


class Index:
    """Aho-Corasick reads the text in its usual way, and a walk through the sorted keys tries the other ways."""

    def __init__(self, forms: Mapping[str, list[Form]], table: FoldingTable) -> None:
        self._forms = forms
        self._table = table
        self._runs = FoldingTable(partial(_set_apart, table))
        self._keys = sorted(forms)
        self._automaton = AhoCorasick(self._keys, store_patterns=False)
        self._longest = max(map(len, forms), default=0)
        prefixes = {key[:PREFIX_SIZE] for key in forms}
        self._prefixes = {"", *(start[:size] for start in prefixes for size in range(1, len(start) + 1))}
        self._keys.append("\U0010ffff")  # So that a bisection always lands on a key.

    def search(self, text: str, forks: Forks, joined: Collection[int] = ()) -> list[Candidate]:
        """A key may start or end inside a Latin word only at the `joined` indexes."""
        key = text.translate(self._table)
        matches = self._automaton.find_matches_as_indexes(key, overlapping=True)
        if matches and not joined and text.isascii():
            # Against a long list, nearly every line has keys inside its words. This drops them cheaply.
            edges = set(accumulate(map(len, text.translate(self._runs).split()), initial=0))
            matches = [match for match in matches if match[1] in edges and match[2] in edges]
        if not (matches or forks):
            return []
        offsets = self._table.offsets(text)
        found = []
        for number, start, end in matches:
            first, stop = bisect_right(offsets, start) - 1, bisect_left(offsets, end)
            if offsets[first] != start or offsets[stop] != end:
                continue
            long = stop - first >= MIN_JOINED
            if _MID_WORD(text, first) and not (long and first in joined):
                continue
            if _MID_WORD(text, stop) and not (long and stop in joined):
                continue
            found.append(Candidate(self._forms[self._keys[number]], _places(offsets, first, stop)))
        if forks:
            for start, fork, prefix in self._openings(text, key, offsets, sorted(forks)):
                found += self._walk(text, forks, [(fork, prefix, _places(offsets, start, fork), (), False, 0)])[0]
        return found

    def open_ends(self, text: str, forks: Forks) -> set[str]:
        """The beginnings of keys that the text ends with, which another line could complete."""
        openings = self._openings(
            text, text.translate(self._table), self._table.offsets(text), [*sorted(forks), len(text)]
        )
        if not forks:
            return {prefix for _, _, prefix in openings}
        return self._walk(text, forks, [(fork, prefix, (), (), False, 0) for _, fork, prefix in openings])[1]

    def continue_keys(self, begun: Iterable[str], text: str, forks: Forks) -> tuple[bool, set[str]]:
        """Whether the text completes a key that another line began, and the beginnings that run through all of it."""
        completed, still_open = self._walk(text, forks, [(0, prefix, (), (), True, 0) for prefix in begun])
        return bool(completed), still_open

    def _openings(self, text: str, key: str, offsets: list[int], stops: list[int]) -> list[tuple[int, int, str]]:
        """Each start from which the text up to the next stop begins some key, with that stop and that beginning."""
        prefixes, longest, found = self._prefixes, self._longest, []
        for word in _STARTS(text, 0, stops[-1] + 1):
            start = word.start()
            stop = stops[bisect_left(stops, start)]
            first, last = offsets[start], offsets[stop]
            if key[first : last if last - first < PREFIX_SIZE else first + PREFIX_SIZE] not in prefixes:
                continue
            if last - first <= longest and (start == stop or first < offsets[start + 1]):
                prefix = key[first:last]
                if len(prefix) <= PREFIX_SIZE or self._begins_a_key(prefix):
                    found.append((start, stop, prefix))
        return found

    def _begins_a_key(self, prefix: str) -> bool:
        return self._keys[bisect_left(self._keys, prefix)].startswith(prefix)

    def _walk(self, text: str, forks: Forks, stack: list[_Step]) -> tuple[list[Candidate], set[str]]:
        """Continues in every way that some key allows. Gives the keys that took a fork, and what is open at the end."""
        prefixes, table, found, still_open = self._prefixes, self._table, [], set()
        seen: set[tuple[int, str, tuple[Respelling, ...], bool]] = set()
        while stack and len(seen) < MAX_FORKS:
            index, prefix, places, respelled, forked, skipped = stack.pop()
            if index == len(text):
                still_open.add(prefix)
                continue
            usual = table[ord(text[index])]
            ways: Sequence[Fork] = ()
            if index in forks:
                if (index, prefix, respelled, forked) in seen:
                    continue
                seen.add((index, prefix, respelled, forked))
                ways = forks[index]
            # The usual reading goes on the stack last, and so is the one kept where two ways meet.
            for number, (piece, other) in enumerate((*ways, (usual, None))):
                longer = prefix + piece
                if not longer or longer[:PREFIX_SIZE] not in prefixes:
                    continue
                if piece and len(longer) > PREFIX_SIZE and not self._begins_a_key(longer):
                    continue
                taken = (*respelled, other) if other else respelled
                following = index + len(other.text) if other else index + 1
                has_forked = forked or number < len(ways)
                if piece:
                    reached = places + (index,) * len(piece)
                    if has_forked and longer in self._forms and not _MID_WORD(text, following):
                        found.append(Candidate(self._forms[longer], reached, taken))
                    stack.append((following, longer, reached, taken, has_forked, 0))
                elif skipped < MAX_SKIPPED and not (usual.isdigit() and prefix[-1].isdigit()):
                    stack.append((following, longer, places, taken, has_forked, skipped + (index in forks)))
        return found, still_open


def _set_apart(table: FoldingTable, glyph: Glyph) -> str:
    """A character's key, with a space on each side where a term could start or end."""
    character = glyph.character
    key = table[ord(character)]
    return key if "a" <= character <= "z" else f" {key}" if "A" <= character <= "Z" else f" {key} "


def _places(offsets: list[int], start: int, stop: int) -> tuple[int, ...]:
    places: tuple[int, ...] = ()
    for index in range(start, stop):
        places += (index,) * (offsets[index + 1] - offsets[index])
    return places
