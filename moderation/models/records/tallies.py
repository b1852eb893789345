"""Counts of what happened, by the quarter of an hour."""

from datetime import datetime
from typing import Any

from django.db import models, transaction
from django.utils import timezone

from moderation.models.people import User

QUARTER_SECONDS = 900
QUARTERS_A_DAY = 96


def quarter_of(moment: datetime) -> int:
    """Quarters of an hour since 1970."""
    return int(moment.timestamp()) // QUARTER_SECONDS


class Tally(models.Model):
    """How often something happened in a quarter of an hour. Every time zone's days begin with one.

    `event` is one of those below, the status with which a scan ended, or the verdict of a decision by `user`.
    A quarter may have several rows for one event, which add up.
    """

    SCANNED, FLAGGED = "scanned", "found"
    BLOCKED, RETRIED = "blocked", "retried"
    UPHELD, OVERTURNED = "upheld", "overturned"  # What became of a decision that was appealed.
    VIDEO_TIME, READING_TIME = "video_ms", "reading_ms"
    FULL = 2**30  # Half of what the column holds.

    quarter = models.IntegerField()
    event = models.CharField(max_length=10)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    category = models.CharField(max_length=20, blank=True)
    list_name = models.CharField(max_length=100, blank=True)
    seconds = models.IntegerField(null=True)  # For a decision, how long its video had waited.
    count = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["event", "quarter", "user", "count"], name="tally_by_event")]

    def __str__(self) -> str:
        return self.event

    @classmethod
    def add(
        cls, event: str, count: int = 1, user: User | None = None, when: datetime | None = None, **labels: Any
    ) -> None:
        """`labels` are the category, list and seconds."""
        row = {"quarter": quarter_of(when or timezone.now()), "event": event, "user": user}
        row |= {"category": "", "list_name": "", "seconds": None} | labels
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
