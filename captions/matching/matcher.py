"""Finds the terms of a list in one text, or in all the lines of a video."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

from captions.matching.neighbours import neighbours, together
from captions.matching.patterns.lines import Located, contacts_in, spans_over
from captions.matching.patterns.searcher import PatternSearcher, find_contacts, listed_as
from captions.matching.patterns.syntax import parts, pattern_of
from captions.matching.places import one_per_place
from captions.matching.searcher import Occurrence, OpenEnds, Prepared, Searcher
from captions.matching.values import Find, Hit, Line, Reason, Span, Term

# In characters. A term this short that runs from one caption into the next is as often chance as not.
MAX_BY_CHANCE = 2
# In runs of lines tried from one line. It bounds the time spent on a screen full of single characters.
MAX_CHAINS = 100

# The stream that shows a place, and from when to when.
_Shown = tuple[int, float, float]


class _Place(NamedTuple):
    """Where in a video a term, or one part of a term, stands."""

    phrase: Term
    spans: tuple[Span, ...]
    reasons: frozenset[Reason]
    likely: bool
    value: str
    only_as_part: bool = False


class Matcher:
    """Built once for a list, and safe to share between threads."""

    def __init__(self, terms: Iterable[Term], allowed: Iterable[str] = ()) -> None:
        split = {term: parts(term) for term in terms}
        uses = Counter(part for needed in split.values() for part in needed)
        self._whole = {term for term, needed in split.items() if needed == [term]}
        # Each a+b is filed under its rarest part, so that a part which thousands share costs nothing alone.
        self._combined: defaultdict[Term, list[tuple[Term, list[Term]]]] = defaultdict(list)
        for term, needed in split.items():
            if term not in self._whole:
                self._combined[min(needed, key=uses.__getitem__)].append((term, needed))
        in_combinations = {part for term, needed in split.items() if term not in self._whole for part in needed}
        self._patterns = PatternSearcher(uses)
        self._terms = Searcher(self._patterns.others, in_combinations)
        self._allowed, self._allowed_contacts = _allowed_searchers(tuple(allowed))

    def allowing(self, allowed: Iterable[str]) -> "Matcher":
        """A matcher for the same terms, with other allowed phrases. It shares the index, and so is made at once."""
        other = copy(self)
        other._allowed, other._allowed_contacts = _allowed_searchers(tuple(allowed))
        return other

    def find(self, text: str, every_spelling: bool = False) -> list[Hit]:
        """The hits in a text, from left to right. A term a+b gives one for each part."""
        prepared = self._terms.prepare(text, {})
        contacts = find_contacts(text) if self._patterns else []
        found = self._terms.search(prepared, are_enough=None if contacts else self._make_a_term)
        if not (contacts or (found and self._make_a_term({one.phrase for one in found}))):
            return []
        places = [_place(one, (Span(0, one.start, one.end),)) for one in self._clear(found, prepared.text)]
        if contacts:
            places = self._with_contacts(places, [Located(c, text, (Span(0, c.start, c.end),)) for c in contacts])
        finds = self._resolve(places, lambda _: (0, 0.0, 0.0))
        values = {span: place.value for place in places for span in place.spans if place.value}
        if not every_spelling:
            finds = one_per_place(finds)
        hits = {
            (s.start, s.end, f.term): Hit(f.term, s.start, s.end, f.reasons, f.likely, _value_at(f, s, values))
            for f in finds
            for s in f.spans
        }
        return [hits[key] for key in sorted(hits)]

    def find_in(self, lines: Sequence[Line], every_spelling: bool = False) -> list[Find]:
        """The terms in all the lines of one video, in the order of the lines.

        Where several listed spellings match at one place, only one is given unless `every_spelling` is set.
        """
        prepared = [self._terms.prepare(line.text, line.runners_up) for line in lines]
        beside, after = neighbours(lines)
        within = [self._search(text) for text in prepared]
        # An allowed phrase may be broken over two lines too.
        for first, seconds in beside.items():
            for second in seconds:
                if within[first] or within[second]:
                    text = f"{lines[first].text}\n{lines[second].text}"
                    within[first] = self._clear(within[first], text)
                    within[second] = self._clear(within[second], text, len(lines[first].text) + 1)
        places = [
            _place(one, (Span(number, one.start, one.end),), lines[number].text if lines[number].code else "")
            for number, found in enumerate(within)
            for one in found
        ]
        for chain in self._chains(prepared, beside, after):
            places += self._search_across(lines, chain, at_once=chain[1] in beside.get(chain[0], ()))
        if self._patterns:
            places = self._with_contacts(places, contacts_in(lines, beside, after))

        def shown(place: _Place) -> _Shown:
            first, last = lines[place.spans[0].line], lines[place.spans[-1].line]
            return first.stream, max(first.start, last.start), max(first.end, last.end)

        finds = self._resolve(places, shown)
        return sorted(finds, key=lambda find: (find.spans, find.term)) if every_spelling else one_per_place(finds)

    def _make_a_term(self, phrases: set[Term]) -> bool:
        """Many ordinary lines hold one part of some a+b. This spares them the judging and the allowed phrases."""
        if not self._whole.isdisjoint(phrases):
            return True
        combined = (needed for phrase in phrases for _, needed in self._combined.get(phrase, ()))
        return any(map(phrases.issuperset, combined))

    def _search(self, prepared: Prepared, covering: range | None = None) -> list[Occurrence]:
        return self._clear(self._terms.search(prepared, covering), prepared.text)

    def _search_across(self, lines: Sequence[Line], chain: tuple[int, ...], at_once: bool) -> Iterator[_Place]:
        """What runs from the first line of a chain into its last."""
        texts = [lines[number].text for number in chain]
        offsets = [0, *accumulate(len(text) + 1 for text in texts[:-1])]
        runners_up = {
            offset + index: others
            for number, offset in zip(chain, offsets, strict=True)
            for index, others in lines[number].runners_up.items()
        }
        for one in self._search(self._terms.prepare("\n".join(texts), runners_up), range(len(texts[0]), offsets[-1])):
            spans = spans_over(chain, texts, one.start, one.end)
            by_chance = not at_once and sum(span.end - span.start for span in spans) <= MAX_BY_CHANCE
            yield _place(one._replace(likely=one.likely or by_chance), spans)

    def _with_contacts(self, places: list[_Place], contacts: list[Located]) -> list[_Place]:
        """Adds the patterns and listed values that the contacts match, unless they are allowed."""
        by_text: defaultdict[str, dict[Occurrence, list[_Place]]] = defaultdict(dict)
        for contact, text, spans in contacts:
            phrases = list(self._patterns.matches(contact))
            if not phrases or self._allowed_contacts.covers(contact):
                continue
            for phrase in phrases:
                if pattern_of(phrase.text):
                    place = _Place(phrase, spans, contact.reasons, contact.likely, contact.value)
                else:
                    listed = listed_as(phrase.text)
                    place = _Place(phrase, spans, contact.reasons, False, listed.value or listed.key)
                by_text[text].setdefault(Occurrence(phrase, contact.start, contact.end), []).append(place)
        added = [p for text, found in by_text.items() for one in self._clear(list(found), text) for p in found[one]]
        return _without_repeats(places + added) if added else places

    def _clear(self, found: list[Occurrence], text: str, offset: int = 0) -> list[Occurrence]:
        """Leave out what lies wholly inside an allowed phrase. The spans count from `offset` of the text."""
        if not found or not self._allowed:
            return found
        reach: dict[int, int] = {}
        # An allowed phrase in disguise is no longer innocent.
        for phrase in self._allowed.search_undisguised(text):
            for index in range(phrase.start, phrase.end):
                reach[index] = max(reach.get(index, 0), phrase.end)
        return [one for one in found if reach.get(one.start + offset, 0) < one.end + offset]

    def _chains(self, prepared: list[Prepared], *links: Mapping[int, list[int]]) -> Iterator[tuple[int, ...]]:
        """The runs of two or more lines that may have a term broken over them."""
        for first in sorted(set().union(*links)):
            stack: list[tuple[tuple[int, ...], OpenEnds]] = [((first,), self._terms.open_ends(prepared[first]))]
            for _ in range(MAX_CHAINS):
                if not stack:
                    break
                chain, ends = stack.pop()
                for number in [n for link in links for n in link.get(chain[-1], ()) if any(ends) and n not in chain]:
                    completed, still_open = self._terms.carry_on(ends, prepared[number])
                    if completed:
                        yield (*chain, number)
                    # A line without letters leaves the ends as they were, and would let a term leap over it.
                    if any(still_open) and still_open != ends:
                        stack.append(((*chain, number), still_open))

    def _resolve(self, places: list[_Place], shown: Callable[[_Place], _Shown]) -> Iterable[Find]:
        """Turn phrases into terms."""
        finds = [
            _find(place.phrase, [place]) for place in places if place.phrase in self._whole and not place.only_as_part
        ]
        if self._combined:
            by_phrase: defaultdict[Term, list[_Place]] = defaultdict(list)
            for place in places:
                by_phrase[place.phrase].append(place)
            for phrase in by_phrase:
                for term, needed in self._combined.get(phrase, ()):
                    if all(part in by_phrase for part in needed):
                        groups = _on_screen_together([by_phrase[part] for part in needed], shown)
                        finds += [_find(term, group, Reason.COMBINED) for group in groups]
        # Each part of a+b finds the other, and of a term that is listed both ways the exact one is kept.
        return {(find.term, find.spans): find for find in sorted(finds, key=lambda find: find.exact)}.values()


@lru_cache(maxsize=2)
def _allowed_searchers(phrases: tuple[str, ...]) -> tuple[Searcher | None, PatternSearcher]:
    contacts = PatternSearcher(map(Term, phrases))
    return Searcher(contacts.others) if contacts.others else None, contacts


def _place(found: Occurrence, spans: tuple[Span, ...], payload: str = "") -> _Place:
    value = payload if found.phrase.text == payload else listed_as(found.phrase.text).value
    return _Place(found.phrase, spans, found.reasons, found.likely, value, found.only_as_part)


def _without_repeats(places: list[_Place]) -> list[_Place]:
    """A listed value is found both as a phrase and as a contact. Keeps the surest, and then the shortest."""

    def order(place: _Place) -> tuple[bool, bool, int]:
        return place.likely, not place.value, sum(span.end - span.start for span in place.spans)

    taken: defaultdict[tuple[Term, str], set[tuple[int, int]]] = defaultdict(set)
    kept = []
    for place in sorted(places, key=order):
        same = taken[place.phrase, place.value if pattern_of(place.phrase.text) else ""]
        characters = {(span.line, index) for span in place.spans for index in range(span.start, span.end)}
        if same.isdisjoint(characters):
            kept.append(place)
            if place.value:
                same.update(characters)
    return kept


def _value_at(find: Find, span: Span, values: Mapping[Span, str]) -> str:
    """Each part of a+b has its own value, or none."""
    return values.get(span, "") if find.value and len(find.spans) > 1 else find.value


def _find(term: Term, places: list[_Place], *reasons: Reason) -> Find:
    found = set(reasons).union(*[place.reasons for place in places])
    spans = tuple(sorted([span for place in places for span in place.spans]))
    value = next((place.value for place in places if place.value), "")
    return Find(term.text, spans, tuple(sorted(found)), any(place.likely for place in places), term.exact, value)


def _on_screen_together(parts: list[list[_Place]], shown: Callable[[_Place], _Shown]) -> Iterator[list[_Place]]:
    """Each place of a part, with the surest place of every other part that is on screen with it."""
    # Of the places that come and go together, one can stand for all as a partner.
    partners: list[dict[tuple[bool, _Shown], _Place]] = [{} for _ in parts]
    waiting: list[tuple[int, _Place]] = []
    for now, arrivals in groupby(sorted((shown(p), n, p) for n, part in enumerate(parts) for p in part), itemgetter(0)):
        partners = [{key: place for key, place in part.items() if _at_once(key[1], now)} for part in partners]
        waiting = [(number, place) for number, place in waiting if _at_once(shown(place), now)]
        for _, number, place in arrivals:
            partners[number].setdefault((place.likely, now), place)
            waiting.append((number, place))
        if all(partners):
            surest = [part[min(part)] for part in partners]
            yield from ([*surest[:number], place, *surest[number + 1 :]] for number, place in waiting)
            waiting = []


def _at_once(one: _Shown, other: _Shown) -> bool:
    return one[0] == other[0] and together(one[1:], other[1:])
