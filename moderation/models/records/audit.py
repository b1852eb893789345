"""The audit log."""

from typing import Any, Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.people import User


class Action(models.TextChoices):
    DECIDED = "decided", _("Decided")
    UNDID = "undid", _("Undid a decision")
    MARKED_FALSE = "marked_false", _("Marked a false match")
    UNMARKED_FALSE = "unmarked_false", _("Took back a false match")
    CHECKED = "checked", _("Answered a spot check")
    UNDID_CHECK = "undid_check", _("Undid a spot check")
    RULED = "ruled", _("Ruled on a disagreement")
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

    There is no user for a change from the command line, or for one that the site makes by itself. `details` holds the
    new values, and under "before" those that they replaced. Entries from release 0.2.0 or earlier have no "before".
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

    @staticmethod
    def difference(row: object, /, **values: Any) -> dict[str, Any]:
        """The details of giving a row these values: those that differ, with the old ones. Empty if none differs."""
        changed = {name: value for name, value in values.items() if value != getattr(row, name)}
        if not changed:
            return {}
        return changed | {"before": {name: getattr(row, name) for name in changed}}
