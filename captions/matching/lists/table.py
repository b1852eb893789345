"""Picks the terms out of rows of cells, which may have a title, a header and columns of other things."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from captions.matching.lists.headers import is_title, other_headings, term_columns
from captions.matching.lists.terms import ListError

# In rows that are not blank: how far down a header may stand.
MAX_PREAMBLE = 10
# In rows. Enough to tell what a column holds.
SAMPLE = 1000

_EXPORT_HEADING = "term"
_NUMBER_OR_DATE = re.compile(r"[\d\s.:/+\-TZ]+|true|false", re.IGNORECASE)


class Header(NamedTuple):
    row: int
    columns: list[int]


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _first_rows(rows: list[list[str]], count: int) -> list[int]:
    return list(islice((number for number, row in enumerate(rows) if any(map(str.strip, row))), count))


def find_header(rows: list[list[str]]) -> Header | None:
    top = _first_rows(rows, MAX_PREAMBLE + 1)
    for position, number in enumerate(top[:MAX_PREAMBLE]):
        width, columns = len(_filled(rows[number])), term_columns(rows[number])
        if not columns:
            if other_headings(rows[number]) == width > 1:
                raise ListError(f"Row {number + 1} is a header, but no column is headed “term” or “keyword”.")
            continue
        # "Keyword" may itself be a term. It is a header only if what stands above it looks like a title.
        above = [_filled(rows[other]) for other in top[:position]]
        if width > 1:
            heads_something = (
                position + 1 < len(top) or rows[number][0] == _EXPORT_HEADING or other_headings(rows[number]) > 0
            )
            is_header = heads_something and (not above or len(above[0]) < width or _is_set_off(rows, top, position))
        else:
            wider = position + 1 < len(top) and term_columns(rows[top[position + 1]])
            is_header = not wider and (not above or is_title(above[0][0]) or _is_set_off(rows, top, position))
        if is_header:
            return Header(number, columns)
    return None


def _is_set_off(rows: list[list[str]], top: list[int], position: int) -> bool:
    """Whether a blank row stands above this one, in a list that does not have one after every row."""
    return top[position - 1] + 1 < top[position] and top[position] + 1 in top


def cells(rows: list[list[str]], strict: bool) -> Iterator[str]:
    """The cells that hold terms, and an empty one for each row without any.

    Where no header tells and several columns could be the terms, `strict` refuses, and otherwise all of them are.
    """
    if header := find_header(rows):
        start = header.row + 1
        # Under a lone heading, a line of text may hold several terms.
        columns = header.columns if len(rows[header.row]) > 1 else []
    else:
        start = _skip_title(rows)
        columns = _guess_columns([rows[start + n] for n in _first_rows(rows[start:], SAMPLE)], strict)
    exported = header and rows[header.row][0] == _EXPORT_HEADING
    yield from [""] * start
    for row in islice(rows, start, None):
        chosen = [row[column] for column in columns if column < len(row)] if columns else row
        # Chinese tables often list all the terms of a category in one cell.
        yield from _filled(chosen if exported else [term for cell in chosen for term in cell.split("、")]) or [""]


def _skip_title(rows: list[list[str]]) -> int:
    top = _first_rows(rows, MAX_PREAMBLE)
    widths = [len(_filled(rows[number])) for number in top]
    if len(top) < 2 or widths[0] > 1:
        return 0
    above_table = min(widths[1:]) > 1 and _is_set_off(rows, top, 1)
    return top[1] if above_table or is_title(_filled(rows[top[0]])[0]) else 0


def _guess_columns(rows: list[list[str]], strict: bool) -> list[int]:
    """The one column that is neither numbers nor a label that repeats. Empty if every cell is a term."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for column, cell in enumerate(row):
            if cell.strip():
                columns.setdefault(column, []).append(cell.strip())
    if len(rows) < 2 or len(columns) < 2:
        return []
    wordy = {c: values for c, values in columns.items() if not all(map(_NUMBER_OR_DATE.fullmatch, values))}
    varied = [c for c, values in wordy.items() if 3 * len(set(values)) > 2 * len(values)] or list(wordy)
    [(_, usual)] = Counter(map(len, rows)).most_common(1)
    if len(varied) == 1 and 2 * usual > len(rows):
        return varied
    if strict:
        example = " | ".join(_filled(max(rows, key=lambda row: len(_filled(row))))[:4])
        raise ListError(f"It is unclear which column holds the terms ({example[:80]}). Head that column “term”.")
    return []
