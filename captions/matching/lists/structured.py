"""Takes terms from JSON: an array of terms, an array of records, or such arrays under names."""

import json
from collections.abc import Iterator
from typing import Any

from captions.matching.lists import table
from captions.matching.lists.headers import term_columns
from captions.matching.lists.terms import ListError, check_count


def cells(text: str) -> list[str]:
    """The cells that hold terms, and an empty one for each entry without any."""
    try:
        # A term such as 6.10 or 13800138000 keeps its digits as written.
        return list(_terms(json.loads(text, parse_int=str, parse_float=str, parse_constant=str)))
    except json.JSONDecodeError as error:
        raise ListError(f"The JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}.") from error
    except RecursionError as error:
        raise ListError("The JSON is nested too deeply to be a list of terms.") from error


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _terms(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        names = list(value)
        nested = [name for name in names if isinstance(value[name], list | dict)]
        chosen = [names[column] for column in term_columns(names)] if len(names) <= table.SAMPLE else []
        if not (chosen or nested):
            raise ListError("It is unclear which field of the JSON holds the terms. Name that field “term”.")
        for name in chosen or nested:
            yield from _terms(value[name])
    elif isinstance(value, list):
        check_count(len(value), slack=1)
        if value and all(isinstance(item, list) for item in value):
            yield from table.cells([list(map(_scalar, row)) for row in value], strict=True)
        else:
            for item in value:
                yield from _terms(item)
    else:
        yield _scalar(value)
