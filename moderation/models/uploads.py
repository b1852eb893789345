"""Who sent which file, and under what name."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from moderation.models.base import Addressable
from moderation.models.people import User
from moderation.models.videos import Video

BATCH_FILES = 1000  # The pages that show a batch count its files.


class Batch(Addressable):
    """The files that someone sent in one go."""

    sender = models.ForeignKey(User, models.PROTECT, related_name="batches")
    name = models.CharField(max_length=255)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.uid])

    @property
    def full(self) -> bool:
        """Whether a program, which sends no batches of its own, should begin another."""
        return self.uploads.count() >= BATCH_FILES


class Upload(models.Model):
    """One file of a batch. It has either a video, which other uploads may share, or the reason for its refusal."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    video = models.ForeignKey(Video, models.CASCADE, null=True, related_name="uploads")
    # What the sender calls the video in its own system.
    reference = models.CharField(max_length=255, blank=True, db_index=True)
    refusal = models.TextField(blank=True)
    cancelled = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
