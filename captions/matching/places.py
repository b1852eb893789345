"""Reduces the finds of several spellings of one term to one find for each place."""

from collections.abc import Callable, Iterable

from captions.matching.lists.terms import identity
from captions.matching.patterns.syntax import patterns_in
from captions.matching.values import Find


def one_per_place(finds: Iterable[Find], rank: Callable[[Find], float] = lambda find: 0) -> list[Find]:
    """Keeps the find of the highest rank at each place, then the surest, then the one spelled most like the text.

    A pattern is no spelling of another term: `{qr}` and the domain in the code are both kept.
    """
    taken: set[tuple[object, ...]] = set()
    kept = []
    for find in sorted(finds, key=lambda find: (-rank(find), find.likely, len(find.reasons), find)):
        patterns = frozenset(patterns_in(find.term))
        places: list[tuple[object, ...]] = [(patterns, find.spans)]
        # A term that is listed both as exact and not may end at two places, as with a plural.
        places.append((identity(find.term), tuple((span.line, span.start) for span in find.spans)))
        if find.value:
            # One contact may be listed with and without its country code or "www.", and so start at two places.
            places.append((patterns, find.value, tuple((span.line, span.end) for span in find.spans)))
        if taken.isdisjoint(places):
            kept.append(find)
        taken.update(places)
    return sorted(kept, key=lambda find: (find.spans, find.term))
