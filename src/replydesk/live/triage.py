"""Decides on stored messages. The decision, its audit and its reply are committed together."""

import json
import logging
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError

from replydesk.errors import DeskError
from replydesk.live.arrivals import message_of
from replydesk.live.guards import HISTORY_GUARDS, REPLY_GUARDS, holds, look_back
from replydesk.live.leases import lease_batch, lease_item, new_items, release
from replydesk.live.notices import announce
from replydesk.live.office import Office
from replydesk.live.outbox import due_moment, give_up, store_replies, write_reply
from replydesk.live.prospects import Forethought, Prospect, automatic_text, prospects_of
from replydesk.live.screening import priority_of
from replydesk.live.sms import note_wish
from replydesk.records import Decision
from replydesk.store.models import Item, Mode, Reply
from replydesk.store.models.items import Medium

BATCH = 50
_MOST_ATTEMPTS = 3
_BOUNCE_TIME = timedelta(days=14)
_QUOTED_ID = re.compile(rb"(?im)^(?:message-id|in-reply-to):\s*<([!-~]{1,200}?)>")
_DELAY_ONLY = re.compile(rb"(?im)^action:\s*(?:delayed|delivered|relayed|expanded)")

log = logging.getLogger(__name__)


def decide_new(office: Office, most: int = 100) -> int:
    """Oldest first. It gives the number that were taken up."""
    taken = 0
    while taken < most and new_items(office).exists():
        office.desk.prepare()  # A fit is long, and would outlast the lease.
        if not (ids := lease_batch(office, min(BATCH, most - taken))):
            break
        _decide_leased(office, ids)
        taken += len(ids)
    return taken


def decide_item(office: Office, item_id: int) -> None:
    """Does nothing if that has been done. Trouble of the desk's own raises; a message that causes any is set aside."""
    office.desk.prepare()
    if lease_item(office, item_id):
        _decide_leased(office, [item_id])


def _decide_leased(office: Office, ids: Sequence[int]) -> None:
    try:
        _decide_batch(office, ids)
    except (DeskError, OperationalError, InterfaceError, OSError):
        release(office, ids, is_blameless=True)
        raise
    except Exception as error:
        if len(ids) == 1:
            _set_aside(office, ids[0], f"deciding on it failed ({type(error).__name__})")
        else:
            for id_ in ids:
                _decide_leased(office, [id_])
    except BaseException:
        release(office, ids, is_blameless=False)
        raise
    office.bell.set()


def _set_aside(office: Office, item_id: int, why: str) -> None:
    with office.quick_transaction():
        if item := new_items(office).filter(id=item_id).first():
            log.error("Item %d of %s is set aside: %s", item.id, office.client.name, why)
            mode, priority = office.switches.mode, Item.Priority.HIGH
            item.change(state=Item.State.OPEN, action="route", priority=priority, problem=why, mode=mode)
            announce(office, item, "decided")


def _decide_batch(office: Office, ids: Sequence[int]) -> None:
    leased = office.client.items.filter(id__in=ids).order_by("received", "id")
    items = [each for each in leased.select_related("original") if each.state == Item.State.NEW]
    if len(items) == 1 and items[0].attempts > _MOST_ATTEMPTS:
        _set_aside(office, items[0].id, f"the desk stopped {_MOST_ATTEMPTS} times while deciding on it")
        return
    with Forethought(office, lambda: _think(office, items)).transaction() as prospects:
        # Meanwhile a person, an erasure or another process may have been at them.
        present = {each.id: each for each in leased.all() if each.state == Item.State.NEW}
        _commit(office, [each.about(present[each.case.item.id]) for each in prospects if each.case.item.id in present])


def _think(office: Office, items: Sequence[Item]) -> list[Prospect]:
    """All that takes time, down to the replies that are likely to be sent."""
    prospects = prospects_of(office, items, [message_of(office, each) for each in items])
    for each in prospects:
        if not each.held and not holds({name: REPLY_GUARDS[name] for name in ("stop", "mode", "way")}, each.case):
            decision, case = office.desk.conclude(each.considered, office.now()), each.case
            if decision.action == "send":
                text = automatic_text(office, case.item, decision)
                each.reply = write_reply(office, case.item, case.recipient, text, decision.answers)
    return prospects


def _commit(office: Office, prospects: Sequence[Prospect]) -> None:
    if not prospects:
        return
    precedents, items = look_back(office, [each.case for each in prospects]), [each.case.item for each in prospects]
    fields = {name for each in prospects for name in _decide(office, each)}
    Item.save_all(office.desk.database, items, fields)
    store_replies(office, precedents.added)
    _join_threads(office, items)
    for case in (each.case for each in prospects):
        if case.message.kind == "bounce" and case.item.original.is_mail:
            _take_back_bounced(office, bytes(case.item.original.content))
        announce(office, case.item, "decided")


def _decide(office: Office, prospect: Prospect) -> list[str]:
    """It gives the item's fields that are to be saved."""
    desk, case, item, message = office.desk, prospect.case, prospect.case.item, prospect.case.message
    wish = item.medium == Medium.SMS and note_wish(office.client, item.sender, message.body, desk.languages)
    held = prospect.held + holds(HISTORY_GUARDS, case) if message.kind == "person" else []
    # In shadow mode nobody is asked for a verdict, and an audit without one would count as wrong.
    is_evidence = not held and not wish and case.switches.mode != Mode.SHADOW
    decision = (desk.admit if is_evidence else desk.conclude)(prospect.considered, office.now())
    action = decision.action
    if wish:
        action, held = "ignore", [f"opt-out: {wish}"]
    elif action == "send":
        case.answers, case.text = tuple(decision.answers), automatic_text(office, item, decision)
        held += holds(REPLY_GUARDS, case)
        action = "draft" if held else "send"
    fields = _recorded(item, decision, action, held, case.switches.mode)
    if any(each.raises_alert for each in decision.flags) and not item.answered:
        fields["alert_due"] = office.now()
    if any(each.goes_first for each in decision.flags):
        case.precedents.add_grave(item)
    if action == "send":
        reply = prospect.reply or write_reply(office, item, case.recipient, case.text, case.answers)
        reply.moment = due_moment(office)
        case.precedents.add(reply)
        fields |= {"state": Item.State.ANSWERING, "problem": ""}
    return item.revise(**fields)


def _recorded(item: Item, decision: Decision, action: str, held: list[str], mode: str) -> dict[str, Any]:
    return {
        "state": Item.State.CLOSED if action == "ignore" or item.answered else Item.State.OPEN,
        "mode": mode,
        "decision": json.loads(decision.to_json()),
        "holds": held,
        "action": action,
        "kind": decision.kind,
        "language": decision.language or "",
        "priority": priority_of(decision.flags, decision.priority),
        "category": decision.flags[0].category if decision.flags else None,
        "answers": item.answers if item.is_labelled else [] if action == "ignore" else decision.answers,
        "team": item.team or decision.team or "",
        "audit": Item.Audit.DUE if decision.audit else "",
    }


def _join_threads(office: Office, items: Sequence[Item]) -> None:
    """The customer has made the move that earlier items were waiting for."""
    threads = {each.thread for each in items if each.action != "ignore"}
    for earlier in office.client.items.filter(thread__in=threads, state=Item.State.WAITING):
        earlier.change(state=Item.State.CLOSED)


def _take_back_bounced(office: Office, bounce: bytes) -> None:
    """A customer whose reply bounced is still waiting."""
    ids = [each.decode() for each in _QUOTED_ID.findall(bounce)[:10]]
    recent = office.client.replies.filter(moment__gte=office.now() - _BOUNCE_TIME, item__isnull=False)
    for reply in [] if _DELAY_ONLY.search(bounce) else recent.filter(message_id__in=ids, state=Reply.State.SENT):
        # It stays on record as sent: a bounce may be forged, or concern a copy alone.
        give_up(office, reply, Reply.State.SENT, "the reply bounced")
