"""The delivery guards. Each gives its reason to hold an automatic reply, or None to let it pass."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from replydesk.live.addresses import correspondent, is_address
from replydesk.live.headers import Header
from replydesk.live.office import Office
from replydesk.live.precedents import DAY, HOUR, WEEK, Precedents
from replydesk.live.sms import has_opted_out, segments
from replydesk.playbook.reply import wording_in
from replydesk.records import Message
from replydesk.store.models import Client, Item, Mode, Reply
from replydesk.store.models.items import Medium, Way

_NUMBER = re.compile(r"\+[1-9]\d{6,14}")


@dataclass
class Delivery:
    office: Office
    switches: Client
    item: Item
    message: Message
    header: Header
    """Empty where only the text is known."""
    answers: tuple[str, ...] = ()
    text: str = ""
    reply: Reply | None = None
    """The reply itself, once it is in the outbox."""
    precedents: Precedents = field(init=False)
    """Given by `look_back`."""

    @property
    def is_relayed(self) -> bool:
        """It comes from one of the desk's own forms or forwarders, whose return path is not the customer's."""
        path, author = (self.item.return_path or "").lower(), self.header.address("from").lower()
        relays = {each.lower() for each in self.office.relays}
        if re.sub(r"-bounces?(?=@)", "", correspondent(path)) in relays or path in relays:
            return True
        # Anybody can write a form's address in From. The return path's domain is what servers check.
        domains = map(_domain, relays if path.startswith("srs") else relays & {author})
        return any(f".{_domain(path)}".endswith(f".{each}") for each in domains)

    @cached_property
    def recipient(self) -> str:
        return self.item.sender if self.is_relayed else self.item.return_path or ""

    def replies_to(self, address: str) -> list[Reply]:
        """Those that stand, other than this one."""
        return [each for each in self.precedents.to[correspondent(address)] if each != self.reply]

    def replies_to_recipient(self, period: timedelta) -> list[Reply]:
        since, replies = self.office.now() - period, self.replies_to(self.recipient or self.item.sender)
        return [each for each in replies if self.precedents.counts(each) and each.moment >= since]


def look_back(office: Office, cases: Sequence[Delivery]) -> Precedents:
    """Call this in the transaction that acts on what the guards say."""
    precedents = Precedents(
        office,
        [each.item for each in cases],
        addresses=[address for each in cases for address in (each.recipient, each.item.sender)],
        parents=[each.header.parent for each in cases],
        is_recheck=any(each.reply for each in cases),
    )
    switches = office.switches
    for case in cases:
        case.precedents, case.switches = precedents, switches
    return precedents


Guard = Callable[[Delivery], str | None]


def _domain(address: str) -> str:
    return address.rpartition("@")[2].lower()


def _early(case: Delivery) -> str | None:
    if case.switches.restored and case.item.received <= case.switches.restored:
        return "it came before the desk was restored, and may have been answered since the backup"
    return "it was there before the desk" if case.item.is_early else None


def _stale(case: Delivery) -> str | None:
    item, hours = case.item, case.office.config.limits.stale_hours
    age = case.office.now() - min(item.received, item.date or item.received)
    return f"it is more than {hours:g} hours old" if age > hours * HOUR else None


def _addressed(case: Delivery) -> str | None:
    ours = set(map(correspondent, (*case.office.config.addresses, *case.office.desk.settings.forwarders)))
    if case.item.original.is_mail and ours.isdisjoint(map(correspondent, case.header.recipients)):
        return "none of the desk's addresses is among its recipients"
    return None


def _recipient(case: Delivery) -> str | None:
    item, recipient = case.item, case.recipient
    if item.channel == "form":
        return "anybody could have typed this address into the form"
    if not item.original.is_mail and item.reply_by == Way.WEBHOOK and recipient:
        return None
    if item.medium == Medium.SMS:
        return None if _NUMBER.fullmatch(recipient) else "the sender is no international phone number"
    if not recipient or item.return_path == "":
        return "it has no return path"
    if correspondent(recipient) != correspondent(item.sender) or _domain(recipient) != _domain(item.sender):
        return "its return path and its From name different senders"
    return None if is_address(recipient) else "its return path is no plain address"


def _ourselves(case: Delivery) -> str | None:
    office, sender = case.office, case.item.sender
    is_ours = office.is_own(sender) or correspondent(sender) in map(correspondent, office.relays)
    return "it comes from one of the desk's own addresses" if is_ours else None


def _dmarc(case: Delivery) -> str | None:
    return "its sender failed DMARC, and may be forged" if case.header.failed_dmarc else None


def _thread(case: Delivery) -> str | None:
    known, thread, parent = case.precedents, case.item.thread, case.header.parent
    if origins := {each.origin for each in known.in_thread[thread] if each != case.reply}:
        return f"{'the desk' if origins == {Reply.Origin.DESK} else 'a person'} has already replied in this thread"
    if thread in known.answered_threads:
        return "a person has already replied in this thread"
    if parent and parent not in known.parents:
        return "it replies to a mail that the desk has not seen"
    return None


def _follow_up(case: Delivery) -> str | None:
    """For replies that have lost their headers."""
    desk, body = case.office.desk, " ".join(case.message.body.replace(">", " ").split())
    if any((line := wording_in(desk.playbook, each)[1]) and line in body for each in desk.languages):
        return "it quotes an automatic reply"
    own, received = case.replies_to(case.item.sender), case.item.received.replace(microsecond=0)
    if case.message.is_reply and any(each.moment >= case.office.now() - WEEK for each in own):
        return "it may be about a reply that this sender got"
    if any(each.moment >= received and each.origin != Reply.Origin.DESK for each in own):
        return "a person has written to this sender since it came"
    return None


def _grave(case: Delivery) -> str | None:
    return "this sender has written of a grave matter" if case.precedents.has_grave_beside(case.item) else None


def _opt_out(case: Delivery) -> str | None:
    is_unwanted = case.item.medium == Medium.SMS and has_opted_out(case.office.client, case.item.sender)
    return "the sender wants no more SMS" if is_unwanted else None


def _stop(case: Delivery) -> str | None:
    return "sending is stopped" if case.switches.is_stopped else None


def _mode(case: Delivery) -> str | None:
    return None if case.switches.mode == Mode.AUTO else f"the desk is in {case.switches.mode} mode"


def _way(case: Delivery) -> str | None:
    way = case.item.reply_by
    return None if case.office.config.can_send(way) else f"the desk is not set up to reply by {way}"


def _length(case: Delivery) -> str | None:
    budget = case.office.config.limits.sms_segments
    if case.item.medium != Medium.SMS:
        return None
    if not case.text:
        return "the SMS text has a placeholder without a value"
    needed = segments(case.text)
    return f"the reply takes {needed} SMS segments, and {budget} are allowed" if needed > budget else None


def _repeat(case: Delivery) -> str | None:
    earlier = [each.answers for each in case.replies_to_recipient(WEEK)]
    if not all(earlier):
        return "this sender got an automatic reply that the restored backup does not know"
    again = sorted({id_ for ids in earlier for id_ in ids}.intersection(case.answers))
    return f"this sender got {', '.join(again)} less than a week ago" if again else None


def _recipient_cap(case: Delivery) -> str | None:
    most = case.office.config.limits.per_recipient
    is_reached = len(case.replies_to_recipient(DAY)) >= most
    return f"this sender has had {most} automatic replies in 24 hours" if is_reached else None


def _hourly_cap(case: Delivery) -> str | None:
    most = case.office.config.limits.per_hour
    is_reached = case.precedents.in_last_hour >= most
    return f"the desk has sent {most} automatic replies in an hour" if is_reached else None


HEADER_GUARDS: dict[str, Guard] = {
    "early": _early,
    "stale": _stale,
    "addressed": _addressed,
    "recipient": _recipient,
    "ourselves": _ourselves,
    "dmarc": _dmarc,
}
"""These need no lock, since nothing that the desk does meanwhile changes what they say."""

HISTORY_GUARDS: dict[str, Guard] = {"thread": _thread, "follow-up": _follow_up, "grave": _grave, "opt-out": _opt_out}

MESSAGE_GUARDS = HEADER_GUARDS | HISTORY_GUARDS
"""What these hold would never be sent, so it is no evidence for the promise."""

REPLY_GUARDS: dict[str, Guard] = {
    "stop": _stop,
    "mode": _mode,
    "way": _way,
    "length": _length,
    "repeat": _repeat,
    "recipient-cap": _recipient_cap,
    "hourly-cap": _hourly_cap,
}


def holds(guards: dict[str, Guard], case: Delivery) -> list[str]:
    return [f"{name}: {reason}" for name, guard in guards.items() if (reason := guard(case))]
