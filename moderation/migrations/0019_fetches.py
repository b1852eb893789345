import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0018_posts_and_queues"),
    ]

    operations = [
        migrations.CreateModel(
            name="Fetch",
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
                        related_name="fetch",
                        serialize=False,
                        to="moderation.video",
                    ),
                ),
                ("url", models.TextField(blank=True)),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="delivery",
            name="alias",
            field=models.CharField(blank=True, db_default="", max_length=36),
        ),
        migrations.AddField(
            model_name="upload",
            name="alias",
            field=models.UUIDField(null=True),
        ),
        migrations.AlterField(
            model_name="video",
            name="sha256",
            field=models.CharField(blank=True, max_length=64, null=True, unique=True),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(
                condition=models.Q(("alias__isnull", False)), fields=["video"], name="upload_aliases_of_video"
            ),
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(
                condition=models.Q(("alias__isnull", False)), fields=("alias",), name="upload_alias"
            ),
        ),
        migrations.AddIndex(
            model_name="fetch",
            index=models.Index(fields=["status", "long", "queued"], name="fetch_due"),
        ),
    ]
