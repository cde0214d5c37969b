"""Makes the mailbox show an item's present state. Every step can be repeated without harm."""

from replydesk.channels.mailbox.drafts import keep_draft
from replydesk.channels.mailbox.layout import Layout
from replydesk.channels.mailbox.placements import twins_of
from replydesk.channels.mailbox.protocol import Mailbox
from replydesk.channels.mailbox.sent_copies import file_replies
from replydesk.live.office import Office
from replydesk.live.relay import can_be_copied, copy_of
from replydesk.live.sent import settle_earlier
from replydesk.store.models import Item, Mode, Placement


class Mirror:
    def __init__(self, office: Office, mailbox: Mailbox, layout: Layout) -> None:
        self._office, self._client, self._mailbox, self._layout = office, office.client, mailbox, layout

    def show(self, item_id: int) -> None:
        settle_earlier(self._office, item_id)
        if not (item := self._client.items.filter(id=item_id).first()):
            return
        if self._office.switches.mode != Mode.SHADOW:
            self._show(item)
        elif item.mode != Mode.SHADOW:
            return  # It is shown when the desk leaves shadow mode again.
        with self._office.quick_transaction():
            self._client.items.filter(id=item.id, revision=item.revision).update(is_mirrored=True)
            if item.state == Item.State.CLOSED:
                self._client.placements.filter(item=item).update(was_closed=True)

    def _show(self, item: Item) -> None:
        """A reply that has left shows even on mail that is otherwise left alone, lest an agent answer again."""
        office, mailbox, layout = self._office, self._mailbox, self._layout
        file_replies(office, mailbox, layout, item)
        placement = self._client.placements.filter(item=item).first()
        lay_there_in_shadow = item.mode == Mode.SHADOW and placement and not placement.is_copy
        is_tended = not (lay_there_in_shadow or item.is_early or item.action == "ignore")
        if is_tended and self._needs_copy(item, placement):
            placement = self._deliver(item, placement)
        if not placement:
            return
        if is_tended:
            keep_draft(office, mailbox, layout, item)
        # If the mail is not there, reading finds where it went, and the item is then shown again.
        for entry in mailbox.present(placement.folder, [placement.ref]) if placement.folder else ():
            if item.answered and not entry.is_answered and (is_tended or item.replies.exclude(content=b"").exists()):
                mailbox.mark_answered(placement.folder, entry.ref)
                for twin in twins_of(placement, layout):
                    mailbox.mark_answered(twin.folder, twin.ref)
            if is_tended:
                mailbox.suggest(placement.folder, entry.ref, _labels(item))
                self._move(placement, layout.home_of(item))

    def _needs_copy(self, item: Item, placement: Placement | None) -> bool:
        """Mail that was put away comes back if its reply fails."""
        if item.state != Item.State.OPEN or (placement and placement.folder):
            return False
        if placement:
            return bool(placement.going_to or item.problem)
        is_wanted = item.channel != "mailbox" and self._office.config.folders.deliver_unanswered
        return is_wanted and can_be_copied(self._office, item)

    def _deliver(self, item: Item, placement: Placement | None) -> Placement:
        home = self._layout.home_of(item)
        placement = placement or self._client.placements.create(item=item, going_to=home)
        self._update(placement, going_to=home, is_copy=True, arrived=None, was_closed=False)
        self._note_arrival(placement, self._mailbox.add(home, copy_of(self._office, item), "incoming"))
        return placement

    def _move(self, placement: Placement, home: str) -> None:
        is_sorted_by_hand = not placement.due_in and home not in self._layout.desks_own
        if home in (placement.folder, placement.due_in) or is_sorted_by_hand:
            if (placement.due_in, placement.going_to) != (home, ""):
                self._update(placement, due_in=home, going_to="")
        else:
            self._update(placement, going_to=home)
            self._note_arrival(placement, self._mailbox.move(placement.folder, placement.ref, home))

    def _note_arrival(self, placement: Placement, ref: str | None) -> None:
        """Without a ref, the next reading finds it."""
        if ref:
            self._update(placement, folder=placement.going_to, due_in=placement.going_to, ref=ref, going_to="")

    def _update(self, placement: Placement, **fields: object) -> None:
        vars(placement).update(fields)
        placement.save(update_fields=fields)


def _labels(item: Item) -> list[str]:
    audit, grave = "audit" * (item.audit == Item.Audit.DUE), "needs a person" * item.is_grave
    return list(filter(None, (item.team, *item.answers, audit, grave)))
