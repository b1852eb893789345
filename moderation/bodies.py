"""Takes in a request's body: within its limit, whole or not at all, and only once the sender is known."""

import socket
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from gunicorn.http.errors import ParseException

from moderation import intake
from moderation.problems import Problem, explain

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
        room = _limit(self.max_bytes) - self.received
        try:
            data = self._take(min(size, room + 1), STALL_SECONDS)
        except (OSError, ParseException):
            raise _broken() from None
        if len(data) > room:
            raise _too_large(self.max_bytes)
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


class _NoFile(FileUploadHandler):
    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        raise Problem(400, "bad_request", _("This address takes no file."))

    def file_complete(self, file_size: int) -> None:
        return None


def receive(request: HttpRequest, max_bytes: int) -> None:
    """Reads the request's form, or raises a Problem. `max_bytes` is the room for a file: with none, none is stored."""
    declared = int(request.META.get("CONTENT_LENGTH") or 0)
    if isinstance(body := request.META.get("wsgi.input"), Body):
        body.max_bytes = max_bytes
        if body.declared is None:
            declared, request.META["CONTENT_LENGTH"] = 0, str(_limit(max_bytes))
    if declared > _limit(max_bytes):
        raise _too_large(max_bytes)
    try:
        if not max_bytes:
            request.upload_handlers = [_NoFile()]
        elif request.content_type == "multipart/form-data":
            intake.check_room(declared)
        fields = [*request.GET.lists(), *request.POST.lists()]
    except Exception as error:
        for handler in request.upload_handlers:
            with suppress(OSError):  # Closing a file on a full disk fails too, but removes it.
                handler.upload_interrupted()
        if isinstance(error, MultiPartParserError | RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
            raise Problem(400, "bad_request", _("Send a well-formed form, with at most one file.")) from None
        if problem := explain(error):
            raise problem from None
        raise
    for _name, values in fields:
        for value in values:
            check_text(value)


def check_text(text: str) -> None:
    """Refuses what no database stores."""
    if "\0" in text or text.encode(errors="ignore").decode() != text:
        raise Problem(400, "bad_request", _("The request holds a NUL character, or half of a character."))


def _limit(max_bytes: int) -> int:
    return max_bytes + ENVELOPE_BYTES if max_bytes else FORM_BYTES


def _too_large(max_bytes: int) -> Problem:
    size = filesizeformat(max_bytes or FORM_BYTES)
    return Problem(413, "too_large", _("Larger than the limit of %(size)s.") % {"size": size})


def _broken() -> Problem:
    return Problem(400, "broken_upload", _("The upload broke off before its end. Nothing was saved."))
