"""Reads text, which is either a table or lines of terms."""

import csv
import re
from itertools import dropwhile, islice

from captions.matching.lists.columns import split_line, take_terms, unescaped, without_numbering
from captions.matching.lists.table import Table, columns_of, find_header, numbered, remove_headings
from captions.matching.lists.terms import MAX_TERMS, Answers, ListError, ParsedList, _

# Room for the most terms with blank lines between them, or with other columns beside them.
MAX_LINES = 3 * MAX_TERMS
MAX_CELLS = 10 * MAX_TERMS
# In lines, and in characters of each: enough to find the delimiter and the header.
SAMPLE_SIZE = 1000

_DELIMITERS = "\t,;|，；"
_DELIMITER_HINT = re.compile(r'"?sep=([^"])"?')  # Excel's way to name the delimiter.
_NUMBER_OR_DATE = re.compile(r"\s*\d[\d\s.:/\-]*")
_THOUSANDS = re.compile(r"\d,\d{3}(?![\dA-Za-z])")


def read(text: str, is_csv: bool, parsed: ParsedList, answers: Answers) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES or sum(map(text.count, _DELIMITERS + "、｜")) > MAX_CELLS:
        message = _("The list has more than %(lines)s lines or %(cells)s cells. Split it into several.")
        raise ListError(message, lines=f"{MAX_LINES:,}", cells=f"{MAX_CELLS:,}")
    lines = text.splitlines() or [""]
    if hint := _DELIMITER_HINT.fullmatch(lines[0]):
        lines[0] = ""
    if delimiter := hint[1] if hint else _table_delimiter(lines, is_csv, answers):
        take_terms(columns_of(Table("", _rows(lines, delimiter)), parsed, answers), parsed, answers)
        return
    table = Table("", numbered([[line] for line in lines]))
    remove_headings(table, parsed, answers, is_text=not is_csv)
    for number, [line] in table.rows.items():
        for term in split_line(without_numbering(line, str(number), parsed)):
            parsed.add(str(number), unescaped(term))


def _table_delimiter(lines: list[str], is_csv: bool, answers: Answers) -> str | None:
    """None if the text is no table."""
    sample = [line[:SAMPLE_SIZE] for line in islice(filter(str.strip, lines), SAMPLE_SIZE)]
    rows_by_delimiter = {
        delimiter: [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in sample]
        for delimiter in _DELIMITERS
    }
    for delimiter, rows in rows_by_delimiter.items():
        if answers.header != "no" and find_header(Table("", numbered(rows))):
            return delimiter
    if len(sample) < 2:
        return None
    for delimiter, rows in rows_by_delimiter.items():
        if is_csv and 2 * sum(len(row) > 1 for row in rows) > len(rows):
            return delimiter
        # Without a header, tabs or a column of numbers show that plain text came from a spreadsheet.
        body = list(dropwhile(lambda row: sum(map(bool, row)) < 2, rows))
        is_grid = 2 * len(body) > len(rows) and all(sum(map(bool, row)) > 1 for row in body)
        if is_grid and len(body) > 1 and not (delimiter == "," and _THOUSANDS.search(sample[-1])):
            has_numbers = any(all(map(_NUMBER_OR_DATE.fullmatch, column)) for column in zip(*body, strict=False))
            if has_numbers or delimiter == "\t":
                return delimiter
    return "," if is_csv else None


def _rows(lines: list[str], delimiter: str) -> dict[int, list[str]]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=delimiter != " ")
    try:
        rows = list(reader)
    except csv.Error as error:
        message = _("Line %(line)s is not valid CSV. Check its quotation marks.")
        raise ListError(message, line=reader.line_num) from error
    if rows[-1] and rows[-1][-1].endswith("\n"):
        raise ListError(_("A quotation mark in row %(row)s is never closed."), row=len(rows))
    return numbered(rows)
