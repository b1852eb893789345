"""Pages of a long list. They never count it, which would cost more the longer it gets."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

Row = TypeVar("Row", bound=Model)
PAGE_SIZE = 50


@dataclass
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    more: bool


def whole_number(request: HttpRequest, name: str) -> int:
    """A parameter of the address, or 0 if it is missing or nonsense."""
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def paginate(request: HttpRequest, rows: QuerySet[Row], size: int = PAGE_SIZE) -> Page[Row]:
    number = whole_number(request, "page") or 1
    found = list(rows[(number - 1) * size : number * size + 1])
    return Page(found[:size], number, more=len(found) > size)
