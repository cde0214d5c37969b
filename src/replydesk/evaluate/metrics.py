"""Scores decisions against the labels that people gave."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from pydantic import BaseModel

from replydesk.decide.desk import Desk
from replydesk.evaluate.mistakes import Mistake, find_mistakes
from replydesk.evaluate.outcomes import Outcome, of_desk, of_templates
from replydesk.evaluate.traits import Traits, find_traits
from replydesk.progress import track
from replydesk.records import NONE, Example

TOP = (1, 3, 5)
PRECISIONS = (90, 95, 98)


class Figures(BaseModel):
    """A share of nothing is None."""

    relevant: int
    given: int
    right: int
    precision: float | None
    recall: float | None
    f: float | None

    @classmethod
    def of(cls, relevant: int, given: int, right: int) -> "Figures":
        shares = {"precision": share(right, given), "recall": share(right, relevant)}
        return cls(relevant=relevant, given=given, right=right, f=share(2 * right, given + relevant), **shares)


class CurvePoint(BaseModel):
    """What comes of giving the best answer whenever it scores at least `threshold`."""

    threshold: float
    precision: float
    recall: float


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
    confusions: list[Confusion]
    mistakes: list[Mistake] = []
    traits: Traits | None = None


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def evaluate(desk: Desk, examples: Sequence[Example], patterns_only: bool = False) -> Evaluation:
    labelled = [example for example in examples if example.answers is not None]
    decided = of_templates(desk.rules, labelled) if patterns_only else of_desk(desk, labelled)
    outcomes = list(track(decided, "Deciding", len(labelled)))
    evaluation = score(outcomes)
    evaluation.mistakes = list(find_mistakes(outcomes, desk.rules))
    evaluation.traits = find_traits(outcomes, desk.rules)
    known = {each.message.content for each in desk.examples.values() if each.answers is not None}
    evaluation.unlabelled = len(examples) - len(labelled)
    evaluation.learned = sum(example.message.content in known for example in labelled)
    return evaluation


def score(outcomes: Sequence[Outcome]) -> Evaluation:
    pairs = [(set(each.truth or [NONE]), set(each.given or [NONE])) for each in outcomes]
    relevant = Counter(label for truth, _ in pairs for label in truth)
    given = Counter(label for _, chosen in pairs for label in chosen)
    right = Counter(label for truth, chosen in pairs for label in truth & chosen)
    mix_ups = Counter((_name(truth), _name(chosen)) for truth, chosen in pairs if truth != chosen)
    answerable = [outcome for outcome in outcomes if outcome.truth]
    curve = _curve(outcomes, len(answerable))
    return Evaluation(
        messages=len(outcomes),
        answerable=len(answerable),
        top={n: share(sum(_is_found(outcome, n) for outcome in answerable), len(answerable)) for n in TOP},
        mrr=share(sum(map(_reciprocal_rank, answerable)), len(answerable)),
        in_domain=share(sum(bool(each.given) and _is_found(each, 1) for each in answerable), len(answerable)),
        out_of_domain=share(
            sum(not each.truth and not each.given for each in outcomes), len(outcomes) - len(answerable)
        ),
        total=Figures.of(*(counts.total() - counts[NONE] for counts in (relevant, given, right))),
        answers={
            label: Figures.of(relevant[label], given[label], right[label])
            for label in [*sorted((relevant | given).keys() - {NONE}), NONE]
        },
        recall_at_precision={
            percent: max((p for p in curve if p.precision >= percent / 100), key=lambda p: p.recall, default=None)
            for percent in PRECISIONS
        },
        curve=curve,
        confusions=[Confusion(truth=truth, given=given, count=n) for (truth, given), n in mix_ups.most_common()],
    )


def _name(labels: Iterable[str]) -> str:
    return "|".join(sorted(labels))


def _is_found(outcome: Outcome, among_first: int) -> bool:
    return any(candidate.id in outcome.truth for candidate in outcome.candidates[:among_first])


def _reciprocal_rank(outcome: Outcome) -> float:
    return next((1 / rank for rank, each in enumerate(outcome.candidates, 1) if each.id in outcome.truth), 0)


def _curve(outcomes: Sequence[Outcome], answerable: int) -> list[CurvePoint]:
    best = [(each.candidates[0].score, _is_found(each, 1)) for each in outcomes if each.candidates]
    points, given, right = [], 0, 0
    for score, tied in groupby(sorted(best, reverse=True), key=lambda pair: pair[0]):
        verdicts = [found for _, found in tied]
        given, right = given + len(verdicts), right + sum(verdicts)
        points.append(CurvePoint(threshold=score, precision=right / given, recall=right / max(answerable, 1)))
    return points
