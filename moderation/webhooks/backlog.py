"""Deletes old messages, but never one that the platform needs to end up with each video's latest report."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from moderation.models import Delivery, Endpoint, Outcome
from moderation.webhooks import TEST

BATCH_ROWS = 500  # So that no transaction holds SQLite's write lock for long.


def needed(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """Those that have not arrived, and are the last message under their video's id or alias. So is any deletion."""
    return deliveries.exclude(outcome=Outcome.DELIVERED).exclude(event=TEST).exclude(_has_newer(Delivery.objects.all()))


def _has_newer(among: QuerySet[Delivery]) -> Exists:
    # The + 0 keeps SQLite from using the endpoint's index, through which it would read all later messages.
    same_video = among.alias(target=F("endpoint") + 0).filter(video=OuterRef("video"), target=OuterRef("endpoint"))
    return Exists(same_video.filter(alias=OuterRef("alias"), pk__gt=OuterRef("pk")))


def delete_expired() -> int:
    """Handles one batch, and returns its size. Call it until that is 0. Several processes may do so at once."""
    deleted_endpoints = list(Endpoint.objects.filter(deleted=True))
    orphans = Delivery.objects.filter(endpoint__in=deleted_endpoints)
    expired = Delivery.objects.filter(expires__lt=timezone.now()).order_by("expires")
    if not orphans.exists() and not expired.exists():
        return 0
    with transaction.atomic():
        orphan_ids = _lock(orphans[:BATCH_ROWS])
        Delivery.objects.filter(pk__in=orphan_ids).delete()

        expired_ids = _lock(expired[:BATCH_ROWS])
        batch = Delivery.objects.filter(pk__in=expired_ids)
        # An older message must not outlast a newer one, or it would count as the last.
        replaced = Delivery.objects.filter(_has_newer(batch), video__in=batch.values("video"))
        Delivery.objects.filter(pk__in=_lock(replaced)).delete()
        # Release 0.2.0 also gave up needed messages. They are sent again from here on.
        needed(batch).update(expires=None, outcome=Outcome.PENDING)
        batch.exclude(expires=None).delete()
    return len(orphan_ids) + len(expired_ids)


def _lock(deliveries: QuerySet[Delivery]) -> list[int]:
    """Skips rows that another transaction holds, because waiting for them could deadlock."""
    return list(deliveries.select_for_update(skip_locked=True).values_list("pk", flat=True))
