"""Reads keyword lists as people save them."""

import chardet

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


def parse_text(text: str) -> ParsedList:
    return collect(text.splitlines())


def read_list(data: bytes, name: str) -> ParsedList:
    if len(data) > MAX_BYTES:
        raise ListError("The file is larger than 50 MB.")
    encoding = chardet.detect(data)["encoding"]
    if not encoding:
        raise ListError(f"{name} is not text.")
    return parse_text(data.decode(encoding))
