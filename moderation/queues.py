"""Hands work to the workers through Redis, which may lose it: what is due always stands in the database."""

import json
import logging
from collections.abc import Collection
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import NamedTuple

import django_rq
from django.conf import settings
from django.db import close_old_connections, transaction
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import Queue

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2
# Long enough that a worker starved by a busy machine is not given up for dead.
SILENCE_SECONDS = 20
WORKERS_KEY = "captionwatch:workers"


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


class Job(Enum):
    """Each kind of job has a queue of its name in settings.RQ_QUEUES. Running one twice does no harm."""

    scans = "moderation.services.scanning.scan"
    films = "moderation.services.scanning.scan_film"
    matching = "moderation.services.detecting.rematch"
    pictures = "moderation.services.media.pictures.cut_ahead"
    previews = "moderation.services.media.previews.make"
    leisure = "moderation.services.media.pictures.cut_at_leisure"

    @classmethod
    def reading(cls, long: bool) -> "Job":
        """These two name no video. Each sends a worker to the database for the next one."""
        return cls.films if long else cls.scans

    @property
    def queue(self) -> Queue:
        queue: Queue = django_rq.get_queue(self.name, connection=redis())
        return queue

    def enqueue(self, *ids: int, at_front: bool = False) -> None:
        def send() -> None:
            try:
                # No timeout: a long film is no fault, and a dead worker is noticed by its heartbeat.
                self.queue.enqueue_call(self.value, ids, timeout=-1, result_ttl=0, failure_ttl=3600, at_front=at_front)
            except RedisError as error:
                logger.info("The %s job waits for the reconciler: %s", self.name, error)

        transaction.on_commit(send)


class WorkerReport(NamedTuple):
    name: str
    job: str
    busy: bool

    def publish(self) -> None:
        redis().hset(WORKERS_KEY, self.name, json.dumps([_now(), *self]))


def _now() -> int:
    """By Redis's clock, which all machines share."""
    return int(redis().time()[0])


def live_workers() -> list[WorkerReport]:
    try:
        since = _now() - SILENCE_SECONDS
        reports = {WorkerReport(*report): seen for seen, *report in map(json.loads, redis().hvals(WORKERS_KEY))}
    except RedisError:
        return []
    forget_workers([report.name for report, seen in reports.items() if seen <= since])
    return sorted(report for report, seen in reports.items() if seen > since)


def forget_workers(names: Collection[str]) -> None:
    if names:
        with suppress(RedisError):
            redis().hdel(WORKERS_KEY, *names)
