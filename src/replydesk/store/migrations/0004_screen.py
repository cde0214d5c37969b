"""All of these columns are nullable, so that SQLite need not remake a table."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0003_search"),
    ]

    operations = [
        migrations.AddField(
            model_name="example",
            name="needs_person",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="alert_due",
            field=models.DateTimeField(help_text="Since when, until the alert has been raised.", null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="category",
            field=models.TextField(help_text="That of the screen's first flag.", null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="needs_person",
            field=models.BooleanField(help_text="As a person has said. False is routine.", null=True),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["client", "category", "day"], name="item_category"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["client", "needs_person", "day"], name="item_needs_person"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("priority__lt", "high")), fields=["client", "state"], name="item_grave"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("alert_due__isnull", False)), fields=["client", "id"], name="item_alert_due"
            ),
        ),
    ]
