"""Counts a body as it comes off the connection, and stops it at its limit."""

import socket
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from gunicorn.http.errors import ParseException

from moderation.access.problems import Problem

FORM_BYTES = 2**20  # Ample for any form without a file.
ENVELOPE_BYTES = 2**16  # For the headers and short fields around a file.
# An upload that is silent for this long has lost its connection, and would hold a thread for ever.
STALL_SECONDS = 60
# After a refusal: for how long we let the client go on sending, and how long it may pause. nginx has the same.
LINGER_SECONDS, LINGER_PAUSE_SECONDS = 30, 5


class Body:
    """gunicorn's input. Left alone, Django would take a chunked body for empty, and one that broke off for whole."""

    def __init__(self, environ: WSGIEnvironment) -> None:
        self.stream = environ["wsgi.input"]
        self.socket: socket.socket = environ["gunicorn.socket"]
        self.declared = int(environ["CONTENT_LENGTH"]) if environ.get("CONTENT_LENGTH") else None
        self.received, self.ended = 0, False
        self.max_bytes = 0

    def read(self, size: int) -> bytes:
        room = body_limit(self.max_bytes) - self.received
        try:
            data = self._take(min(size, room + 1), STALL_SECONDS)
        except (OSError, ParseException):
            raise _broken() from None
        if len(data) > room:
            raise too_large(self.max_bytes)
        if self.ended and self.received < (self.declared or 0):
            raise _broken()
        return data

    readline = read  # Django reads by lines only to drop what follows a form.

    def _take(self, size: int, seconds: float) -> bytes:
        self.socket.settimeout(seconds)
        self.ended = True
        try:
            data: bytes = self.stream.read(size)
        finally:
            self.socket.settimeout(None)
        self.received += len(data)
        self.ended = len(data) < size or self.received == self.declared
        return data

    def linger_after(self, response: Iterable[bytes]) -> Iterator[bytes]:
        """Sends the answer, then drops what still comes. Most clients would else see a reset, and not the answer."""
        try:
            yield from response
        finally:
            response.close()  # type: ignore[attr-defined]
        deadline = time.monotonic() + LINGER_SECONDS
        with suppress(OSError, ParseException):
            while not self.ended and time.monotonic() < deadline:
                self._take(ENVELOPE_BYTES, LINGER_PAUSE_SECONDS)


def metered(application: WSGIApplication) -> WSGIApplication:
    def handle(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH", "0") == "0" and "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        body = environ["wsgi.input"] = Body(environ)
        if body.declared is None:
            environ["CONTENT_LENGTH"] = str(sys.maxsize)
        response = application(environ, start_response)
        return response if body.ended else body.linger_after(response)

    return handle


def body_limit(max_bytes: int) -> int:
    return max_bytes + ENVELOPE_BYTES if max_bytes else FORM_BYTES


def too_large(max_bytes: int) -> Problem:
    size = filesizeformat(max_bytes or FORM_BYTES)
    return Problem(413, "too_large", _("Larger than the limit of %(size)s.") % {"size": size})


def _broken() -> Problem:
    return Problem(400, "broken_upload", _("The upload broke off before its end. Nothing was saved."))
