"""Runs the site's processes as children: starts them, restarts one that dies, and leaves none behind."""

import logging
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from django.conf import settings
from django.core.management import CommandError

from moderation.jobs import Job

logger = logging.getLogger(__name__)

START_SECONDS = 10  # Redis starts in milliseconds, unless the machine is swamped.
STOP_SECONDS = 5


@dataclass
class Child:
    name: str
    command: Sequence[str]
    descriptors: Sequence[int] = ()
    process: subprocess.Popen[bytes] = field(init=False)

    def start(self) -> Self:
        # From the folder that holds our packages, so that `-m` finds them and not a namesake in the caller's folder.
        home = Path(__file__).parent.parent
        self.process = subprocess.Popen(self.command, cwd=home, stdin=subprocess.DEVNULL, pass_fds=self.descriptors)
        return self

    def revive(self) -> None:
        if (status := self.process.poll()) is not None:
            logger.warning("The %s stopped with status %s, and is being restarted", self.name, status)
            self.start()


def stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(STOP_SECONDS)
        child.process.kill()
        child.process.wait()


def start_redis() -> Child:
    """A private Redis that keeps nothing on disk and listens on no port."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if not program:
        raise CommandError("Neither redis-server nor valkey-server is installed.")
    log = settings.DATA_DIR / "redis.log"
    log.write_bytes(b"")
    options = {"port": 0, "unixsocket": settings.REDIS_SOCKET, "unixsocketperm": 700, "save": "", "logfile": log}
    child = Child("Redis", [program, *(word for name, value in options.items() for word in (f"--{name}", str(value)))])
    child.start()
    deadline = time.monotonic() + START_SECONDS
    while child.process.poll() is None and time.monotonic() < deadline:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(settings.REDIS_SOCKET)) == 0:
                return child
        time.sleep(0.02)
    stop([child])
    raise CommandError(f"Redis did not start. Its log is {log}.")


def web_server(listener: socket.socket) -> Child:
    # Threads, because an upload holds its handler for as long as it takes to arrive.
    options = "--workers 2 --threads 16 --preload --graceful-timeout 3 --log-level warning --no-control-socket"
    command = [sys.executable, "-m", "gunicorn", "--bind", f"fd://{listener.fileno()}", *options.split()]
    return Child("web server", [*command, "moderation.wsgi"], [listener.fileno()])


def workers() -> list[Child]:
    """A reader for each core, and two more, so that neither a rematch nor a preview waits for a film."""

    def worker(niceness: int, *jobs: Job) -> Child:
        command = ["nice", "-n", str(niceness), sys.executable, "-m", "manage", "worker"]
        return Child(f"worker for {jobs[0].name}", [*command, *(job.name for job in jobs)])

    # Pages come first, and a preview gets only the time that scans leave.
    readers = [worker(3, Job.scans) for _ in range(settings.SCAN_WORKERS)]
    return [*readers, worker(3, Job.matching, Job.pictures), worker(19, Job.previews)]
