"""Which team gets a message: by its category or a pattern, by its answers' teams, and by what people have taught."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from replydesk.playbook import Playbook
from replydesk.playbook.teams import present_names
from replydesk.records import Example, Message, TeamGuess
from replydesk.route.switchboard import Switchboard

TEAMS = 5


class Dispatcher:
    def __init__(self, switchboard: Switchboard) -> None:
        self.switchboard = switchboard
        self._playbook = Playbook()
        self._named: Counter[str] = Counter()

    @property
    def sizes(self) -> dict[str, int]:
        """Every present team, with the number of its examples."""
        taught = Counter(filter(None, map(self.switchboard.present_name, self.switchboard.taught.values())))
        of_categories = (self.switchboard.present_name(each.team) for each in self._playbook.screen.values())
        return dict.fromkeys([*self._named, *filter(None, of_categories)], 0) | taught

    def adopt(self, playbook: Playbook) -> None:
        self._playbook, names = playbook, present_names(playbook)
        self.switchboard.set_names(names)
        named = (
            *(name for name in playbook.teams if name not in names),
            *(answer.team for answer in playbook.answers.values()),
        )
        self._named = Counter(filter(None, map(self.switchboard.present_name, named)))

    def take(self, example: Example) -> None:
        if example.team:
            self.switchboard.teach(example.message, example.team)

    def guess(
        self, message: Message, forced: Sequence[str], asked: Mapping[str, float], learned: list[TeamGuess]
    ) -> list[TeamGuess]:
        """As far as an answer with a team is asked about, that team is right. The rest goes by what was learned."""
        chances: defaultdict[str, float] = defaultdict(float)
        left = 1.0
        certain = [(team, 1.0) for team in (*forced, self.switchboard.taught.get(message.key))]
        for team, chance in (*certain, *((self._playbook.answers[id_].team, each) for id_, each in asked.items())):
            if present := self.switchboard.present_name(team):
                chances[present] += min(chance, left)
                left -= min(chance, left)
        total = self._named.total()
        for each in learned or [TeamGuess(team, count / total) for team, count in self._named.most_common(TEAMS)]:
            chances[each.id] += left * each.score
        best = sorted(chances.items(), key=lambda pair: -pair[1])[:TEAMS]
        return [TeamGuess(team, round(chance, 6)) for team, chance in best]
