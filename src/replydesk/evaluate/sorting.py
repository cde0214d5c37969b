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
    pairs = [(acts, made.acts) for each, made in decided if (acts := acts_of(each)) is not None]
    marked = {act for acts, _ in pairs for act in acts}
    return _sorting([(acts, marked.intersection(found)) for acts, found in pairs])


def acts_of(example: Example) -> tuple[str, ...] | None:
    """As a desk names them."""
    return example.acts and tuple(sorted({act.casefold() for act in example.acts}))


def _sorting(pairs: Sequence[Pair]) -> Sorting | None:
    if not pairs:
        return None
    labels, right = by_label(pairs), sum(set(truth) == set(given) for truth, given in pairs)
    total = Figures.pooled(labels.values())
    return Sorting(messages=len(pairs), accuracy=right / len(pairs), total=total, labels=labels)
