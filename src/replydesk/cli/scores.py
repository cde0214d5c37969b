"""Lays out the results of `evaluate`."""

from collections.abc import Iterator, Mapping

from replydesk.cli.analysis import mistakes_table, traits_table
from replydesk.evaluate.figures import Figures
from replydesk.evaluate.metrics import Evaluation
from replydesk.report.blocks import Bar, BarPlot, Block, Facts, Line, LinePlot, Point, Report, Table, figure

_THRESHOLDS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.5, 0.3, 0.0)
_MOST_CONFUSIONS = _MOST_BARS = 15
_MOST_POINTS = 300


def evaluation_report(evaluation: Evaluation, source: str) -> Report:
    blocks = list(_answer_blocks(evaluation)) if evaluation.messages else []
    for noun, sorting in (("Team", evaluation.teams), ("Act", evaluation.acts)):
        if sorting:
            blocks += [_f_plot(noun, sorting.labels), _figures_table(f"{noun}s", noun, sorting.labels, sorting.total)]
    return Report("Evaluation", f"The desk's decisions against the labels in {source}", [*blocks, _summary(evaluation)])


def _answer_blocks(evaluation: Evaluation) -> Iterator[Block]:
    yield from _score_plots(evaluation)
    yield _f_plot("Answer", evaluation.answers)
    confusions = [(each.truth, each.given, f"{each.count:,}") for each in evaluation.confusions[:_MOST_CONFUSIONS]]
    yield Table("Commonest confusions", ["Right", "Given", "Times"], confusions, text_columns=2)
    yield _figures_table("Answers used", "Answer", evaluation.answers, evaluation.total)
    yield mistakes_table(evaluation.mistakes)
    if evaluation.traits:
        yield traits_table(evaluation.traits)
    curve = [
        (f"{threshold:.2f}", figure(points[-1].precision), figure(points[-1].recall))
        for threshold in _THRESHOLDS
        if (points := [point for point in evaluation.curve if point.threshold >= threshold])
    ]
    yield Table("Precision against recall, for the best answer", ["Score at least", "Precision", "Recall"], curve)
    bands = [(f"{each.score:.2f}", f"{each.messages:,}", figure(each.right)) for each in evaluation.reliability[::-1]]
    yield Table("Reliability, by band of the best score", ["Mean score", "Messages", "Right"], bands)


def _score_plots(evaluation: Evaluation) -> Iterator[Block]:
    thinned = evaluation.curve[:: -(len(evaluation.curve) // _MOST_POINTS + 1)][::-1]
    curve = Line("Best answer", [Point(each.recall, each.precision) for each in thinned])
    note = "What comes of giving the best answer, as the score that it needs is lowered."
    yield LinePlot("Precision against recall", "Recall", "Precision", [curve], note)
    measured = Line("Measured", [Point(each.score, each.right) for each in evaluation.reliability])
    ideal = Line("Perfectly reliable", [Point(0, 0), Point(1, 1)], is_guide=True)
    note = "Below the dotted line, the desk is surer than it should be."
    yield LinePlot("Reliability of the scores", "Score of the best answer", "Share right", [measured, ideal], note)


def _f_plot(noun: str, labels: Mapping[str, Figures]) -> BarPlot:
    bars = sorted((Bar(name, each.f or 0) for name, each in labels.items() if each.relevant), key=lambda bar: bar.value)
    note = f"The weakest {_MOST_BARS} of {len(bars):,}." if len(bars) > _MOST_BARS else "The weakest first."
    return BarPlot(f"F per {noun.lower()}", "F", bars[:_MOST_BARS], note)


def _figures_table(title: str, noun: str, labels: Mapping[str, Figures], total: Figures) -> Table:
    rows = [
        (name, f"{each.relevant:,}", f"{each.given:,}", *map(figure, (each.precision, each.recall, each.f)))
        for name, each in [*labels.items(), (f"(all {noun.lower()}s)", total)]
    ]
    return Table(title, [noun, "Messages", "Given", "Precision", "Recall", "F"], rows)


def _summary(evaluation: Evaluation) -> Facts:
    values = dict(_answer_facts(evaluation)) if evaluation.messages else {}
    if teams := evaluation.teams:
        values |= {"Messages with a team": f"{teams.messages:,}", "Right team": figure(teams.accuracy)}
    if acts := evaluation.acts:
        values |= {"Messages marked for acts": f"{acts.messages:,}", "F over all acts": figure(acts.total.f)}
    if evaluation.unlabelled:
        values["Unlabelled, and left out"] = f"{evaluation.unlabelled:,}"
    if evaluation.learned:
        values["Among the desk's examples, which flatters it"] = f"{evaluation.learned:,}"
    return Facts("Summary", values)


def _answer_facts(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    yield "Labelled messages", f"{evaluation.messages:,}"
    yield "With an answer", f"{evaluation.answerable:,}"
    yield from ((f"Top-{n}", figure(value)) for n, value in evaluation.top.items())
    yield "Mean reciprocal rank", figure(evaluation.mrr)
    yield "In-domain accuracy", figure(evaluation.in_domain)
    yield "Out-of-domain accuracy", figure(evaluation.out_of_domain)
    for percent, point in evaluation.recall_at_precision.items():
        yield f"Recall at {percent}% precision", figure(point.recall if point else 0)
