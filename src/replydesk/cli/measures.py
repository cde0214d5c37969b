"""A method's scores and tests, as bars and as the cells of a table."""

from replydesk.compare.scores import Estimate, McNemar, Scores
from replydesk.report.blocks import Bar, figure

_SIGNIFICANT = 0.05


def _measures(scores: Scores) -> dict[str, Estimate]:
    top = {f"Top-{n}": each for n, each in scores.top.items()}
    return {"Accuracy": scores.accuracy, "Precision": scores.precision, "Recall": scores.recall, "F": scores.f} | top


def bar_of(name: str, scores: Scores, measure: str) -> Bar:
    estimate = _measures(scores)[measure]
    return Bar(name, estimate.value or 0, estimate.error)


def cell_of(scores: Scores, measure: str) -> str:
    estimate = _measures(scores)[measure]
    return figure(estimate.value, estimate.error)


def verdict_cells(test: McNemar) -> tuple[str, ...]:
    verdict = "no clear difference" if test.p >= _SIGNIFICANT else "better" if test.wins > test.losses else "worse"
    return verdict, f"{test.wins:,}", f"{test.losses:,}", "<0.001" if test.p < 0.001 else figure(test.p)
