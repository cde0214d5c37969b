"""Replies wait here briefly, are checked again, and are handed to a courier at most once."""

import logging
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet

from replydesk.live.addresses import correspondent
from replydesk.live.couriers import Courier, NotSentError
from replydesk.live.leases import LEASE, is_free
from replydesk.live.letters import new_message_id, reply_letter, reply_subject, serialised
from replydesk.live.notices import announce
from replydesk.live.office import Office
from replydesk.live.prospects import Forethought
from replydesk.live.recheck import Rechecks, must_wait, second_thoughts, think_again
from replydesk.records import Attachment
from replydesk.store.models import Item, PlaybookVersion, Reply
from replydesk.store.models.items import Medium, Way

_RETRY_SECONDS = (5, 30, 120, 600, 1200)
_BATCH = 20

log = logging.getLogger(__name__)


def write_reply(
    office: Office,
    item: Item,
    recipient: str,
    text: str,
    answers: Sequence[str],
    *,
    author: str = "",
    copies: Sequence[str] = (),
    attachments: Sequence[Attachment] = (),
) -> Reply:
    """It is not stored yet. A reply without an author is the desk's own."""
    message_id, content = new_message_id(office), b""
    if item.reply_by == Way.MAIL:
        mail = reply_letter(
            office, item, message_id, recipient, text, is_automatic=not author, copies=copies, attachments=attachments
        )
        content = serialised(mail)
    return Reply(
        client=office.client,
        item=item,
        origin=Reply.Origin.PERSON if author else Reply.Origin.DESK,
        author=author,
        way=item.reply_by,
        message_id=message_id,
        parent=item.message_id,
        thread=item.thread,
        recipient=recipient,
        copies=list(copies),
        correspondent=correspondent(recipient),
        subject="" if item.medium == Medium.SMS else reply_subject(office, item),
        text=text,
        content=content,
        answers=list(answers),
    )


def enqueue(
    office: Office,
    item: Item,
    recipient: str,
    text: str,
    answers: Sequence[str],
    *,
    author: str = "",
    copies: Sequence[str] = (),
    attachments: Sequence[Attachment] = (),
    leaves_item: Item.State = Item.State.CLOSED,
    wait: float | None = None,
) -> Reply:
    """Call this in a transaction."""
    reply = write_reply(office, item, recipient, text, answers, author=author, copies=copies, attachments=attachments)
    reply.leaves_item, reply.moment = leaves_item, due_moment(office, wait)
    item.change(state=Item.State.ANSWERING, problem="")
    store_replies(office, [reply])
    return reply


def due_moment(office: Office, wait: float | None = None) -> datetime:
    return office.now() + timedelta(seconds=office.config.limits.outbox_seconds if wait is None else wait)


def store_replies(office: Office, replies: Sequence[Reply]) -> None:
    versions = PlaybookVersion.objects.using(office.desk.database).filter(client=office.client)
    latest = versions.aggregate(latest=Max("number"))["latest"] if replies else None
    for reply in replies:
        reply.version = latest if reply.answers else None
    Reply.objects.using(office.desk.database).bulk_create(replies)


def due_replies(office: Office) -> QuerySet[Reply]:
    return office.client.replies.filter(state=Reply.State.WAITING, moment__lte=office.now())


def ready_replies(office: Office) -> QuerySet[Reply]:
    return due_replies(office).filter(item__isnull=False).exclude(must_wait(office))


def send_due(office: Office, couriers: Mapping[str, Courier], most: int = 100) -> int:
    """It gives the number that were handed to a courier."""
    sender = Sender(office, couriers)
    while sender.handed < most and sender.round(min(_BATCH, most - sender.handed)):
        pass
    return sender.handed


def settle_interrupted(office: Office, only_lapsed: bool = False) -> None:
    """Replies that a process had claimed when it died. Where others may be sending, only a lapsed lease shows that."""
    claimed = office.client.replies.filter(is_free(office) if only_lapsed else Q(), state=Reply.State.SENDING)
    if claimed.exists():
        with office.quick_transaction():
            for reply in claimed:
                why = "the desk stopped while sending the reply, which may have left"
                give_up(office, reply, Reply.State.UNKNOWN, why)


def cancel(office: Office, reply: Reply, reasons: Sequence[str]) -> None:
    """Call this in a transaction. The item goes back to its queue."""
    reply.state, reply.problem = Reply.State.CANCELLED, "; ".join(reasons)
    reply.save(update_fields=["state", "problem"])
    if item := reply.item:
        held = {"action": "draft", "holds": [*item.holds, *reasons]} if reply.origin == Reply.Origin.DESK else {}
        item.change(state=Item.State.OPEN if item.state == Item.State.ANSWERING else item.state, **held)
        announce(office, item, "changed")


def give_up(office: Office, reply: Reply, state: Reply.State, why: str) -> None:
    """Call this in a transaction. A person takes over."""
    log.warning("Reply %d of %s needs a person: %s", reply.id, office.client.name, why)
    reply.state, reply.problem = state, why
    reply.save(update_fields=["state", "problem"])
    if item := reply.item:
        item.change(state=Item.State.OPEN, priority=min(item.priority, Item.Priority.HIGH), problem=why)
        announce(office, item, "changed")


class Sender:
    """One process's part in sending. It claims one reply at a time, so a crash leaves at most one in doubt."""

    def __init__(self, office: Office, couriers: Mapping[str, Courier]) -> None:
        self._office, self._couriers = office, couriers
        self.handed = 0
        self._in_hand: int | None = None
        self._failure: Exception | None = None

    def round(self, most: int = _BATCH, is_ending: Callable[[], bool] = lambda: False) -> int:
        """It gives the number that it took up."""
        office = self._office
        self._record()  # The database may have been away when the last courier came back.
        if not (replies := self._lease(most)):
            return 0
        try:
            ahead = Forethought(office, lambda: think_again(office, replies))
            for reply in replies:
                if not is_ending() and (claimed := self._claim(reply.id, ahead)):
                    self._hand_over(claimed)
        finally:
            with office.quick_transaction():
                left = office.client.replies.filter(id__in=[each.id for each in replies], state=Reply.State.WAITING)
                left.update(leased_until=None)
        return len(replies)

    @property
    def has_one_in_hand(self) -> bool:
        return self._in_hand is not None

    def renew(self) -> None:
        """Call this often from another thread. It tells other processes that this one lives, however slow a courier."""
        if id_ := self._in_hand:
            self._office.client.replies.filter(id=id_).update(leased_until=self._office.now() + LEASE)

    def _lease(self, most: int) -> list[Reply]:
        office = self._office
        if not due_replies(office).exists() or not (free := ready_replies(office).filter(is_free(office))).exists():
            return []
        office.desk.prepare()
        with office.quick_transaction():
            ids = list(free.order_by("moment").values_list("id", flat=True)[:most])
            leased = office.client.replies.filter(id__in=ids)
            leased.update(leased_until=office.now() + LEASE)
        return list(leased.select_related("item__original").defer("content").order_by("moment", "id"))

    def _claim(self, reply_id: int, ahead: Forethought[Rechecks]) -> Reply | None:
        """Committed before the courier is called, so that a crash leaves a trace."""
        office = self._office
        with ahead.transaction() as rechecks:
            reply = ready_replies(office).select_related("item").filter(id=reply_id).first()
            if not reply or not reply.item:
                return None
            if reasons := second_thoughts(office, reply, reply.item, rechecks):
                if reply.origin == Reply.Origin.DESK:
                    cancel(office, reply, reasons)
                else:
                    give_up(office, reply, Reply.State.CANCELLED, f"the reply was not sent ({'; '.join(reasons)})")
                return None
            reply.state, reply.moment, reply.tries = Reply.State.SENDING, office.now(), reply.tries + 1
            reply.leased_until = reply.moment + LEASE
            reply.save(update_fields=["state", "moment", "tries", "leased_until"])
            return reply

    def _hand_over(self, reply: Reply) -> None:
        self._in_hand, self._failure, self.handed = reply.id, None, self.handed + 1
        try:
            self._couriers[reply.way].send(reply)
        except Exception as error:
            self._failure = error
        except BaseException:
            self._in_hand = None
            raise
        self._record()

    def _record(self) -> None:
        if self._in_hand:
            with self._office.quick_transaction():
                # It may have been erased meanwhile, or recorded by a commit whose answer was lost.
                unsettled = self._office.client.replies.filter(state__in=(Reply.State.SENDING, Reply.State.UNKNOWN))
                if reply := unsettled.select_related("item").filter(id=self._in_hand).first():
                    _note_outcome(self._office, reply, self._failure)
            self._in_hand = None


def _note_outcome(office: Office, reply: Reply, failure: Exception | None) -> None:
    if failure is None:
        _note_sent(office, reply)
    elif not isinstance(failure, NotSentError):
        why = f"the connection broke while sending ({type(failure).__name__}), so the reply may have left"
        give_up(office, reply, Reply.State.UNKNOWN, why)
    # One that was called unknown is with a person by now, and is never tried again.
    elif failure.is_final or reply.tries > len(_RETRY_SECONDS) or reply.state == Reply.State.UNKNOWN:
        give_up(office, reply, Reply.State.FAILED, f"the reply could not be sent: {failure}")
    else:
        reply.state, reply.problem = Reply.State.WAITING, str(failure)
        reply.moment = office.now() + timedelta(seconds=_RETRY_SECONDS[reply.tries - 1])
        reply.save(update_fields=["state", "problem", "moment"])


def _note_sent(office: Office, reply: Reply) -> None:
    reply.state, reply.problem = Reply.State.SENT, ""
    reply.save(update_fields=["state", "problem"])
    if item := reply.item:
        state = reply.leaves_item if item.state == Item.State.ANSWERING or item.problem else item.state
        item.change(state=state, answered=item.answered or reply.moment, problem="")
        announce(office, item, "answered")
