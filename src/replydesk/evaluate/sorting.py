"""Scores the teams and speech acts in decisions."""

from collections.abc import Sequence

from pydantic import BaseModel

from replydesk.evaluate.figures import Figures, Pair, by_label
from replydesk.records import Decision, Example

Decided = Sequence[tuple[Example, Decision]]


class Sorting(BaseModel):
    messages: int
    accuracy: float
    """The share of the messages that get exactly their labels."""
    total: Figures
    labels: dict[str, Figures]


def score_teams(decided: Decided) -> Sorting | None:
    return _sorting([([each.team], [made.team] if made.team else []) for each, made in decided if each.team])


def score_acts(decided: Decided) -> Sorting | None:
    """An act that no message is labelled with is left out: the people may not have looked for it."""
    marked = {act for each, _ in decided for act in each.acts or ()}
    return _sorting([(each.acts, marked.intersection(made.acts)) for each, made in decided if each.acts is not None])


def _sorting(pairs: Sequence[Pair]) -> Sorting | None:
    if not pairs:
        return None
    labels, right = by_label(pairs), sum(set(truth) == set(given) for truth, given in pairs)
    total = Figures.pooled(labels.values())
    return Sorting(messages=len(pairs), accuracy=right / len(pairs), total=total, labels=labels)
