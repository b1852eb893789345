"""Splits text into terms, whether it has one on each line, several on a line, or a table."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from captions.matching.lists import table
from captions.matching.lists.terms import MAX_TERMS, ListError, check_count

# Room for the most terms with blank lines between them, or with other columns beside them.
MAX_LINES = 3 * MAX_TERMS
MAX_CELLS = 10 * MAX_TERMS

_DELIMITERS = "\t,;|，；、｜"
_FILLED_LINE = re.compile(r"[^\s,;][^\r\n]*")
_FILLED_CELL = re.compile(rf"[^\s{_DELIMITERS}][^\r\n{_DELIMITERS}]*")
_COMMENTS = ("# ", "## ", "// ")
_HINT = re.compile(r'"?sep=(.)"?')
# A term in quotes, or anything up to a separator. The comma of 1,000 separates nothing.
_ITEM = re.compile(
    rf"""\s*+(?:"((?:[^"]|""){{,999}})"|“([^”]{{,999}})”|'(.{{,999}}?)')\s*(?=[{_DELIMITERS}]|$)"""
    rf"|((?:[^{_DELIMITERS}]|(?<=\d),(?=\d{{3}}\b))++)"
)
_SPACED_CHINESE = re.compile(r"(?:[\u3400-\u9fff]{2,}\s++){2,}+[\u3400-\u9fff]*")
_NUMBERING = re.compile(r"^\s*(?:\d+(?:[.)] |[、）．]|\.(?=[^\x00-\x7f]))|[-*•] )")


def cells(text: str, is_csv: bool) -> Iterator[str]:
    """The cells that hold terms, and an empty one for each row without any."""
    text = text.rstrip()
    breaks, separators = max(text.count("\n"), text.count("\r")), sum(map(text.count, _DELIMITERS))
    if breaks > MAX_TERMS:
        _check_matches(_FILLED_LINE, text)
    if breaks > MAX_LINES or separators > MAX_CELLS:
        raise ListError(f"The list has more than {MAX_LINES:,} lines or {MAX_CELLS:,} cells. Split it into several.")
    lines = text.splitlines()
    hint = _HINT.fullmatch(lines[0]) if lines else None  # Excel's way to name the separator.
    if hint:
        del lines[0]
    top = _sample(lines)
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda mark: sum(mark in line for line in top))
    first_rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in _heads(lines)]
    header = table.find_header(first_rows)
    # Only CSV has cells in quotes that run over several lines.
    if header and (len(first_rows[header.row]) > 1 or any(line[0] == '"' and line.count('"') % 2 for line in top)):
        return table.cells(_rows(lines, delimiter), strict=True)
    lines = ["" if line.startswith(_COMMENTS) else line for line in lines]
    top = _sample(lines)
    if len(top) > 1 and 3 * sum(bool(_NUMBERING.match(line)) for line in top) > 2 * len(top):
        lines = [_NUMBERING.sub("", line) for line in lines]
    elif (is_csv or delimiter == "\t") and 2 * sum(delimiter in line.strip(delimiter) for line in top) > len(top) > 1:
        return table.cells(_rows(lines, delimiter), strict=True)
    # One comma on the odd line of a list is part of a phrase.
    crowded = 3 * sum(len(_items(line)) > 1 for line in _sample(lines)) >= len(top)
    if breaks + separators > MAX_TERMS:
        _check_matches(_FILLED_CELL, text)
    return table.cells([_split(line, crowded) for line in lines], strict=False)


def _check_matches(pattern: re.Pattern[str], text: str) -> None:
    """Refuse too many terms without the work of reading them."""
    check_count(sum(1 for _ in islice(pattern.finditer(text), MAX_TERMS + table.SAMPLE)), table.MAX_PREAMBLE)


def _heads(lines: Iterable[str]) -> list[str]:
    """The beginnings of the first lines, which are enough to tell how a list is laid out."""
    return [line[: table.SAMPLE] for line in islice(lines, table.SAMPLE)]


def _sample(lines: list[str]) -> list[str]:
    return _heads(filter(str.strip, lines))


def _rows(lines: list[str], delimiter: str) -> list[list[str]]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise ListError(f"Line {reader.line_num} is not valid CSV: {error}.") from error
    if rows and rows[-1] and rows[-1][-1].endswith("\n"):
        raise ListError(f"A quotation mark in row {len(rows)} is never closed.")
    return rows


def _items(line: str) -> list[str]:
    items = [match[match.lastindex or 0].replace('""', '"') for match in _ITEM.finditer(line)]
    return [item for item in items if item.strip()]


def _split(line: str, crowded: bool) -> list[str]:
    if line.isalnum():
        return [line]
    if _SPACED_CHINESE.fullmatch(line.strip()):
        check_count(len(words := line.split(maxsplit=MAX_TERMS)))
        return words
    items = _items(line)
    if len(items) == 2 and not crowded and not re.search('[\t|｜、"]', line):
        return [line.strip(_DELIMITERS + " ")]
    return items
