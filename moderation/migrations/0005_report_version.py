import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("moderation", "0004_tasks_and_leftovers")]

    operations = [
        migrations.RenameModel("Edition", "ReportVersion"),
        migrations.AlterField(
            model_name="reportversion",
            name="video",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="report_version",
                serialize=False,
                to="moderation.video",
            ),
        ),
    ]
