from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0015_remove_tally_hour"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="has_group",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="user",
            name="issuer",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="user",
            name="subject",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                condition=models.Q(("issuer", ""), _negated=True), fields=("issuer", "subject"), name="one_identity"
            ),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.CheckConstraint(
                condition=models.Q(("issuer", ""), ("password__startswith", "!"), _connector="OR"),
                name="no_password_with_sso",
            ),
        ),
    ]
