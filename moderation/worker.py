"""A long-lived RQ worker that keeps its models loaded, and the reconciler that runs beside it."""

import logging
import signal
import threading
import time
from collections.abc import Callable

from django.utils import timezone
from rq import Queue, SimpleWorker
from rq.job import Job as RQJob

from moderation import detecting, previews, scanning
from moderation.jobs import HEARTBEAT_SECONDS, Job, WorkerReport, redis
from moderation.models import Preview, Scan, ScanStatus, Video

logger = logging.getLogger(__name__)


class Worker(SimpleWorker):
    busy = False

    def serve(self) -> None:
        # Apart, so that a database locked by a large import does not make the worker look dead.
        for chore in (self.report, self.upkeep):
            threading.Thread(target=_repeat, args=[chore], daemon=True).start()
        self.work(logging_level="WARNING")

    def execute_job(self, job: RQJob, queue: Queue) -> None:
        self.busy = True
        self.report()
        try:
            super().execute_job(job, queue)
        finally:
            self.busy = False

    def _install_signal_handlers(self) -> None:
        """Stops at once, where RQ would finish the film: the database knows what is left to do."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def subscribe(self) -> None:
        """We send no RQ commands, and leaving their channel can hold up a stopping worker for a minute."""

    def report(self) -> None:
        WorkerReport(self.name, self.queues[0].name, self.busy, time.time()).publish()

    def upkeep(self) -> None:
        if self.busy:
            Scan.objects.filter(status=ScanStatus.SCANNING, worker=self.name).update(heartbeat=timezone.now())
        if redis().set("captionwatch:reconciled", 1, nx=True, ex=HEARTBEAT_SECONDS):
            reconcile()


def _repeat(chore: Callable[[], None]) -> None:
    while True:
        try:
            chore()
        except Exception as error:
            logger.warning("%s failed, and will be tried again: %s", chore.__name__, error)
        time.sleep(HEARTBEAT_SECONDS)


def reconcile() -> None:
    """Queues whatever the database says is due and Redis has lost, or never heard of."""
    scanning.recover()
    previews.recover()
    for job, due in (
        (Job.scans, Scan.objects.filter(status=ScanStatus.QUEUED)),
        (Job.previews, Video.objects.filter(preview=Preview.QUEUED)),
    ):
        if not job.queue.count:
            for video_id in due.order_by("pk").values_list("pk", flat=True)[:1000]:
                job.enqueue(video_id)
    if not Job.matching.queue.count and detecting.outdated().exists():
        Job.matching.enqueue()
