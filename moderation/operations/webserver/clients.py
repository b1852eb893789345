"""gunicorn's threaded worker, made safe against slow and silent clients.

gunicorn sets no time limit on a header or an answer, and has a small pool of threads. Here each connection has a thread
of its own, so a slow client delays only itself, and each wait for a client has a limit.
"""

import errno
import resource
import socket
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from gunicorn.http.message import Request
from gunicorn.workers.gthread import TConn, ThreadWorker

HEADER_SECONDS = 15  # For a whole header. TCP can resend a lost packet three times in this time.
FORM_SECONDS = 30  # For a whole body, at an address that takes no file.
STALL_SECONDS = 60  # An upload or download may take any time, but this is its longest pause.
# After an answer, what the client still sends is dropped for this long. Most would else see a reset, not the answer.
LINGER_SECONDS = 30
LINGER_READ_BYTES = 2**16

MAX_CLIENTS = 1000  # In each process. Together they stay below systemd's usual limit of 4,915 threads.
FILES_PER_CLIENT = 2  # Its socket, and the file that it sends or gets.
OTHER_FILES = 128  # For the database, Redis, the bucket and the decoding processes.


class ClientSocket(socket.socket):
    """Reading waits until `deadline`, and after it gives only what has arrived. With None, only pauses are limited."""

    deadline: float | None = None
    reading = False

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        return STALL_SECONDS if self.deadline is None else max(0, self.deadline - time.monotonic())

    @contextmanager
    def _limited(self, seconds: float) -> Iterator[None]:
        self.settimeout(seconds)
        try:
            yield
        except (TimeoutError, BlockingIOError):  # gunicorn ends a reset connection without a traceback in the log.
            raise ConnectionResetError(errno.ECONNRESET, "The client took too long") from None

    def recv(self, size: int, flags: int = 0) -> bytes:
        self.reading = True
        try:
            with self._limited(self.seconds_left()):
                return super().recv(size, flags)
        finally:
            self.reading = False

    def sendall(self, data: Any, flags: int = 0) -> None:
        """Python's own would apply the limit to the whole of the data."""
        rest = memoryview(data)
        with self._limited(STALL_SECONDS):
            while rest:
                rest = rest[self.send(rest, flags) :]

    def sendfile(self, file: Any, offset: int = 0, count: int | None = None) -> int:
        with self._limited(STALL_SECONDS):
            return super().sendfile(file, offset, count)

    def linger(self) -> None:
        with suppress(OSError):
            self.shutdown(socket.SHUT_WR)
            while self.seconds_left() and self.recv(LINGER_READ_BYTES):
                pass
        self.allow(0)  # gunicorn lingers too, but in its main thread, where that would stop all other clients.


class WebWorker(ThreadWorker):  # type: ignore[misc]
    def init_process(self) -> None:
        self.worker_connections = self.max_keepalived = _room_for_clients()
        self.active: dict[TConn, ClientSocket] = {}  # Oldest first. Only the main thread uses it.
        super().init_process()

    def get_thread_pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.worker_connections)  # It starts a thread only when none is idle.

    def enqueue_req(self, conn: TConn) -> None:
        if self.nr_conns >= self.worker_connections:
            self._drop_oldest_silent_client()
        if not conn.initialized:
            conn.sock = ClientSocket(fileno=conn.sock.detach())
            conn.data_ready = True  # Skips gunicorn's wait for the first byte, which takes another open file.
        conn.sock.allow(HEADER_SECONDS)
        self.active[conn] = conn.sock
        super().enqueue_req(conn)

    def _drop_oldest_silent_client(self) -> None:
        """Makes room for a new client. Uploads and downloads are never dropped."""
        for conn, client in self.active.items():
            if client.reading and client.deadline is not None:
                del self.active[conn]
                with suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)
                return

    def handle(self, conn: TConn) -> bool:
        keep_alive: bool = super().handle(conn)
        if not keep_alive:
            conn.sock.linger()
        return keep_alive

    def handle_request(self, req: Request, conn: TConn) -> bool:
        conn.sock.allow(FORM_SECONDS)
        try:
            keep_alive: bool = super().handle_request(req, conn)
        finally:
            conn.sock.allow(LINGER_SECONDS)
        return keep_alive

    def finish_request(self, conn: TConn, fs: Future[bool]) -> None:
        self.active.pop(conn, None)
        super().finish_request(conn, fs)


def _room_for_clients() -> int:
    """Raises this process's limit on open files as far as is needed and allowed, and says how many clients fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = MAX_CLIENTS * FILES_PER_CLIENT + OTHER_FILES
    files = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return (files - OTHER_FILES) // FILES_PER_CLIENT
