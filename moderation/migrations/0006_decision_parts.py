from django.db import migrations, models

from moderation.migrations._guards import GUARDS


class Migration(migrations.Migration):
    dependencies = [("moderation", "0005_report_version")]

    operations = [migrations.AddField("decision", "parts", models.JSONField(null=True)), GUARDS]
