import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_violations(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    appealed = models.Q(decision__verdict="reopened", decision__previous__verdict="violation")
    apps.get_model("moderation", "Video").objects.filter(models.Q(state="violation") | appealed).update(
        ruled_violation=True
    )


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0016_single_sign_on"),
    ]

    operations = [
        migrations.CreateModel(
            name="CopyGroup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("deleted_violation", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="GroupChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("group_id", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="SampleKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="video",
            name="group_violates",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="video",
            name="indexed",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="video",
            name="ruled_violation",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="video",
            name="group",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="videos",
                to="moderation.copygroup",
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(fields=["group", "state", "-priority", "queued", "id"], name="video_copies"),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(fields=["group", "group_violates"], name="video_group_violates"),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("ruled_violation", True)), fields=["group"], name="video_violations"
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("indexed", False), ("revision__isnull", False)),
                fields=["ruled_violation", "id"],
                name="video_unindexed",
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="group",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="samples", to="moderation.copygroup"
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="video",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="sample", to="moderation.video"
            ),
        ),
        migrations.AddField(
            model_name="samplekey",
            name="sample",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="keys", to="moderation.sample"
            ),
        ),
        migrations.AddIndex(
            model_name="samplekey",
            index=models.Index(fields=["key", "sample"], name="sample_by_key"),
        ),
        migrations.RunPython(mark_violations, migrations.RunPython.noop),
    ]
