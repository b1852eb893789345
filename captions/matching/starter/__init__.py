"""Keyword lists that a new site can start with, and advice on the lists that it imports.

The lists are model-written. In their files, commas separate the entries of a line, and the line `a, b + c, d` gives the
terms a+c, a+d, b+c and b+d. The entries after the line `[allowed]` are allowed phrases.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from captions.matching.spelling import vocabulary
from captions.matching.spelling.folding import SURFACE
from captions.matching.values import Term

NAMES = ("gambling", "scams", "forgery", "sexual", "drugs", "abuse", "contacts")


class StarterList(NamedTuple):
    name: str
    terms: tuple[Term, ...]
    allowed: tuple[str, ...]


@cache
def lists() -> tuple[StarterList, ...]:
    return tuple(map(_read, NAMES))


def everyday_words(terms: Iterable[str]) -> list[str]:
    """Those of the terms that would flag ordinary text all the time, in the order given.

    Frequency alone cannot tell 客服 from 赌场, so a word that a starter list has as a term is never named.
    """
    forbidden = {term.text.translate(SURFACE) for starter in lists() for term in starter.terms}
    words = {term: term.strip().translate(SURFACE) for term in terms}
    return [term for term, word in words.items() if word not in forbidden and vocabulary.is_everyday(word)]


def _read(name: str) -> StarterList:
    terms, _, allowed = files(__name__).joinpath(f"{name}.txt").read_text("utf-8").partition("\n[allowed]\n")
    return StarterList(name, tuple(map(Term, _entries(terms))), _entries(allowed))


def _entries(text: str) -> tuple[str, ...]:
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    combinations = [parts for line in lines for parts in product(*[side.split(", ") for side in line.split(" + ")])]
    return tuple(dict.fromkeys(map("+".join, combinations)))
