"""Looks up the listed patterns and values that a contact matches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from captions.matching.patterns.contacts import Contact
from captions.matching.patterns.contacts.addresses import link_value
from captions.matching.patterns.contacts.digit_rows import MAX_DIGITS, MIN_DIGITS
from captions.matching.patterns.contacts.finding import find_contacts
from captions.matching.patterns.contacts.folded import PLAIN
from captions.matching.patterns.contacts.numbers import national_number, number_key
from captions.matching.patterns.syntax import QR, pattern_of
from captions.matching.values import Reason, Term

_NUMBER = re.compile(r"\(?\+?\(?\d[\d ().-]*\d")
_LINK = re.compile(r"(?:https?://)?(?:www\.)?((?:[\w-]+\.)+[a-z][a-z0-9-]+|\d+(?:\.\d+){3})(?::\d+)?([/?]\S*)?")
_EMAIL = re.compile(r"[a-z0-9._+-]+@[a-z0-9.-]+")
_ACCOUNT = re.compile(r"@?([a-z0-9][a-z0-9_.#-]{3,})")
_NOT_A_WORD = re.compile(r"^@|_|[a-z]{2}\d{2,}$")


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
        return ListedContact(account[1], account[1] if _NOT_A_WORD.search(text) else "")
    return ListedContact()


class PatternLookup:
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
