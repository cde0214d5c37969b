"""A coach keeps a model in step with the lessons. It only notes them, and works when the model is wanted."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from replydesk.learn.cache import Cache
from replydesk.learn.encoder import load_fast_encoder
from replydesk.learn.protocol import Learner, Lesson
from replydesk.learn.tutor import Tutor
from replydesk.progress import track
from replydesk.records import Message, digest
from replydesk.route.ledger import Routed
from replydesk.route.order import as_if_live
from replydesk.route.parts import parts
from replydesk.route.router import Router

_NAME, _MODEL_FORMAT = "teams", "1"
# Fewer lessons are learned again in about the time that it takes to write the cache.
_WORTH_SAVING = 100


class RouterCoach:
    """The router takes the lessons strictly in turn, so it is the same whether it saw them one by one,
    all at once, or came from the cache."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lessons: list[Routed] = []
        self._router: Router | None = None
        self._model = self._version = ""
        self._settled = self._save_from = 0

    def teach(self, message: Message, team: str) -> None:
        self._lessons.append(Routed(message.without_files(), team))

    def settle(self) -> None:
        batch = self._lessons[self._settled :]
        if (ordered := as_if_live(batch)) != batch:
            self._lessons[self._settled :] = ordered
            if self._router is not None and len(self._router) > self._settled:
                self._router = None
        self._settled = len(self._lessons)

    def judge(self, messages: Sequence[Message], model: str, languages: Sequence[str]) -> Iterator[dict[str, float]]:
        router = self.prepare(model)
        return (router.judge(message, parts(message, languages)) for message in messages)

    def prepare(self, model: str) -> Router:
        if self._router is None or model != self._model:
            self._router, self._model = self._restore(model), model
        # A lesson that is interrupted half-way must not be built on.
        router, self._router = self._router, None
        due = self._lessons[len(router) :]
        is_long = len(due) >= _WORTH_SAVING
        for lesson in track(due, "Learning teams", len(due)) if is_long else due:
            router.learn(*lesson)
        self._router = router
        if is_long:
            self.save()
        return router

    def save(self) -> None:
        if self._cache.folder and self._router is not None and (done := len(self._router)) >= self._save_from:
            label = {"done": np.array(done), "stamp": np.array(self._stamp(done))}
            self._cache.write(_NAME, {**self._router.dump(), **label})
            self._save_from = done + _WORTH_SAVING

    def _restore(self, model: str) -> Router:
        encoder, saved = load_fast_encoder(model), self._cache.read(_NAME)
        router, self._version = Router(encoder), digest(_MODEL_FORMAT, encoder.version if encoder else "")
        if "done" in saved and saved["stamp"].item() == self._stamp(done := int(saved["done"])):
            router.load(saved, self._lessons[:done])
        # A cache that does not fit may hold traces of erased lessons, so it is replaced at the first chance.
        self._save_from = 0 if saved and not len(router) else len(router) + _WORTH_SAVING
        return router

    def _stamp(self, done: int) -> str:
        return digest(self._version, *(f"{message.key} {team}" for message, team in self._lessons[:done]))


class TextCoach:
    """For a learner of plain texts."""

    def __init__(self, cache: Cache, make: Callable[[], Learner]) -> None:
        self._tutor = Tutor(cache, _NAME, make)
        self._teams: set[str] = set()

    def teach(self, message: Message, team: str) -> None:
        self._teams.add(team)
        self._tutor.teach(Lesson(message.key, message.content, (team,), message.id))

    def settle(self) -> None:
        self._tutor.refit()

    def judge(self, messages: Sequence[Message], model: str, languages: Sequence[str]) -> Iterator[dict[str, float]]:
        rankings = self.prepare(model).rank([message.content for message in messages], self._teams, len(self._teams))
        return ({each.id: each.score for each in candidates} for candidates in rankings)

    def prepare(self, model: str) -> Learner:
        return self._tutor.learner(model)

    def save(self) -> None:
        self._tutor.save()
