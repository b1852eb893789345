"""Hands work to the workers through Redis, which carries only ids: what is due always stands in the database."""

import json
import logging
import time
from enum import Enum
from functools import cache
from typing import NamedTuple

import django_rq
from django.db import transaction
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
    return connection


class Job(Enum):
    """Each kind of job has a queue of its name in settings.RQ_QUEUES. Running one twice does no harm."""

    scans = "moderation.scanning.scan"
    matching = "moderation.detecting.rematch"
    pictures = "moderation.pictures.cut_ahead"
    previews = "moderation.previews.make"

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
    seen: float

    def publish(self) -> None:
        redis().hset(WORKERS_KEY, self.name, json.dumps(self))


def live_workers() -> list[WorkerReport]:
    try:
        reports = [WorkerReport(*json.loads(report)) for report in redis().hvals(WORKERS_KEY)]
    except RedisError:
        return []
    return sorted(report for report in reports if report.seen > time.time() - SILENCE_SECONDS)
