"""Lays out the results of `compare`."""

from collections.abc import Iterator, Sequence

from replydesk.cli.measures import bar_of, cell_of, verdict_cells
from replydesk.cli.trends import trends
from replydesk.compare.comparison import Comparison, Result
from replydesk.report.blocks import BarPlot, Block, Facts, Note, Report, Table, figure

_MOST_LABELS = 15
_ACCURACY = "The share of messages that get exactly their labels."


def comparison_report(comparison: Comparison, source: str) -> Report:
    methods, first = comparison.methods, comparison.methods[0]
    measure = "F" if comparison.task == "acts" else "Accuracy"
    blocks: list[Block] = [
        _bars(methods, "Accuracy", f"{_ACCURACY} The marks span one standard error either way."),
        _bars(methods, "F", "Precision and recall in one figure, over all labels."),
        *(trends(methods, measure) if first.on_last_batch else []),
        *_scores_tables(methods),
        _differences(methods),
        _labels_table(methods),
        _choices(methods),
        _summary(comparison, measure),
        *_remarks(comparison),
    ]
    return Report("Comparison", f"Methods for {comparison.task} on {source}; {comparison.protocol}", blocks)


def _bars(methods: Sequence[Result], measure: str, note: str) -> BarPlot:
    return BarPlot(f"{measure} by method", measure, [bar_of(each.name, each.scores, measure) for each in methods], note)


def _scores_tables(methods: Sequence[Result]) -> Iterator[Table]:
    """Two, so that each fits a narrow terminal."""
    top, by_labels = [f"Top-{n}" for n in methods[0].scores.top], ["Precision", "Recall", "F"]
    tables = {"Accuracy": ["Accuracy", *top], "Precision and recall": by_labels}
    for title, measures in (tables if top else {"Scores": ["Accuracy", *by_labels]}).items():
        rows = [(each.name, *(cell_of(each.scores, measure) for measure in measures)) for each in methods]
        yield Table(f"{title}, with standard errors", ["Method", *measures], rows)


def _differences(methods: Sequence[Result]) -> Table:
    rows = [(each.name, *verdict_cells(each.against_first)) for each in methods if each.against_first]
    note = f"It tests accuracy: a win is a message that the method gets exactly right, and {methods[0].name} does not."
    return Table(f"McNemar's test against {methods[0].name}", ["Method", "At 5%", "Wins", "Losses", "p"], rows, 2, note)


def _labels_table(methods: Sequence[Result]) -> Table:
    sizes = {label: each.relevant for label, each in methods[0].labels.items() if each.relevant}
    commonest = sorted(sizes, key=lambda label: -sizes[label])[:_MOST_LABELS]
    rows = [(label, f"{sizes[label]:,}", *(figure(each.labels[label].f) for each in methods)) for label in commonest]
    note = f"The commonest {len(rows)} of {len(sizes):,}; --json lists every one." if len(sizes) > len(rows) else ""
    return Table("F per label", ["Label", "Messages", *(each.name for each in methods)], rows, note=note)


def _choices(methods: Sequence[Result]) -> Table:
    rows = [
        (each.name, name, ",".join(f"{key}={value}" for key, value in options.items()))
        for each in methods
        for name, options in each.chosen.items()
    ]
    return Table("What the grid search chose", ["Method", "Round", "Options"], rows, text_columns=3)


def _remarks(comparison: Comparison) -> list[Note]:
    encoder = comparison.encoder and f"The default's encoder: {comparison.encoder}."
    templates = comparison.templates and f"The templates of patterns are {comparison.templates}."
    return [Note(" ".join(filter(None, [encoder, templates])))] if encoder or templates else []


def _summary(comparison: Comparison, measure: str) -> Facts:
    best = max((bar_of(each.name, each.scores, measure) for each in comparison.methods), key=lambda bar: bar.value)
    values = {
        "Messages tested": f"{comparison.methods[0].scores.messages:,}",
        "Languages": ", ".join(comparison.languages) or "unknown",
        "Best method": best.name,
        f"{measure} of the best": figure(best.value),
    }
    return Facts(f"Summary for {comparison.task}; {comparison.protocol}", values)
