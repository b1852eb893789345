"""Reads JSON: an array of terms, of records or of rows, or such arrays under names."""

import json
from collections import defaultdict
from typing import Any

from captions.matching.lists.columns import take_terms
from captions.matching.lists.headers import ColumnRole, role_of
from captions.matching.lists.table import MAX_COLUMNS, Column, Table, columns_of, numbered, with_roles
from captions.matching.lists.terms import Answers, ListError, ParsedList, _, check_count


def read(text: str, parsed: ParsedList, answers: Answers) -> None:
    entries: dict[str, list[Any]] = defaultdict(list)
    try:
        # A term such as 6.10 keeps its digits as written. An object is a tuple of pairs, as a name may be repeated.
        document = json.loads(text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple)
        _gather(document if isinstance(document, list) else [document], "", entries)
    except json.JSONDecodeError as error:
        message = _("The JSON is broken at line %(line)s, column %(column)s.")
        raise ListError(message, line=error.lineno, column=error.colno) from error
    except RecursionError as error:
        raise ListError(_("The JSON is nested too deeply to be a list of terms.")) from error
    parsed.is_export = document == []
    columns = [column for name, items in entries.items() for column in _columns(name, items, parsed, answers)]
    take_terms(columns, parsed, answers, from_json=True)


def _gather(items: list[Any], name: str, entries: dict[str, list[Any]]) -> None:
    """Puts each item under the name of its array, and does the same for all arrays and objects inside it."""
    check_count(len(items))
    for item in items:
        if isinstance(item, list) and any(isinstance(cell, list | tuple) for cell in item):
            _gather(item, name, entries)
            continue
        entries[name].append(item)
        for key, value in item if isinstance(item, tuple) else ():
            if isinstance(value, list | tuple):
                _gather(value if isinstance(value, list) else [value], key, entries)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return value if isinstance(value, str) else ""


def _columns(name: str, items: list[Any], parsed: ParsedList, answers: Answers) -> list[Column]:
    if items and all(isinstance(item, list) for item in items):
        return columns_of(Table(name, numbered([list(map(_text, row)) for row in items])), parsed, answers)
    items = [cell for item in items for cell in (item if isinstance(item, list) else [item])]
    if not any(isinstance(item, tuple) for item in items):
        role = ColumnRole.ALONE if role_of(name) is ColumnRole.UNKNOWN else role_of(name)
        return [Column(Table(name, numbered([[_text(item)] for item in items])), 0, name or "A", name, role)]
    # The site's export has a record for an exact term, and a string for any other.
    records = [item if isinstance(item, tuple) else (("term", item),) for item in items]
    fields = list(dict.fromkeys(key for record in records for key, value in record if _text(value)))
    # The names themselves are data, or one name stands for several fields.
    if len(fields) > MAX_COLUMNS or any(map(_repeats_a_field, records)):
        raise ListError(_("It is unclear which field of the JSON holds the terms. Name that field “term”."))
    rows = [[_text(values.get(key)) for key in fields] for values in map(dict, records)]
    return with_roles(Table(name, numbered(rows), headings=fields), dict(enumerate(fields)))


def _repeats_a_field(record: tuple[tuple[str, Any], ...]) -> bool:
    names = [name for name, value in record if _text(value)]
    return len(set(names)) < len(names)
