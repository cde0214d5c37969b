"""Scores decisions against the labels that people gave."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean

from pydantic import BaseModel

from replydesk.decide.desk import Desk
from replydesk.evaluate.figures import Figures, by_label, share
from replydesk.evaluate.mistakes import Mistake, find_mistakes
from replydesk.evaluate.outcomes import Outcome, of_templates
from replydesk.evaluate.sorting import Sorting, score_acts, score_teams
from replydesk.evaluate.traits import Traits, find_traits
from replydesk.progress import track
from replydesk.records import NONE, Example

TOP = (1, 3, 5)
PRECISIONS = (90, 95, 98)
_BANDS = 10


class CurvePoint(BaseModel):
    """What comes of giving the best answer whenever it scores at least `threshold`."""

    threshold: float
    precision: float
    recall: float


class Band(BaseModel):
    """Messages whose best scores lie close together. If scores are reliable, the share `right` equals `score`."""

    score: float
    right: float
    messages: int


class Confusion(BaseModel):
    truth: str
    given: str
    count: int


class Evaluation(BaseModel):
    messages: int
    answerable: int
    unlabelled: int = 0
    learned: int = 0
    """How many of the messages the desk has as examples."""
    top: dict[int, float | None]
    """The share of answerable messages with a right answer among the first n candidates."""
    mrr: float | None
    """Their mean of 1 / the rank of the first right candidate, or of 0 if there is none."""
    in_domain: float | None
    """The share of them whose first answer used is right."""
    out_of_domain: float | None
    """The share of the other messages for which no answer is used."""
    total: Figures
    """Over all answers, without `none`."""
    answers: dict[str, Figures]
    recall_at_precision: dict[int, CurvePoint | None]
    curve: list[CurvePoint]
    reliability: list[Band]
    confusions: list[Confusion]
    mistakes: list[Mistake] = []
    traits: Traits | None = None
    teams: Sorting | None = None
    acts: Sorting | None = None


def is_labelled(example: Example) -> bool:
    return example.answers is not None or example.acts is not None or bool(example.team)


def evaluate(desk: Desk, examples: Sequence[Example], patterns_only: bool = False) -> Evaluation:
    if patterns_only:
        labelled = [example for example in examples if example.answers is not None]
        outcomes, decided = list(track(of_templates(desk.rules, labelled), "Matching", len(labelled))), []
    else:
        labelled = list(filter(is_labelled, map(desk.with_present_team, examples)))
        decisions = track(
            desk.decide_all((each.message for each in labelled), screened=False), "Deciding", len(labelled)
        )
        decided = list(zip(labelled, decisions, strict=True))
        outcomes = [
            Outcome(each.message, each.answers, made.answers, made.candidates)
            for each, made in decided
            if each.answers is not None
        ]
    evaluation = score(outcomes)
    evaluation.teams, evaluation.acts = score_teams(decided), score_acts(decided)
    evaluation.mistakes = list(find_mistakes(outcomes, desk.rules))
    evaluation.traits = find_traits(outcomes, desk.rules)
    known = {each.message.content for each in desk.examples.values() if is_labelled(each)}
    evaluation.unlabelled = len(examples) - len(labelled)
    evaluation.learned = sum(example.message.content in known for example in labelled)
    return evaluation


def score(outcomes: Sequence[Outcome]) -> Evaluation:
    pairs = [(set(each.truth or [NONE]), set(each.given or [NONE])) for each in outcomes]
    answers = by_label(pairs)
    rest = answers.pop(NONE, Figures.of(0, 0, 0))
    mix_ups = Counter((_name(truth), _name(chosen)) for truth, chosen in pairs if truth != chosen)
    answerable = [outcome for outcome in outcomes if outcome.truth]
    best = sorted((each.candidates[0].score, is_found(each, 1)) for each in outcomes if each.candidates)
    curve = _curve(best, len(answerable))
    return Evaluation(
        messages=len(outcomes),
        answerable=len(answerable),
        top={n: share(sum(is_found(outcome, n) for outcome in answerable), len(answerable)) for n in TOP},
        mrr=share(sum(map(_reciprocal_rank, answerable)), len(answerable)),
        in_domain=share(sum(bool(each.given) and is_found(each, 1) for each in answerable), len(answerable)),
        out_of_domain=share(
            sum(not each.truth and not each.given for each in outcomes), len(outcomes) - len(answerable)
        ),
        total=Figures.pooled(answers.values()),
        answers=answers | {NONE: rest},
        recall_at_precision={
            percent: max((p for p in curve if p.precision >= percent / 100), key=lambda p: p.recall, default=None)
            for percent in PRECISIONS
        },
        curve=curve,
        reliability=_bands(best),
        confusions=[Confusion(truth=truth, given=given, count=n) for (truth, given), n in mix_ups.most_common()],
    )


def _name(labels: Iterable[str]) -> str:
    return "|".join(sorted(labels))


def is_found(outcome: Outcome, among_first: int) -> bool:
    return any(candidate.id in outcome.truth for candidate in outcome.candidates[:among_first])


def _reciprocal_rank(outcome: Outcome) -> float:
    return next((1 / rank for rank, each in enumerate(outcome.candidates, 1) if each.id in outcome.truth), 0)


def _bands(best: Sequence[tuple[float, bool]]) -> list[Band]:
    bands = [list(band) for _, band in groupby(best, key=lambda pair: min(int(pair[0] * _BANDS), _BANDS - 1))]
    return [
        Band(score=fmean(score for score, _ in band), right=fmean(found for _, found in band), messages=len(band))
        for band in bands
    ]


def _curve(best: Sequence[tuple[float, bool]], answerable: int) -> list[CurvePoint]:
    points, given, right = [], 0, 0
    for score, tied in groupby(reversed(best), key=lambda pair: pair[0]):
        verdicts = [found for _, found in tied]
        given, right = given + len(verdicts), right + sum(verdicts)
        points.append(CurvePoint(threshold=score, precision=right / given, recall=right / max(answerable, 1)))
    return points
