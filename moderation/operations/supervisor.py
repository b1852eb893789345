"""Runs the site's processes as children: starts them, restarts one that dies, and leaves none behind."""

import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Self

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection

from captions.process.tether import Tethered
from moderation.queues import Job
from moderation.services import leases

logger = logging.getLogger(__name__)

START_SECONDS = 10  # Redis starts in milliseconds, unless the machine is swamped.
STOP_SECONDS = 5
REVIVE_SECONDS = 1  # Also how fast a child that cannot start at all is tried again.
FETCHERS = 4  # Downloads at once on each machine. They mostly wait, so the cores do not set their number.


@dataclass
class Child:
    name: str
    command: Sequence[str]
    descriptors: Sequence[int] = ()
    family: bool = False
    process: Tethered = field(init=False)

    def start(self) -> Self:
        # From the folder that holds our packages, so that `-m` finds them and not a namesake in the caller's folder.
        home = Path(__file__).parents[2]
        environment = os.environ | {"CAPTIONWATCH_DATA": str(settings.DATA_DIR)}  # It may have been a relative path.
        self.process = Tethered(self.command, self.descriptors, self.family, cwd=home, env=environment)
        return self

    def revive(self) -> None:
        if self.process.poll() is not None:
            logger.warning("The %s stopped with status %s, and is being restarted", self.name, self.process.end())
            self.start()


def stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(STOP_SECONDS)
        child.process.end()


def stop_signal() -> threading.Event:
    """Is set by Ctrl-C and its like. Under `nohup`, a hang-up stays ignored."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stopping.set())
    return stopping


def keep_alive(children: Sequence[Child], stopping: threading.Event) -> None:
    connection.close()
    while not stopping.wait(REVIVE_SECONDS):
        for child in children:
            try:
                child.revive()
            except OSError as error:  # Out of memory or processes, for now.
                logger.warning("The %s could not be restarted: %s", child.name, error)


@contextmanager
def running(*children: Child) -> Iterator[list[Child]]:
    started: list[Child] = []
    try:
        started.extend(child.start() for child in children)
        yield started
    finally:
        stop(started)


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


@contextmanager
def workers(readers: int) -> Iterator[list[Child]]:
    """As many for films as for short videos, and some more, so that no kind of work waits for another."""
    machine = f"{socket.gethostname()[:60]}-{token_hex(3)}"
    names: list[str] = []

    def worker(niceness: int, *jobs: Job) -> Child:
        names.append(f"{machine}-{len(names) + 1}")
        command = ["nice", "-n", str(niceness), sys.executable, "-m", "moderation", "worker", "--name", names[-1]]
        return Child(f"worker for {jobs[0].name}", [*command, "--queues", *(job.name for job in jobs)])

    # Pages come first. Beside short videos, a film gets a quarter of the time, and a preview only what is left.
    # As many workers share a rematch as read videos. One of them reads none, so that a rematch is never starved.
    scans = [worker(3, Job.scans, Job.matching) if number else worker(3, Job.scans) for number in range(readers)]
    films = [worker(8, Job.films) for _ in range(readers)]
    others = [worker(3, Job.pictures, Job.copies, Job.matching)]
    if settings.FETCH_HOSTS:
        others += [worker(19, Job.previews, Job.low_priority), *(worker(3, Job.fetches) for _ in range(FETCHERS))]
    else:  # A fetch from before the hosts were removed must still end, with that as its reason.
        others += [worker(19, Job.previews, Job.low_priority, Job.fetches)]
    try:
        with running(*scans, *films, *others) as children:
            yield children
    finally:
        with suppress(DatabaseError):  # Then they are taken back once they have been silent.
            leases.release(names)
