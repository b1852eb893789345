"""A long-lived RQ worker, and the chores that run beside it."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import DatabaseError
from redis import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job as RQJob

from captions.errors import VideoError
from captions.pipeline.isolated_reading import warm_up
from moderation import storage
from moderation.models import Preview, ScanStatus, Video
from moderation.queues import HEARTBEAT_SECONDS, SILENCE_SECONDS, Job, WorkerReport, reconnect, redis
from moderation.services import detecting, leases, retention
from moderation.services.media import leftovers, previews
from moderation.webhooks import delivering

logger = logging.getLogger(__name__)

JOBS_A_TURN = 1000  # The most that the reconciler puts into an empty queue.


class Worker(SimpleWorker):
    busy = False
    max_connection_wait_time = 1.0  # Seconds between tries to reach Redis. RQ would back off to a minute.

    def serve(self) -> None:
        with suppress(DatabaseError):  # The supervisor gives a worker the name of the one that it replaces.
            leases.recover(self.name)
        chores: dict[Callable[[], object], float] = {self.report: HEARTBEAT_SECONDS, leases.beat: HEARTBEAT_SECONDS}
        if Job.matching.name in self.queue_names():  # One worker on each machine.
            chores |= {
                Recovery().run: HEARTBEAT_SECONDS,
                reconcile_in_turn: HEARTBEAT_SECONDS,
                delivering.dispatch: 1,
                leftovers.sweep: 5,
                storage.sweep: 5,
                retention.sweep: 60,
            }
        # A thread each, so that a slow storage or a locked database makes no worker look dead.
        for chore, seconds in chores.items():
            threading.Thread(target=_repeat, args=[chore, seconds], daemon=True).start()
        if Job.scans.name in self.queue_names():
            with suppress(VideoError):  # Each video will meet the cause again, and fail with it.
                warm_up()
        while True:  # RQ gives up if Redis goes at the wrong moment, and a new process would load the models again.
            with suppress(RedisError):
                self.connection.delete(self.key)
                self.work(logging_level="WARNING")
            time.sleep(self.max_connection_wait_time)

    def execute_job(self, job: RQJob, queue: Queue) -> None:
        self.busy = True
        try:
            self.report()
            reconnect()
            super().execute_job(job, queue)
        finally:
            self.busy = False

    def _install_signal_handlers(self) -> None:
        """Stops at once, where RQ would finish the film: the database knows what is left to do."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def subscribe(self) -> None:
        """We send no RQ commands, and leaving their channel can hold up a stopping worker for a minute."""

    def report(self) -> None:
        WorkerReport(self.name, self.queues[0].name, self.busy).publish()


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
    previews.recover()
    for long in (False, True):
        if not Job.reading(long).queue.count:
            for kind in leases.KINDS:
                for _ in range(kind.objects.filter(status=ScanStatus.QUEUED, long=long)[:JOBS_A_TURN].count()):
                    Job.reading(long).enqueue()
    if not Job.previews.queue.count:
        due = Video.objects.filter(preview=Preview.QUEUED).order_by("pk")
        for video_id in due.values_list("pk", flat=True)[:JOBS_A_TURN]:
            Job.previews.enqueue(video_id)
    if not Job.matching.queue.count and detecting.outdated().exists():
        Job.matching.enqueue()
