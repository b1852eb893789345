"""Downloads a file from a host that the operator has listed. Every address and redirect passes outbound.py's guard."""

from collections.abc import Generator
from http import HTTPStatus
from http.client import HTTPResponse, IncompleteRead
from typing import NamedTuple
from urllib.parse import quote, urljoin

from django.conf import settings

from moderation.webhooks import outbound

MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
TEMPORARY_STATUSES = (408, 425, 429)  # And every one from 500 on.
# A server must send this many bytes more within each such period, which is also the longest pause in an upload.
PROGRESS_BYTES, PROGRESS_SECONDS = 2**20, 60
PIECE_BYTES = 2**18
HEADERS = {"User-Agent": "Captionwatch", "Accept": "*/*"}
ENDED_EARLY = "The server's answer ended early."


class Piece(NamedTuple):
    content: bytes
    remaining: int  # Bytes that the server has declared and not yet sent.


def check(url: str) -> None:
    """Raises Refused for an address that may not be fetched, as far as that is known without a DNS look-up."""
    target = outbound.parse(url)
    if not any(_covers(host, port, target) for host, port in settings.FETCH_HOSTS):
        raise outbound.Refused(f"The host is not listed in CAPTIONWATCH_FETCH_HOSTS: {target.host}:{target.port}.")
    outbound.check(url)


def _covers(host: str, port: int | None, target: outbound.Target) -> bool:
    name = target.host.rstrip(".")
    matches = name.endswith(host[1:]) if host.startswith("*.") else name == host
    return matches and port in (None, target.port)


def download(url: str) -> Generator[Piece]:
    """The file's pieces, after an empty one that tells its declared size. Raises Unreachable unless all of it came."""
    for _ in range(MAX_REDIRECTS + 1):
        check(url)
        with outbound.exchange("GET", url, HEADERS) as (response, watchdog):
            if response.status in REDIRECTS and (location := response.getheader("Location")):
                url = _follow(url, location)
                continue
            if response.status != HTTPStatus.OK:
                temporary = response.status >= HTTPStatus.INTERNAL_SERVER_ERROR or response.status in TEMPORARY_STATUSES
                kind = outbound.Unreachable if temporary else outbound.Refused
                raise kind(f"The server answered with status {response.status}.")
            yield from _pieces(response, watchdog)
            return
    raise outbound.Refused("The server redirects too often.")


def _follow(url: str, location: str) -> str:
    # http.client decodes a header as Latin-1. Servers put spaces and UTF-8 in this one, and browsers accept that.
    escaped = quote(location.strip(), safe="%/:?#[]@!$&'()*+,;=", encoding="latin-1")
    try:
        return urljoin(url, escaped)
    except ValueError:
        raise outbound.Refused("The server redirects to an invalid address.") from None


def _pieces(response: HTTPResponse, watchdog: outbound.Watchdog) -> Generator[Piece]:
    yield Piece(b"", response.length or 0)
    watchdog.restart(PROGRESS_SECONDS)
    progress = 0
    try:
        while content := response.read1(PIECE_BYTES):
            if (progress := progress + len(content)) >= PROGRESS_BYTES:
                watchdog.restart(PROGRESS_SECONDS)
                progress = 0
            yield Piece(content, response.length or 0)
    except IncompleteRead:
        raise outbound.Unreachable(ENDED_EARLY) from None
    if watchdog.expired:  # It has closed the connection, which looks like the end of a body of undeclared size.
        raise TimeoutError
    if response.length:
        raise outbound.Unreachable(ENDED_EARLY)
