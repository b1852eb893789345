"""Deletes expired data: old videos if the site asks for that, old deliveries, and ended sessions."""

import time
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from moderation.models import SecondLook, Site, SpotCheck, State, Upload, Video
from moderation.models.content.tasks import UNDER_WAY
from moderation.services import states
from moderation.services.matching import rematching
from moderation.services.uploads import intake
from moderation.webhooks import backlog

# A call ends after about this long, and the next goes on from there.
TURN_SECONDS = 50
ROWS_A_STEP = 500  # So that no step holds SQLite's one lock for long.


def expired() -> QuerySet[Video]:
    """Videos that need nothing more from anyone, and have not changed within the period."""
    if not (days := Site.objects.get().retention_days):
        return Video.objects.none()
    since = timezone.now() - timedelta(days=days)
    return (
        Video.objects.filter(changed__lt=since)
        # One that could not be read or fetched has no captions for a list to check, and goes once it is decided.
        .exclude(revision__isnull=False, checked_revision=None)
        # In this form, SQLite goes by the age and not through every clean video.
        .exclude(state__in=set(State) - {State.CLEAN, State.CLEARED, State.VIOLATION})
        .exclude(scan__status__in=UNDER_WAY)
        .exclude(Exists(SecondLook.objects.filter(video=OuterRef("pk"), status__in=UNDER_WAY)))
        .exclude(Exists(rematching.outdated().filter(pk=OuterRef("pk"))))
        .exclude(pk__in=SpotCheck.disputes().values("video"))
        .exclude(Exists(Upload.objects.filter(video=OuterRef("pk"), created__gte=since)))
    )


def sweep() -> None:
    """To be called every minute or so. Several processes may do so at once."""
    deadline = time.monotonic() + TURN_SECONDS
    # Videos go first, since on a full disk nothing else can be written until they have.
    while time.monotonic() < deadline and _delete_videos(deadline) + backlog.delete_expired():
        pass
    Session.objects.filter(expire_date__lt=timezone.now()).delete()


def _delete_videos(deadline: float) -> int:
    deleted = 0
    for pk in list(expired().order_by("changed").values_list("pk", flat=True)[:ROWS_A_STEP]):
        if time.monotonic() > deadline:
            break
        with transaction.atomic():
            # Asked again under the lock: the video may have been sent again or reopened since.
            if video := expired().filter(pk__in=states.lock(Video.objects.filter(pk=pk))).first():
                intake.delete(None, video)
                deleted += 1
    return deleted
