"""Counts by the hour."""

from datetime import datetime

from django.db import models, transaction
from django.utils import timezone

from moderation.models.people import User


class Tally(models.Model):
    """How often something happened in one hour, so that charts cost the same however many videos there are.

    `event` is one of those below, the status with which a scan ended, or the verdict of a decision by `user`.
    An hour may have several rows for one event, which add up.
    """

    SCANNED, FLAGGED = "scanned", "found"
    BLOCKED, RETRIED = "blocked", "retried"
    VIDEO_TIME, READING_TIME = "video_ms", "reading_ms"
    FULL = 2**30  # Half of what the column holds.

    hour = models.DateTimeField()
    event = models.CharField(max_length=10)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    count = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["event", "hour", "user", "count"], name="tally_by_event")]

    def __str__(self) -> str:
        return self.event

    @classmethod
    def add(cls, event: str, count: int = 1, user: User | None = None, when: datetime | None = None) -> None:
        hour = (when or timezone.now()).replace(minute=0, second=0, microsecond=0)
        row = {"hour": hour, "event": event, "user": user}
        if not count:
            return
        with transaction.atomic(savepoint=False):
            # A row that another transaction holds is passed over, so counting never waits and cannot deadlock.
            free = cls.objects.filter(**row, count__lt=cls.FULL).select_for_update(skip_locked=True).first()
            if free:
                cls.objects.filter(pk=free.pk).update(count=models.F("count") + count)
            else:
                cls.objects.create(**row, count=count)

    @classmethod
    def add_scan(cls, status: str, video_seconds: float = 0, reading_seconds: float = 0) -> None:
        """To be called in the transaction that ends a scan."""
        cls.add(status)
        cls.add(cls.VIDEO_TIME, round(1000 * video_seconds))
        cls.add(cls.READING_TIME, round(1000 * reading_seconds))
