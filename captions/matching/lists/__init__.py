"""Reads keyword lists as people save them: text, CSV, JSON and Excel workbooks."""

import re
from itertools import islice
from pathlib import PurePath

import chardet

from captions.matching.lists import structured, text, workbook
from captions.matching.lists.terms import (
    MAX_BYTES,
    MAX_TERM_LENGTH,
    MAX_TERMS,
    ListError,
    ParsedList,
    collect,
    identity,
)

__all__ = [
    "MAX_BYTES",
    "MAX_TERMS",
    "MAX_TERM_LENGTH",
    "ListError",
    "ParsedList",
    "identity",
    "parse_text",
    "read_list",
]

# What Windows and Excel write in Chinese, Korean and English. A short list is too little to tell more apart.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "gb18030", "big5", "cp949", "cp1252"]
_DOUBTFUL = 0.1  # chardet's confidence, under which its guess must be twice the next, on more than two syllables.
_FOREIGN_WORD = re.compile(rb'(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][^\s,;"]*')
# Lists copied from a chat or a web page come with the marks of a code block.
_FENCE = re.compile(r"\A```\w*\r?\n|\n```\s*\Z")
_JSON = re.compile(r'\s*(?:\[\s*[\[{"]|\{\s*")')


def parse_text(pasted: str, suffix: str = "") -> ParsedList:
    """Read pasted text, or the text of a file with that suffix."""
    if len(pasted) > MAX_BYTES:
        raise ListError(f"The text is larger than {MAX_BYTES >> 20} MB.")
    pasted = _FENCE.sub("", pasted.lstrip("\ufeff"))
    if pasted.strip() and (suffix == ".json" or _JSON.match(pasted)):
        return collect(structured.cells(pasted))
    return collect(text.cells(pasted, is_csv=suffix in (".csv", ".tsv")))


def read_list(data: bytes, name: str) -> ParsedList:
    """Read a file. Its content tells its format, and its name only settles doubt."""
    if len(data) > MAX_BYTES:
        raise ListError(f"The file is larger than {MAX_BYTES >> 20} MB.")
    if data.startswith((workbook.ZIP, workbook.OLD_EXCEL)):
        return collect(workbook.cells(data))
    return parse_text(_decode(data), PurePath(name).suffix.lower())


def _decode(data: bytes) -> str:
    # Among many English terms a few Chinese or Korean ones look like accents to chardet, so it sees only those.
    # UTF-16 has zero bytes in its English, and is told from them.
    words = islice(_FOREIGN_WORD.finditer(data), 10_000)
    sample = data if b"\0" in data or data.isascii() else b"\n".join(word[0] for word in words)
    guess, *rivals = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None
    )
    if guess["encoding"] is None:
        raise ListError("The file is not text in a known encoding, nor an Excel workbook. Save it as UTF-8 text.")
    if (
        rivals
        and guess["confidence"] < _DOUBTFUL
        and (len(sample) <= 4 or guess["confidence"] < 2 * rivals[0]["confidence"])
    ):
        both = f"{guess['encoding']} or {rivals[0]['encoding']}"
        raise ListError(f"The file is too short to tell whether it is {both}. Save it as UTF-8, or paste its terms.")
    try:
        return data.decode(guess["encoding"])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ListError(
            f"Line {line} is damaged, or not in {error.encoding} like the rest. Save the file as UTF-8."
        ) from error
