"""Sends a stored file in the pieces that a player asks for. Django's FileResponse ignores `Range`."""

import os
import re
from typing import IO

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase

from moderation import storage

# A player asks for "all from here" and then stalls. Sending less frees the thread, and the player asks for more.
MAX_RANGE_BYTES = 4 * 2**20


def opened(path: str) -> IO[bytes]:
    try:
        return storage.open(path)
    except FileNotFoundError:  # The video has just been deleted.
        raise Http404 from None


def respond(request: HttpRequest, path: str, media_type: str) -> HttpResponseBase:
    headers = {"Accept-Ranges": "bytes", "Content-Type": media_type, "Cache-Control": "private, no-cache"}
    wanted = re.fullmatch(r"bytes=(?:(\d{1,19})-(\d{0,19})|-(\d{1,19}))", request.headers.get("Range", ""))
    if not wanted:
        return FileResponse(opened(path), content_type=headers.pop("Content-Type"), headers=headers)

    with opened(path) as file:
        size = file.seek(0, os.SEEK_END)
        first, last, tail = wanted.groups()
        start = max(0, size - int(tail)) if tail else int(first)
        end = min(size, int(last) + 1 if last else size, start + MAX_RANGE_BYTES)
        if start >= end:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        file.seek(start)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        return HttpResponse(file.read(end - start), status=206, headers=headers)
