"""Finds the contacts in a text, and the listed patterns and values that they match."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from captions.matching.patterns.contacts.addresses import find_addresses, link_value
from captions.matching.patterns.contacts.contact import PLAIN, Contact, Folded
from captions.matching.patterns.contacts.handles import find_handles
from captions.matching.patterns.contacts.numbers import find_numbers, national_number, number_key
from captions.matching.patterns.contacts.numerals import MAX_DIGITS, MIN_DIGITS
from captions.matching.patterns.syntax import QR, pattern_of
from captions.matching.spelling import korean
from captions.matching.values import Reason, Term

_NUMBER = re.compile(r"\(?\+?\(?\d[\d ().-]*\d")
_LINK = re.compile(r"(?:https?://)?(?:www\.)?((?:[\w-]+\.)+[a-z][a-z0-9-]+|\d+(?:\.\d+){3})(?::\d+)?([/?]\S*)?")
_EMAIL = re.compile(r"[a-z0-9._+-]+@[a-z0-9.-]+")
_ACCOUNT = re.compile(r"@?([a-z0-9][a-z0-9_.#-]{3,})")
_NO_WORD = re.compile(r"^@|_|[a-z]{2}\d{2,}$")


class ListedContact(NamedTuple):
    """A phrase as a contact. `value` is empty for an account that is also a word, and `key` if it is no contact."""

    key: str = ""
    value: str = ""


def listed_as(phrase: str) -> ListedContact:
    text = phrase.strip().translate(PLAIN)
    if link := _LINK.fullmatch(text):
        path = (link[2] or "").rstrip("/")
        return ListedContact(link[1] + path, link_value(link[1], path))
    if _NUMBER.fullmatch(text):
        grouping = tuple(map(len, re.findall(r"\d+", text)))
        value = national_number(re.sub(r"\D", "", text), "+" in text, grouping)[0]
        return ListedContact(number_key(value), value) if MIN_DIGITS <= len(value) <= MAX_DIGITS else ListedContact()
    if _EMAIL.fullmatch(text):
        return ListedContact(text, text)
    if account := _ACCOUNT.fullmatch(text):
        return ListedContact(account[1], account[1] if _NO_WORD.search(text) else "")
    return ListedContact()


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


class PatternSearcher:
    """Holds the patterns of a list, and those of its phrases that are a number, an address or an account."""

    def __init__(self, phrases: Iterable[Term]) -> None:
        self._phrases: defaultdict[str, list[Term]] = defaultdict(list)
        self.others: list[Term] = []  # All phrases but the patterns.
        for phrase in phrases:
            key = pattern_of(phrase.text)
            if not key:
                self.others.append(phrase)
                key = "" if phrase.exact else listed_as(phrase.text).key
            if key:
                self._phrases[key].append(phrase)

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def matches(self, contact: Contact) -> Iterator[Term]:
        for key in dict.fromkeys([contact.pattern, *contact.keys]):
            yield from self._phrases.get(key, ())

    def covers(self, contact: Contact) -> bool:
        """As a list of allowed phrases: whether it holds the contact itself, and not one that the contact imitates."""
        if contact.pattern == QR:
            inside = [one for one in find_contacts(contact.value) if one.pattern]
            is_one_contact = any(one.end - one.start == len(contact.value) for one in inside)
            return is_one_contact and all(map(self.covers, inside))
        return Reason.LOOK_ALIKE not in contact.reasons and any(self.matches(contact))
