"""All that the delivery guards ask of the past, read for a whole batch in a few queries."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from replydesk.live.addresses import correspondent
from replydesk.live.office import Office
from replydesk.store.models import Item, Reply

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
_FIELDS = ("client", "origin", "state", "thread", "correspondent", "moment", "answers")


class Precedents:
    """It is true only within the transaction in which it was made."""

    def __init__(
        self, office: Office, items: Sequence[Item], addresses: Sequence[str], parents: Sequence[str], is_recheck: bool
    ) -> None:
        client, threads = office.client, {each.thread for each in items}
        self._office = office
        # At the second check, only those that went before count: two waiting ones must not hold each other.
        self._counted = Reply.MAY_HAVE_LEFT if is_recheck else Reply.STANDING
        self.added: list[Reply] = []
        self.in_thread: defaultdict[str, list[Reply]] = defaultdict(list)
        self.to: defaultdict[str, list[Reply]] = defaultdict(list)
        """The standing replies, by correspondent."""
        since, replies = min(office.now() - WEEK, *(each.received - HOUR for each in items)), client.replies
        # The state is left to Python, or a planner without statistics may pick its index and read every reply.
        in_threads = replies.filter(thread__in=threads).only(*_FIELDS)
        to_them = replies.filter(correspondent__in=set(map(correspondent, addresses)), moment__gte=since).only(*_FIELDS)
        for reply in in_threads.union(to_them, all=True):
            if reply.state in Reply.STANDING:
                self._index(reply)
        answered = client.items.filter(thread__in=threads, answered__isnull=False)
        self.answered_threads = set(answered.values_list("thread", flat=True))
        known = client.items.filter(message_id__in=set(filter(None, parents)))
        self.parents = set(known.values_list("message_id", flat=True))
        grave = client.items.filter(priority__lt=Item.Priority.HIGH).exclude(state=Item.State.CLOSED)
        self._grave: defaultdict[str, set[int]] = defaultdict(set)
        """The ids of the grave items that are not closed, by thread and by correspondent."""
        for item in grave.only("client", "sender", "thread"):
            self.add_grave(item)

    def add_grave(self, item: Item) -> None:
        for name in _names(item):
            self._grave[name].add(item.id)

    def has_grave_beside(self, item: Item) -> bool:
        return any(self._grave[name] - {item.id} for name in _names(item))

    def add(self, reply: Reply) -> None:
        """An automatic reply that is yet to be stored. The rest of the batch sees it."""
        self.added.append(reply)
        self.in_thread[reply.thread].append(reply)
        self.to[reply.correspondent].append(reply)

    def counts(self, reply: Reply) -> bool:
        """Towards the caps."""
        return reply.origin == Reply.Origin.DESK and reply.state in self._counted

    @property
    def in_last_hour(self) -> int:
        return self._stored_in_last_hour + len(self.added)

    @cached_property
    def _stored_in_last_hour(self) -> int:
        recent = self._office.client.replies.filter(state__in=self._counted, moment__gte=self._office.now() - HOUR)
        return recent.filter(origin=Reply.Origin.DESK).count()

    def _index(self, reply: Reply) -> None:
        for replies in (self.in_thread[reply.thread], self.to[reply.correspondent]):
            if reply not in replies:
                replies.append(reply)


def _names(item: Item) -> list[str]:
    return list(filter(None, [item.thread, correspondent(item.sender)]))
