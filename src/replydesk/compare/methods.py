"""Trains any method for any task."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from replydesk.baselines.factory import make_learner
from replydesk.baselines.options import Options
from replydesk.compare.contenders import DEFAULT, PATTERNS
from replydesk.compare.data import Task
from replydesk.decide.desk import Desk
from replydesk.decide.settings import Settings
from replydesk.discover.mining import mine
from replydesk.evaluate.metrics import TOP
from replydesk.evaluate.outcomes import Outcome, of_desk, of_templates
from replydesk.learn.encoder import choose_model
from replydesk.learn.protocol import Lesson
from replydesk.playbook import Answer, Playbook
from replydesk.playbook.rules import Rules
from replydesk.records import NONE, Candidate, Decision, Example
from replydesk.sources import Item

Examples = Sequence[Example]
Model = Callable[[Examples], Iterable[Outcome]]
_LIKELY = 0.5


@dataclass(frozen=True)
class Trainer:
    task: Task
    settings: Settings
    playbook: Playbook = field(default_factory=Playbook)
    seed: int = 0

    @property
    def has_templates(self) -> bool:
        return self.task == "answers" and any(answer.templates for answer in self.playbook.answers.values())

    @property
    def encoder(self) -> str:
        return choose_model(self.settings.encoder, self.settings.languages)

    def train(self, method: str, options: Options, examples: Examples) -> Model:
        if method == DEFAULT:
            return {"answers": self._answering, "teams": self._routing, "acts": self._tagging}[self.task](examples)
        if method == PATTERNS:
            playbook = self.playbook if self.has_templates else self._mined(examples)
            return partial(of_templates, Rules(playbook, self.settings.languages))
        return (self._one_for_each_act if self.task == "acts" else self._baseline)(method, options, examples)

    def _desk(self, items: Iterable[Item]) -> Desk:
        desk = Desk(self.settings.model_copy(update={"screen": "words"}), seed=self.seed)
        desk.learn(items)
        return desk

    def _answering(self, examples: Examples) -> Model:
        return partial(of_desk, self._desk([self.playbook, *examples]))

    def _routing(self, examples: Examples) -> Model:
        desk = self._desk(Example(each.message, team=team) for each in examples for team in each.answers or ())

        def model(test: Examples) -> Iterable[Outcome]:
            for example, decision in _decided(desk, test):
                teams = [Candidate(team.id, team.score, []) for team in decision.teams]
                yield _outcome(example, [team.id for team in teams[:1]], teams)

        return model

    def _tagging(self, examples: Examples) -> Model:
        """Of the built-in acts, only those count that the examples are labelled with."""
        desk, acts = self._desk(Example(each.message, acts=each.answers) for each in examples), labels_in(examples)

        def model(test: Examples) -> Iterable[Outcome]:
            for example, decision in _decided(desk, test):
                yield _outcome(example, [act for act in acts if act in decision.acts], [])

        return model

    def _mined(self, examples: Examples) -> Playbook:
        answers = dict.fromkeys(labels_in(examples), Answer())
        return mine(Rules(Playbook(answers=answers), self.settings.languages), examples).playbook

    def _baseline(self, method: str, options: Options, examples: Examples) -> Model:
        """It gives its best label, unless that is `none`, and any others that are likely."""
        learner = make_learner(method, options, self.settings.languages, self.seed)
        learner.fit([Lesson(str(row), each.message.content, each.answers or ()) for row, each in enumerate(examples)])
        labels = {*labels_in(examples), NONE}

        def model(test: Examples) -> Iterable[Outcome]:
            rankings = learner.rank([each.message.content for each in test], labels, max(TOP) + 1)
            for example, ranking in zip(test, rankings, strict=True):
                others = [each.id for each in ranking[1:] if each.score > _LIKELY and each.id != NONE]
                given = [] if ranking[0].id == NONE else [ranking[0].id, *(others if self.task == "answers" else [])]
                yield _outcome(example, given, [each for each in ranking if each.id != NONE])

        return model

    def _one_for_each_act(self, method: str, options: Options, examples: Examples) -> Model:
        """Acts do not compete: a text may have any number of them."""
        models = [self._baseline(method, options, _with_only(act, examples)) for act in labels_in(examples)]

        def model(test: Examples) -> Iterable[Outcome]:
            for example, *outcomes in zip(test, *(each(test) for each in models), strict=True):
                yield _outcome(example, [act for outcome in outcomes for act in outcome.given], [])

        return model


def labels_in(examples: Examples) -> list[str]:
    return sorted({label for example in examples for label in example.answers or ()})


def _decided(desk: Desk, test: Examples) -> Iterable[tuple[Example, Decision]]:
    return zip(test, desk.decide_all((each.message for each in test), screened=False, fit=False), strict=True)


def _with_only(label: str, examples: Examples) -> list[Example]:
    return [Example(each.message, (label,) if label in (each.answers or ()) else ()) for each in examples]


def _outcome(example: Example, given: list[str], candidates: list[Candidate]) -> Outcome:
    return Outcome(example.message, example.answers or (), given, candidates)
