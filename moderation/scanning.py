"""The life of a scan: queued, read, stored, and tried again or cancelled."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from rq import get_current_job

import captions
from captions.caption import Reading
from captions.video import VideoError
from moderation import detecting, review, search, states
from moderation.jobs import SILENCE_SECONDS, Job, live_workers
from moderation.models import Action, AuditEntry, Batch, Scan, ScanStatus, Site, StoredCaption, Tally, User, Video

logger = logging.getLogger(__name__)

# A video that takes its worker down this often is the cause, not a bystander.
MAX_ATTEMPTS = 3
PROGRESS_SECONDS = 1.0


class Abandoned(Exception):
    """The scan was cancelled, deleted or given to another worker."""


def scan(video_id: int) -> None:
    """The job that reads one video."""
    job = get_current_job()
    worker = (job and job.worker_name) or ""
    row = Scan.objects.filter(pk=video_id)
    started = {"status": ScanStatus.SCANNING, "worker": worker}
    if not row.filter(status=ScanStatus.QUEUED).update(
        **started, progress=0, heartbeat=timezone.now(), attempts=F("attempts") + 1
    ):
        return
    mine = row.filter(**started)
    try:
        if Site.objects.get().thorough:
            mine.update(thorough=True)
        claimed = mine.select_related("video").get()
        path = Path(claimed.video.file.path)
        store(mine, captions.read(path, thorough=claimed.thorough, progress=_progress_writer(mine)))
    except (Abandoned, Scan.DoesNotExist):
        pass
    except VideoError as error:
        _fail(mine, str(error))
    except Exception as error:
        logger.exception("Reading video %s failed", video_id)
        _fail(mine, f"An internal error ({type(error).__name__}), which the server's log describes.")


def _progress_writer(mine: QuerySet[Scan]) -> Callable[[float], None]:
    written = time.monotonic()

    def write(fraction: float) -> None:
        nonlocal written
        if time.monotonic() - written >= PROGRESS_SECONDS:
            written = time.monotonic()
            if not mine.update(progress=fraction):
                raise Abandoned

    return write


def store(mine: QuerySet[Scan], reading: Reading) -> None:
    """Saves the captions and what they match in one step, so that no video ever shows as read but unmatched."""
    rules = detecting.current_rules()
    found = rules.detect(reading.captions) + [detecting.unread_text(line) for line in reading.unread]
    with transaction.atomic():
        claimed = mine.get()
        status = ScanStatus.COMPLETE if reading.complete else ScanStatus.INCOMPLETE
        mine.update(status=status, reason=reading.reason, finished=timezone.now(), progress=1)
        search.forget(claimed.pk)
        claimed.captions.all().delete()
        search.index(StoredCaption.objects.bulk_create(StoredCaption.pack(claimed.pk, c) for c in reading.captions))

        video = Video.objects.filter(pk=claimed.pk)
        # If the lists changed meanwhile, this older revision has the video matched again.
        video.update(revision=rules.revision, version=F("version") + 1, duration=reading.duration or F("duration"))
        detecting.save({claimed.pk: found}, with_unread=True)
        states.settle([claimed.pk])
        if not claimed.finished:
            Tally.add(Tally.SCANNED)
        if found or reading.reason:
            review.prepare([claimed.pk])


@transaction.atomic
def _fail(scans: QuerySet[Scan], reason: str) -> None:
    ids = list(scans.values_list("pk", flat=True))
    scans.update(status=ScanStatus.FAILED, reason=reason, finished=timezone.now())
    Video.objects.filter(pk__in=ids).update(version=F("version") + 1)
    states.settle(ids)


@transaction.atomic
def requeue(scans: QuerySet[Scan], thorough: bool = False) -> int:
    """Has the videos read once more, and returns how many."""
    ids = list(scans.exclude(status__in=[ScanStatus.QUEUED, ScanStatus.SCANNING]).values_list("pk", flat=True))
    again = Scan.objects.filter(pk__in=ids)
    again.update(status=ScanStatus.QUEUED, progress=0, attempts=0, thorough=thorough or F("thorough"))
    states.settle(ids)
    for video_id in ids:
        Job.scans.enqueue(video_id)
    return len(ids)


@transaction.atomic
def retry(batch: Batch) -> int:
    batch.uploads.update(cancelled=False)
    unfinished = [ScanStatus.FAILED, ScanStatus.INCOMPLETE, ScanStatus.CANCELLED]
    return requeue(Scan.objects.filter(pk__in=batch.uploads.values("video"), status__in=unfinished))


@transaction.atomic
def cancel(user: User, batch: Batch) -> int:
    """Stops the batch's unread videos, except those that another batch waits for too."""
    batch.uploads.filter(video__scan__finished=None, video__isnull=False).update(cancelled=True)
    scans = Scan.objects.filter(pk__in=batch.uploads.values("video"), finished=None)
    scans = scans.exclude(status=ScanStatus.CANCELLED).exclude(video__uploads__cancelled=False)
    ids = list(scans.values_list("pk", flat=True))
    Scan.objects.filter(pk__in=ids).update(status=ScanStatus.CANCELLED)
    states.settle(ids)
    AuditEntry.record(user, Action.CANCELLED_BATCH, batch, count=len(ids))
    return len(ids)


def recover() -> None:
    """Takes scans back from workers that have died."""
    alive = [worker.name for worker in live_workers()]
    silent_since = timezone.now() - timedelta(seconds=SILENCE_SECONDS)
    lost = Scan.objects.filter(status=ScanStatus.SCANNING, heartbeat__lt=silent_since).exclude(worker__in=alive)
    if lost.exists():
        _fail(lost.filter(attempts__gte=MAX_ATTEMPTS), f"The reader crashed on this video {MAX_ATTEMPTS} times.")
        lost.update(status=ScanStatus.QUEUED, progress=0)


def release() -> None:
    """Puts back the scans that an orderly stop cut short, which is no fault of theirs."""
    cut_short = Scan.objects.filter(status=ScanStatus.SCANNING)
    cut_short.update(status=ScanStatus.QUEUED, progress=0, attempts=F("attempts") - 1)
