"""Lists of items, in the order in which people work through them."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from django.db.models import Count, Q, QuerySet
from pydantic import BaseModel, Field

from replydesk.playbook import Playbook
from replydesk.store.models import Item, User
from replydesk.store.search import search

PAGE_SIZE = 50
STATES = {
    "open": [Item.State.OPEN],
    "waiting": [Item.State.WAITING, Item.State.ANSWERING],
    "closed": [Item.State.CLOSED],
}


class Queue(BaseModel, frozen=True):
    """Its fields are those of the inbox's address."""

    view: Literal["all", "mine", "audits", "attention", "unsorted"] = "all"
    team: str = ""
    state: Literal["open", "waiting", "closed"] = "open"
    q: str = ""
    page: int = Field(default=1, ge=1, le=1_000_000)

    @property
    def has_states(self) -> bool:
        """An audit is due whatever has become of its message, and a search looks everywhere."""
        return not self.q and self.view not in ("audits", "attention")

    @property
    def order(self) -> Sequence[str]:
        if self.q:
            return ["-id"]
        if self.has_states and self.state == "closed":
            return ["-received", "-id"]
        return ["priority", "received", "id"]


class Queues:
    """Of the items that one user may see."""

    def __init__(self, items: QuerySet[Item], user: User, playbook: Playbook) -> None:
        self._items, self._user, self._playbook = items, user, playbook

    def page(self, queue: Queue) -> tuple[list[Item], bool]:
        """With whether more follow. The ids are sorted alone, which an index can mostly do without the rows."""
        start = (queue.page - 1) * PAGE_SIZE
        ids = list(self._members(queue).values_list("id", flat=True)[start : start + PAGE_SIZE + 1])
        rows = Item.objects.using(self._items.db).select_related("assignee").defer("decision").in_bulk(ids[:PAGE_SIZE])
        return [rows[each] for each in ids if each in rows], len(ids) > PAGE_SIZE

    def neighbour(self, queue: Queue, item: Item, *, backwards: bool = False) -> int | None:
        """The item itself need no longer be in the queue."""
        members = self._members(queue).reverse() if backwards else self._members(queue)
        return members.filter(_beyond(item, queue.order, backwards)).values_list("id", flat=True).first()

    def next_task(self, queue: Queue, item: Item) -> int | None:
        """Past the end it starts over. What colleagues have taken is left to them."""
        free = self._members(queue).filter(Q(assignee=None) | Q(assignee=self._user)).exclude(id=item.id)
        ids = free.values_list("id", flat=True)
        return ids.filter(_beyond(item, queue.order, False)).first() or ids.first()

    def sizes_by_state(self, queue: Queue) -> dict[str, int]:
        return {name: self._members(queue.model_copy(update={"state": name})).count() for name in STATES}

    def size(self, queue: Queue) -> int:
        return self._members(queue).count()

    def open_by_team(self) -> Counter[str]:
        """Under their present names, and "" for none. The user's own teams are there even when they are empty."""
        rows = self._items.filter(state=Item.State.OPEN).values_list("team").annotate(Count("id"))
        sizes: Counter[str] = Counter()
        for team, size in (*rows, *((each, 0) for each in self._user.teams)):
            sizes[self._playbook.successor(team) or ""] += size
        return sizes

    def _members(self, queue: Queue) -> QuerySet[Item]:
        items = search(self._items, queue.q) if queue.q else self._items.filter(self._condition(queue))
        return (items.filter(state__in=STATES[queue.state]) if queue.has_states else items).order_by(*queue.order)

    def _condition(self, queue: Queue) -> Q:
        match queue.view:
            case "mine":
                return Q(assignee=self._user)
            case "audits":
                return Q(audit=Item.Audit.DUE)
            case "attention":
                return Q(problem__gt="")
            case "unsorted":
                return self._with_team("")
        return self._with_team(queue.team) if queue.team else Q()

    def _with_team(self, team: str) -> Q:
        former = (name for name in self._playbook.teams if (self._playbook.successor(name) or "") == team)
        return Q(team__in={team, *former})


def _beyond(item: Item, order: Sequence[str], backwards: bool) -> Q:
    beyond, tied = Q(), Q()
    for key in order:
        name, side = key.lstrip("-"), "lt" if key.startswith("-") != backwards else "gt"
        beyond |= tied & Q((f"{name}__{side}", getattr(item, name)))
        tied &= Q((name, getattr(item, name)))
    return beyond
