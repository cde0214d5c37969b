"""What people do with an item, by whatever way they do it. All but its state teaches the desk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from replydesk.errors import DeskError
from replydesk.live.addresses import is_address
from replydesk.live.arrivals import message_of
from replydesk.live.letters import reply_address
from replydesk.live.notices import announce
from replydesk.live.office import Office
from replydesk.live.outbox import cancel, enqueue
from replydesk.live.screening import priority_of
from replydesk.live.sms import has_opted_out
from replydesk.records import Attachment, Example
from replydesk.records.flags import NEVER_LAXER
from replydesk.store.models import Item, Mode, Reply
from replydesk.store.models.items import Medium, Way


class ConflictError(DeskError):
    """The item is not in the state that the person took it to be in."""


def correct(office: Office, item: Item, answers: Sequence[str] | None = None, team: str | None = None) -> None:
    """No answers say that no standard answer fits. An audit stays open: only a verdict settles it."""
    with changing(office, item):
        if unknown := [id_ for id_ in answers or () if id_ not in office.desk.playbook.answers]:
            raise DeskError(f'There is no answer "{unknown[0]}". Check its spelling, or add it first.')
        if team is not None and team not in office.desk.teams and team not in office.config.folders.teams:
            raise DeskError(f'There is no team "{team}". Check its spelling, or add it first.')
        labels = None if answers is None else tuple(sorted(set(answers)))
        if labels is not None:
            if set(labels) != set(item.answers):
                withdraw_automatic(office, item, "a person chose another answer")
            item.change(answers=list(dict.fromkeys(answers or ())), is_labelled=True)
        if team:
            item.change(team=team, is_routed_by_hand=True)
        office.desk.teach(Example(message_of(office, item), labels, team))


def give_verdict(office: Office, item: Item, right: bool) -> None:
    with changing(office, item):
        if not item.audit or not item.decision:
            raise ConflictError("This message was not drawn for an audit. Name its answers instead.")
        office.desk.give_verdict(message_of(office, item), right)
        judged = item.decision["answers"]
        if right:
            item.change(audit=Item.Audit.RIGHT, answers=judged, is_labelled=True)
        elif set(item.answers) == set(judged):
            item.change(audit=Item.Audit.WRONG, answers=[], is_labelled=False)
        else:
            item.change(audit=Item.Audit.WRONG)


def mark(office: Office, item: Item, needs_person: bool) -> None:
    """Say that it needed a person, or that it was routine. One that the desk alone has answered is opened again."""
    with changing(office, item):
        if needs_person:
            withdraw_automatic(office, item, "a person said that it needs one")
            item.refresh_from_db()
        if item.state == Item.State.NEW or (needs_person and _is_leaving_by_itself(item)):
            raise ConflictError("The desk is still at work on this message. Try again in a moment.")
        office.desk.mark(message_of(office, item), needs_person)
        if not needs_person:
            kept = [each for each in item.flags if each.category in NEVER_LAXER]
            priority = priority_of(kept, Item.Priority.HIGH if item.problem else Item.Priority.NORMAL)
            item.change(needs_person=False, priority=priority)
            return
        is_left_to_desk = item.action == "send" and not item.replies.exclude(origin=Reply.Origin.DESK).exists()
        state = Item.State.OPEN if is_left_to_desk and not item.needs_person else item.state
        item.change(needs_person=True, priority=priority_of(item.flags, Item.Priority.GRAVE), state=state)


def _is_leaving_by_itself(item: Item) -> bool:
    return item.replies.filter(origin=Reply.Origin.DESK, state=Reply.State.SENDING).exists()


def set_state(office: Office, item: Item, state: Item.State) -> None:
    """To open, waiting or closed. A person has then seen whatever it was set aside for."""
    with changing(office, item):
        withdraw_automatic(office, item, "a person took it over")
        if item.state in (Item.State.NEW, Item.State.ANSWERING):
            raise ConflictError("The desk is still at work on this message. Try again in a moment.")
        item.change(state=state, problem="")


def send_reply(
    office: Office,
    item: Item,
    text: str,
    author: str,
    *,
    replies_seen: int = 0,
    answers: Sequence[str] | None = None,
    copies: Sequence[str] = (),
    attachments: Sequence[Attachment] = (),
    leaves_item: Item.State = Item.State.CLOSED,
    wait: float = 0,
) -> Reply:
    """A person's reply. `replies_seen` is how many the writer knew of, so that two people cannot both answer."""
    with changing(office, item):
        recipient = reply_address(item)
        check_reply(office, item, text, recipient, copies, attachments)
        withdraw_automatic(office, item, "a person replied first")
        if item.replies.filter(state__in=Reply.STANDING).count() != replies_seen:
            raise ConflictError("Somebody else has replied to this message meanwhile. Read that reply first.")
        if answers is None and not item.is_labelled:
            answers = office.recogniser.answers_in(text, item.text)
        if answers is not None:
            correct(office, item, answers)
        return enqueue(
            office,
            item,
            recipient,
            text,
            answers or (),
            author=author,
            copies=copies,
            attachments=attachments,
            leaves_item=leaves_item,
            wait=wait,
        )


def withdraw_automatic(office: Office, item: Item, why: str) -> None:
    """Call this in a transaction."""
    for reply in item.replies.filter(origin=Reply.Origin.DESK, state=Reply.State.WAITING):
        cancel(office, reply, [f"recheck: {why}"])


def obstacle_to_replying(office: Office, item: Item, recipient: str) -> str | None:
    """What keeps any reply from being sent, whatever it says."""
    if item.state == Item.State.NEW:
        return "The desk is still at work on this message. Try again in a moment."
    if office.switches.mode == Mode.SHADOW:
        return "In shadow mode nothing is sent. Switch the desk to assist first."
    if not office.config.can_send(item.reply_by):
        return f"The desk is not set up to reply by {item.reply_by}. Add that to its channels."
    if item.medium == Medium.SMS and has_opted_out(office.client, recipient):
        return "This customer wants no more SMS."
    return None


def check_reply(
    office: Office, item: Item, text: str, recipient: str, copies: Sequence[str], attachments: Sequence[Attachment]
) -> None:
    if not text.strip():
        raise DeskError("The reply has no text.")
    if obstacle := obstacle_to_replying(office, item, recipient):
        raise ConflictError(obstacle)
    if item.reply_by != Way.MAIL and (copies or attachments):
        raise DeskError("Only a reply by mail can have copies and attachments.")
    for address in (recipient, *copies) if item.reply_by == Way.MAIL else ():
        if not is_address(address):
            raise DeskError(f'"{address}" is no mail address.')


@contextmanager
def changing(office: Office, item: Item) -> Iterator[None]:
    with office.transaction():
        item.refresh_from_db()
        yield
        announce(office, item, "changed")
    office.bell.set()
