"""Reads keyword lists as people save them: text, CSV, JSON and Excel workbooks."""

import re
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
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "big5",
    "cp949",
    "cp1252",
]
_JSON = re.compile(r'[\s\ufeff]*(?:\[\s*[\[{"]|\{\s*")')


def parse_text(pasted: str, suffix: str = "") -> ParsedList:
    """Read pasted text, or the text of a file with that suffix."""
    if len(pasted) > MAX_BYTES:
        raise ListError(f"The text is larger than {MAX_BYTES >> 20} MB.")
    if suffix == ".json" or _JSON.match(pasted):
        return collect(structured.cells(pasted.lstrip("\ufeff")))
    return collect(text.cells(pasted, is_csv=suffix in (".csv", ".tsv")))


def read_list(data: bytes, name: str) -> ParsedList:
    """Read a file. Its content tells its format, and its name only settles doubt."""
    if len(data) > MAX_BYTES:
        raise ListError(f"The file is larger than {MAX_BYTES >> 20} MB.")
    if data.startswith((workbook.ZIP, workbook.OLD_EXCEL)):
        return collect(workbook.cells(data))
    encoding = chardet.detect(
        data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise ListError("The file is not text in a known encoding, nor an Excel workbook. Save it as UTF-8 text.")
    return parse_text(data.decode(encoding), PurePath(name).suffix.lower())
