"""Adding, renaming, merging and removing teams. Examples keep the names that they were given, so nothing is lost."""

from collections.abc import Iterable, Mapping

from replydesk.errors import DeskError
from replydesk.playbook.model import Playbook, Team


def present_names(playbook: Playbook) -> dict[str, str | None]:
    """For each former team, the team that took its place, or None if it was removed."""
    renamed = {old: name for name, team in playbook.teams.items() for old in team.formerly}
    names: dict[str, str | None] = {**dict.fromkeys(playbook.removed_teams), **renamed}
    return {old: new for old, new in names.items() if old not in playbook.teams}


def changed_teams(
    playbook: Playbook, known: set[str], add: Iterable[str], rename: Mapping[str, str], remove: Iterable[str]
) -> Playbook:
    def present(name: str) -> str:
        if name not in known:
            raise DeskError(
                f'There is no team "{name}", only {", ".join(sorted(known)) or "none"}. Check its spelling.'
            )
        known.remove(name)
        return name

    def new(name: str) -> str:
        if not name.strip():
            raise DeskError("A team needs a name.")
        known.add(name.strip())
        return name.strip()

    for name in add:
        playbook = _with_team(playbook, new(name))
    for old, name in rename.items():
        playbook = _with_team_renamed(playbook, present(old), new(name))
    for name in remove:
        playbook = _without_team(playbook, present(name))
    return playbook


def _with_team(playbook: Playbook, name: str) -> Playbook:
    """A former team gets its messages back."""
    teams = {other: _without_former(team, name) for other, team in playbook.teams.items()}
    return playbook.changed(teams=teams | {name: teams.get(name, Team())})


def _with_team_renamed(playbook: Playbook, old: str, new: str) -> Playbook:
    """If there is a team of the new name, the two are merged."""
    teams = dict(_with_team(playbook, new).teams)
    if old != new:
        gone, kept = teams.pop(old, Team()), teams[new]
        teams[new] = Team(formerly=(*kept.formerly, old, *gone.formerly), patterns=kept.patterns + gone.patterns)
    return playbook.changed(teams=teams)


def _without_team(playbook: Playbook, name: str) -> Playbook:
    teams = dict(playbook.teams)
    gone = teams.pop(name, Team())
    return playbook.changed(teams=teams, removed_teams=(*playbook.removed_teams, name, *gone.formerly))


def _without_former(team: Team, name: str) -> Team:
    return team.model_copy(update={"formerly": tuple(old for old in team.formerly if old != name)})
