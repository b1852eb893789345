"""What all parts of the API share: the shape of an error, of a page and of a body."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from ninja.schema import Schema
from pydantic import BaseModel, ConfigDict, Field

Row = TypeVar("Row", bound=Model)


class Error(BaseModel):
    error: str = Field(description="A code that stays the same, such as `too_large`.")
    detail: str = Field(description="The cause, in words.")


def answers(status: int, shape: object, *others: int) -> dict[int, object]:
    return {status: shape} | dict.fromkeys(sorted({400, 401, 403, 404, 413, 422, *others}), Error)


class Input(BaseModel):
    """A misspelt field is an error, and not a silent default."""

    model_config = ConfigDict(extra="forbid")


class Page(BaseModel):
    next: str | None = Field(description="The `cursor` for the next page, or null on the last.")


class Paging(Schema):
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,15}$", description="The `next` of the page before.")

    def page(self, rows: QuerySet[Row], show: Callable[[list[Row]], list[Any]], newest_first: bool = True) -> object:
        """By position and not by number, so that a page costs the same anywhere and new rows shift nothing."""
        if self.cursor:
            rows = rows.filter(**{"pk__lt" if newest_first else "pk__gt": self.cursor})
        found = list(rows.order_by("-pk" if newest_first else "pk")[: self.limit + 1])
        shown = found[: self.limit]
        return {"items": show(shown), "next": str(shown[-1].pk) if len(found) > self.limit else None}
