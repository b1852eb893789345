"""Finds phone numbers, addresses and messenger accounts in a text."""

from typing import NamedTuple

from captions.matching.values import Reason


class Contact(NamedTuple):
    """A contact at `[start:end]` of a folded text.

    `pattern` is empty where only a listed value can tell that it is a contact, as with a bare row of digits.
    `keys` are what a list may hold to match it, such as its domain and each ending of that domain.
    """

    pattern: str
    start: int
    end: int
    value: str
    keys: tuple[str, ...]
    likely: bool = False
    reasons: frozenset[Reason] = frozenset()
