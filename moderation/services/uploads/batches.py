"""A batch's list of files: made before they are sent, continued after a break, cancelled and retried.

Locks are taken in this order: the batch, its videos, its uploads.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from captions.errors import TooLarge
from moderation.models import Action, AuditEntry, Batch, Scan, ScanStatus, Upload, User, Video
from moderation.models.content.tasks import Fetch
from moderation.models.content.uploads import MISSING
from moderation.services import states
from moderation.services.scans import scanning
from moderation.services.uploads import intake

NOT_FULLY_READ = (ScanStatus.FAILED, ScanStatus.INCOMPLETE)
CONTINUED_BATCHES = 5  # How many of a sender's unfinished batches are compared with a new choice of files.


class Listed(NamedTuple):
    """A file that is about to be sent. `copy` counts the different files before it with the same name and size."""

    name: str
    size: int
    copy: int = 0


def find_or_start(sender: User, uid: UUID, name: str, files: Sequence[Listed]) -> Batch:
    """The batch with this uid, or else an unfinished one that lists all of these files, or else a new one.

    The browser chooses the uid, so that asking again after a lost answer makes no second batch.
    """
    if known := Batch.objects.filter(uid=uid).first():
        return known
    missing = Upload.objects.filter(MISSING, size__in={file.size for file in files})
    for batch in sender.batches.filter(pk__in=missing.values("batch"))[:CONTINUED_BATCHES]:
        rows = _rows_for(batch, files)
        if len(rows) == len(set(files)) and any(row.missing for row in rows.values()):
            return batch
    return Batch.objects.get_or_create(uid=uid, defaults={"sender": sender, "name": name})[0]


@transaction.atomic
def list_files(batch: Batch, files: Sequence[Listed], account: str = "") -> dict[Listed, Upload]:
    """Each file's row, which is added if the batch has none. A file that is too large is refused at once."""
    _lock(batch)
    rows = _rows_for(batch, files)
    new = {file: _new_row(batch, file) for file in files if file not in rows}
    Upload.objects.bulk_create(new.values())
    if account:
        batch.uploads.filter(MISSING, pk__in=[row.pk for row in (rows | new).values()]).update(account=account)
    return rows | new


def _new_row(batch: Batch, file: Listed) -> Upload:
    row = Upload(batch=batch, name=file.name, size=file.size)
    try:
        intake.check_size(file.size)
    except TooLarge as error:
        row.refusal = str(error)
    return row


def _rows_for(batch: Batch, files: Sequence[Listed]) -> dict[Listed, Upload]:
    """Matches by name and size. A file may have been chosen once with its folder and once without."""
    similar = defaultdict(list)
    for row in batch.uploads.filter(size__in={file.size for file in files}).order_by("pk"):
        similar[_base_name(row.name), row.size].append(row)
    rows = {}
    for file in files:
        same = [row for row in similar[_base_name(file.name), file.size] if row.name == file.name]
        if file.copy < len(same):
            rows[file] = same[file.copy]
    taken = set(rows.values())
    for file in files:
        if file not in rows:
            free = (row for row in similar[_base_name(file.name), file.size] if row not in taken)
            if moved := [row for row in free if _differ_by_folder(row.name, file.name)]:
                rows[file] = max(moved, key=lambda row: row.missing)
                taken.add(rows[file])
    return rows


def _base_name(path: str) -> str:
    return path.rpartition("/")[2]


def _differ_by_folder(one: str, other: str) -> bool:
    return one.endswith(f"/{other}") or other.endswith(f"/{one}")


def _lock(batch: Batch) -> None:
    Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)


def _lock_videos(batch: Batch) -> list[int]:
    _lock(batch)
    return states.lock(Video.objects.filter(pk__in=batch.uploads.values("video")))


@transaction.atomic
def retry(batch: Batch) -> int:
    """Takes back a cancellation, and has the videos that were not fully read read again. Returns how many files."""
    videos = _lock_videos(batch)
    statuses = [*NOT_FULLY_READ, ScanStatus.CANCELLED]
    again = batch.uploads.filter(Q(cancelled=True) | Q(video__scan__status__in=statuses), outcome="")
    count = again.exclude(scanning.NOT_FETCHABLE).update(cancelled=False)
    scanning.requeue(Scan.objects.filter(pk__in=videos, status__in=statuses))
    return count


def cancel(user: User, batch: Batch) -> int:
    """Cancels the files that are unread or still to come, and returns how many.

    A video that another batch waits for is still read.
    """
    # In a transaction of its own: a file that is arriving locks its video before its row. After this, none can arrive.
    with transaction.atomic():
        _lock(batch)
        count = batch.uploads.filter(MISSING).update(cancelled=True)
    with transaction.atomic():
        videos = _lock_videos(batch)
        unread = batch.uploads.filter(video__in=videos, video__scan__finished=None, cancelled=False)
        count += unread.update(cancelled=True)
        scans = Scan.objects.filter(pk__in=videos, finished=None)
        scans = scans.exclude(status=ScanStatus.CANCELLED).exclude(video__uploads__cancelled=False)
        ids = list(scans.values_list("pk", flat=True))
        Scan.objects.filter(pk__in=ids).update(status=ScanStatus.CANCELLED)
        Fetch.objects.filter(pk__in=ids).update(status=ScanStatus.CANCELLED, finished=Now())
        states.settle(ids)
        if count:
            AuditEntry.record(user, Action.CANCELLED_BATCH, batch, count=count)
    return count
