import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Client",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=64, unique=True)),
                ("seed", models.BigIntegerField(help_text="Secret: it decides which messages are audited.")),
                ("last_event", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(help_text="Counts through all the client's events.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("key", models.CharField(max_length=24)),
                ("answers", models.JSONField()),
                ("subjects", models.JSONField()),
                ("audit", models.JSONField(null=True)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="store.client"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("client", "number"), name="arrival_number")],
            },
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(help_text="Counts through all the client's events.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("key", models.CharField(max_length=24)),
                ("message_id", models.TextField()),
                ("body", models.TextField(blank=True)),
                ("text", models.TextField(help_text="The sender's new text, unless it is the whole body.", null=True)),
                ("forwarded", models.TextField(blank=True)),
                ("subject", models.TextField(blank=True)),
                ("is_reply", models.BooleanField()),
                ("sender", models.TextField(blank=True)),
                ("recipients", models.JSONField()),
                ("date", models.DateTimeField(null=True)),
                ("thread", models.TextField(blank=True)),
                ("attachments", models.JSONField(help_text="The name, type and size of each.")),
                ("kind", models.CharField(max_length=16)),
                ("kind_reason", models.TextField(blank=True)),
                ("kind_is_doubtful", models.BooleanField()),
                ("problem", models.TextField(blank=True)),
                ("answers", models.JSONField(null=True)),
                ("team", models.TextField(null=True)),
                ("acts", models.JSONField(null=True)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="store.client"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("client", "number"), name="example_number")],
            },
        ),
        migrations.CreateModel(
            name="PlaybookVersion",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(help_text="Counts through all the client's events.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("content", models.TextField(help_text="JSON. A JSON column need not keep the order of the answers.")),
                ("note", models.TextField(blank=True)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="store.client"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("client", "number"), name="playbookversion_number")],
            },
        ),
        migrations.CreateModel(
            name="Refit",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(help_text="Counts through all the client's events.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="store.client"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("client", "number"), name="refit_number")],
            },
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(help_text="Counts through all the client's events.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("key", models.CharField(max_length=24)),
                ("right", models.BooleanField()),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="store.client"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("client", "number"), name="verdict_number")],
            },
        ),
    ]
