"""The queue of the messages whose labels would teach most. They prove nothing."""

from datetime import datetime, timedelta
from typing import NamedTuple
from weakref import WeakKeyDictionary

from replydesk.discover.history.teaching import most_instructive
from replydesk.live.discovery.aside import SideCache
from replydesk.live.discovery.errands import Errand, Run
from replydesk.live.discovery.exchanges import exchanges_of
from replydesk.live.discovery.labels import find_message
from replydesk.live.discovery.reserve import is_reserved
from replydesk.live.office import Office
from replydesk.records import Candidate, Message

_BATCH = 20
_FRESH, _FRESH_WHEN_EMPTY = timedelta(hours=1), timedelta(seconds=30)


class Inquiries(NamedTuple):
    gathered: datetime
    messages: list[Message]


class Batch(NamedTuple):
    """The desk learns from each before the next is chosen."""

    chosen: datetime
    messages: list[Message]
    candidates: dict[str, list[Candidate]]
    """By key. They are worked out beforehand, so that the page need not wait for the desk."""


_INQUIRIES = Errand(lambda office: Inquiries(office.now(), [each.message for each in exchanges_of(office)]))
_SKIPPED: WeakKeyDictionary[Office, set[str]] = WeakKeyDictionary()


def first_inquiries(office: Office) -> list[Message]:
    """It waits for them to be gathered, which is slow and so is not done for each batch."""
    run = _INQUIRIES.run(office, lambda old: office.now() - old.gathered > _FRESH or not old.messages)
    return run.outcome.result().messages


def _choose(office: Office) -> Batch:
    pool = [each for each in first_inquiries(office) if _is_open(office, each) and not is_reserved(office, each)]
    places = most_instructive(office.desk, pool, _BATCH, SideCache.of(office, "teaching")) if pool else []
    messages = [pool[place] for place in places]
    decisions = zip(messages, office.desk.decide_all(messages, screened=False, fit=False), strict=True)
    return Batch(office.now(), messages, {message.key: each.candidates for message, each in decisions})


_BATCHES = Errand(_choose)


def current_batch(office: Office) -> Run[Batch]:
    def is_spent(batch: Batch) -> bool:
        return not next_in(office, batch) if batch.messages else office.now() - batch.chosen > _FRESH_WHEN_EMPTY

    return _BATCHES.run(office, is_spent)


def next_in(office: Office, batch: Batch) -> Message | None:
    return next((each for each in batch.messages if _is_open(office, each)), None)


def reopened(office: Office, key: str) -> Message | None:
    """A message whose label was just taken back, which may be of an earlier batch."""
    message = find_message(office, key) if key else None
    return message if message and _is_open(office, message) and not is_reserved(office, message) else None


def skip(office: Office, key: str) -> None:
    """Until the server starts again."""
    _SKIPPED.setdefault(office, set()).add(key)


def _is_open(office: Office, message: Message) -> bool:
    known = office.desk.examples.get(message.key)
    return (not known or known.answers is None) and message.key not in _SKIPPED.get(office, ())
