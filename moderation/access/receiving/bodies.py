"""Takes in a request's body: within its limit, whole or not at all, and only once the sender is known."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _

from moderation.access.problems import Problem, explain
from moderation.access.receiving.metering import Body, body_limit, too_large
from moderation.services.uploads import intake
from moderation.storage import reserve

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class _NoFile(FileUploadHandler):
    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        raise Problem(400, "bad_request", _("This address takes no file."))

    def file_complete(self, file_size: int) -> None:
        return None


def receive(request: HttpRequest, max_bytes: int) -> None:
    """Reads the request's body, or raises a Problem. `max_bytes` is the room for a file: with none, none is stored."""
    declared = int(request.META.get("CONTENT_LENGTH") or 0)
    body = request.META.get("wsgi.input")
    if isinstance(body, Body) and body.declared is None:
        declared, request.META["CONTENT_LENGTH"] = 0, str(body_limit(max_bytes))
    if declared > body_limit(max_bytes):
        raise too_large(max_bytes)
    if isinstance(body, Body):
        with body.arriving(max_bytes):
            _read(request, max_bytes, declared)
            if request.FILES:
                body.slot.expect_long_work()
    else:
        _read(request, max_bytes, declared)
    if request.method != "GET" and not request.FILES:  # Signing in and deleting must work on a full disk.
        reserve.make_room()


def _read(request: HttpRequest, max_bytes: int, declared: int) -> None:
    multipart = request.method == "POST" and request.content_type == "multipart/form-data"
    try:
        if not max_bytes:
            request.upload_handlers = [_NoFile()]
        elif multipart:
            intake.check_room(declared)
        fields = [*request.GET.lists(), *request.POST.lists()]
        content = b"" if multipart else request.body
    except Exception as error:
        for handler in request.upload_handlers:
            with suppress(OSError):  # Closing a file on a full disk fails too, but removes it.
                handler.upload_interrupted()
        if isinstance(error, MultiPartParserError | RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
            raise Problem(400, "bad_request", _("Send a well-formed form, with at most one file.")) from None
        if problem := explain(error):
            raise problem from None
        raise
    if not all(map(is_storable, _strings([fields, _json(content)]))):
        raise Problem(400, "bad_request", _("The request holds a NUL character, or half of a character."))


def _json(content: bytes) -> object:
    """The API takes JSON under any content type, and has its own answer to a body that is not JSON."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        match pending.pop():
            case str(text):
                yield text
            case dict(members):
                pending += members.items()
            case list(items) | tuple(items):
                pending += items


def is_storable(text: str) -> bool:
    """PostgreSQL stores no NUL, and no database half a surrogate pair. No request gets either past this test."""
    return not UNSTORABLE.search(text)
