"""Removes the stored files that belong to no video, even if whoever should have done so was killed."""

from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError, transaction
from django.db.models.functions import Now

from moderation import storage
from moderation.models import Leftover, StoredCaption, Video
from moderation.storage import reserve

# An upload that has not been stored and committed in this time, plus its bytes at this slowest rate, has died.
STORING_SECONDS, BYTES_A_SECOND = 60, 2**18
# A picture or preview that was being made while its video was deleted has been stored or dropped by then.
AFTERMATH = timedelta(minutes=10)
FOLDERS_A_TURN = 100
JOURNAL_BYTES_PER_CAPTION = 1024  # SQLite writes each page that a deletion changes to its journal first.


def expect(video: Video) -> Leftover:
    """To be committed before the video's file is stored."""
    due = Now() + timedelta(seconds=STORING_SECONDS + video.size / BYTES_A_SECOND)
    return Leftover.objects.create(video_uid=video.uid, due=due)


def keep(leftover: Leftover) -> bool:
    """In the transaction that makes the video. False if it is too late, as the file is being removed."""
    return bool(Leftover.objects.filter(pk=leftover.pk, condemned=False).delete()[0])


def discard(video: Video) -> None:
    """In the transaction that deletes the video, before its rows go. On a full disk, it makes room for that."""
    reserve.make_room(StoredCaption.objects.filter(scan=video.pk).count() * JOURNAL_BYTES_PER_CAPTION)
    now = Leftover.objects.create(video_uid=video.uid, due=Now())
    Leftover.objects.create(video_uid=video.uid, due=Now() + AFTERMATH)
    transaction.on_commit(lambda: clear_now(now))


def clear_now(leftover: Leftover) -> None:
    """If this fails, the sweep does it."""
    with suppress(OSError, DatabaseError):
        _clear(leftover)


def sweep() -> None:
    """Also gives the room that this frees back to the reserve."""
    for leftover in Leftover.objects.filter(due__lte=Now()).order_by("due")[:FOLDERS_A_TURN]:
        if Leftover.objects.filter(pk=leftover.pk).update(condemned=True):
            _clear(leftover)
    reserve.refill()


def _clear(leftover: Leftover) -> None:
    # The files go before anything is written, since a full disk may be the reason.
    if not Video.objects.filter(uid=leftover.video_uid).exists():
        storage.delete_folder(Video(uid=leftover.video_uid).folder)
    leftover.delete()
