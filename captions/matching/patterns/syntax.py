"""How patterns and combinations are written in a list, and what only looks like a pattern."""

import re
import unicodedata

from captions.matching.values import Term

PHONE, LINK, EMAIL, HANDLE, QR = PATTERNS = ("{phone}", "{link}", "{email}", "{handle}", "{qr}")

# Between two words, a plus with spaces is part of the phrase. Beside a pattern it can only combine.
_PLUS = re.compile(r"(?<=[^\W_])[+＋](?=[^\W_])|(?<=[}｝]) ?[+＋] ?(?=\S)|(?<=\S) ?[+＋] ?(?=[{｛]|[*＊][.．])")
_ENDING = re.compile(r"\*(?:\.[a-z0-9-]+)*\.(?:[a-z]{2,}|xn--[a-z0-9-]+)")
_LIKE_A_PATTERN = re.compile(r"\{ ?\w+ ?\}|^\*\.\w|^\{[a-z]+$|^[a-z]+\}$")
_ADDRESS = re.compile(r"[a-z]+://\S+", re.IGNORECASE)
# These hold the commas and bars that otherwise separate the terms of a line.
GROUP_OR_COUNT = re.compile(r"\([^()|]*\w[^()|]*\|[^()]*\w\)|\S\{\d+,\d*\}")
_REGULAR_EXPRESSION = re.compile(
    rf"""{GROUP_OR_COUNT.pattern}
    | \\[dDwWsSb](?![a-z]{{2}}) | \w\\\.\w | \\[pu][{{\d]  # \d, example\.com, \p{{Han}}
    | \[\^?[^][]*\w-\w[^][]*\] | \w\][*+?] | \[\w{{2,}}\]\w | \w\[\w{{2,}}\]  # [0-9], [ab]+, [ab]c
    | (?<![*.])\.[*+](?![*.])  # a.*b, but not the masked word f.*.c.k
    | \(\?[:=!<i] | \S\{{\d+\}}  # (?:a), a{{3}}
    | ^\^[^\W_]{{2}} | ^\^.*\w\$$ | \w\w\|\w\w  # ^ab, ^a$, ab|cd
    """,
    re.VERBOSE,
)


def parts(term: Term) -> list[Term]:
    """What must all be there for a term to count: a and b for `a+b`, and otherwise the term itself."""
    if "+" not in term.text and "＋" not in term.text:
        return [term]
    return [Term(text, term.exact) for text in dict.fromkeys(_PLUS.split(term.text))]


def pattern_of(phrase: str) -> str:
    """The pattern that one part of a term names, such as `{phone}` or `*.vip`. Empty for an ordinary phrase."""
    name = _narrow(phrase)
    return name if name in PATTERNS or _ENDING.fullmatch(name) else ""


def patterns_in(term: str) -> list[str]:
    return [name for part in parts(Term(term)) if (name := pattern_of(part.text))]


def is_regular_expression(term: str) -> bool:
    return not _ADDRESS.fullmatch(term) and any(_REGULAR_EXPRESSION.search(part.text) for part in parts(Term(term)))


def has_unknown_pattern(term: str) -> bool:
    """Whether a pattern is misspelled, or is joined to other text without a plus."""
    return not _ADDRESS.fullmatch(term) and any(
        _LIKE_A_PATTERN.search(_narrow(part.text)) and not pattern_of(part.text) for part in parts(Term(term))
    )


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()
