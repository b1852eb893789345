"""Runs the whole site as its users do, in a data folder of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import requests

from captions.process.tether import Tethered
from tests.helpers import services
from tests.helpers.calling import session

MANAGE = Path(__file__).parents[2] / "manage.py"
PASSWORD = "a long passphrase"


class Server(NamedTuple):
    process: subprocess.Popen
    address: str
    setup_link: str


def environment(data):
    return os.environ | services.for_site(data) | {"CAPTIONWATCH_DATA": str(data), "CAPTIONWATCH_WORKERS": "2"}


def command(data, *arguments, **variables):
    """Runs a command to its end, and returns what it printed."""
    words = [sys.executable, MANAGE, *arguments]
    return subprocess.run(
        words, env=environment(data) | variables, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@contextmanager
def started(data, *arguments, launcher=(), **variables):
    options = {"env": environment(data) | variables, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with Tethered([*launcher, sys.executable, MANAGE, *arguments], **options) as process:
        try:
            yield process
            process.terminate()
            process.wait(60)
        finally:
            process.end()


@contextmanager
def serve(data, *options, **variables):
    """Starts a site that has no user yet."""
    with started(data, "serve", "--port", "0", *options, **variables) as process:
        link = next(found for line in process.stdout if (found := re.search(r"(https?://\S+)/setup/\S+", line)))
        yield Server(process, link[1], link[0])


def sign_up(server):
    """Makes the first admin, and returns their browser."""
    browser = session()
    browser.get(server.setup_link)
    assert submit(browser, server.setup_link, username="admin", password1=PASSWORD, password2=PASSWORD).ok
    return browser


def submit(browser, address, **fields):
    return browser.post(address, fields | {"csrfmiddlewaretoken": browser.cookies["captionwatch_csrf"]}, timeout=120)


def eventually(condition, seconds=120):
    """Its first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


def below(process, *words):
    """The processes that descend from this one, and whose command holds these words."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if all(word in " ".join(child.cmdline()) for word in words):
                found.append(child)
    return found


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Platform:
    """A client of the API, which tries again when the server is away, as a platform would."""

    def __init__(self, data, address, terms=(), **variables):
        self.address = address
        self.headers = {"Authorization": f"Bearer {command(data, 'token', 'test', **variables).split()[-1]}"}
        if terms:
            self.call("POST", "/api/v1/lists", json={"name": "Scams", "terms": terms})

    def ask(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.address + path, headers=self.headers, timeout=120, **options)

    def call(self, method, path, **options):
        def attempt():
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                if (answer := self.ask(method, path, **options)).status_code != 503:
                    assert answer.ok, answer.text
                    return [answer]
            return None

        return eventually(attempt)[0]

    def send(self, content):
        return self.call("POST", "/api/v1/videos", files={"file": ("clip.mp4", content)}).json()["id"]

    def video(self, uid):
        return self.call("GET", f"/api/v1/videos/{uid}").json()

    def result(self, uid, seconds=120):
        eventually(lambda: self.video(uid)["scan"] not in ("queued", "scanning"), seconds)
        return self.video(uid)

    def figure(self, name):
        return float(re.search(rf"^captionwatch_{re.escape(name)} (.+)", self.call("GET", "/metrics").text, re.M)[1])
