from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0011_remove_preview_status"),
    ]

    operations = [
        migrations.AddField(
            model_name="detection",
            name="matched_keys",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="detection",
            name="value",
            field=models.CharField(blank=True, db_index=True, max_length=500),
        ),
        migrations.AddField(
            model_name="keywordlist",
            name="starter",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="storedcaption",
            name="code",
            field=models.BooleanField(db_default=False),
        ),
    ]
