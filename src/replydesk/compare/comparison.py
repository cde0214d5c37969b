"""Tries several methods on the same rounds, and scores them side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from pydantic import BaseModel

from replydesk.compare.contenders import DEFAULT, PATTERNS, Contender
from replydesk.compare.data import Task
from replydesk.compare.methods import Trainer
from replydesk.compare.scores import McNemar, Scores, mcnemar, scores_of
from replydesk.compare.splits import Plan
from replydesk.compare.trial import Trial
from replydesk.evaluate.figures import Figures, by_label
from replydesk.progress import track
from replydesk.text.language import infer_languages


class Step(BaseModel):
    """One training, tested on the last batch."""

    scores: Scores
    against_previous: McNemar | None


class Result(BaseModel):
    name: str
    scores: Scores
    """Over the tests of all rounds."""
    against_first: McNemar | None
    labels: dict[str, Figures]
    rounds: dict[str, Scores]
    on_last_batch: dict[str, Step]
    chosen: dict[str, dict[str, Any]]
    seconds: float


class Comparison(BaseModel):
    task: Task
    protocol: str
    seed: int
    languages: tuple[str, ...]
    encoder: str | None
    """The default's, if it takes part."""
    templates: str | None
    """Where those of `patterns` come from, if it takes part."""
    methods: list[Result]


def compare(contenders: Sequence[Contender], plan: Plan, trainer: Trainer) -> Comparison:
    trainer = _with_languages(trainer, plan)
    trials = [Trial(each, trainer) for each in contenders]
    for round_, trial in track(product(plan.rounds, trials), "Training and testing", len(plan.rounds) * len(trials)):
        trial.play(round_)
    methods = {each.method for each in contenders}
    templates = "the desk's own" if trainer.has_templates else "mined from each training part"
    return Comparison(
        task=trainer.task,
        protocol=plan.description,
        seed=trainer.seed,
        languages=trainer.settings.languages,
        encoder=trainer.encoder if DEFAULT in methods else None,
        templates=templates if PATTERNS in methods else None,
        methods=[_result(trial, trials[0], plan) for trial in trials],
    )


def _with_languages(trainer: Trainer, plan: Plan) -> Trainer:
    texts = [each.message.content for each in plan.rounds[-1].train]
    languages = trainer.settings.languages or infer_languages(texts, trainer.playbook.languages)
    return replace(trainer, settings=trainer.settings.model_copy(update={"languages": languages}))


def _result(trial: Trial, first: Trial, plan: Plan) -> Result:
    is_ranked = trial.trainer.task != "acts"
    # Batches differ in how much was learned before them, so their spread is no measure of chance.
    folds = [trial.outcomes] if plan.rounds[0].last_batch else list(trial.tests.values())
    return Result(
        name=trial.contender.name,
        scores=scores_of(folds, is_ranked),
        against_first=None if trial is first else mcnemar(trial.outcomes, first.outcomes),
        labels=by_label((each.truth, each.given) for each in trial.outcomes),
        rounds={name: scores_of([test], is_ranked) for name, test in trial.tests.items()},
        on_last_batch=dict(_steps(trial, is_ranked)),
        chosen={name: options.model_dump(mode="json", exclude_none=True) for name, options in trial.chosen.items()},
        seconds=round(trial.seconds, 2),
    )


def _steps(trial: Trial, is_ranked: bool) -> Iterator[tuple[str, Step]]:
    previous = None
    for name, test in trial.on_last_batch.items():
        change = mcnemar(test, previous) if previous else None
        yield name, Step(scores=scores_of([test], is_ranked), against_previous=change)
        previous = test
