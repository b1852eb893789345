"""Copies that browsers can play and seek, of videos that they cannot."""

import logging

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from captions.errors import VideoError
from captions.process.isolation import isolated
from moderation import storage
from moderation.models import Preview, ScanStatus, Video
from moderation.queues import Job
from moderation.services import leases, states
from moderation.services.media import transcoding

logger = logging.getLogger(__name__)


@transaction.atomic
def request(videos: QuerySet[Video], urgent: bool = False) -> None:
    """Queues previews. An urgent one, which a person is waiting for, goes first and is tried again if it failed."""
    for video_id in states.lock(videos.exclude(file="")):
        preview, new = Preview.objects.get_or_create(video_id=video_id, defaults={"urgent": urgent})
        if new:
            Job.previews.enqueue()
        elif urgent and preview.status in (ScanStatus.QUEUED, ScanStatus.FAILED):
            leases.put_back(Preview.objects.filter(pk=video_id), urgent=True, attempts=0)


def make(*_ids: int) -> None:
    """The job that makes the next preview. One that was queued before an upgrade may name a video."""
    with leases.take(leases.worker_name(), Job.previews) as lease:
        if not lease:
            return
        video = lease.task.video
        try:
            with storage.draft() as draft:
                isolated(transcoding.transcode, str(video.file), draft)
                storage.put(video.preview_path, draft)
        except (VideoError, OSError) as error:
            logger.warning("No preview of video %s: %s", video.uid, error)
            leases.fail(lease.mine, str(error))
        else:
            lease.mine.update(status=ScanStatus.COMPLETE, finished=Now(), progress=1)
            if not Video.objects.filter(pk=video.pk).exists():  # It was deleted meanwhile.
                storage.delete_folder(video.folder)
