"""Adding, renaming, merging and removing teams. A former team keeps its entry and its examples, so nothing is lost."""

from collections.abc import Iterable, Mapping
from typing import Any

from replydesk.errors import DeskError
from replydesk.playbook.model import Playbook, Team


def present_names(playbook: Playbook) -> dict[str, str | None]:
    """For each former team, the team that took its place, or None if it was removed."""
    successors = {name: playbook.successor(name) for name in playbook.teams}
    return {name: successor for name, successor in successors.items() if successor != name}


def team_name(written: str) -> str:
    if not written.strip():
        raise DeskError("A team needs a name.")
    return written.strip()


def changed_teams(
    playbook: Playbook, known: set[str], add: Iterable[str], rename: Mapping[str, str], remove: Iterable[str]
) -> Playbook:
    teams = dict(playbook.teams)

    def change(name: str, **state: Any) -> None:
        teams[name] = Team(patterns=teams.get(name, Team()).patterns, **state)

    def end(name: str, **state: Any) -> None:
        if name not in known:
            raise DeskError(
                f'There is no team "{name}", only {", ".join(sorted(known)) or "none"}. Check its spelling.'
            )
        known.remove(name)
        change(name, **state)

    renames = {old: team_name(new) for old, new in rename.items() if old != new}
    if both := sorted(renames.keys() & renames.values()):
        raise DeskError(
            f'"{both[0]}" is both an old name and a new one, which would merge teams. Rename one at a time.'
        )
    for name in (*map(team_name, add), *renames.values()):
        change(name)
        known.add(name)
    for old, new in renames.items():
        end(old, renamed_to=new)
    for name in remove:
        end(name, removed=True)
    return playbook.changed(teams=teams)
