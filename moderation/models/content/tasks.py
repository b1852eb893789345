"""The work that is done on a video in the background."""

from django.db import models
from django.db.models.functions import Now

from moderation.models.content.videos import Video
from moderation.queues import Job


class ScanStatus(models.TextChoices):
    QUEUED = "queued"
    SCANNING = "scanning"
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNDER_WAY = (ScanStatus.QUEUED, ScanStatus.SCANNING)


class Task(models.Model):
    """One piece of work on a video. A worker holds a lease on it, which its heartbeat renews."""

    status = models.CharField(max_length=10, choices=ScanStatus, default=ScanStatus.QUEUED)
    long = models.BooleanField(default=False)  # For the workers that read films.
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)  # Those that ended with their worker's death.
    worker = models.CharField(max_length=100, blank=True)
    heartbeat = models.DateTimeField(null=True)
    queued = models.DateTimeField(db_default=Now())
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)  # What the work took.
    # Why it failed, or why not all of the video was read.
    reason = models.TextField(blank=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["status", "long", "queued"], name="%(class)s_due")]

    def __str__(self) -> str:
        return self.status

    @property
    def job(self) -> Job:
        return Job.reading(self.long)

    @property
    def pending(self) -> bool:
        return self.status in UNDER_WAY


class Scan(Task):
    """The reading of a video, with which it shares its id.

    While a video is read again, `finished`, `reason` and the captions stay those of the reading before.
    """

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="scan")
    thorough = models.BooleanField(default=False)
    languages = models.CharField(max_length=20, blank=True)  # Of the captions, as comma-separated codes.
    # Since when every reading has had a `reason`. A person who decided after that knew of it.
    unfinished_since = models.DateTimeField(null=True)


class SecondLook(Task):
    """A further reading, by one of the papers' methods. It adds to the scan's captions, and spoils nothing."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="looks", db_index=False)
    method = models.CharField(max_length=10)

    class Meta(Task.Meta):
        constraints = [models.UniqueConstraint(fields=["video", "method"], name="one_look_a_method")]


class Fetch(Task):
    """The download of a video that was sent by address. Its scan waits until this row is deleted.

    A retry has its `queued` in the future.
    """

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="fetch")
    url = models.TextField(blank=True)  # May be signed, so it is never shown or logged. Empty once it is erased.
    key = models.CharField(max_length=64, db_index=True)  # A keyed hash of the request, to recognise a repeat.
    tries = models.PositiveSmallIntegerField(default=0)  # Those that failed for a cause that may pass.

    @property
    def job(self) -> Job:
        return Job.fetches


class Preview(Task):
    """The making of a copy that browsers can play."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="preview")
    urgent = models.BooleanField(default=False)  # A person has the video open.

    @property
    def job(self) -> Job:
        return Job.previews

    @property
    def ready(self) -> bool:
        return self.status == ScanStatus.COMPLETE
