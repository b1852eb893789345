"""Runs whatever decodes an untrusted file in a child process, so that a hang or a crash costs only that file.

The parent polls the child's progress and memory. It kills a child that stalls or grows too large, and retries in a new
one. Children stay for the next call, with their imports and models loaded.
"""

import atexit
import os
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from queue import Empty, LifoQueue
from threading import BoundedSemaphore, Lock
from typing import Any, NamedTuple, TypeVar

import psutil

from captions.errors import Crashed, RecipeError, VideoError
from captions.limits import in_bytes, limits
from captions.process.cores import usable_cores
from captions.process.tether import Tethered

T = TypeVar("T")

# Seconds between checks of a child. A decoder can fill some hundreds of megabytes in that time.
TICK = 0.1
# If a new child fails this many times on one file, the file is the cause.
TRIES = 3
# A kill from outside says little about the file, but the kernel's answer to a lack of memory looks the same.
TRIES_IF_KILLED = 10
START_SECONDS = 0.5  # About what a new child costs, before it has loaded any model.
# There is a child for each core. These libraries would start a thread for each core of the host, in every child.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Progress(NamedTuple):
    """`seconds` is the time that the child has had for the call, which leaves out any wait for a core."""

    share: float
    seconds: float


def isolated(
    function: Callable[..., T], *args: Any, watch: Callable[[Progress], None] | None = None, brief: bool = False
) -> T:
    """Calls the function in a child. It must be importable by its name, and its arguments and result picklable.

    The function shows its progress by calling `pulse`, as decoding does. VideoError, RecipeError and OSError
    pass through; whatever else goes wrong is tried again where that can help, and ends in `Crashed`. `watch` is called
    every tick, and may raise to kill the child. A `brief` call waits a moment for a busy child to come free.
    """
    failures: Counter[int] = Counter()
    while True:
        try:
            with _borrowed(brief) as child:
                result, error = child.call(function, args, watch)
        except _Lost as failure:
            failures[failure.tries] += 1
            if failures[failure.tries] == failure.tries:
                raise Crashed(f"The reader {failure.cause} on this video, in {failure.tries} tries.") from None
        else:
            if error:
                raise error
            return result  # type: ignore[no-any-return]


def pulse(share: float | None = None) -> None:
    """Says that the work has moved on, perhaps to this share of it. Outside a child it does nothing."""
    if _parent:
        _parent.pulse(share)


@atexit.register
def dismiss() -> None:
    """Ends the idle children. The next ones start with the environment as it is then."""
    with suppress(Empty):
        while True:
            _idle.get_nowait().end()


class _Lost(Exception):
    """The child ended or hung before it answered."""

    def __init__(self, cause: str, tries: int = TRIES) -> None:
        self.cause, self.tries = cause, tries


class _Child:
    """A child, as its parent sees it."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m._serve({theirs.fileno()})"
        with theirs:
            command = [sys.executable, "-c", program, *sys.path]
            self._process = Tethered(command, keep=[theirs.fileno()], env=os.environ | ONE_THREAD)
        self._stats = psutil.Process(self._process.pid)
        self._limits = limits()
        _children.add(self)

    def call(
        self, function: Callable[..., Any], args: tuple[Any, ...], watch: Callable[[Progress], None] | None
    ) -> tuple[Any, Exception | None]:
        share = seconds = last_pulse = 0.0
        with self._watched():
            used = self._cpu_seconds()
            self._connection.send((function, args))
        while True:
            with self._watched():
                silent = not self._connection.poll(TICK)
                before, used = used, self._cpu_seconds()
                # Ticks are counted, not timed, so that the child is not charged for our own suspension either.
                blocked = silent and not self._runnable()
                seconds += max(used - before, TICK if blocked else 0)
                if not silent:
                    message = self._connection.recv()
                    if isinstance(message, tuple):
                        return message
                    share, last_pulse = message, seconds
                if self._stats.memory_info().rss > self._limits.memory_bytes:
                    raise _Lost(f"needed more than its {in_bytes(self._limits.memory_bytes)} of memory")
            if seconds - last_pulse > self._limits.stall_seconds:
                raise _Lost(f"hung for {self._limits.stall_seconds} s")
            if watch:
                watch(Progress(share, seconds))

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError, psutil.Error):
            status = self.end()
            if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
                raise _Lost("was killed, perhaps for lack of memory,", TRIES_IF_KILLED) from None
            detail = signal.strsignal(-status) if status < 0 else f"status {status}"
            raise _Lost(f"crashed ({detail})") from None

    def _cpu_seconds(self) -> float:
        times = self._stats.cpu_times()
        return times.user + times.system

    def _runnable(self) -> bool:
        """Whether any thread runs or waits for a core. Linux shows each thread as it does a process."""
        try:
            threads = [psutil.Process(thread.id) for thread in self._stats.threads()] if psutil.LINUX else [self._stats]
            return any(thread.status() == psutil.STATUS_RUNNING for thread in threads)
        except psutil.NoSuchProcess:  # A thread has just ended.
            return True

    def reusable(self) -> bool:
        """Whether it can take another file. One that has kept much memory would have that file blamed for it."""
        return self._process.poll() is None and self._stats.memory_info().rss < self._limits.memory_bytes / 2

    def end(self) -> int:
        _children.discard(self)
        self._connection.close()
        return self._process.end()


_idle: LifoQueue[_Child] = LifoQueue()
_children: set[_Child] = set()
# A web server's threads share a few children. There are more than cores, so that a stuck one holds up no other call.
_slots = BoundedSemaphore(usable_cores() + 2)


@contextmanager
def _borrowed(brief: bool) -> Iterator[_Child]:
    with _slots:
        try:
            child = _idle.get(timeout=START_SECONDS if brief and _children else 0)
        except Empty:
            child = _Child()
        reusable = False
        try:
            yield child
            reusable = child.reusable()
        finally:
            if reusable:
                _idle.put(child)
            else:
                child.end()


class _Parent:
    """The parent, as its child sees it. It is sent shares while a call runs, then the pair of result and error."""

    def __init__(self, descriptor: int) -> None:
        self._connection, self._sending = Connection(descriptor), Lock()
        self._share = self._due = 0.0

    def pulse(self, share: float | None) -> None:
        if share is not None:
            self._share = share
        if (now := time.monotonic()) >= self._due:
            self._due = now + TICK / 2
            self._send(self._share)

    def _send(self, message: object) -> None:
        with self._sending:
            self._connection.send(message)

    def answer(self) -> None:
        request = self._connection.recv()
        self._share = 0.0
        try:
            self._send((request[0](*request[1]), None))
        except (VideoError, RecipeError, OSError) as error:
            self._send((None, error))
        except MemoryError:
            self._send((None, Crashed("The reader ran out of memory on this video.")))
        except Exception as error:
            traceback.print_exc()
            self._send((None, Crashed(f"The reader met an internal error ({type(error).__name__}). The log has more.")))


_parent: _Parent | None = None


def _serve(descriptor: int) -> None:
    global _parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    if sys.platform == "linux":  # When the machine runs out of memory, the kernel should take us and not the site.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
    else:
        signal.signal(signal.SIGIO, lambda *_: os._exit(1))
    _parent = _Parent(descriptor)
    with suppress(EOFError, ConnectionError):
        while True:
            _parent.answer()
