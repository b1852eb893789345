"""Joins the parts of the API, and describes it."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.http import Http404, HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja.errors import HttpError, ValidationError
from ninja.main import NinjaAPI
from ninja.operation import Operation

from moderation.access.problems import Problem
from moderation.api import errors
from moderation.api.auth import ADMIN
from moderation.api.routes import decisions, endpoints, lists, readings, texts, videos


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """What generated clients call the operation."""
        return operation.view_func.__name__


@cache
def _known_names() -> dict[str, tuple[set[str], set[str]]]:
    """The names that each operation takes in its query and in a form, as the schema publishes them."""
    names = {}
    for operations in api.get_openapi_schema()["paths"].values():
        for operation in operations.values():
            query = {parameter["name"] for parameter in operation["parameters"] if parameter["in"] == "query"}
            form = operation.get("requestBody", {}).get("content", {}).get("multipart/form-data")
            names[operation["operationId"]] = query, set(form["schema"]["properties"] if form else ())
    return names


def _check_names(given: "MultiValueDict[str, Any]", known: set[str]) -> None:
    for name, values in given.lists():
        if name not in known:
            taken = ", ".join(sorted(known)) or "none"
            raise Problem(422, "invalid", f"{name[:100]}: No such parameter. This operation takes: {taken}.")
        if len(values) > 1:
            raise Problem(422, "invalid", f"{name}: Give this parameter only once.")


def _strict(operation: Callable[..., object]) -> Callable[..., object]:
    """Refuses what Django Ninja would ignore: a name that the operation does not take, and a second value."""

    @wraps(operation)
    def checked(request: HttpRequest, **arguments: object) -> object:
        query, form = _known_names()[operation.__name__]
        _check_names(request.GET, query)
        if form:
            _check_names(request.POST, form)
            _check_names(request.FILES, form)
        return operation(request, **arguments)

    return checked


api = Api(
    title="Captionwatch API",
    version="1",
    description="Finds forbidden words in text burned into videos. `./run token NAME` makes a token.",
    docs_url=None,  # The site serves that page itself.
    urls_namespace="api",
    auth=ADMIN,  # An operation that names no role is for admins alone.
)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, errors.handle)  # type: ignore[arg-type]
api.add_decorator(_strict)
api.add_router("videos", videos.router)
api.add_router("videos", readings.router)
api.add_router("videos", decisions.router)
api.add_router("texts", texts.router)
api.add_router("", lists.router)
api.add_router("webhooks", endpoints.router)
