"""Calls an address that someone typed in, without letting it reach into the server's own network."""

import socket
import ssl
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _

TIMEOUT_SECONDS = 15  # For the whole exchange, as Standard Webhooks advises.
CONNECT_SECONDS = 5  # For each of a name's addresses, so that a dead one leaves time for the next.
WATCH_SECONDS = 0.2  # How late a deadline may be noticed.
NAT64 = ip_network("64:ff9b::/96")
PUBLIC_IPV6 = ip_network("2000::/3")
# What some releases of Python call global: protocol assignments, 6to4 and its relays, Teredo, and documentation.
SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "2001::/23", "3fff::/20")]


class Unreachable(Exception):
    """The message says why, and holds no more of the address than its host."""


class Refused(Unreachable):
    """Trying again would not help."""


class Target(NamedTuple):
    secure: bool
    host: str
    port: int
    path: str


def allowed(host: str, address: str, named: Collection[str]) -> bool:
    """Whether `host` may be reached at `address`. `named` are the operator's private hosts, addresses and networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or (IPv4Address(ip.packed[-4:]) if ip in NAT64 else ip)
    for entry in named:
        try:
            if ip in ip_network(entry, strict=False):
                return True
        except ValueError:
            if entry.lower().rstrip(".") == host.rstrip("."):
                return True
    routed = ip.version == 4 or ip in PUBLIC_IPV6
    return routed and ip.is_global and not ip.is_multicast and not any(ip in block for block in SPECIAL)


def parse(url: str) -> Target:
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = url.isprintable() and " " not in url and "@" not in parts.netloc
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            secure = parts.scheme == "https"
            path = iri_to_uri((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
            return Target(secure, parts.hostname.encode("idna").decode(), parts.port or (443 if secure else 80), path)
    raise Refused(_("Give an address that starts with https:// or http://, without a user or password."))


def check(url: str) -> None:
    """Raises Refused for faults that need no DNS look-up. A host name is checked each time it is used."""
    target = parse(url)
    with suppress(socket.gaierror):
        _resolve(target, 0 if target.host == "localhost" else socket.AI_NUMERICHOST)


def _resolve(target: Target, flags: int = 0) -> list[str]:
    found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM, flags=flags)
    addresses = [str(address[0]) for *_kind, address in found]
    if permitted := [a for a in addresses if allowed(target.host, a, settings.WEBHOOK_PRIVATE)]:
        return permitted
    message = _("%(host)s is a private address. The operator can allow it in CAPTIONWATCH_WEBHOOK_PRIVATE.")
    raise Refused(message % {"host": target.host})


def _connect(target: Target, deadline: float) -> socket.socket:
    """Connects to the same address that was checked: a second look-up could give another."""
    failure: OSError = TimeoutError()
    for address in _resolve(target):
        if (left := deadline - time.monotonic()) > 0:
            try:
                return socket.create_connection((address, target.port), min(left, CONNECT_SECONDS))
            except OSError as error:
                failure = error
    raise failure


_tls = cache(ssl.create_default_context)


class Watchdog:
    """Shuts a connection down at a deadline. A timeout alone would start again with each byte of a slow answer."""

    def __init__(self, seconds: float) -> None:
        self.restart(seconds)

    def restart(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    @contextmanager
    def watching(self, sock: socket.socket) -> Iterator[None]:
        ended = threading.Event()
        threading.Thread(target=self._watch, args=[sock.dup(), ended], daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _watch(self, sock: socket.socket, ended: threading.Event) -> None:
        with sock, suppress(OSError):
            while not ended.wait(WATCH_SECONDS):
                if self.expired:
                    sock.shutdown(socket.SHUT_RDWR)
                    return


@contextmanager
def exchange(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None = None
) -> Iterator[tuple[HTTPResponse, Watchdog]]:
    """One request and its answer. http.client follows no redirect and knows no proxy, which is why it is used."""
    target, watchdog = parse(url), Watchdog(TIMEOUT_SECONDS)
    try:
        with ExitStack() as stack:
            sock = stack.enter_context(_connect(target, watchdog.deadline))
            sock.settimeout(None)
            stack.enter_context(watchdog.watching(sock))
            if target.secure:
                sock = stack.enter_context(_tls().wrap_socket(sock, server_hostname=target.host))
            connection = HTTPConnection(target.host, target.port)
            connection.sock, connection.default_port = sock, 443 if target.secure else 80
            connection.request(method, target.path, body, {**headers, "Connection": "close"})
            response = stack.enter_context(connection.getresponse())
            if watchdog.expired:  # It has closed the connection, which looks like the end of the headers.
                raise TimeoutError
            yield response, watchdog
    except (OSError, HTTPException) as error:
        if isinstance(error, TimeoutError) or watchdog.expired:
            raise Unreachable("No answer in time.") from None
        raise Unreachable(getattr(error, "strerror", None) or "The answer was not HTTP.") from None


def post(url: str, headers: Mapping[str, str], body: bytes) -> int:
    """Returns the answer's status."""
    with exchange("POST", url, headers, body) as (response, _watchdog):
        return response.status
