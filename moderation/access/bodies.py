"""Takes in a request's body: within its limit, whole or not at all, and only once the sender is known."""

from contextlib import suppress

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _

from moderation.access.metering import Body, body_limit, too_large
from moderation.access.problems import Problem, explain
from moderation.services import intake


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
            declared, request.META["CONTENT_LENGTH"] = 0, str(body_limit(max_bytes))
    if declared > body_limit(max_bytes):
        raise too_large(max_bytes)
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
