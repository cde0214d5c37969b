"""Takes one method through the rounds of a plan."""

import time
from dataclasses import dataclass, field

from replydesk.baselines.options import Options
from replydesk.compare.contenders import Contender
from replydesk.compare.methods import Examples, Trainer
from replydesk.compare.scores import scores_of
from replydesk.compare.splits import Round, count_groups, folds
from replydesk.evaluate.outcomes import Outcome

_INNER_FOLDS = 3


@dataclass
class Trial:
    contender: Contender
    trainer: Trainer
    tests: dict[str, list[Outcome]] = field(default_factory=dict)
    on_last_batch: dict[str, list[Outcome]] = field(default_factory=dict)
    chosen: dict[str, Options] = field(default_factory=dict)
    """By round: what the grid search picked."""
    seconds: float = 0

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for test in self.tests.values() for outcome in test]

    def play(self, round_: Round) -> None:
        start, choices = time.perf_counter(), self.contender.choices
        if len(choices) > 1:
            self.chosen[round_.name] = self._search(round_.train)
        model = self.trainer.train(self.contender.method, self.chosen.get(round_.name, choices[0]), round_.train)
        self.tests[round_.name] = list(model(round_.test))
        if round_.last_batch:
            name, batch = round_.last_batch
            self.on_last_batch[name] = self.tests[name] if name in self.tests else list(model(batch))
        self.seconds += time.perf_counter() - start

    def _search(self, examples: Examples) -> Options:
        """It sees the training part only. Acts go by F, since accuracy would reward finding none."""
        if count_groups(examples) < _INNER_FOLDS:
            return self.contender.choices[0]
        rounds = folds(examples, _INNER_FOLDS, self.trainer.seed).rounds

        def merit(options: Options) -> float:
            method = self.contender.method
            scores = scores_of([list(self.trainer.train(method, options, each.train)(each.test)) for each in rounds])
            return (scores.f if self.trainer.task == "acts" else scores.accuracy).value or 0

        return max(self.contender.choices, key=merit)
