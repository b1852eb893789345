"""Slow and silent clients of a site on loopback."""

import http.client
import socket
from contextlib import suppress

from urllib3 import encode_multipart_formdata

FORM = "POST /login/ HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
# What each kind of client sends before it goes silent.
SILENT_HEADERS = [b"", b"GET /healthz HTTP/1.1\r\nHost: loc"]
SILENT_FORMS = [
    f"{FORM}Content-Length: 5000\r\n\r\nusername=".encode(),
    f"{FORM}Transfer-Encoding: chunked\r\n\r\n1000\r\nusername=".encode(),
]


def connect(stack, address, sent=b""):
    """With a small receive buffer, so that a download that is not read soon stops."""
    client = stack.enter_context(socket.socket())
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(120)
    client.connect(("127.0.0.1", int(address.rpartition(":")[2])))
    client.sendall(sent)
    return client


def head(method, path, headers):
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n{lines}\r\n".encode()


def upload(headers, content):
    """All bytes of a request that sends a video."""
    body, kind = encode_multipart_formdata({"file": ("a.mp4", content)})
    return head("POST", "/api/v1/videos", headers | {"Content-Type": kind, "Content-Length": len(body)}) + body


def answer(client):
    with http.client.HTTPResponse(client) as response:
        response.begin()
        return response.status, response.read()


def is_closed(client):
    """Drops what has arrived, and does not wait."""
    client.setblocking(False)
    with suppress(BlockingIOError):
        with suppress(ConnectionError):
            while client.recv(2**16):
                pass
        return True
    return False
