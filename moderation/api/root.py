"""Joins the parts of the API, and describes it."""

from collections.abc import Callable
from functools import cache, wraps

from django.http import Http404, HttpRequest
from ninja.errors import HttpError, ValidationError
from ninja.main import NinjaAPI
from ninja.operation import Operation

from moderation.access.problems import Problem
from moderation.api import decisions, endpoints, errors, lists, readings, videos
from moderation.api.auth import ADMIN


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


def _strict(operation: Callable[..., object]) -> Callable[..., object]:
    """Refuses what Django Ninja would ignore: a name that the operation does not take, and a second value."""

    @wraps(operation)
    def checked(request: HttpRequest, **arguments: object) -> object:
        query, form = _known_names()[operation.__name__]
        given = [(request.GET, query), (request.POST, form), (request.FILES, form)] if form else [(request.GET, query)]
        for fields, known in given:
            for name in fields:
                if name not in known:
                    taken = ", ".join(sorted(known)) or "none"
                    raise Problem(422, "invalid", f"{name[:100]}: No such parameter. This operation takes: {taken}.")
                if len(fields.getlist(name)) > 1:
                    raise Problem(422, "invalid", f"{name}: Give this parameter only once.")
        return operation(request, **arguments)

    return checked


api = Api(
    title="Captionwatch API",
    version="1",
    description="Finds forbidden words in text burned into videos. `./run token NAME` makes a token.",
    docs_url=None,  # views/integrations.py serves the page.
    urls_namespace="api",
    auth=ADMIN,  # An operation that names no role is for admins alone.
)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, errors.handle)  # type: ignore[arg-type]
api.add_decorator(_strict)
api.add_router("videos", videos.router)
api.add_router("videos", readings.router)
api.add_router("videos", decisions.router)
api.add_router("", lists.router)
api.add_router("webhooks", endpoints.router)
