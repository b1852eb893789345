"""A long-lived RQ worker, and the chores that run beside it."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from django.db import DatabaseError
from django.utils import timezone
from redis import RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker, worker_registration
from rq.job import Job as RQJob

from captions.errors import VideoError
from captions.pipeline.isolated_reading import warm_up
from moderation import storage
from moderation.queues import FUNCTIONS, HEARTBEAT_SECONDS, SILENCE_SECONDS, Job, reconnect, redis
from moderation.services import leases, retention
from moderation.services.matching import grouping, rematching
from moderation.services.media import leftovers
from moderation.services.uploads import fetching
from moderation.webhooks import delivering

logger = logging.getLogger(__name__)

JOBS_A_TURN = 1000  # The most that the reconciler puts into an empty queue.


class Worker(SimpleWorker):
    """Runs jobs in its own process, so that the models and the matcher stay loaded."""

    max_connection_wait_time = 1.0  # Seconds between tries to reach Redis. RQ would back off to a minute.

    def work(self, burst: bool = False, *args: Any, **options: Any) -> bool:
        if burst:
            return super().work(burst, *args, **options)
        with suppress(DatabaseError):  # The supervisor gives a worker the name of the one that it replaces.
            leases.recover(self.name)
        self._start_chores()
        if Job.scans in self.queue_names():
            with suppress(VideoError):  # Each video will meet the cause again, and fail with it.
                warm_up()
        while True:  # RQ gives up if Redis goes at the wrong moment, and a new process would load the models again.
            with suppress(RedisError):
                super().work(burst, *args, **options)
                if options.get("max_jobs") or options.get("max_idle_time"):
                    return True
            time.sleep(self.max_connection_wait_time)

    def _start_chores(self) -> None:
        chores: dict[Callable[[], object], float] = dict.fromkeys([self.register_birth, leases.beat], HEARTBEAT_SECONDS)
        if Job.pictures in self.queue_names():  # One worker on each machine.
            chores |= {
                Recovery().run: HEARTBEAT_SECONDS,
                reconcile_in_turn: HEARTBEAT_SECONDS,
                delivering.dispatch: 1,
                leftovers.sweep: 5,
                storage.sweep: 5,
                retention.sweep: 60,
                fetching.erase_addresses: 60,
            }
        # A thread each, so that a slow storage or a locked database makes no worker look dead.
        for chore, seconds in chores.items():
            threading.Thread(target=_repeat, args=[chore, seconds], daemon=True).start()

    def register_birth(self) -> None:
        """Is repeated as the heartbeat during a job, and so also brings the worker back into a Redis that was lost."""
        self.birth_date = self.birth_date or timezone.now()
        with self.connection.pipeline() as pipeline:
            self.heartbeat(pipeline=pipeline)
            pipeline.hset(self.key, mapping=self.serialize())
            pipeline.hdel(self.key, "death")
            worker_registration.register(self, pipeline)
            pipeline.execute()

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """A dead worker leaves RQ's registry within seconds, where RQ would keep it for minutes."""
        super().heartbeat(SILENCE_SECONDS, pipeline)

    def execute_job(self, job: RQJob, queue: Queue) -> None:
        # The queue says what to run, since a job may have waited in Redis while the code was upgraded.
        job.func_name, job.args = FUNCTIONS[queue.name], job.args
        reconnect()
        super().execute_job(job, queue)

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        """Stops at once, where RQ would finish the film: the database knows what is left to do."""
        with suppress(RedisError):
            self.register_death()  # type: ignore[no-untyped-call]
        signal.signal(signum, signal.SIG_DFL)
        signal.raise_signal(signum)

    def subscribe(self) -> None:
        """We send no RQ commands, and leaving their channel can hold up a stopping worker for a minute."""


def _repeat(chore: Callable[[], object], seconds: float) -> None:
    failing = False
    while True:
        try:
            reconnect()
            chore()
            failing = False
        except Exception as error:
            if not failing:
                logger.warning("%s.%s failed, and will be tried again: %s", chore.__module__, chore.__name__, error)
            failing = True
        time.sleep(seconds)


class Recovery:
    """After an outage of the database every worker seems silent, so they first get some turns to speak again."""

    STEADY_TURNS = 3

    def __init__(self) -> None:
        self.turns, self.last = 0, 0.0

    def run(self) -> None:
        turns, self.turns = self.turns, 0
        silent = leases.any_silent()
        # Only a gap counts here, and this clock, unlike the monotonic one, runs on while the machine sleeps.
        steady, self.last = time.time() - self.last < SILENCE_SECONDS / 2, time.time()
        self.turns = turns + 1 if silent and steady else 0
        if self.turns >= self.STEADY_TURNS:
            leases.recover()


def reconcile_in_turn() -> None:
    """Of many machines, one is enough."""
    if redis().set("captionwatch:reconciled", 1, nx=True, ex=HEARTBEAT_SECONDS - 1):
        reconcile()


def reconcile() -> None:
    """Queues whatever the database says is due and Redis has lost, or never heard of."""
    for job in (Job.scans, Job.films, Job.fetches, Job.previews):
        if not job.queue.count:
            for _ in range(sum(tasks[:JOBS_A_TURN].count() for tasks in leases.due(job))):
                job.enqueue()
    if not Job.matching.queue.count and rematching.outdated().exists():
        Job.matching.enqueue()
    if not Job.copies.queue.count and grouping.is_due():
        Job.copies.enqueue()
