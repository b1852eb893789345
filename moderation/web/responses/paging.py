"""Pages of a long list. They do not normally count it, which would cost more the longer it gets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

Row = TypeVar("Row", bound=Model)
PAGE_SIZE = 50


@dataclass
class PageOfRows(Generic[Row]):
    rows: list[Row]
    number: int
    more: bool


def whole_number(request: HttpRequest, name: str) -> int:
    """A parameter of the address, or 0 if it is missing or nonsense."""
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def paginate(request: HttpRequest, rows: QuerySet[Row] | Sequence[Row], size: int = PAGE_SIZE) -> PageOfRows[Row]:
    """A page past the end gives the last one: a queue shrinks while its second page is open."""
    number = whole_number(request, "page") or 1
    found = list(rows[(number - 1) * size : number * size + 1])
    if not found and number > 1:
        count = rows.count() if isinstance(rows, QuerySet) else len(rows)
        number = max(1, math.ceil(count / size))
        found = list(rows[(number - 1) * size : number * size + 1])
    return PageOfRows(found[:size], number, more=len(found) > size)
