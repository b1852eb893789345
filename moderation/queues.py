"""Hands work to the workers through Redis, which may lose it: what is due always stands in the database."""

import logging
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

import django_rq
from django.conf import settings
from django.db import close_old_connections, transaction
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import Queue, Worker
from rq.worker import BaseWorker, WorkerStatus

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2
# Long enough that a worker starved by a busy machine is not given up for dead.
SILENCE_SECONDS = 20
FUNCTIONS = {
    "scans": "moderation.services.scans.scanning.scan",
    "films": "moderation.services.scans.scanning.scan_film",
    "fetches": "moderation.services.uploads.fetching.fetch",
    "matching": "moderation.services.matching.rematching.rematch",
    "copies": "moderation.services.matching.grouping.catch_up",
    "pictures": "moderation.services.media.pictures.cut_ahead",
    "previews": "moderation.services.media.previews.make",
    "low_priority": "moderation.services.media.pictures.cut_ahead",
}


@cache
def redis() -> Redis:
    connection: Redis = django_rq.get_connection("scans")
    # By default each call to an absent Redis backs off for seconds, and every page makes one.
    connection.set_retry(Retry(NoBackoff(), retries=1))
    timeouts = {"socket_connect_timeout": settings.CONNECT_SECONDS, "socket_timeout": settings.CONNECT_SECONDS}
    connection.connection_pool.connection_kwargs.update(timeouts)  # An RQ worker raises the second for itself.
    return connection


def reconnect() -> None:
    """What Django does between requests, so that a long-lived thread outlives a restart of the database."""
    if not transaction.get_connection().in_atomic_block:
        close_old_connections()


class Job(StrEnum):
    """Each kind of job has a queue of its name in settings.RQ_QUEUES. Running one twice does no harm."""

    scans = auto()
    films = auto()
    fetches = auto()
    matching = auto()
    copies = auto()
    pictures = auto()
    previews = auto()
    low_priority = auto()  # Pictures that nobody is waiting for.

    @classmethod
    def reading(cls, long: bool) -> "Job":
        return cls.films if long else cls.scans

    @property
    def queue(self) -> Queue:
        queue: Queue = django_rq.get_queue(self.name, connection=redis())
        return queue

    @property
    def has_worker(self) -> bool:
        try:
            return any(map(redis().exists, Worker.all_keys(queue=self.queue)))
        except RedisError:
            return False

    def enqueue(self, *ids: int) -> None:
        """A job for a task names no video. It sends a worker to the database for the next one."""

        def send() -> None:
            try:
                # No timeout: a long film is no fault, and a dead worker is noticed by its heartbeat.
                self.queue.enqueue_call(FUNCTIONS[self], ids, timeout=-1, result_ttl=0, failure_ttl=3600)
            except RedisError as error:
                logger.info("The %s job waits for the reconciler: %s", self.name, error)

        transaction.on_commit(send)


class LiveWorker(NamedTuple):
    """`job` is the kind of job that the worker is there for."""

    name: str
    job: str
    busy: bool


def live_workers() -> list[LiveWorker]:
    try:
        workers = [worker for worker in Worker.all(redis()) if worker.queues]
    except RedisError:
        return []
    return sorted(LiveWorker(w.name, _main_job(w), w.get_state() == WorkerStatus.BUSY) for w in workers)


def _main_job(worker: BaseWorker) -> str:
    """The worker for `matching` takes pictures and copies first, as a person is waiting for those."""
    return next((name for name in worker.queue_names() if name not in (Job.pictures, Job.copies)), Job.pictures)
