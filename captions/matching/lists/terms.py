"""The result of reading a list: its terms, what was skipped, and what had to be asked."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from captions.matching.patterns.syntax import has_unknown_pattern, is_regular_expression

MAX_BYTES = 50 * 1024 * 1024
MAX_TERMS = 1_000_000
# In characters. No caption is longer, so a longer cell is prose, or terms with a separator that was not recognised.
MAX_TERM_LENGTH = 200

_INVISIBLE = "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\xad"
# Control characters other than white space, and halves of characters. No database takes them all.
_UNSTORABLE = re.compile("[\\0-\\x08\\x0e-\\x1b\\x7f\\ud800-\\udfff]")
# ANSI escape sequences, in text that was saved from a terminal: colours, links, and the reset of the character set.
TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")
# The start of a cell that a spreadsheet would run. Exports put one more apostrophe before it, and imports remove one.
# East Asian editions of Excel also accept the full-width signs.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠﹦﹢﹣﹫]")


def _(message: str) -> str:
    """Marks a message for the site's catalogue. The site translates it when it shows it."""
    return message


REPEAT = _("It repeats an earlier term.")
YES_OR_NO = {"yes": _("yes"), "no": _("no")}


class ListError(ValueError):
    """A list cannot be read. The message names the cause, and `option` is the field of `Answers` that can help."""

    def __init__(self, template: str, option: str = "", **values: object) -> None:
        super().__init__(template % values)
        self.template, self.option, self.values = template, option, values


class RefusedTermError(ListError):
    """A term could never match as its writer meant. `reason` gives the advice without quoting the term."""

    def __init__(self, template: str, reason: str, term: str) -> None:
        super().__init__(template, term=term)
        self.reason = reason


class Question(NamedTuple):
    reason: ListError
    choices: dict[str, str]  # The label of each possible answer.


@dataclass
class Answers:
    """What a person says about a file. An empty field is no answer. `asked` collects the questions that arose."""

    encoding: str = ""
    header: str = ""
    title: str = ""
    split: str = ""
    columns: Sequence[str] = ()
    asked: dict[str, Question] = field(default_factory=dict)

    def require(self, reason: ListError, choices: dict[str, str] = YES_OR_NO) -> None:
        """Raises `reason` unless its question has been answered."""
        self.asked.setdefault(reason.option, Question(reason, choices))
        if not getattr(self, reason.option):
            raise reason


class Skipped(NamedTuple):
    place: str  # A row or a column as a spreadsheet names it: 12, B or Sheet1!12.
    text: str
    reason: str


@dataclass
class ParsedList:
    terms: list[str] = field(default_factory=list)
    exact: set[str] = field(default_factory=set)
    skipped: list[Skipped] = field(default_factory=list)
    encoding: str = ""
    is_export: bool = False  # The site wrote the file. Each cell is one term, and there may be none.
    refusal: RefusedTermError | None = None  # Of the first term that was skipped as unusable.
    _keys: set[str] = field(default_factory=set)

    @property
    def repeats(self) -> int:
        return sum(item.reason == REPEAT for item in self.skipped)

    @property
    def is_missing(self) -> bool:
        """Whether a file gave no list at all. The export of an empty list, which has only its header, gives one."""
        return not self.terms and not (self.is_export and len(self.skipped) <= 1)

    def add(self, place: str, text: str, exact: bool = False) -> None:
        try:
            term = checked(text)
        except RefusedTermError as error:
            self.refusal = self.refusal or error
            self.skip(place, text, error.reason)
            return
        if "\ufffd" in term and not self.is_export:
            raise ListError(_("Row %(row)s has a damaged character: “%(text)s”."), row=place, text=term)
        if (key := identity(term)) in self._keys:
            self.skip(place, term, REPEAT)
        elif term:
            self._keys.add(key)
            self.terms.append(term)
            if exact:
                self.exact.add(term)
        check_count(len(self.terms))

    def extend(self, other: "ParsedList") -> None:
        for term in other.terms:
            self.add("", term, term in other.exact)
        self.skipped += other.skipped
        self.encoding = other.encoding

    def remove(self, terms: Iterable[str]) -> None:
        removed = set(terms)
        self.terms = [term for term in self.terms if term not in removed]

    def skip(self, place: str, text: str, reason: str) -> None:
        self.skipped.append(Skipped(place, clean(text)[:MAX_TERM_LENGTH], reason))
        check_count(len(self.skipped))


def clean(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_UNSTORABLE.sub("", cell).split()).strip(_INVISIBLE + " "))


def identity(term: str) -> str:
    """What two spellings of a term share if they differ only in letter case, width or the kind of space."""
    return unicodedata.normalize("NFKC", clean(term)).casefold()


def checked(text: str) -> str:
    """The text as one term. Empty if it has no visible character."""
    term = clean(TERMINAL_CODE.sub("", text))
    if len(term) > MAX_TERM_LENGTH:
        message = _("“%(start)s…” is longer than %(limit)s characters. Put one term on each line.")
        raise ListError(message, start=term[:30], limit=MAX_TERM_LENGTH)
    if term.isalnum():
        return term
    if is_regular_expression(term):
        message = _(
            "“%(term)s” looks like a regular expression, which lists do not support. List each word plainly: "
            "its disguises are found too. Use a+b for words that appear together, "
            "and {phone}, {link}, {email}, {handle}, {qr} or *.vip for contacts."
        )
        reason = _("It looks like a regular expression. List each word plainly, or use a pattern such as {phone}.")
        raise RefusedTermError(message, reason, term)
    if has_unknown_pattern(term):
        message = _(
            "“%(term)s” is not a known pattern. The patterns are {phone}, {link}, {email}, {handle}, {qr}, "
            "and a domain ending such as *.vip. Join a pattern to a word with a plus, as in bonus+{link}."
        )
        reason = _("It is not a known pattern. Use {phone}, {link}, {email}, {handle}, {qr} or *.vip.")
        raise RefusedTermError(message, reason, term)
    return term


def check_count(count: int) -> None:
    if count > MAX_TERMS:
        raise ListError(_("The list has more than %(limit)s terms. Split it into several."), limit=f"{MAX_TERMS:,}")
