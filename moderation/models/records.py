"""What the site keeps about itself: its settings, the audit log, and counts by the hour."""

from datetime import datetime
from typing import Any, Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.people import User


class Site(models.Model):
    """The one row of site-wide values, which a migration makes."""

    thorough = models.BooleanField(
        _("Read thoroughly"), default=False, help_text=_("Also reads text shown for a single frame. Slower.")
    )
    # Rises with each change that can alter what matches.
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"revision {self.revision}"


class Action(models.TextChoices):
    DECIDED = "decided", _("Decided")
    UNDID = "undid", _("Undid a decision")
    MARKED_FALSE = "marked_false", _("Marked a false match")
    UNMARKED_FALSE = "unmarked_false", _("Took back a false match")
    DELETED_VIDEO = "deleted_video", _("Deleted a video")
    CANCELLED_BATCH = "cancelled_batch", _("Cancelled a batch")
    CREATED_LIST = "created_list", _("Created a list")
    CHANGED_LIST = "changed_list", _("Changed a list")
    DELETED_LIST = "deleted_list", _("Deleted a list")
    ADDED_TERMS = "added_terms", _("Added terms")
    CHANGED_TERMS = "changed_terms", _("Changed terms")
    DELETED_TERMS = "deleted_terms", _("Deleted terms")
    ALLOWED = "allowed", _("Allowed phrases")
    DISALLOWED = "disallowed", _("Removed allowed phrases")
    CREATED_USER = "created_user", _("Added a user")
    CHANGED_USER = "changed_user", _("Changed a user")
    SET_PASSWORD = "set_password", _("Set a password")
    CHANGED_SETTINGS = "changed_settings", _("Changed the settings")


class AuditEntry(models.Model):
    """Triggers forbid changing or deleting an entry. It names its subject in words, and so outlives it.

    There is no user for a change from the command line.
    """

    created = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20, choices=Action, db_index=True)
    subject = models.TextField(blank=True)
    subject_uid = models.UUIDField(null=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.action

    @classmethod
    def record(cls, user: User | None, action: Action, subject: object = "", /, **details: Any) -> Self:
        uid = getattr(subject, "uid", None)
        return cls.objects.create(user=user, action=action, subject=str(subject), subject_uid=uid, details=details)


class Tally(models.Model):
    """How often something happened in one hour, so that charts cost the same however many videos there are.

    `event` is `SCANNED`, `FLAGGED`, or the verdict of a decision by `user`.
    """

    SCANNED, FLAGGED = "scanned", "found"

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
        if count and not cls.objects.filter(**row).update(count=models.F("count") + count):
            cls.objects.create(**row, count=count)
