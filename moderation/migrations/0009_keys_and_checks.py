import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0008_listed_and_deleted_uploads"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="detection",
            name="detection_by_term",
        ),
        migrations.AddField(
            model_name="detection",
            name="appearances",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="detection",
            name="key",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="scan",
            name="unfinished_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="site",
            name="disallowed_revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="video",
            name="changed",
            field=models.DateTimeField(db_index=True, default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="video",
            name="checked_revision",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="term",
            name="key",
            field=models.TextField(db_index=True),
        ),
        migrations.AlterField(
            model_name="term",
            name="revision",
            field=models.PositiveIntegerField(db_index=True, default=0),
        ),
        migrations.AlterField(
            model_name="term",
            name="text",
            field=models.TextField(),
        ),
        migrations.AlterField(
            model_name="video",
            name="revision",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="video",
            name="state",
            field=models.CharField(
                choices=[
                    ("review", "To review"),
                    ("escalated", "Escalated"),
                    ("violation", "Violation"),
                    ("cleared", "Cleared"),
                    ("clean", "No keywords found"),
                    ("unchecked", "Not checked: no active keywords"),
                    ("waiting", "Waiting to be read"),
                    ("cancelled", "Cancelled"),
                ],
                db_index=True,
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="detection",
            index=models.Index(fields=["key", "verdict", "false_match"], name="detection_by_key"),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(fields=["revision", "-id"], name="video_rematch"),
        ),
        migrations.RenameField("video", "preview", "preview_status"),
        migrations.CreateModel(
            name="Preview",
            fields=[
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("scanning", "Scanning"),
                            ("complete", "Complete"),
                            ("incomplete", "Incomplete"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("long", models.BooleanField(default=False)),
                ("progress", models.FloatField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=100)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("queued", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("started", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(default=0)),
                ("reason", models.TextField(blank=True)),
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="preview",
                        serialize=False,
                        to="moderation.video",
                    ),
                ),
                ("urgent", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["status", "long", "queued"], name="preview_due")],
            },
        ),
    ]
