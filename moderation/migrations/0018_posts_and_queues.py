from collections import defaultdict
from itertools import groupby
from operator import itemgetter

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from captions.matching.languages import languages

SCANS_A_STEP = 500


def fill_languages(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    scans, captions = (apps.get_model("moderation", name).objects for name in ("Scan", "StoredCaption"))
    last = 0
    while ids := list(scans.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:SCANS_A_STEP]):
        last, by_languages = ids[-1], defaultdict(list)
        lines = captions.filter(scan__in=ids).order_by("scan").values_list("scan", "text")
        for scan, texts in groupby(lines, itemgetter(0)):
            by_languages[",".join(languages(text for _, text in texts))].append(scan)
        for codes, some in by_languages.items():
            scans.filter(pk__in=some).update(languages=codes)


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0017_copies"),
    ]

    operations = [
        migrations.CreateModel(
            name="SavedQueue",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("query", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="scan",
            name="languages",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="site",
            name="deadline_high",
            field=models.PositiveIntegerField(blank=True, null=True, verbose_name="Deadline for High, in minutes"),
        ),
        migrations.AddField(
            model_name="site",
            name="deadline_low",
            field=models.PositiveIntegerField(blank=True, null=True, verbose_name="Deadline for Low, in minutes"),
        ),
        migrations.AddField(
            model_name="site",
            name="deadline_medium",
            field=models.PositiveIntegerField(blank=True, null=True, verbose_name="Deadline for Medium, in minutes"),
        ),
        migrations.AddField(
            model_name="upload",
            name="account",
            field=models.CharField(blank=True, db_index=True, max_length=255),
        ),
        migrations.AddField(
            model_name="upload",
            name="link",
            field=models.CharField(blank=True, max_length=2000),
        ),
        migrations.AddField(
            model_name="upload",
            name="title",
            field=models.CharField(blank=True, max_length=1000),
        ),
        migrations.RunPython(fill_languages, migrations.RunPython.noop),
    ]
