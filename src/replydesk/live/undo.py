"""Takes back the last thing that a user did with an item: its changes, its lessons and its reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet

from replydesk.live.feedback import ConflictError, changing
from replydesk.live.office import Office
from replydesk.live.outbox import cancel
from replydesk.store.models import Item, Reply, Step, User
from replydesk.store.retraction import retract

_FIELDS = (
    "state",
    "problem",
    "answers",
    "is_labelled",
    "team",
    "is_routed_by_hand",
    "assignee_id",
    "audit",
    "needs_person",
    "priority",
)
_TOO_LATE, _TAKEN_BACK = "It is too late: the reply has left.", "it was taken back"
_LONGEST_FIT = timedelta(minutes=10)


@contextmanager
def undoable(office: Office, item: Item, user: User) -> Iterator[None]:
    """One transaction, in which the item is up to date."""
    with office.transaction():
        item.refresh_from_db()
        before, replies = {name: getattr(item, name) for name in _FIELDS}, list(item.replies.values_list("id"))
        last_event = office.desk.journal.position().last_event
        yield
        Step(
            item=item,
            user=user,
            before={name: value for name, value in before.items() if getattr(item, name) != value},
            revision=item.revision,
            last_event=last_event,
            reply=next((each for each in item.replies.only("item") if (each.id,) not in replies), None),
        ).save(using=office.desk.database)
    office.bell.set()


def undo(office: Office, item: Item, user: User) -> None:
    _hold_replies(office, item, user)
    with changing(office, item):
        step = user.steps.filter(item=item).first()
        if step and step.reply and step.reply.state in Reply.MAY_HAVE_LEFT:
            raise ConflictError(_TOO_LATE)
        if not step or step.revision != item.revision:
            raise ConflictError("This can no longer be undone, since the message has changed meanwhile.")
        if step.reply:
            cancel(office, step.reply, [_TAKEN_BACK])
            item.refresh_from_db()
        if step.before.get("state") == Item.State.ANSWERING and not _is_answering(item):
            step.before["state"] = Item.State.OPEN  # An automatic reply that was withdrawn stays so.
        item.change(**step.before)
        step.delete()
        retract(office.desk.journal, item.key, step.last_event)


def recall(office: Office, item: Item, user: User) -> None:
    """Stop the user's waiting reply, also when other steps have followed it. Its lesson then stays."""
    if user.steps.filter(item=item, revision=item.revision, reply__isnull=False).exists():
        undo(office, item, user)
        return
    with office.quick_transaction():
        if not (reply := _waiting_replies(item, user).last()):
            raise ConflictError(_TOO_LATE)
        item.refresh_from_db()
        cancel(office, reply, [_TAKEN_BACK])


def _hold_replies(office: Office, item: Item, user: User) -> None:
    """Undoing may have to wait for a fit, after which the outbox must not get there first."""
    steps = user.steps.filter(item=item, revision=item.revision)
    _waiting_replies(item, user).filter(id__in=steps.values("reply")).update(moment=office.now() + _LONGEST_FIT)


def _waiting_replies(item: Item, user: User) -> QuerySet[Reply]:
    return item.replies.filter(state=Reply.State.WAITING, origin=Reply.Origin.PERSON, author=user.login)


def _is_answering(item: Item) -> bool:
    return item.replies.filter(state__in=(Reply.State.WAITING, Reply.State.SENDING)).exists()
