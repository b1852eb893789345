"""Spot checks. Videos that a list has already checked are never drawn as passed ones."""

import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0019_fetches"),
    ]

    operations = [
        migrations.CreateModel(
            name="PassedVideo",
            fields=[
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="moderation.video",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="site",
            name="check_decisions",
            field=models.FloatField(blank=True, null=True, verbose_name="Percent of decisions to check"),
        ),
        migrations.AddField(
            model_name="site",
            name="check_passed",
            field=models.FloatField(blank=True, null=True, verbose_name="Percent of passed videos to check"),
        ),
        migrations.AlterField(
            model_name="auditentry",
            name="action",
            field=models.CharField(
                choices=[
                    ("decided", "Decided"),
                    ("undid", "Undid a decision"),
                    ("marked_false", "Marked a false match"),
                    ("unmarked_false", "Took back a false match"),
                    ("checked", "Answered a spot check"),
                    ("undid_check", "Undid a spot check"),
                    ("ruled", "Ruled on a disagreement"),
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
                    ("read_again", "Had a video read again"),
                    ("unlocked", "Lifted a lockout"),
                    ("created_token", "Created a token"),
                    ("revoked_token", "Revoked a token"),
                    ("created_endpoint", "Added a webhook"),
                    ("changed_endpoint", "Changed a webhook"),
                    ("rotated_secret", "Replaced a webhook's secret"),
                    ("deleted_endpoint", "Deleted a webhook"),
                ],
                db_index=True,
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="SpotCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("quarter", models.IntegerField()),
                ("day", models.IntegerField()),
                ("percent", models.FloatField()),
                (
                    "first_verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("violation", "Violation"),
                            ("cleared", "Cleared"),
                            ("escalated", "Escalated"),
                            ("flagged", "Flagged by hand"),
                            ("reopened", "Reopened on appeal"),
                            ("undone", "Undone"),
                        ],
                        max_length=10,
                    ),
                ),
                ("list_name", models.CharField(blank=True, max_length=100)),
                ("claimed", models.DateTimeField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("violation", "Violation"),
                            ("cleared", "Cleared"),
                            ("escalated", "Escalated"),
                            ("flagged", "Flagged by hand"),
                            ("reopened", "Reopened on appeal"),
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
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("missed", models.BooleanField(null=True)),
                ("disputed", models.BooleanField(default=False)),
                (
                    "ruling",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("violation", "Violation"),
                            ("cleared", "Cleared"),
                            ("escalated", "Escalated"),
                            ("flagged", "Flagged by hand"),
                            ("reopened", "Reopened on appeal"),
                            ("undone", "Undone"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "checker",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "decider",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="moderation.decision",
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="moderation.decision",
                    ),
                ),
                ("seen_by", models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL)),
                (
                    "video",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="checks",
                        to="moderation.video",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("verdict", ""), models.Q(("video", None), _negated=True)),
                        fields=["uid"],
                        name="check_waiting",
                    ),
                    models.Index(condition=models.Q(("verdict", "")), fields=["checker"], name="check_open"),
                    models.Index(
                        condition=models.Q(
                            ("disputed", True), ("ruling", ""), models.Q(("video", None), _negated=True)
                        ),
                        fields=["id"],
                        name="check_unruled",
                    ),
                    models.Index(fields=["first_verdict", "day", "percent", "missed", "quarter"], name="check_report"),
                ],
            },
        ),
        migrations.RunSQL(
            "INSERT INTO moderation_passedvideo (video_id) "
            "SELECT id FROM moderation_video WHERE checked_revision IS NOT NULL",
            migrations.RunSQL.noop,
        ),
    ]
