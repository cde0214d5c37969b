"""Which team gets a message: by pattern, by its answers' teams, and by what people have taught."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from replydesk.playbook import Playbook
from replydesk.playbook.teams import present_names
from replydesk.records import Candidate, Example, Message, TeamGuess
from replydesk.route.switchboard import Switchboard

TEAMS = 5


class Dispatcher:
    def __init__(self, switchboard: Switchboard) -> None:
        self.switchboard = switchboard
        self._playbook, self._names = Playbook(), dict[str, str | None]()
        self._named: Counter[str] = Counter()
        self._taught: dict[str, str] = {}

    @property
    def sizes(self) -> dict[str, int]:
        """Every present team, with the number of its examples."""
        taught = Counter(filter(None, map(self._present, self._taught.values())))
        return dict.fromkeys(self._named, 0) | taught

    def adopt(self, playbook: Playbook) -> None:
        if (names := present_names(playbook)) != self._names:
            self.switchboard.set_names(names)
        self._playbook, self._names = playbook, names
        named = (
            *(name for name in playbook.teams if name not in names),
            *(answer.team for answer in playbook.answers.values()),
        )
        self._named = Counter(filter(None, map(self._present, named)))

    def take(self, example: Example) -> None:
        if example.team and example.team != self._taught.get(example.message.key):
            self._taught[example.message.key] = example.team
            self.switchboard.teach(example.message, example.team)

    def guess(
        self, message: Message, forced: Sequence[str], candidates: list[Candidate], learned: list[TeamGuess]
    ) -> list[TeamGuess]:
        """As far as an answer that names its team is right, that team is. The rest goes by what was learned."""
        chances: defaultdict[str, float] = defaultdict(float)
        left = 1.0
        certain = [(team, 1.0) for team in (*forced, self._taught.get(message.key))]
        for team, chance in (*certain, *((self._playbook.answers[each.id].team, each.score) for each in candidates)):
            if present := self._present(team):
                chances[present] += min(chance, left)
                left -= min(chance, left)
        total = self._named.total()
        for each in learned or [TeamGuess(team, count / total) for team, count in self._named.most_common(TEAMS)]:
            chances[each.id] += left * each.score
        best = sorted(chances.items(), key=lambda pair: -pair[1])[:TEAMS]
        return [TeamGuess(team, round(chance, 6)) for team, chance in best]

    def _present(self, team: str | None) -> str | None:
        return team and self._names.get(team, team)
