from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from moderation.migrations._guards import GUARDS


def fill_quarters(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    seconds = "strftime('%%s', hour)" if editor.connection.vendor == "sqlite" else "extract(epoch FROM hour)"
    editor.execute(f"UPDATE moderation_tally SET quarter = {seconds} / 900", ())


class Migration(migrations.Migration):
    dependencies = [("moderation", "0013_list_actions")]

    operations = [
        migrations.CreateModel(
            name="DismissedPhrase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
            ],
        ),
        migrations.AddField("decision", "tallies", models.JSONField(null=True)),
        migrations.RemoveIndex("tally", "tally_by_event"),
        migrations.AddField("tally", "quarter", models.IntegerField(default=0), preserve_default=False),
        migrations.AddField("tally", "category", models.CharField(blank=True, max_length=20)),
        migrations.AddField("tally", "list_name", models.CharField(blank=True, max_length=100)),
        migrations.AddField("tally", "seconds", models.IntegerField(null=True)),
        GUARDS,
        migrations.RunPython(fill_quarters),
    ]
