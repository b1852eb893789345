"""A site of its own for one measurement, driven from outside as a platform and a moderator would."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory

import psutil
import requests

COMMAND = (sys.executable, "-m", "moderation")
SENDERS = 4
POLL_SECONDS = 0.2
# Words that are common in any clip, so that flagging and evidence pictures are part of the cost.
TERMS = ["加微信", "online casino", "카지노", "the", "我们", "오늘"]


class Site:
    def __init__(self, stack: ExitStack, readers: int | None, variables: Mapping[str, str]) -> None:
        self.stack, self.data = stack, Path(stack.enter_context(TemporaryDirectory()))
        self.environment = {**os.environ, **variables, "CAPTIONWATCH_DATA": str(self.data)}
        token = subprocess.check_output([*COMMAND, "token", "benchmark"], env=self.environment, text=True).split()[-1]
        server = self.start("serve", "--port", "0", *([] if readers is None else ["--workers", str(readers)]))
        self.setup = next(m for line in server.stdout or () if (m := re.search(r"(http://\S+)/setup/\S+", line)))
        self.address, self.headers = self.setup[1], {"Authorization": f"Bearer {token}"}
        self.call("POST", "lists", json={"name": "Benchmark", "terms": TERMS})

    def start(self, *arguments: str, core: int | None = None) -> subprocess.Popen[str]:
        command = [*([] if core is None else ["taskset", "-c", str(core)]), *COMMAND, *arguments]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        self.stack.enter_context(process)
        self.stack.callback(process.terminate)
        return process

    def settle(self) -> None:
        """Waits until all processes have started, and are at rest."""
        before = -1.0
        while (used := sum(map(cpu_seconds, psutil.Process().children(recursive=True)))) - before > 0.15:
            before = used
            time.sleep(1)

    def call(self, method: str, path: str, **body: object) -> dict[str, object]:
        with _session() as session:
            answer = session.request(method, f"{self.address}/api/v1/{path}", headers=self.headers, **body)  # type: ignore[arg-type]
        answer.raise_for_status()
        return dict(answer.json())

    def send(self, clips: Sequence[Path]) -> list[object]:
        def upload(clip: Path) -> object:
            return self.call("POST", "videos", files={"file": (clip.name, clip.read_bytes())})["id"]

        with ThreadPoolExecutor(SENDERS) as senders:
            return list(senders.map(upload, clips))

    def read(self, clips: Sequence[Path]) -> float:
        """The seconds from the first byte sent to the last result fetched."""
        began = time.perf_counter()
        for uid in self.send(clips):
            while (scan := self.call("GET", f"videos/{uid}")["scan"]) in ("queued", "scanning"):
                time.sleep(POLL_SECONDS)
            assert scan == "complete", scan
        return time.perf_counter() - began

    def sign_in(self) -> requests.Session:
        browser, password = _session(), token_urlsafe()
        fields = {"username": "admin", "password1": password, "password2": password}
        fields["csrfmiddlewaretoken"] = str(browser.get(self.setup[0]).cookies["captionwatch_csrf"])
        assert browser.post(self.setup[0], fields, allow_redirects=False).is_redirect
        return browser


def _session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


def cpu_seconds(process: psutil.Process) -> float:
    """With those of its children that have ended."""
    try:
        return sum(process.cpu_times()[:4])
    except psutil.NoSuchProcess:
        return 0.0


@contextmanager
def site(readers: int | None = None, variables: Mapping[str, str] | None = None) -> Iterator[Site]:
    with ExitStack() as stack:
        yield Site(stack, readers, variables or {})
