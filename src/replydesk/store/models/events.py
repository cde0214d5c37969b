"""Each of these tables holds one kind of event. Rows are only ever added, or erased."""

from django.db import models

from replydesk.store.models.client import Client


class Event(models.Model):
    id = models.BigAutoField(primary_key=True)
    client = models.ForeignKey(Client, models.PROTECT, related_name="+", db_index=False)
    number = models.BigIntegerField(help_text="Counts through all the client's events.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["client", "number"], name="%(class)s_number")]


class PlaybookVersion(Event):
    content = models.TextField(help_text="JSON. A JSON column need not keep the order of the answers.")
    note = models.TextField(blank=True)
    author = models.TextField(blank=True, default="")
    wording_only = models.BooleanField(default=False)


class Example(Event):
    """The latest row for a message key holds that message's labels."""

    key = models.CharField(max_length=24)
    message_id = models.TextField()
    body = models.TextField(blank=True)
    text = models.TextField(null=True, help_text="The sender's new text, unless it is the whole body.")
    forwarded = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    is_reply = models.BooleanField()
    sender = models.TextField(blank=True)
    recipients = models.JSONField()
    date = models.DateTimeField(null=True)
    thread = models.TextField(blank=True)
    attachments = models.JSONField(help_text="The name, type and size of each.")
    kind = models.CharField(max_length=16)
    kind_reason = models.TextField(blank=True)
    kind_is_doubtful = models.BooleanField()
    problem = models.TextField(blank=True)
    answers = models.JSONField(null=True)
    team = models.TextField(null=True)
    acts = models.JSONField(null=True)
    reply = models.TextField(blank=True, default="")
    needs_person = models.BooleanField(null=True)


class Arrival(Event):
    key = models.CharField(max_length=24)
    answers = models.JSONField()
    subjects = models.JSONField()
    audit = models.JSONField(null=True)


class Verdict(Event):
    key = models.CharField(max_length=24)
    right = models.BooleanField()


class Refit(Event):
    pass
