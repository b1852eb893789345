"""Which videos have waited for a decision for longer than their severity allows."""

from collections.abc import Mapping
from datetime import timedelta

from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from moderation.models import Severity, Site, Video
from moderation.models.content.videos import UNDECIDED


def overdue() -> Q | None:
    """None if no severity has a deadline."""
    now, late = timezone.now(), Q()
    for severity, minutes in Site.objects.get().deadlines.items():
        late |= Q(priority__in=[2 * severity - 1, 2 * severity], queued__lt=now - timedelta(minutes=minutes))
    return late & Q(state__in=UNDECIDED) if late else None


def count() -> int | None:
    return Video.objects.filter(late).count() if (late := overdue()) else None


def in_queue_order(videos: QuerySet[Video]) -> QuerySet[Video]:
    """By severity. Within one, the overdue come first, then certain hits, and then those that have waited longest."""
    if not (late := overdue()):
        return videos.order_by("-priority", "queued", "pk")
    severity = (F("priority") + 1) / 2
    return videos.order_by(severity.desc(), Case(When(late, then=0), default=1), "-priority", "queued", "pk")


def is_overdue(video: Video, minutes: Mapping[Severity, int]) -> bool:
    if not (video.undecided and video.queued and video.severity and video.severity in minutes):
        return False
    return timezone.now() - video.queued > timedelta(minutes=minutes[video.severity])
