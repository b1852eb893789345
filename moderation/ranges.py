"""Sends a stored file in the pieces that a player asks for. Django's FileResponse ignores `Range`."""

import re

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase

# A player asks for "all from here" and then stalls. Sending less frees the thread, and the player asks for more.
MAX_RANGE_BYTES = 4 * 2**20


def respond(request: HttpRequest, path: str, media_type: str) -> HttpResponseBase:
    size = default_storage.size(path)
    headers = {"Accept-Ranges": "bytes", "Content-Type": media_type, "Cache-Control": "private, no-cache"}
    wanted = re.fullmatch(r"bytes=(?:(\d{1,19})-(\d{0,19})|-(\d{1,19}))", request.headers.get("Range", ""))
    if not wanted:
        return FileResponse(default_storage.open(path), content_type=headers.pop("Content-Type"), headers=headers)

    first, last, tail = wanted.groups()
    start = max(0, size - int(tail)) if tail else int(first)
    end = min(size, int(last) + 1 if last else size, start + MAX_RANGE_BYTES)
    if start >= end:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with default_storage.open(path) as file:
        file.seek(start)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        return HttpResponse(file.read(end - start), status=206, headers=headers)
