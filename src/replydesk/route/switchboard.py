"""Learns which team gets a message, one lesson at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from replydesk.learn.cache import Cache
from replydesk.learn.protocol import Learner, Lesson
from replydesk.learn.tutor import Tutor
from replydesk.records import Message, TeamGuess


class Switchboard:
    def __init__(self, cache: Cache, make_learner: Callable[[], Learner] | None = None) -> None:
        self._tutor = Tutor(cache, "teams", make_learner)
        self._teams: set[str] = set()
        self._names: dict[str, str | None] = {}

    def teach(self, message: Message, team: str) -> None:
        self._teams.add(team)
        self._tutor.teach(Lesson(message.key, message.content, (team,), message.id))

    def set_names(self, names: Mapping[str, str | None]) -> None:
        self._names = dict(names)

    def rank(
        self, messages: Sequence[Message], model: str, languages: Sequence[str], best: int
    ) -> list[list[TeamGuess]]:
        if not self._teams:
            return [[] for _ in messages]
        texts = [message.content for message in messages]
        rankings = []
        for candidates in self._tutor.learner(model).rank(texts, self._teams, len(self._teams)):
            chances: defaultdict[str, float] = defaultdict(float)
            for each in candidates:
                if name := self._names.get(each.id, each.id):
                    chances[name] += each.score
            ranked = sorted(chances.items(), key=lambda pair: -pair[1])[:best]
            rankings.append([TeamGuess(name, min(chance, 1.0)) for name, chance in ranked])
        return rankings

    def prepare(self, model: str) -> None:
        if self._teams:
            self._tutor.learner(model)

    def save(self) -> None:
        self._tutor.save()
