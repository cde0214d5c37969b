"""Precision, recall and F, for labels of any kind."""

from collections import Counter
from collections.abc import Collection, Iterable

from pydantic import BaseModel

Pair = tuple[Collection[str], Collection[str]]
"""A message's right labels, and those that it was given."""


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

    @classmethod
    def pooled(cls, parts: Collection["Figures"]) -> "Figures":
        return cls.of(*(sum(getattr(each, count) for each in parts) for count in ("relevant", "given", "right")))


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def by_label(pairs: Iterable[Pair]) -> dict[str, Figures]:
    relevant, given, right = Counter[str](), Counter[str](), Counter[str]()
    for truth, chosen in pairs:
        relevant.update(set(truth))
        given.update(set(chosen))
        right.update(set(truth) & set(chosen))
    return {label: Figures.of(relevant[label], given[label], right[label]) for label in sorted(relevant | given)}
