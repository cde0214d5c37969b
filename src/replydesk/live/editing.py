"""A user's changes to the playbook. All go through `revise`, so none gets round the admin or another editor."""

from collections.abc import Callable

from replydesk.errors import DeskError
from replydesk.live.feedback import ConflictError
from replydesk.live.office import Office
from replydesk.live.versions import latest_number, playbook_at
from replydesk.playbook import Playbook
from replydesk.playbook.authority import admin_matters
from replydesk.playbook.entries import Entry, Value
from replydesk.store.models import Role, User

Edit = Callable[[Playbook], Playbook]


def revise(office: Office, user: User, edit: Edit, note: str, wording_only: bool = False) -> int | None:
    """It gives the number of the version that was replaced, or None if the edit changes nothing."""
    desk = office.desk

    def edited() -> Playbook:
        before = desk.playbook
        after = edit(before)
        if not user.may(Role.ADMIN) and (matter := next(admin_matters(before, after), None)):
            raise DeskError(f"It takes an admin to {matter}. Nothing was saved.")
        return after

    desk.refresh()
    if (languages := edited().languages) != desk.playbook.languages:
        # A new language may need another encoder, which is not downloaded while the database is locked.
        desk.learn([Playbook(languages=languages)], note="new language", author=user.login)
    with office.transaction():
        if (after := edited()) == desk.playbook:
            return None
        desk.set_playbook(after, note, user.login, wording_only)
        return latest_number(office)


def replacing(entry: Entry, stamp: str, value: Value) -> Edit:
    """`stamp` is that of the entry as the user saw it."""
    return lambda playbook: entry.put(_as_seen(playbook, entry, stamp), value)


def restoring(office: Office, entry: Entry, stamp: str, number: int) -> Edit:
    earlier = playbook_at(office, number)
    return lambda playbook: entry.restore(_as_seen(playbook, entry, stamp), earlier)


def team_names(office: Office) -> list[str]:
    """As `Desk.teams`, but without waiting for a fit."""
    playbook = office.desk.playbook
    named = {each.team for each in list(office.desk.examples.values())}
    named |= {each.team for each in playbook.answers.values()} | playbook.teams.keys()
    named |= {each.team for each in playbook.screen.values()}
    return sorted({present for name in named if name and (present := playbook.successor(name))})


def _as_seen(playbook: Playbook, entry: Entry, stamp: str) -> Playbook:
    if entry.stamp_in(playbook) != stamp:
        raise ConflictError(f"Somebody has changed {entry} in the meantime. Reload the page to see how it is now.")
    return playbook
