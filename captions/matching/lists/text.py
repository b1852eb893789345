"""Splits text into terms, whether it has one on each line, several on a line, or a table."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from captions.matching.lists import table
from captions.matching.lists.terms import MAX_TERMS, ListError, check_count

_DELIMITERS = "\t,;|，；、｜"
_LINE_END = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_FILLED_LINE = re.compile(r"[^\s,;][^\n]*")
_COMMENT = re.compile(r"^(?:#+|//) [^\n]*", re.MULTILINE)
_HINT = re.compile(r'"?sep=(.)"?\n')
# A term in quotes, or anything up to a separator. The comma of 1,000 separates nothing.
_ITEM = re.compile(
    rf"""\s*(?:"((?:[^"]|"")*)"|“([^”]*)”|'([^']*)')\s*(?=[{_DELIMITERS}]|$)"""
    rf"|((?:[^{_DELIMITERS}]|(?<=\d),(?=\d{{3}}\b))++)"
)
_SPACED_CHINESE = re.compile(r"(?:[\u3400-\u9fff]{2,}\s++){2,}+[\u3400-\u9fff]*")
_NUMBERING = re.compile(r"\s*(?:\d+(?:[.)] |[、）．]|\.(?=[^\x00-\x7f]))|[-*•] )")


def cells(text: str, is_csv: bool) -> Iterator[str]:
    """The cells that hold terms, and an empty one for each row without any."""
    text = _LINE_END.sub("\n", text.lstrip("\ufeff")).rstrip()
    if text.count("\n") > MAX_TERMS:
        check_count(sum(1 for _ in islice(_FILLED_LINE.finditer(text), 2 * MAX_TERMS)), table.MAX_PREAMBLE)
    if hint := _HINT.match(text):  # Excel's way to name the separator.
        text = text[hint.end() :]
    lines = text.split("\n") if text else []
    top = list(islice(filter(str.strip, lines), table.SAMPLE))
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda mark: sum(mark in line for line in top))
    if table.find_header(_rows([line[:10_000] for line in lines[: table.SAMPLE]], delimiter, strict=False)):
        return table.cells(_rows(lines, delimiter), strict=True)
    lines = _COMMENT.sub("", text).split("\n") if text else []
    top = list(islice(filter(str.strip, lines), table.SAMPLE))
    if len(top) > 1 and 3 * sum(bool(_NUMBERING.match(line)) for line in top) > 2 * len(top):
        lines = [line[match.end() :] if (match := _NUMBERING.match(line)) else line for line in lines]
    elif (
        len(top) > 1
        and 2 * sum(delimiter in line.strip(delimiter) for line in top) > len(top)
        and (is_csv or delimiter == "\t")
    ):
        return table.cells(_rows(lines, delimiter), strict=True)
    # One comma on the odd line of a list is part of a phrase.
    crowded = 3 * sum(len(_items(line[:1000])) > 1 for line in top) >= len(top)
    return table.cells([_split(line, crowded) for line in lines], strict=False)


def _rows(lines: list[str], delimiter: str, strict: bool = True) -> list[list[str]]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise ListError(f"Line {reader.line_num} is not valid CSV: {error}.") from error
    if strict and rows and rows[-1] and rows[-1][-1].endswith("\n"):
        raise ListError(f"A quotation mark in row {len(rows)} is never closed.")
    return rows


def _items(line: str) -> list[str]:
    items = [match[match.lastindex or 0].replace('""', '"') for match in islice(_ITEM.finditer(line), MAX_TERMS + 1)]
    return [item for item in items if item.strip()]


def _split(line: str, crowded: bool) -> list[str]:
    if line.isalnum():
        return [line]
    if _SPACED_CHINESE.fullmatch(line.strip()):
        return line.split()
    items = _items(line)
    if len(items) == 2 and not crowded and not re.search('[\t|｜、"]', line):
        return [line.strip(_DELIMITERS + " ")]
    return items
