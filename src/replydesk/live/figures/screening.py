"""What the screen flagged in a period, and what people said of it."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from replydesk.live.figures.period import Period
from replydesk.records.flags import category_title
from replydesk.store.models import Client


class Marked(NamedTuple):
    needed_person: int
    unflagged: int
    answered: int
    """These two are of those that needed a person: the screen had missed them, and the desk had replied by itself."""
    routine: int
    flagged: int
    """Of the routine ones."""


def flagged(client: Client, period: Period) -> Counter[str]:
    """By the title of each message's gravest category."""
    rows = client.items.filter(category__gt="", day__range=period.ordinals).values_list("category")
    return Counter({category_title(name): count for name, count in rows.annotate(count=Count("*"))})


def marked(client: Client, period: Period) -> Marked:
    items = client.items.filter(needs_person__in=(True, False), day__range=period.ordinals)
    rows = list(items.values_list("needs_person", "category", "action"))
    needed, routine = ([each for each in rows if each[0] is said] for said in (True, False))
    return Marked(
        needed_person=len(needed),
        unflagged=sum(not category for _, category, _ in needed),
        answered=sum(action == "send" for _, _, action in needed),
        routine=len(routine),
        flagged=sum(bool(category) for _, category, _ in routine),
    )
