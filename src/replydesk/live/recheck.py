"""The last look at a reply before it leaves."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import Error
from django.db.models import Q

from replydesk.errors import DeskError
from replydesk.live.arrivals import message_of
from replydesk.live.guards import MESSAGE_GUARDS, REPLY_GUARDS, holds, look_back
from replydesk.live.health import last_worked
from replydesk.live.office import Office
from replydesk.live.prospects import Prospect, automatic_text, prospects_of
from replydesk.live.sms import has_opted_out
from replydesk.store.models import Item, Mode, Reply
from replydesk.store.models.items import Medium, Way

Rechecks = dict[int, Prospect | Exception]
"""By the id of the item."""

_FRESH_VIEW = timedelta(seconds=10)
"""How long ago Sent may have been read."""
_PATIENCE, _PERSONS_PATIENCE = timedelta(minutes=30), timedelta(minutes=1)
"""How long a reply waits for that. An automatic one then goes to a person, and a person's is sent."""


def must_wait(office: Office) -> Q:
    """An automatic reply that may not be sent waits for nothing: it is cancelled."""
    switches, now, automatic = office.switches, office.now(), Q(origin=Reply.Origin.DESK)
    waits = ~automatic if switches.is_stopped or switches.mode == Mode.SHADOW else Q()
    if office.config.has_mailbox:
        seen = _last_view(office)
        unseen = Q(way=Way.MAIL, moment__gt=seen) if seen else Q(way=Way.MAIL)
        waits |= unseen & ~automatic & Q(moment__gt=now - _PERSONS_PATIENCE)
        if switches.mode == Mode.AUTO and not switches.is_stopped:
            waits |= unseen & automatic & Q(moment__gt=now - _PATIENCE)
    return waits


def think_again(office: Office, replies: Sequence[Reply]) -> Rechecks:
    """The part of the check that needs no lock."""
    items = [each.item for each in replies if each.item and each.origin == Reply.Origin.DESK]
    try:
        prospects = prospects_of(office, items, [message_of(office, each) for each in items])
    except (DeskError, Error):
        raise
    except Exception as error:  # One reply must not stop the rest.
        if len(replies) == 1:
            return {each.id: error for each in items}
        return {id_: found for each in replies for id_, found in think_again(office, [each]).items()}
    return {each.case.item.id: each for each in prospects}


def second_thoughts(office: Office, reply: Reply, item: Item, rechecks: Rechecks) -> list[str]:
    """Call this in the transaction that claims the reply."""
    if reply.origin != Reply.Origin.DESK:
        return _about_a_persons(office, reply, item)
    if isinstance(prospect := rechecks[item.id], Exception):
        return [f"recheck: checking it again failed ({type(prospect).__name__})"]
    case = prospect.about(item).case
    case.answers, case.text, case.reply = reply.answers, reply.text, reply
    look_back(office, [case])
    reasons = holds(MESSAGE_GUARDS | REPLY_GUARDS, case)
    decision = office.desk.conclude(prospect.considered, office.now())
    if decision.action != "send" or automatic_text(office, item, decision) != reply.text:
        reasons.append("recheck: the desk would no longer send this reply")
    later = office.client.items.filter(id__gt=item.id).exclude(action="ignore")
    # "Please ignore my last mail" may come in a new thread.
    flagged = later.filter(sender=item.sender, category__isnull=False).exclude(sender="")
    if later.filter(thread=item.thread).exists() or flagged.exists():
        reasons.append("recheck: the customer has written again")
    if not reasons and not _has_seen_sent(office, reply):
        reasons.append("recheck: the mailbox's Sent folder could not be read")
    return reasons


def _about_a_persons(office: Office, reply: Reply, item: Item) -> list[str]:
    later = office.client.replies.filter(thread=item.thread, origin=Reply.Origin.MAILBOX, id__gt=reply.id)
    if later.filter(item__isnull=False).exists():
        return ["recheck: somebody else has replied meanwhile"]
    if item.medium == Medium.SMS and has_opted_out(office.client, reply.recipient):
        return ["opt-out: the customer wants no more SMS"]
    return [] if office.config.can_send(reply.way) else [f"way: the desk is not set up to reply by {reply.way}"]


def _has_seen_sent(office: Office, reply: Reply) -> bool:
    if not office.config.has_mailbox or reply.way != Way.MAIL:
        return True
    seen = _last_view(office)
    return seen is not None and seen >= reply.moment


def _last_view(office: Office) -> datetime | None:
    """When Sent was read, if that was lately."""
    seen = last_worked(office, "mailbox")
    return seen if seen and seen >= office.now() - _FRESH_VIEW else None
