"""Brings the platform into agreement with a site that was restored from a backup."""

from datetime import UTC, datetime

from django.db import transaction
from django.utils import timezone

from moderation import webhooks
from moderation.models import Delivery, Outcome, ReportVersion, Video
from moderation.webhooks import reports

# A backup cannot know which versions were sent after it was made, so a restore takes new ones from the clock: the
# seconds since this date. No report changes once a second for long, and they fit a signed 32-bit integer until 2093.
VERSION_EPOCH = datetime(2025, 1, 1, tzinfo=UTC)
BATCH_VIDEOS = 500


@transaction.atomic
def after_restore() -> None:
    """Pauses the webhooks, and gives every report a higher version and a message. The site must not be running."""
    for endpoint in webhooks.listeners().filter(active=True):
        webhooks.change_endpoint(None, endpoint, active=False)
        webhooks.listeners().filter(pk=endpoint.pk).update(paused_by_restore=True, leased_until=timezone.now())
    Delivery.objects.filter(event=webhooks.UPDATED, outcome=Outcome.PENDING).delete()  # The new messages replace them.

    clock_version = int((timezone.now() - VERSION_EPOCH).total_seconds())
    remaining = reports.load(Video.objects.order_by("pk"))
    last = 0
    while videos := list(remaining.filter(pk__gt=last)[:BATCH_VIDEOS]):
        for video in videos:
            # With no digest, the report counts as changed.
            video.report_version = ReportVersion(version=max(reports.version(video), clock_version), digest="")
        webhooks.announce(videos)
        last = videos[-1].pk
