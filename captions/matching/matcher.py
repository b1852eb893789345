"""Finds the terms of a list in one text, or in all the lines of a video."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

from captions.matching.neighbours import neighbours, together
from captions.matching.patterns.contacts.finding import find_contacts
from captions.matching.patterns.lines import Located, contacts_in, spans_over
from captions.matching.patterns.lookup import PatternLookup, listed_as
from captions.matching.patterns.syntax import parts, pattern_of
from captions.matching.places import one_per_place
from captions.matching.searcher import Occurrence, OpenEnds, Prepared, Searcher
from captions.matching.values import Find, Hit, Line, Reason, Span, Term

# In characters. A term this short that runs from one caption into the next is often there by chance.
MAX_BY_CHANCE = 2
# In runs of lines tried from one line. It bounds the time spent on a screen full of single characters.
MAX_CHAINS = 100

# The stream that shows a match, and from when to when.
_OnScreen = tuple[int, float, float]


class _Match(NamedTuple):
    """A phrase, which is a term or one part of a term, and where in a video it stands."""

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
        self._whole: set[Term] = set()
        # Each a+b is stored under its rarest part, so that a part which thousands share costs nothing alone.
        self._combined: defaultdict[Term, list[tuple[Term, list[Term]]]] = defaultdict(list)
        in_combinations: set[Term] = set()
        for term, needed in split.items():
            if needed == [term]:
                self._whole.add(term)
            else:
                self._combined[min(needed, key=uses.__getitem__)].append((term, needed))
                in_combinations.update(needed)
        self._patterns = PatternLookup(uses)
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
        found = self._terms.search(prepared, are_enough=None if contacts else self._form_a_term)
        if not (contacts or (found and self._form_a_term({one.phrase for one in found}))):
            return []
        matches = [_match(one, (Span(0, one.start, one.end),)) for one in self._without_allowed(found, prepared.text)]
        if contacts:
            matches = self._with_contacts(matches, [Located(c, text, (Span(0, c.start, c.end),)) for c in contacts])
        finds = self._resolve(matches, lambda _: (0, 0.0, 0.0))
        values = {span: match.value for match in matches for span in match.spans if match.value}
        if not every_spelling:
            finds = one_per_place(finds)
        hits = {}
        for find in finds:
            for span in find.spans:
                # Each part of a+b has its own value, or none.
                value = values.get(span, "") if find.value and len(find.spans) > 1 else find.value
                hit = Hit(find.term, span.start, span.end, find.reasons, find.likely, value)
                hits[hit.start, hit.end, hit.term] = hit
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
                    within[first] = self._without_allowed(within[first], text)
                    within[second] = self._without_allowed(within[second], text, len(lines[first].text) + 1)
        matches = [
            _match(one, (Span(number, one.start, one.end),), lines[number].text if lines[number].code else "")
            for number, found in enumerate(within)
            for one in found
        ]
        for chain in self._chains(prepared, beside, after):
            matches += self._search_across(lines, chain, at_once=chain[1] in beside.get(chain[0], ()))
        if self._patterns:
            matches = self._with_contacts(matches, contacts_in(lines, beside, after))

        def shown(match: _Match) -> _OnScreen:
            first, last = lines[match.spans[0].line], lines[match.spans[-1].line]
            return first.stream, max(first.start, last.start), max(first.end, last.end)

        finds = self._resolve(matches, shown)
        return sorted(finds, key=lambda find: (find.spans, find.term)) if every_spelling else one_per_place(finds)

    def _form_a_term(self, phrases: set[Term]) -> bool:
        """Many ordinary lines hold only one part of some a+b, and need no further work."""
        if not self._whole.isdisjoint(phrases):
            return True
        combined = (needed for phrase in phrases for _, needed in self._combined.get(phrase, ()))
        return any(map(phrases.issuperset, combined))

    def _search(self, prepared: Prepared, covering: range | None = None) -> list[Occurrence]:
        return self._without_allowed(self._terms.search(prepared, covering), prepared.text)

    def _search_across(self, lines: Sequence[Line], chain: tuple[int, ...], at_once: bool) -> Iterator[_Match]:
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
            yield _match(one._replace(likely=one.likely or by_chance), spans)

    def _with_contacts(self, matches: list[_Match], contacts: list[Located]) -> list[_Match]:
        """Adds the patterns and listed values that the contacts match, unless they are allowed."""
        by_text: defaultdict[str, dict[Occurrence, list[_Match]]] = defaultdict(dict)
        for contact, text, spans in contacts:
            phrases = list(self._patterns.matches(contact))
            if not phrases or self._allowed_contacts.covers(contact):
                continue
            for phrase in phrases:
                if pattern_of(phrase.text):
                    match = _Match(phrase, spans, contact.reasons, contact.likely, contact.value)
                else:
                    listed = listed_as(phrase.text)
                    match = _Match(phrase, spans, contact.reasons, False, listed.value or listed.key)
                by_text[text].setdefault(Occurrence(phrase, contact.start, contact.end), []).append(match)
        added = []
        for text, found in by_text.items():
            for occurrence in self._without_allowed(list(found), text):
                added += found[occurrence]
        return _without_repeats(matches + added) if added else matches

    def _without_allowed(self, found: list[Occurrence], text: str, offset: int = 0) -> list[Occurrence]:
        """Leave out what lies wholly inside an allowed phrase. The spans count from `offset` of the text."""
        if not found or not self._allowed:
            return found
        reach: dict[int, int] = {}
        # A disguised allowed phrase clears nothing.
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
                if not any(ends):
                    continue
                for number in [n for link in links for n in link.get(chain[-1], ()) if n not in chain]:
                    completed, still_open = self._terms.continue_keys(ends, prepared[number])
                    if completed:
                        yield (*chain, number)
                    # A line without letters leaves the ends as they were, and would let a term skip it.
                    if any(still_open) and still_open != ends:
                        stack.append(((*chain, number), still_open))

    def _resolve(self, matches: list[_Match], shown: Callable[[_Match], _OnScreen]) -> Iterable[Find]:
        """Turn phrases into terms."""
        finds = [
            _find(match.phrase, [match]) for match in matches if match.phrase in self._whole and not match.only_as_part
        ]
        if self._combined:
            by_phrase: defaultdict[Term, list[_Match]] = defaultdict(list)
            for match in matches:
                by_phrase[match.phrase].append(match)
            for phrase in by_phrase:
                for term, needed in self._combined.get(phrase, ()):
                    if all(part in by_phrase for part in needed):
                        groups = _on_screen_together([by_phrase[part] for part in needed], shown)
                        finds += [_find(term, group, Reason.COMBINED) for group in groups]
        # Each part of a+b finds the other, and of a term that is listed both ways the exact one is kept.
        return {(find.term, find.spans): find for find in sorted(finds, key=lambda find: find.exact)}.values()


@lru_cache(maxsize=2)
def _allowed_searchers(phrases: tuple[str, ...]) -> tuple[Searcher | None, PatternLookup]:
    contacts = PatternLookup(map(Term, phrases))
    return Searcher(contacts.others) if contacts.others else None, contacts


def _match(found: Occurrence, spans: tuple[Span, ...], payload: str = "") -> _Match:
    value = payload if found.phrase.text == payload else listed_as(found.phrase.text).value
    return _Match(found.phrase, spans, found.reasons, found.likely, value, found.only_as_part)


def _without_repeats(matches: list[_Match]) -> list[_Match]:
    """A listed value is found both as a phrase and as a contact. Keeps the surest, and then the shortest."""

    def order(match: _Match) -> tuple[bool, bool, int]:
        return match.likely, not match.value, sum(span.end - span.start for span in match.spans)

    taken: defaultdict[tuple[Term, str], set[tuple[int, int]]] = defaultdict(set)
    kept = []
    for match in sorted(matches, key=order):
        same = taken[match.phrase, match.value if pattern_of(match.phrase.text) else ""]
        characters = {(span.line, index) for span in match.spans for index in range(span.start, span.end)}
        if same.isdisjoint(characters):
            kept.append(match)
            if match.value:
                same.update(characters)
    return kept


def _find(term: Term, matches: list[_Match], *reasons: Reason) -> Find:
    found = set(reasons).union(*[match.reasons for match in matches])
    spans = tuple(sorted([span for match in matches for span in match.spans]))
    value = next((match.value for match in matches if match.value), "")
    return Find(term.text, spans, tuple(sorted(found)), any(match.likely for match in matches), term.exact, value)


def _on_screen_together(parts: list[list[_Match]], shown: Callable[[_Match], _OnScreen]) -> Iterator[list[_Match]]:
    """Each match of a part, with the surest match of every other part that is on screen with it."""
    # Of the matches that come and go together, one can stand for all as a partner.
    partners: list[dict[tuple[bool, _OnScreen], _Match]] = [{} for _ in parts]
    waiting: list[tuple[int, _Match]] = []
    in_order = sorted((shown(match), number, match) for number, part in enumerate(parts) for match in part)
    for now, arrivals in groupby(in_order, itemgetter(0)):
        partners = [{key: match for key, match in part.items() if _at_once(key[1], now)} for part in partners]
        waiting = [(number, match) for number, match in waiting if _at_once(shown(match), now)]
        for _, number, match in arrivals:
            partners[number].setdefault((match.likely, now), match)
            waiting.append((number, match))
        if all(partners):
            surest = [part[min(part)] for part in partners]
            yield from ([*surest[:number], match, *surest[number + 1 :]] for number, match in waiting)
            waiting = []


def _at_once(one: _OnScreen, other: _OnScreen) -> bool:
    return one[0] == other[0] and together(one[1:], other[1:])
