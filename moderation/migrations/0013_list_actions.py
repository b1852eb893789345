import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from moderation.migrations._guards import GUARDS


def copy_categories(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    lists, detections = (apps.get_model("moderation", name).objects for name in ("KeywordList", "Detection"))
    for name, category in lists.values_list("name", "category"):
        detections.filter(list_name=name).update(category=category)


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0012_values_and_codes"),
    ]

    operations = [
        migrations.AddField(
            model_name="detection",
            name="action",
            field=models.CharField(
                choices=[("review", "Send to review"), ("block", "Block automatically"), ("record", "Record only")],
                default="review",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="detection",
            name="category",
            field=models.CharField(
                blank=True,
                choices=[
                    ("scam", "Scam"),
                    ("gambling", "Gambling"),
                    ("abuse", "Abuse"),
                    ("sexual", "Sexual content"),
                    ("drugs", "Drugs"),
                    ("spam", "Spam"),
                    ("other", "Other"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="keywordlist",
            name="action",
            field=models.CharField(
                choices=[("review", "Send to review"), ("block", "Block automatically"), ("record", "Record only")],
                default="review",
                help_text="Blocking rules a new video a violation at once, if its hit is certain. Likely hits and "
                "stored videos go to review. Recording keeps the hits without flagging, to try a list out.",
                max_length=10,
                verbose_name="Action on a hit",
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decisions",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        GUARDS,
        migrations.RunPython(copy_categories, migrations.RunPython.noop),
    ]
