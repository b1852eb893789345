"""What a platform has been told about its videos, and where it listens."""

import base64
import secrets
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.base import Addressable
from moderation.models.content.videos import Video

# How long a message stays in the log: longer than its retries take, and long enough to notice a failure and resend.
LOG_PERIOD = timedelta(days=7)


class ReportVersion(models.Model):
    """The latest version of a video's report. A video that has not changed since it came has none, and is at FIRST."""

    FIRST = 1

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="report_version")
    version = models.PositiveIntegerField()
    digest = models.CharField(max_length=32)

    def __str__(self) -> str:
        return str(self.version)


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Endpoint(Addressable):
    url = models.CharField(_("Address"), max_length=2000)
    active = models.BooleanField(_("Active"), default=True)
    paused_by_restore = models.BooleanField(default=False)  # Until an admin makes it active again.
    deleted = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    secret = models.CharField(max_length=100, default=new_secret)
    # Also signs for a while after it was `rotated`, so that the receiver can change over without losing anything.
    old_secret = models.CharField(max_length=100, blank=True)
    rotated = models.DateTimeField(null=True)
    # One process at a time sends to an endpoint, and renews this while it does.
    leased_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """Without the path and query, where a receiver may keep a secret of its own."""
        return urlsplit(self.url).netloc

    def get_absolute_url(self) -> str:
        return reverse("endpoint", args=[self.uid])


class Outcome(models.TextChoices):
    PENDING = "pending", _("Waiting")
    DELIVERED = "delivered", _("Delivered")
    FAILED = "failed", _("Given up")


def log_expiry() -> datetime:
    return timezone.now() + LOG_PERIOD


class Delivery(Addressable):
    """One message for one endpoint. It holds captions, and so is deleted with its video."""

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="deliveries", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, null=True, related_name="+")
    alias = models.CharField(max_length=36, blank=True, db_default="")  # If the message names the video by one.
    event = models.CharField(max_length=20)
    body = models.TextField()
    created = models.DateTimeField(default=timezone.now)
    # None for a message that is older than LOG_PERIOD, and is kept because the platform still needs it.
    expires = models.DateTimeField(null=True, default=log_expiry, db_index=True)

    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    due = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted = models.DateTimeField(null=True)
    # The last attempt's HTTP status, or why there was none.
    answer = models.CharField(max_length=300, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["endpoint", "outcome", "due", "id"], name="delivery_due"),
            models.Index(fields=["endpoint", "id"], name="delivery_newest"),
        ]

    def __str__(self) -> str:
        return self.event
