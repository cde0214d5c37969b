"""How far two people's labels agree beyond chance, by Cohen's kappa."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel
from sklearn.metrics import cohen_kappa_score

from replydesk.compare.data import table_rows
from replydesk.errors import DeskError
from replydesk.records import answer_labels
from replydesk.tables import Row

Labels = tuple[str, ...]


class LabelAgreement(BaseModel):
    first: int
    second: int
    both: int
    kappa: float | None


class Agreement(BaseModel):
    """Kappa is None where both always say one and the same, since chance then explains it all."""

    rows: int
    same: float
    kappa: float | None
    """With each combination of labels as a category."""
    labels: dict[str, LabelAgreement]


def read_pairs(source: Path, first: str, second: str) -> list[tuple[Labels, Labels]]:
    """Of the rows that are labelled in both columns."""
    # Every table must have a text column, so the first one stands in for it.
    cells = map(_labels, table_rows(source, {"text": first, "label": second}))
    pairs = [(one, other) for one, other in cells if one is not None and other is not None]
    if not pairs:
        raise DeskError(f'{source}: no row is labelled in both "{first}" and "{second}". Write "none" for no label.')
    return pairs


def _labels(row: Row) -> tuple[Labels | None, Labels | None]:
    try:
        return answer_labels([row.cells.get("text", "")]), answer_labels([row.cells.get("label", "")])
    except DeskError as error:
        raise DeskError(f"{row.origin}: {error}") from None


def agreement(pairs: Sequence[tuple[Labels, Labels]]) -> Agreement:
    labels = sorted({label for one, other in pairs for label in one + other})
    return Agreement(
        rows=len(pairs),
        same=sum(one == other for one, other in pairs) / len(pairs),
        kappa=_kappa(["|".join(one) for one, _ in pairs], ["|".join(other) for _, other in pairs]),
        labels={label: _on_label(label, pairs) for label in labels},
    )


def _on_label(label: str, pairs: Sequence[tuple[Labels, Labels]]) -> LabelAgreement:
    first, second = [label in one for one, _ in pairs], [label in other for _, other in pairs]
    both = sum(map(min, first, second))
    return LabelAgreement(first=sum(first), second=sum(second), both=both, kappa=_kappa(first, second))


def _kappa(first: Sequence[object], second: Sequence[object]) -> float | None:
    return float(cohen_kappa_score(first, second)) if len({*first, *second}) > 1 else None
