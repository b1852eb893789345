"""Counts a body as it comes off the connection, and stops it at its limit."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from gunicorn.http.errors import ParseException

from moderation.access.problems import Problem
from moderation.operations.webserver.clients import ClientSocket
from moderation.operations.webserver.slots import Slot

FORM_BYTES = 2**20  # Ample for any form without a file.
ENVELOPE_BYTES = 2**16  # For the headers and short fields around a file.


class Body:
    """gunicorn's input. Left alone, Django would take a chunked body for empty, and one that broke off for whole."""

    def __init__(self, environ: WSGIEnvironment) -> None:
        self.stream = environ["wsgi.input"]
        self.client: ClientSocket = environ["gunicorn.socket"]
        self.slot: Slot = environ["captionwatch.slot"]
        self.declared = int(environ["CONTENT_LENGTH"]) if environ.get("CONTENT_LENGTH") else None
        self.received = self.max_bytes = 0

    @contextmanager
    def arriving(self, max_bytes: int) -> Iterator[None]:
        """Around the reading, which needs no slot. `max_bytes` is the room for a file, which may take any time."""
        self.max_bytes = max_bytes
        if max_bytes:
            self.client.deadline = None
        with self.slot.released():
            yield

    def read(self, size: int) -> bytes:
        room = body_limit(self.max_bytes) - self.received
        size = min(size, room + 1)
        try:
            data: bytes = self.stream.read(size)
        except (OSError, ParseException):
            raise _broken() from None
        self.received += len(data)
        if len(data) > room:
            raise too_large(self.max_bytes)
        if len(data) < size and self.received < (self.declared or 0):
            raise _broken()
        return data

    readline = read  # Django reads by lines only to drop what follows a form.


def metered(application: WSGIApplication) -> WSGIApplication:
    def handle(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH", "0") != "0" or "HTTP_TRANSFER_ENCODING" in environ:
            body = environ["wsgi.input"] = Body(environ)
            if body.declared is None:
                environ["CONTENT_LENGTH"] = str(sys.maxsize)
        return application(environ, start_response)

    return handle


def body_limit(max_bytes: int) -> int:
    return max_bytes + ENVELOPE_BYTES if max_bytes else FORM_BYTES


def too_large(max_bytes: int) -> Problem:
    size = filesizeformat(max_bytes or FORM_BYTES)
    return Problem(413, "too_large", _("Larger than the limit of %(size)s.") % {"size": size})


def _broken() -> Problem:
    return Problem(400, "broken_upload", _("The upload broke off before its end. Nothing was saved."))
