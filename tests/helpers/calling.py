"""The two ends of a platform: a client of the API, and a receiver of webhooks on loopback."""

import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from standardwebhooks import Webhook

from moderation.access import tokens
from moderation.models import Role
from tests.helpers import making


class Caller:
    """Calls the API inside the test's process."""

    def __init__(self, name="platform", role=Role.ADMIN):
        self.token = tokens.issue(None, name, role)
        self.user = tokens.holder(self.token)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"}, enforce_csrf_checks=True)

    def __call__(self, method, path, body=None, expect=200):
        data = "" if body is None else json.dumps(body)
        answer = self.client.generic(method, f"/api/v1/{path}", data, "application/json")
        assert answer.status_code == expect, answer.content
        return answer.json() if answer.content else None

    def get(self, path, expect=200):
        return self("GET", path, expect=expect)

    def report(self, video):
        return self.get(f"videos/{video.uid}")

    def upload(self, name="demo.mp4", data=None, expect=201, **fields):
        file = SimpleUploadedFile(name, making.DEMO.read_bytes() if data is None else data)
        answer = self.client.post("/api/v1/videos", {"file": file, **fields})
        assert answer.status_code == expect, answer.content
        return answer.json()


def session(token=None):
    """Calls a site that is served."""
    made = requests.Session()
    made.trust_env = False
    if token:
        made.headers["Authorization"] = f"Bearer {token}"
    return made


class Receiver(ThreadingHTTPServer):
    """Answers with `status` once `gate` is open, and keeps what came in `requests`."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.requests, self.status, self.gate = [], 204, threading.Event()
        self.gate.set()

    def messages(self, secret):
        """Fails unless the standard's own library accepts each signature."""
        return [Webhook(secret).verify(body, headers) for headers, body in list(self.requests)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status
        self.server.requests.append((dict(self.headers), body))
        self.server.gate.wait()
        self.send_response(status)
        self.send_header("Location", self.server.url)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving(tls=None):
    with Receiver() as receiver:
        if tls:
            receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.gate.set()
            receiver.shutdown()


def certificate(folder, name):
    """Makes a self-signed certificate, and returns its path and its key's."""
    paths = folder / "certificate.pem", folder / "key.pem"
    options = f"req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={name} -addext subjectAltName=DNS:{name}"
    subprocess.run(
        ["openssl", *options.split(), "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True
    )
    return paths
