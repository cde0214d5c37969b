"""Learns which team gets a message, one lesson at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from replydesk.learn.cache import Cache
from replydesk.learn.protocol import Learner
from replydesk.records import Message, TeamGuess
from replydesk.route.coaches import RouterCoach, TextCoach


class Switchboard:
    """Its guesses depend only on the sequence of calls to `teach`, `settle` and `set_names`."""

    def __init__(self, cache: Cache, make_learner: Callable[[], Learner] | None = None) -> None:
        """`make_learner` gives a learner of plain texts to use in place of the default model."""
        self._coach = TextCoach(cache, make_learner) if make_learner else RouterCoach(cache)
        self.taught: dict[str, str] = {}
        """By message key: the team that was last taught, under the name it had then."""
        self._names: dict[str, str | None] = {}

    def teach(self, message: Message, team: str) -> None:
        """The team takes the place of any that was taught for the same message."""
        if self.taught.get(message.key) != team:
            self.taught[message.key] = team
            self._coach.teach(message, team)

    def settle(self) -> None:
        """Say that the lessons since the last call were imported, so that their order need not be that of arrival."""
        self._coach.settle()

    def set_names(self, names: Mapping[str, str | None]) -> None:
        """The present name of each renamed or merged team, and None for a removed one. Lessons keep their names."""
        self._names = dict(names)

    def present_name(self, team: str | None) -> str | None:
        return team and self._names.get(team, team)

    def rank(
        self, messages: Sequence[Message], model: str, languages: Sequence[str], best: int
    ) -> list[list[TeamGuess]]:
        """For each message, the likeliest teams. What their scores lack of 1 is left for new and removed teams."""
        if not self.taught:
            return [[] for _ in messages]
        return [self._best(chances, best) for chances in self._coach.judge(messages, model, languages)]

    def prepare(self, model: str) -> None:
        """Do now what the next `rank` would wait for."""
        if self.taught:
            self._coach.prepare(model)

    def save(self) -> None:
        self._coach.save()

    def _best(self, chances: Mapping[str, float], best: int) -> list[TeamGuess]:
        present: defaultdict[str, float] = defaultdict(float)
        for team, chance in chances.items():
            if name := self.present_name(team):
                present[name] += chance
        ranked = sorted(present, key=present.__getitem__, reverse=True)[:best]
        return [TeamGuess(name, round(min(present[name], 1.0), 6)) for name in ranked]
