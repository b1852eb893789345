import django.utils.timezone
from django.db import migrations, models

import moderation.models.webhooks


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0006_decision_parts"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="expires",
            field=models.DateTimeField(db_index=True, default=moderation.models.webhooks.log_expiry, null=True),
        ),
        migrations.AddField(
            model_name="endpoint",
            name="paused_by_restore",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="created",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
