"""Stores a message for each endpoint, in the transaction of the change that it reports. delivering.py sends it."""

import hashlib
import json
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from moderation.models import (
    Action,
    AuditEntry,
    Delivery,
    Endpoint,
    Outcome,
    ReportVersion,
    ScanStatus,
    Upload,
    User,
    Video,
)
from moderation.models.content.uploads import ALIASED
from moderation.models.webhooks import log_expiry, new_secret
from moderation.webhooks import reports

UPDATED, DELETED, TEST = "video.updated", "video.deleted", "test"
# For how long a secret that was replaced still signs, beside the new one.
SECRET_OVERLAP = timedelta(days=1)


def announce(videos: Collection[Video]) -> None:
    """Gives each video whose result has changed a new version, and a message for each endpoint.

    The videos come from `reports.load`, and the caller holds their locks.
    """
    found, changed = reports.findings(videos), []
    for video in videos:
        # With the video's own counter and decision, so that a caller who names a version has seen all there is.
        result = json.dumps([found[video.pk], video.version, video.decision_id])
        digest = hashlib.blake2b(result.encode(), digest_size=16).hexdigest()
        if hasattr(video, "report_version"):
            same = video.report_version.digest == digest
        else:
            same = video.scan.status == ScanStatus.QUEUED and not video.version
        if not same:
            video.report_version = ReportVersion(version=reports.version(video) + 1, digest=digest)
            changed.append(video)
    if not changed:
        return
    ReportVersion.objects.bulk_create(
        [v.report_version for v in changed],
        update_conflicts=True,
        unique_fields=["video"],
        update_fields=["version", "digest"],
    )
    if endpoints := list(listeners()):
        ids = [video.pk for video in changed]
        described: dict[int | None, reports.Report] = dict(zip(ids, reports.describe(changed, found), strict=True))
        Delivery.objects.bulk_create(
            message for pk, report in described.items() for message in _messages(endpoints, UPDATED, report, pk)
        )
        for upload in Upload.objects.filter(ALIASED, video__in=ids).iterator():
            _send_under_alias(endpoints, described[upload.video_id], upload)


def announce_alias(upload: Upload, last_version: int) -> None:
    """For an upload that has just moved to another, locked video. `last_version` is the last one under its old id."""
    video = reports.load(Video.objects.all()).get(uploads=upload)
    if reports.version(video) <= last_version:
        video.report_version = ReportVersion(version=last_version, digest="")  # So the report counts as changed.
        announce([video])
    elif endpoints := list(listeners()):
        _send_under_alias(endpoints, reports.describe([video], reports.findings([video]))[0], upload)


def _send_under_alias(endpoints: Sequence[Endpoint], report: reports.Report, upload: Upload) -> None:
    data = reports.under_alias(report, upload)
    Delivery.objects.bulk_create(_messages(endpoints, UPDATED, data, upload.video_id, alias=data["id"]))


def announce_deletion(video: Video) -> None:
    """To be called under the video's lock, just before it is deleted."""
    if endpoints := list(listeners()):
        videos = [reports.load(Video.objects.all()).get(pk=video.pk)]
        last = reports.describe(videos, {video.pk: {}})[0]
        for report in (last, *(reports.under_alias(last, upload) for upload in video.uploads.filter(ALIASED))):
            data = {key: report[key] for key in ("id", "reference", "references")} | {"version": last["version"] + 1}
            Delivery.objects.bulk_create(_messages(endpoints, DELETED, data))


def listeners() -> QuerySet[Endpoint]:
    """Paused ones too, which get their messages when they are switched on again."""
    return Endpoint.objects.filter(deleted=False)


def paused_by_restore() -> QuerySet[Endpoint]:
    return listeners().filter(paused_by_restore=True)


def _messages(
    endpoints: Sequence[Endpoint], event: str, data: dict[str, Any], video_id: int | None = None, alias: str = ""
) -> list[Delivery]:
    body = json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data}, ensure_ascii=False)
    return [Delivery(endpoint=to, video_id=video_id, alias=alias, event=event, body=body) for to in endpoints]


def send_test(endpoint: Endpoint) -> Delivery:
    return Delivery.objects.bulk_create(_messages([endpoint], TEST, {}))[0]


def resend(deliveries: QuerySet[Delivery]) -> int:
    return deliveries.update(outcome=Outcome.PENDING, due=timezone.now(), attempts=0, expires=log_expiry())


@transaction.atomic
def add_endpoint(user: User, url: str) -> Endpoint:
    endpoint = Endpoint.objects.create(url=url)
    AuditEntry.record(user, Action.CREATED_ENDPOINT, endpoint)
    return endpoint


@transaction.atomic
def change_endpoint(user: User | None, endpoint: Endpoint, **changes: Any) -> None:
    """Takes `url` and `active`. If it is active afterwards, messages that wait for a retry are due at once."""
    row = listeners().filter(pk=endpoint.pk)
    if not (old := row.select_for_update(no_key=True).first()):
        return
    details = AuditEntry.difference(old, **changes)
    row.update(**changes)
    row.filter(active=True).update(paused_by_restore=False)
    endpoint.refresh_from_db()
    if endpoint.active:
        waiting = endpoint.deliveries.filter(outcome=Outcome.PENDING, due__gt=timezone.now())
        Delivery.objects.filter(pk__in=waiting.select_for_update(skip_locked=True)).update(due=F("created"))
    if "url" in details:  # The log names only the host: a path may hold the receiver's secret.
        del details["url"], details["before"]["url"]
        details["host"], details["before"]["host"] = str(endpoint), str(old)
    if details:
        AuditEntry.record(user, Action.CHANGED_ENDPOINT, endpoint, **details)


@transaction.atomic
def rotate_secret(user: User, endpoint: Endpoint) -> None:
    endpoint.refresh_from_db(from_queryset=Endpoint.objects.select_for_update(no_key=True))
    endpoint.old_secret, endpoint.secret, endpoint.rotated = endpoint.secret, new_secret(), timezone.now()
    endpoint.save(update_fields=["old_secret", "secret", "rotated"])
    AuditEntry.record(user, Action.ROTATED_SECRET, endpoint)


def signing_secrets(endpoint: Endpoint) -> list[str]:
    overlapping = endpoint.rotated and endpoint.rotated > timezone.now() - SECRET_OVERLAP
    return [endpoint.secret, endpoint.old_secret] if overlapping else [endpoint.secret]


@transaction.atomic
def delete_endpoint(user: User, endpoint: Endpoint) -> None:
    """Leaves the row, to which a scan that ends at this moment may still add a message. backlog.py removes those."""
    AuditEntry.record(user, Action.DELETED_ENDPOINT, endpoint)
    Endpoint.objects.filter(pk=endpoint.pk).update(deleted=True, active=False, url="", secret="", old_secret="")
