"""The messages of the real flow, and the replies to them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import models

from replydesk.records import Flag
from replydesk.store.models.client import Client, Mode
from replydesk.store.models.outcomes import OUTCOMES, Outcome

_IN_ORDER = re.compile(r"promise: .* at or above|pattern: a template accepts|audit: not drawn")


class Medium(models.TextChoices):
    MAIL = "mail"
    SMS = "sms"
    FORM = "form"


class Way(models.TextChoices):
    """How a reply travels."""

    MAIL = "mail"
    SMS = "sms"
    WEBHOOK = "webhook"


class Item(models.Model):
    """A message that came in, and how far it has got."""

    class State(models.TextChoices):
        NEW = "new", "Stored, but not yet decided on"
        OPEN = "open", "In a person's queue"
        ANSWERING = "answering", "Its reply is in the outbox"
        WAITING = "waiting", "The customer has the next move"
        CLOSED = "closed", "Done"

    class Audit(models.TextChoices):
        DUE = "due"
        RIGHT = "right"
        WRONG = "wrong"

    class Priority(models.TextChoices):
        """Queues sort by these values, which therefore stand in alphabetical order."""

        ALERT = "alert"
        GRAVE = "grave"
        HIGH = "high"
        NORMAL = "normal"

    id = models.BigAutoField(primary_key=True)
    client = models.ForeignKey(Client, models.PROTECT, related_name="items", db_index=False)
    fingerprint = models.CharField(max_length=24, help_text="The same for copies that come by other channels.")
    key = models.CharField(max_length=24, help_text="By this the events name it.")
    channel = models.CharField(max_length=16, help_text="mailbox, smtp, lmtp, twilio, api or form.")
    medium = models.CharField(max_length=8, choices=Medium)
    reply_by = models.CharField(max_length=8, choices=Way)
    message_id = models.TextField()
    thread = models.CharField(max_length=24, help_text="Shared by the items and replies of one conversation.")
    sender = models.TextField(blank=True, help_text="The customer's address or number.")
    sender_name = models.TextField(blank=True)
    return_path = models.TextField(null=True, help_text="Empty for the null path, and null where none is known.")
    subject = models.TextField(blank=True)
    text = models.TextField(blank=True, help_text="What the sender newly wrote.")
    date = models.DateTimeField(null=True)
    received = models.DateTimeField(help_text="When it reached the organisation.")
    is_early = models.BooleanField(default=False, help_text="It was there before the desk.")

    state = models.CharField(max_length=12, choices=State, default=State.NEW)
    attempts = models.PositiveSmallIntegerField(default=0, help_text="How often deciding on it was begun.")
    leased_until = models.DateTimeField(null=True, help_text="Till then, a process is deciding on it.")
    problem = models.TextField(blank=True, help_text="Why it was set aside for a person to look into.")
    mode = models.CharField(max_length=8, choices=Mode, blank=True, help_text="The desk's, when it decided.")
    decision = models.JSONField(null=True, help_text="The engine's, which knows nothing of the delivery guards.")
    holds = models.JSONField(default=list, help_text="The reasons of the delivery guards that held it.")
    action = models.CharField(max_length=8, blank=True, help_text="What the desk did in the end.")
    kind = models.CharField(max_length=16, default="person")
    language = models.CharField(max_length=8, blank=True)
    priority = models.CharField(max_length=8, default="normal")
    answers = models.JSONField(default=list, help_text="The desk's, until a person names others.")
    is_labelled = models.BooleanField(default=False, help_text="A person has named or confirmed the answers.")
    team = models.TextField(blank=True)
    is_routed_by_hand = models.BooleanField(default=False)
    assignee = models.ForeignKey("User", models.SET_NULL, null=True, related_name="items", db_index=False)
    audit = models.CharField(max_length=8, choices=Audit, blank=True)
    answered = models.DateTimeField(null=True, help_text="When the first reply left.")
    category = models.TextField(null=True, help_text="That of the screen's first flag.")
    needs_person = models.BooleanField(null=True, help_text="As a person has said. False is routine.")
    alert_due = models.DateTimeField(null=True, help_text="Since when, until the alert has been raised.")

    day = Outcome(null=True)
    wait = Outcome(null=True)
    would_send = Outcome(null=True)
    same_answers = Outcome(null=True)
    same_team = Outcome(null=True)

    revision = models.IntegerField(default=0, help_text="Rises with each change.")
    is_mirrored = models.BooleanField(default=True, help_text="The mailbox shows its present state.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["client", "fingerprint"], name="item_once")]
        indexes = [
            models.Index(fields=["client", "state", "received"], name="item_queue"),
            models.Index(fields=["client", "state", "team", "priority", "received"], name="item_team"),
            models.Index(fields=["assignee", "client", "state", "team"], name="item_assignee"),
            models.Index(fields=["client", "audit", "team", "state"], name="item_audit"),
            models.Index(fields=["client", "problem", "team", "state"], name="item_problem"),
            models.Index(fields=["client", "thread"], name="item_thread"),
            models.Index(fields=["client", "message_id"], name="item_message_id"),
            models.Index(fields=["client", "sender"], name="item_sender"),
            models.Index(fields=["client", "received"], name="item_received"),
            models.Index(fields=["client", "channel", "received"], name="item_channel"),
            models.Index(fields=["client", *OUTCOMES, "action", "mode"], name="item_outcome"),
            models.Index(fields=["client", "category", "day"], name="item_category"),
            models.Index(fields=["client", "needs_person", "day"], name="item_needs_person"),
            models.Index(fields=["client", "state"], name="item_grave", condition=models.Q(priority__lt="high")),
            models.Index(fields=["client", "id"], name="item_alert_due", condition=models.Q(alert_due__isnull=False)),
            models.Index(fields=["client", "id"], name="item_unmirrored", condition=models.Q(is_mirrored=False)),
        ]

    @property
    def held_for(self) -> list[str]:
        """Why it was not answered by itself, each as "guard: reason". What the promise found in order is left out."""
        if not self.decision or self.action == "send":
            return []
        own = [] if self.decision["action"] == "send" else self.decision["reasons"]
        return [each for each in own if not _IN_ORDER.match(each)] + list(self.holds)

    @property
    def flags(self) -> list[Flag]:
        return [Flag(**each) for each in (self.decision or {}).get("flags", ())]

    @property
    def is_grave(self) -> bool:
        return self.priority < Item.Priority.HIGH

    def change(self, **fields: Any) -> None:
        """Call this in a transaction in which the item was read."""
        self.save(update_fields=self.revise(**fields))

    def revise(self, **fields: Any) -> list[str]:
        """As `change`, but unsaved. It gives the names of the fields to save."""
        fields |= {"revision": self.revision + 1, "is_mirrored": False}
        for name, value in fields.items():
            setattr(self, name, value)
        return [*fields, *OUTCOMES]

    @staticmethod
    def save_all(database: str, items: Sequence["Item"], fields: Iterable[str]) -> None:
        """An upsert, since `bulk_update` is slower than saving one by one, and works out no outcomes."""
        Item.objects.using(database).bulk_create(
            items, update_conflicts=True, unique_fields=["id"], update_fields=list(fields)
        )


class Original(models.Model):
    """Kept apart, so that lists of items stay quick."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="original")
    content = models.BinaryField(help_text="The whole mail, or else the text in UTF-8.")
    is_mail = models.BooleanField()


class Reply(models.Model):
    """The outbox, and the record of all that has been written to customers."""

    class Origin(models.TextChoices):
        DESK = "desk", "Automatic"
        PERSON = "person", "Written by a person, and sent by the desk"
        MAILBOX = "mailbox", "Sent from a mail program"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"
        SENT = "sent"
        UNKNOWN = "unknown"
        FAILED = "failed"
        CANCELLED = "cancelled"

    MAY_HAVE_LEFT = (State.SENDING, State.SENT, State.UNKNOWN)
    STANDING = (State.WAITING, *MAY_HAVE_LEFT)

    id = models.BigAutoField(primary_key=True)
    client = models.ForeignKey(Client, models.PROTECT, related_name="replies", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="replies", null=True)
    origin = models.CharField(max_length=8, choices=Origin)
    author = models.TextField(blank=True)
    way = models.CharField(max_length=8, choices=Way)
    message_id = models.TextField()
    parent = models.TextField(blank=True, help_text="The id of the message that it replies to.")
    thread = models.CharField(max_length=24)
    recipient = models.TextField(blank=True)
    copies = models.JSONField(default=list, help_text="The other recipients.")
    correspondent = models.TextField(blank=True, help_text="The recipient, spelled the same way each time.")
    subject = models.TextField(blank=True)
    text = models.TextField(blank=True)
    content = models.BinaryField(default=b"", help_text="The whole mail, where it is one.")
    answers = models.JSONField(default=list)
    version = models.BigIntegerField(null=True, help_text="The number of the playbook version that it was made from.")

    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    moment = models.DateTimeField(help_text="When it is due, or when it left.")
    tries = models.PositiveSmallIntegerField(default=0)
    leased_until = models.DateTimeField(null=True, help_text="Till then, a process is checking or sending it.")
    problem = models.TextField(blank=True)
    leaves_item = models.CharField(max_length=12, choices=Item.State, default=Item.State.CLOSED)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item"], condition=models.Q(origin="desk"), name="one_automatic_reply"),
        ]
        indexes = [
            models.Index(fields=["client", "state", "moment"], name="reply_outbox"),
            models.Index(fields=["client", "correspondent", "moment"], name="reply_correspondent"),
            models.Index(fields=["client", "thread"], name="reply_thread"),
            models.Index(fields=["client", "message_id"], name="reply_message_id"),
            models.Index(fields=["client", "parent"], name="reply_parent"),
        ]
