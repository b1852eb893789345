"""Fills the columns of the migration before. PostgreSQL cannot change a table and its rows in one transaction."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from moderation.models.keywords import key_of


def fill(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    names = ("Detection", "Scan", "Site", "Term", "Video")
    detections, scans, sites, terms, videos = (apps.get_model("moderation", name).objects for name in names)

    hits = detections.exclude(term="")
    texts = list(hits.values_list("term", flat=True).distinct())
    hits.update(key=F("term"))
    for text in texts:
        if key_of(text) != text:
            hits.filter(key=text).update(key=key_of(text))

    def count(condition: Q) -> Coalesce:
        same = hits.filter(condition, key=OuterRef("key")).values("key")
        return Coalesce(Subquery(same.annotate(count=Count("*")).values("count")), 0)

    overturned = Q(verdict="cleared") | Q(false_match=True)
    terms.filter(key__in=hits.values("key")).update(hits=count(Q()), overturned=count(overturned))

    scans.exclude(reason="").update(unfinished_since=F("finished"))
    checked = videos.all()
    if not terms.filter(keyword_list__active=True).exists():
        checked = videos.filter(Exists(hits.filter(video=OuterRef("pk"))))
    checked.update(checked_revision=F("revision"))
    # The rematch then joins repeated hits, finds the unchecked videos, and tells the webhooks of both.
    if videos.exists():
        sites.update(revision=F("revision") + 1)


def keep_previews(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    videos, preview = apps.get_model("moderation", "Video").objects, apps.get_model("moderation", "Preview")
    statuses = {"ready": "complete", "failed": "failed", "queued": "queued", "making": "queued"}
    rows = videos.filter(preview_status__in=statuses).values_list("pk", "preview_status")
    preview.objects.bulk_create((preview(video_id=pk, status=statuses[status]) for pk, status in rows), 1000)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0009_keys_and_checks")]

    operations = [migrations.RunPython(step, migrations.RunPython.noop) for step in (fill, keep_previews)]
