"""Joins the parts of the API, and describes it."""

from django.http import Http404
from ninja.errors import HttpError, ValidationError
from ninja.main import NinjaAPI
from ninja.operation import Operation

from moderation.api import decisions, endpoints, errors, lists, readings, videos
from moderation.api.auth import ADMIN
from moderation.api.shapes import StorableParser


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """What generated clients call the operation."""
        return operation.view_func.__name__


api = Api(
    title="Captionwatch API",
    version="1",
    description="Finds forbidden words in text burned into videos. `./run token NAME` makes a token.",
    docs_url=None,  # views/integrations.py serves the page.
    urls_namespace="api",
    auth=ADMIN,  # An operation that names no role is for admins alone.
    parser=StorableParser(),
)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, errors.handle)  # type: ignore[arg-type]
api.add_router("videos", videos.router)
api.add_router("videos", readings.router)
api.add_router("videos", decisions.router)
api.add_router("", lists.router)
api.add_router("webhooks", endpoints.router)
