"""Lays out how methods fare as the batches that they learn from grow."""

from collections.abc import Iterator, Mapping, Sequence

from replydesk.cli.measures import bar_of, cell_of, verdict_cells
from replydesk.compare.comparison import Result
from replydesk.compare.scores import Scores
from replydesk.report.blocks import Block, Line, LinePlot, Point, Table


def trends(methods: Sequence[Result], measure: str) -> Iterator[Block]:
    series = {
        "the next batch": {each.name: each.rounds for each in methods},
        "the last batch": {
            each.name: {name: step.scores for name, step in each.on_last_batch.items()} for each in methods
        },
    }
    plots, tables = zip(*(_trend(f"{measure} on {name}", measure, each) for name, each in series.items()), strict=True)
    yield from (*plots, *tables)
    rows = [
        (each.name, name, *verdict_cells(step.against_previous))
        for each in methods
        for name, step in each.on_last_batch.items()
        if step.against_previous
    ]
    header = ["Method", "Round", "At 5%", "Wins", "Losses", "p"]
    yield Table("McNemar's test of each round on the last batch against the round before", header, rows, 3)


def _trend(title: str, measure: str, methods: Mapping[str, Mapping[str, Scores]]) -> tuple[LinePlot, Table]:
    steps = list(next(iter(methods.values())))
    lines = [
        Line(name, [Point(x, bar_of(name, scores, measure).value) for x, scores in enumerate(rounds.values())])
        for name, rounds in methods.items()
    ]
    rows = [(name, *(cell_of(scores, measure) for scores in rounds.values())) for name, rounds in methods.items()]
    plot = LinePlot(title, "Batches learned, and batch tested", measure, lines, steps=steps)
    return plot, Table(f"{title}, with standard errors", ["Method", *steps], rows)
