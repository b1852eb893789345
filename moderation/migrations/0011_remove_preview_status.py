from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("moderation", "0010_fill_keys_and_checks")]

    operations = [migrations.RemoveField("video", "preview_status")]
