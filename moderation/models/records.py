"""What the site keeps about itself: its settings, the audit log, and counts by the hour."""

from datetime import datetime
from typing import Any, Self

from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from captions.recipe import Recipe
from moderation.models.people import User


class Site(models.Model):
    """The one row of site-wide values, which a migration makes."""

    thorough = models.BooleanField(
        _("Read thoroughly"), default=False, help_text=_("Also reads text shown for a single frame. Slower.")
    )
    engine = models.CharField(_("Engine"), max_length=20, blank=True)
    # Comma-separated codes.
    languages = models.CharField(_("Languages"), max_length=200, blank=True)
    retention_days = models.PositiveSmallIntegerField(_("Delete videos after this many days"), null=True, blank=True)
    # Rises with each change that can alter what matches.
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"revision {self.revision}"

    @property
    def recipe(self) -> Recipe:
        languages = tuple(filter(None, self.languages.split(",")))
        return Recipe(thorough=self.thorough, engine=self.engine, languages=languages)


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
    READ_AGAIN = "read_again", _("Had a video read again")
    UNLOCKED = "unlocked", _("Lifted a lockout")
    CREATED_TOKEN = "created_token", _("Created a token")
    REVOKED_TOKEN = "revoked_token", _("Revoked a token")
    CREATED_ENDPOINT = "created_endpoint", _("Added a webhook")
    CHANGED_ENDPOINT = "changed_endpoint", _("Changed a webhook")
    ROTATED_SECRET = "rotated_secret", _("Replaced a webhook's secret")
    DELETED_ENDPOINT = "deleted_endpoint", _("Deleted a webhook")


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

    `event` is `SCANNED`, `FLAGGED`, one that metrics.py counts, or the verdict of a decision by `user`.
    An hour may have several rows for one event, which add up.
    """

    SCANNED, FLAGGED = "scanned", "found"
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
