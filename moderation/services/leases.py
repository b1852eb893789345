"""Which worker does which task: taking one from the database, holding it, and taking it from a dead worker.

Every time here is the database's, so the machines' clocks need not agree.
"""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Now
from rq import get_current_job

from moderation.models import Preview, Scan, ScanStatus, SecondLook, Tally, Video
from moderation.models.content.tasks import Fetch
from moderation.queues import SILENCE_SECONDS, Job
from moderation.services import states

logger = logging.getLogger(__name__)

AnyTask = Scan | SecondLook | Preview | Fetch
Tasks = QuerySet[Any]  # Of one of these kinds.
KINDS: tuple[type[AnyTask], ...] = (Scan, SecondLook, Preview, Fetch)
# Decoding happens in a child, so a worker that dies is seldom the video's fault. This often, it must be.
MOST_LOSSES = 10
SILENT = Q(heartbeat__lt=Now() - timedelta(seconds=SILENCE_SECONDS))


class Lease:
    """A worker's hold on a task. `mine` is empty once the task is cancelled, deleted or given to another worker."""

    held: "Lease | None" = None  # By this process.

    def __init__(self, task: AnyTask, worker: str) -> None:
        self.task = task
        self.mine: Tasks = type(task).objects.filter(pk=task.pk, status=ScanStatus.SCANNING, worker=worker)
        self.share, self.lost = 0.0, False


def worker_name() -> str:
    job = get_current_job()
    return (job and job.worker_name) or ""


def due(job: Job) -> list[Tasks]:
    """The tasks that wait for this kind of job, in their order. What a person is waiting for comes first."""
    if job == Job.previews:
        return [Preview.objects.filter(status=ScanStatus.QUEUED).order_by("-urgent", "queued")]
    if job == Job.fetches:
        return [Fetch.objects.filter(status=ScanStatus.QUEUED, queued__lte=Now()).order_by("queued")]
    waiting = Q(status=ScanStatus.QUEUED, long=job == Job.films) & ~Q(video__file="")
    return [SecondLook.objects.filter(waiting).order_by("queued"), Scan.objects.filter(waiting).order_by("queued")]


@contextmanager
def take(worker: str, job: Job) -> Iterator[Lease | None]:
    """The task that has waited longest, whatever Redis has lost or repeated."""
    Lease.held = next(filter(None, (_take(tasks, worker) for tasks in due(job))), None)
    try:
        yield Lease.held
    finally:
        Lease.held = None  # If the task is still ours, it now falls silent and is taken back.


def _take(waiting: Tasks, worker: str) -> Lease | None:
    oldest = waiting.select_related("video").select_for_update(skip_locked=True, no_key=True, of=["video"])
    while waiting.exists():
        with transaction.atomic():
            if not (task := oldest.first()):
                break
            # Asked again, as another worker may have had the video's lock between our look and our own lock.
            started = {"status": ScanStatus.SCANNING, "worker": worker, "started": Now(), "heartbeat": Now()}
            if waiting.filter(pk=task.pk).update(**started, progress=0):
                _settle(waiting.model, [task.video_id])
                return Lease(task, worker)
    return None


def _settle(kind: type[AnyTask], ids: Collection[int]) -> None:
    if kind is not Preview:
        states.settle(ids)


def beat() -> None:
    """Says that this process still works on its task, and learns whether it should."""
    if (lease := Lease.held) and not lease.mine.update(heartbeat=Now(), progress=lease.share):
        lease.lost = True


def lock(tasks: Tasks) -> Tasks:
    """Locks the tasks' videos, and returns those of the tasks that still meet the condition."""
    videos = states.lock(Video.objects.filter(pk__in=tasks.values("video")))
    return tasks.model.objects.filter(pk__in=list(tasks.filter(video__in=videos).values_list("pk", flat=True)))  # type: ignore[no-any-return]


def video_ids(tasks: Tasks) -> Collection[int]:
    return list(tasks.values_list("video", flat=True))


@transaction.atomic
def put_back(tasks: Tasks, **changes: Any) -> int:
    """Queues the tasks, in their old place unless `changes` give a new one. Returns how many."""
    tasks = lock(tasks)
    count = tasks.update(status=ScanStatus.QUEUED, progress=0, **changes)
    _settle(tasks.model, video_ids(tasks))
    for task in tasks:
        task.job.enqueue()
    return count


@transaction.atomic
def fail(tasks: Tasks, reason: str) -> None:
    """A failed scan or fetch goes before a person. Any other failed task leaves all as it was."""
    tasks = lock(tasks)
    tasks.update(status=ScanStatus.FAILED, reason=reason, finished=Now())
    states.touch(ids := video_ids(tasks))
    if tasks.model is Fetch:
        fail(Scan.objects.filter(pk__in=ids), reason)
    elif tasks.model is Scan:
        tasks.update(unfinished_since=Coalesce("unfinished_since", Now()))
        Video.objects.filter(pk__in=ids).update(version=F("version") + 1)
        states.settle(ids)
        for _ in ids:
            Tally.add_scan(ScanStatus.FAILED)


def fail_by_fault(lease: Lease, error: Exception) -> None:
    """For an error that is a fault of ours. To be called while it is being handled."""
    logger.exception("The %s of video %s failed", lease.task._meta.verbose_name, lease.task.video.uid)
    fail(lease.mine, f"An internal error ({type(error).__name__}), which the server's log describes.")


def any_silent() -> bool:
    """Asks by writing, as a heartbeat does, so that a database which takes none cannot answer this either."""
    for kind in KINDS:
        silent = kind.objects.filter(SILENT, status=ScanStatus.SCANNING)
        if first := silent.first():
            return bool(silent.filter(pk=first.pk).update(heartbeat=F("heartbeat") - timedelta(seconds=1)))
    return False


def recover(worker: str = "") -> None:
    """Takes tasks back from the workers that have fallen silent, or from a named one that is known to be dead."""
    for kind in KINDS:
        lost = kind.objects.filter(Q(worker=worker) if worker else SILENT, status=ScanStatus.SCANNING)
        for pk, losses in list(lost.values_list("pk", "attempts")):
            with transaction.atomic():
                task = lost.filter(pk=pk, attempts=losses)
                if losses + 1 >= MOST_LOSSES:
                    fail(task, f"The worker died {MOST_LOSSES} times while it read this video.")
                elif put_back(task, attempts=losses + 1):
                    Tally.add(Tally.RETRIED)


def release(workers: Collection[str]) -> None:
    """Puts back the tasks that an orderly stop of these workers cut short, which is no fault of theirs."""
    for kind in KINDS:
        put_back(kind.objects.filter(status=ScanStatus.SCANNING, worker__in=workers))
