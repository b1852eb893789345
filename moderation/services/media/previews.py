"""Copies that browsers can play and seek, of videos that they cannot."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django.db.models import QuerySet
from redis import RedisError

from captions.errors import VideoError
from captions.process.isolation import isolated
from moderation import storage
from moderation.models import Preview, Video
from moderation.queues import HEARTBEAT_SECONDS, SILENCE_SECONDS, Job, redis
from moderation.services.media import transcoding

logger = logging.getLogger(__name__)


def request(videos: QuerySet[Video], urgent: bool = False) -> None:
    """Queues previews. An urgent one, which a person is waiting for, goes first."""
    wanted = [Preview.NONE, Preview.QUEUED, Preview.FAILED] if urgent else [Preview.NONE]
    for video_id in videos.filter(preview__in=wanted).values_list("pk", flat=True):
        videos.filter(pk=video_id, preview__in=wanted).update(preview=Preview.QUEUED)
        Job.previews.enqueue(video_id, at_front=urgent)


def _lease(video_id: int) -> str:
    """A key in Redis that runs out unless a worker, on whichever machine, is making this preview."""
    return f"captionwatch:preview:{video_id}"


def make(video_id: int) -> None:
    """The job that makes one preview."""
    row = Video.objects.filter(pk=video_id)
    if not (video := row.filter(preview=Preview.QUEUED).first()):
        return
    with _leased(video_id):
        if not row.filter(preview=Preview.QUEUED).update(preview=Preview.MAKING):
            return
        try:
            with storage.draft() as draft:
                isolated(transcoding.transcode, str(video.file), draft)
                storage.put(video.preview_path, draft)
        except (VideoError, OSError) as error:
            logger.warning("No preview of video %s: %s", video.uid, error)
            row.filter(preview=Preview.MAKING).update(preview=Preview.FAILED)
        else:
            if not row.update(preview=Preview.READY):  # The video was deleted meanwhile.
                storage.delete_folder(video.folder)


@contextmanager
def _leased(video_id: int) -> Iterator[None]:
    done = Event()

    def renew() -> None:
        with suppress(RedisError):
            redis().set(_lease(video_id), 1, ex=SILENCE_SECONDS)

    def keep_renewing() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            renew()

    renew()
    Thread(target=keep_renewing, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def recover() -> None:
    """Queues the previews of workers that are gone. If it is Redis that has lost a lease, one is merely made twice."""
    making = Video.objects.filter(preview=Preview.MAKING)
    for video_id in making.values_list("pk", flat=True):
        if not redis().exists(_lease(video_id)):
            making.filter(pk=video_id).update(preview=Preview.QUEUED)
