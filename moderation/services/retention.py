"""Removes what has had its time: old videos if the site asks for that, old deliveries, and ended sessions."""

import time
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from moderation.models import Decision, Delivery, Endpoint, Site, State, Upload, Video
from moderation.models.tasks import UNDER_WAY
from moderation.services import detecting, intake, states

# Longer than all of a delivery's attempts take, and long enough to notice a failure and resend.
DELIVERY_TIME = timedelta(days=7)
# A call ends after about this long, and the next goes on from there.
TURN_SECONDS = 50
ROWS_A_STEP = 500  # So that no step holds SQLite's one lock for long.


def expired() -> QuerySet[Video]:
    """Videos that need nothing more from anyone, and that were not sent, read or decided within the period."""
    if not (days := Site.objects.get().retention_days):
        return Video.objects.none()
    since = timezone.now() - timedelta(days=days)
    return (
        Video.objects.filter(created__lt=since)
        # In this form, SQLite goes by the age and not through every clean video.
        .exclude(state__in=set(State) - {State.CLEAN, State.CLEARED, State.VIOLATION})
        .exclude(scan__status__in=UNDER_WAY)
        .exclude(scan__finished__gte=since)
        .exclude(Exists(detecting.outdated().filter(pk=OuterRef("pk"))))
        .exclude(Exists(Upload.objects.filter(video=OuterRef("pk"), created__gte=since)))
        .exclude(Exists(Decision.objects.filter(video=OuterRef("pk"), created__gte=since)))
    )


def sweep() -> None:
    """To be called every minute or so. Several processes may do so at once."""
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline and _delete_deliveries() + _delete_videos(deadline):
        pass


def _delete_deliveries() -> int:
    old = Delivery.objects.filter(created__lt=timezone.now() - DELIVERY_TIME, due__lt=timezone.now() - DELIVERY_TIME)
    orphans = Delivery.objects.filter(endpoint__in=list(Endpoint.objects.filter(deleted=True)))
    deleted = 0
    for rows in (old, orphans):
        if ids := list(rows.values_list("pk", flat=True)[:ROWS_A_STEP]):
            with transaction.atomic():
                free = list(rows.filter(pk__in=ids).select_for_update(skip_locked=True).values_list("pk", flat=True))
                deleted += Delivery.objects.filter(pk__in=free).delete()[0]
    return deleted


def _delete_videos(deadline: float) -> int:
    deleted = 0
    for pk in list(expired().order_by("created").values_list("pk", flat=True)[:ROWS_A_STEP]):
        if time.monotonic() > deadline:
            break
        with transaction.atomic():
            # Asked again under the lock: the video may have been sent again or reopened since.
            if video := expired().filter(pk__in=states.lock(Video.objects.filter(pk=pk))).first():
                intake.delete(None, video)
                deleted += 1
    return deleted
