import uuid

import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "username",
                    models.CharField(
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="Username",
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(10, "Uploader"), (20, "Moderator"), (30, "Admin")], default=20, verbose_name="Role"
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="Can sign in")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Detection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("term", models.TextField(blank=True)),
                ("list_name", models.CharField(blank=True, max_length=100)),
                ("severity", models.PositiveSmallIntegerField(choices=[(1, "Low"), (2, "Medium"), (3, "High")])),
                ("likely", models.BooleanField(default=False)),
                ("reasons", models.JSONField(default=list)),
                ("start", models.FloatField()),
                ("end", models.FloatField()),
                ("parts", models.JSONField()),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("violation", "Violation"),
                            ("cleared", "Cleared"),
                            ("escalated", "Escalated"),
                            ("flagged", "Flagged by hand"),
                            ("undone", "Undone"),
                        ],
                        max_length=10,
                    ),
                ),
                ("false_match", models.BooleanField(default=False)),
                ("withdrawn", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Video",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("size", models.PositiveBigIntegerField()),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("duration", models.FloatField(null=True)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("media_type", models.CharField(blank=True, max_length=20)),
                (
                    "preview",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("queued", "Queued"),
                            ("making", "Making"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="none",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("review", "To review"),
                            ("escalated", "Escalated"),
                            ("violation", "Violation"),
                            ("cleared", "Cleared"),
                            ("clean", "No keywords found"),
                            ("waiting", "Waiting to be read"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("priority", models.PositiveSmallIntegerField(default=0)),
                ("queued", models.DateTimeField(null=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("revision", models.PositiveIntegerField(db_index=True, null=True)),
                ("claimed", models.DateTimeField(null=True)),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "thorough",
                    models.BooleanField(
                        default=False,
                        help_text="Also reads text shown for a single frame. Slower.",
                        verbose_name="Read thoroughly",
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="AllowedPhrase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("edited", models.DateTimeField(default=django.utils.timezone.now)),
                ("text", models.TextField()),
                ("key", models.TextField(unique=True)),
                (
                    "edited_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("decided", "Decided"),
                            ("undid", "Undid a decision"),
                            ("marked_false", "Marked a false match"),
                            ("unmarked_false", "Took back a false match"),
                            ("deleted_video", "Deleted a video"),
                            ("cancelled_batch", "Cancelled a batch"),
                            ("created_list", "Created a list"),
                            ("changed_list", "Changed a list"),
                            ("deleted_list", "Deleted a list"),
                            ("added_terms", "Added terms"),
                            ("changed_terms", "Changed terms"),
                            ("deleted_terms", "Deleted terms"),
                            ("allowed", "Allowed phrases"),
                            ("disallowed", "Removed allowed phrases"),
                            ("created_user", "Added a user"),
                            ("changed_user", "Changed a user"),
                            ("set_password", "Set a password"),
                            ("changed_settings", "Changed the settings"),
                        ],
                        db_index=True,
                        max_length=20,
                    ),
                ),
                ("subject", models.TextField(blank=True)),
                ("subject_uid", models.UUIDField(db_index=True, null=True)),
                ("details", models.JSONField(default=dict)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=255)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "sender",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="batches", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("violation", "Violation"),
                            ("cleared", "Cleared"),
                            ("escalated", "Escalated"),
                            ("flagged", "Flagged by hand"),
                            ("undone", "Undone"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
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
                        verbose_name="Reason",
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="Note")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "previous",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="followers",
                        to="moderation.decision",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("evidence", models.ManyToManyField(related_name="decisions", to="moderation.detection")),
            ],
        ),
        migrations.CreateModel(
            name="KeywordList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("edited", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="Name")),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("scam", "Scam"),
                            ("gambling", "Gambling"),
                            ("abuse", "Abuse"),
                            ("sexual", "Sexual content"),
                            ("drugs", "Drugs"),
                            ("spam", "Spam"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=20,
                        verbose_name="Category",
                    ),
                ),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Medium"), (3, "High")], default=2, verbose_name="Severity"
                    ),
                ),
                ("active", models.BooleanField(default=True, verbose_name="Active")),
                (
                    "edited_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Scan",
            fields=[
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scan",
                        serialize=False,
                        to="moderation.video",
                    ),
                ),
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
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("thorough", models.BooleanField(default=False)),
                ("progress", models.FloatField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=100)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="video",
            name="decision",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="moderation.decision"
            ),
        ),
        migrations.AddField(
            model_name="detection",
            name="video",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="detections", to="moderation.video"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="video",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="moderation.video"
            ),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hour", models.DateTimeField()),
                ("event", models.CharField(max_length=10)),
                ("count", models.IntegerField()),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("edited", models.DateTimeField(default=django.utils.timezone.now)),
                ("text", models.TextField(db_index=True)),
                ("key", models.TextField()),
                ("exact", models.BooleanField(default=False, verbose_name="Exact spelling only")),
                ("revision", models.PositiveIntegerField(default=0)),
                ("hits", models.PositiveIntegerField(default=0)),
                ("overturned", models.PositiveIntegerField(default=0)),
                (
                    "edited_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "keyword_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="terms",
                        to="moderation.keywordlist",
                    ),
                ),
            ],
            options={
                "ordering": ["-overturned", "-hits", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("refusal", models.TextField(blank=True)),
                ("cancelled", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="moderation.batch"
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="moderation.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredCaption",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("start", models.FloatField()),
                ("end", models.FloatField()),
                ("x", models.IntegerField()),
                ("y", models.IntegerField()),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("stream", models.PositiveSmallIntegerField()),
                ("subtitle", models.BooleanField()),
                ("confidence", models.FloatField()),
                ("velocity_x", models.FloatField()),
                ("velocity_y", models.FloatField()),
                ("runners_up", models.JSONField(null=True)),
                ("characters", models.JSONField()),
                (
                    "scan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="captions", to="moderation.scan"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(fields=["state", "-priority", "queued"], name="video_queue"),
        ),
        migrations.AddIndex(
            model_name="detection",
            index=models.Index(fields=["term", "verdict", "false_match"], name="detection_by_term"),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(fields=["event", "hour", "user", "count"], name="tally_by_event"),
        ),
        migrations.AddIndex(
            model_name="term",
            index=models.Index(fields=["keyword_list", "overturned", "hits"], name="term_noise"),
        ),
        migrations.AddIndex(
            model_name="term",
            index=models.Index(condition=models.Q(("hits__gt", 0)), fields=["hits"], name="term_with_hits"),
        ),
        migrations.AddConstraint(
            model_name="term",
            constraint=models.UniqueConstraint(fields=("keyword_list", "key"), name="term_once_in_a_list"),
        ),
    ]
