"""Where the screen's flags put a message in the queue."""

from collections.abc import Sequence

from replydesk.records import Flag
from replydesk.store.models import Item


def priority_of(flags: Sequence[Flag], otherwise: str) -> str:
    if any(each.raises_alert for each in flags):
        return Item.Priority.ALERT
    return Item.Priority.GRAVE if any(each.goes_first for each in flags) else otherwise
