"""Finds the contacts in the lines of a video, also where one is broken over lines."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from captions.matching.patterns.contacts import Contact
from captions.matching.patterns.contacts.finding import find_contacts
from captions.matching.values import Line, Reason, Span

# In characters. A longer line holds more than the middle of a contact, as 0013 between 138 and 8000.
MAX_MIDDLE_LINE = 8


class Located(NamedTuple):
    """A contact in `text`, which is one line or several joined, and its spans in the lines."""

    contact: Contact
    text: str
    spans: tuple[Span, ...]


def contacts_in(lines: Sequence[Line], *links: Mapping[int, list[int]]) -> list[Located]:
    """`links` give the lines that may continue each line."""
    broken = [located for chain in _chains(lines, links) for located in _across(lines, chain)]
    # "spin.net" under "lucky-" is no link of its own.
    pieces = {
        (located.contact.pattern, span.line, index)
        for located in broken
        if located.contact.pattern
        for span in located.spans
        for index in range(span.start, span.end)
    }
    whole = [
        Located(contact, line.text, (Span(number, contact.start, contact.end),))
        for number, line in enumerate(lines)
        for contact in find_contacts(line.text, line.code)
        if (contact.pattern, number, contact.start) not in pieces
    ]
    return whole + broken


def spans_over(chain: Sequence[int], texts: Sequence[str], start: int, end: int) -> tuple[Span, ...]:
    """The spans of a stretch that runs from the first to the last of some lines, which were joined by line breaks."""
    offsets = accumulate((len(text) + 1 for text in texts[:-1]), initial=0)
    return tuple(
        Span(number, max(0, start - offset), min(len(text), end - offset))
        for number, text, offset in zip(chain, texts, offsets, strict=True)
    )


def _chains(lines: Sequence[Line], links: Sequence[Mapping[int, list[int]]]) -> Iterator[tuple[int, ...]]:
    for link in links:
        for first, seconds in link.items():
            for second in seconds:
                yield first, second
                if 0 < len(lines[second].text) <= MAX_MIDDLE_LINE:
                    yield from ((first, second, third) for third in link.get(second, ()) if third != first)


def _across(lines: Sequence[Line], chain: tuple[int, ...]) -> Iterator[Located]:
    texts = [lines[number].text for number in chain]
    text = "\n".join(texts)
    for contact in find_contacts(text):
        is_broken = contact.start < len(texts[0]) and contact.end > len(text) - len(texts[-1])
        # Lines meet by chance, so what would only be likely in one line is too little over two.
        if is_broken and not contact.likely:
            broken = contact._replace(reasons=contact.reasons | {Reason.BROKEN})
            yield Located(broken, text, spans_over(chain, texts, contact.start, contact.end))
