"""Runs the finder of each kind of contact over one text."""

from captions.matching.patterns.contacts import Contact
from captions.matching.patterns.contacts.addresses import find_addresses
from captions.matching.patterns.contacts.folded import Folded
from captions.matching.patterns.contacts.handles import find_handles
from captions.matching.patterns.contacts.numbers import find_numbers
from captions.matching.patterns.syntax import QR
from captions.matching.spelling import korean


def find_contacts(text: str, is_code: bool = False) -> list[Contact]:
    """The contacts in a text, with their spans in it."""
    folded = Folded(korean.compose(text))
    numbers = find_numbers(folded)
    found = [*numbers, *find_addresses(folded), *find_handles(folded, numbers)]
    for index, contact in enumerate(found):
        start, end = folded.span(contact.start, contact.end)
        found[index] = contact._replace(start=start, end=end)
    if is_code and text.strip():
        found.append(Contact(QR, 0, len(text), text, ()))
    return found
