"""Limits how many requests work at once, and so the database connections.

A slot is one of Django's database connections. A request holds one while it works, and none while it waits for its
client. Long work has slots of its own, so that pages never wait behind it.
"""

import select
import socket
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from queue import LifoQueue
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import StreamingHttpResponse

from moderation.operations.webserver import LONG_SLOTS, PAGE_SLOTS

SPOOL_MEMORY_BYTES = 2**18  # Of an export that waits for its client. More than this goes to the disk.
SEND_BYTES = 2**16

Pool = LifoQueue[BaseDatabaseWrapper]


def _pool(size: int) -> Pool:
    """Last in, first out, so that a quiet site opens few connections."""
    pool = Pool()
    for _ in range(size):
        database = connections.create_connection(DEFAULT_DB_ALIAS)
        database.inc_thread_sharing()
        pool.put(database)
    return pool


class Slot:
    """One request's use of the slots. Inside `with`, `django.db.connection` is that of the slot."""

    def __init__(self, pages: Pool, long: Pool) -> None:
        self._pool, self._long = pages, long

    def __enter__(self) -> None:
        self._database, self._lender = self._pool.get(), self._pool
        connections[DEFAULT_DB_ALIAS] = self._database
        self._database.close_if_unusable_or_obsolete()

    def __exit__(self, *error: object) -> None:
        del connections[DEFAULT_DB_ALIAS]
        self._lender.put(self._database)

    @contextmanager
    def released(self) -> Iterator[None]:
        """For a wait for the client. No transaction may be open."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def expect_long_work(self) -> None:
        """Applies from the next time that a slot is taken."""
        self._pool = self._long


def with_slots(application: WSGIApplication) -> WSGIApplication:
    pages, long = _pool(PAGE_SLOTS), _pool(LONG_SLOTS)

    def handle(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        slot = environ["captionwatch.slot"] = Slot(pages, long)
        with slot:
            response = application(environ, start_response)
        if isinstance(response, StreamingHttpResponse):  # A file comes wrapped for gunicorn, and is not one of these.
            return _export(response, slot, environ["gunicorn.socket"])
        return response

    return handle


def _export(response: StreamingHttpResponse, slot: Slot, client: socket.socket) -> Iterator[bytes]:
    """Its rows come from the database as it is sent. Once the client falls behind, the rest goes to a file first."""
    writable = select.poll()
    writable.register(client, select.POLLOUT)
    slot.expect_long_work()
    with SpooledTemporaryFile(SPOOL_MEMORY_BYTES, dir=str(settings.FILE_UPLOAD_TEMP_DIR)) as spool:
        with slot, closing(response):
            for row in response:
                if spool.tell() or not writable.poll(0):
                    spool.write(row)
                else:
                    yield row
        spool.seek(0)
        yield from iter(partial(spool.read, SEND_BYTES), b"")
