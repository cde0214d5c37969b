"""Shares new items out among processes. A lease only saves work: the commit checks that an item is still new."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import takewhile

from django.db.models import F, Q, QuerySet

from replydesk.live.office import Office
from replydesk.store.models import Item, Reply

LEASE = timedelta(seconds=15)


def is_free(office: Office) -> Q:
    return Q(leased_until=None) | Q(leased_until__lte=office.now())


def new_items(office: Office) -> QuerySet[Item]:
    return office.client.items.filter(state=Item.State.NEW)


def lease_batch(office: Office, most: int) -> list[int]:
    """The oldest. One that was in hand when a process died goes alone, so that no other shares its blame."""
    with office.quick_transaction():
        # A conversation is decided on in order: a STOP must not be overtaken.
        busy = set(new_items(office).filter(leased_until__gt=office.now()).values_list("thread", flat=True))
        free = new_items(office).exclude(thread__in=busy).order_by("received", "id")
        oldest = list(free.values_list("id", "attempts")[:most])
        ids = [id_ for id_, _ in list(takewhile(lambda each: not each[1], oldest)) or oldest[:1]]
        _lease(office, office.client.items.filter(id__in=ids))
    return ids


def lease_item(office: Office, item_id: int) -> bool:
    """False if it is no longer new. Joining a lease that still runs is no further attempt: nothing has failed."""
    with office.quick_transaction():
        item = new_items(office).filter(id=item_id)
        _lease(office, item.filter(is_free(office)))
        return item.exists()


def release(office: Office, ids: Sequence[int], *, is_blameless: bool) -> None:
    with office.quick_transaction():
        leased = new_items(office).filter(id__in=ids, attempts__gt=0)
        leased.update(leased_until=None, attempts=F("attempts") - int(is_blameless))


def release_all(office: Office) -> None:
    """For a server that has the desk to itself, and need not wait for a dead one's leases to lapse."""
    for rows in (new_items(office), office.client.replies.filter(state=Reply.State.WAITING)):
        rows.filter(leased_until__isnull=False).update(leased_until=None)


def _lease(office: Office, items: QuerySet[Item]) -> None:
    """The attempt is committed before it is made, since a message may kill the process."""
    items.update(leased_until=office.now() + LEASE, attempts=F("attempts") + 1)
