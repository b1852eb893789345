from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("moderation", "0014_tally_labels")]

    operations = [
        migrations.RemoveField("tally", "hour"),
        migrations.AddIndex("tally", models.Index(fields=["event", "quarter", "user", "count"], name="tally_by_event")),
    ]
