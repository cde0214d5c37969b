"""Lays out the results of `evaluate` and `replay`."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from replydesk.cli.terminal import count, plain
from replydesk.decide.settings import Settings
from replydesk.evaluate.metrics import Evaluation, Figures, share
from replydesk.evaluate.replay import ReplayTally

_THRESHOLDS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.5, 0.3, 0.0)
_MOST_CONFUSIONS = 15


def evaluation_view(evaluation: Evaluation) -> RenderableType:
    def figures(name: str, each: Figures) -> list[str]:
        return [
            name,
            f"{each.relevant:,}",
            f"{each.given:,}",
            *map(_share, (each.precision, each.recall, each.f)),
        ]

    per_answer = [figures(name, each) for name, each in evaluation.answers.items()]
    curve = [
        (f"{threshold:.2f}", _share(points[-1].precision), _share(points[-1].recall))
        for threshold in _THRESHOLDS
        if (points := [point for point in evaluation.curve if point.threshold >= threshold])
    ]
    confusions = [(each.truth, each.given, f"{each.count:,}") for each in evaluation.confusions[:_MOST_CONFUSIONS]]
    summary = [
        ("Labelled messages", f"{evaluation.messages:,}"),
        ("With an answer", f"{evaluation.answerable:,}"),
    ]
    summary += [(f"Top-{n}", _share(value)) for n, value in evaluation.top.items()]
    for percent, point in evaluation.recall_at_precision.items():
        summary.append((f"Recall at {percent}% precision", _share(point.recall if point else 0)))
    if evaluation.unlabelled:
        summary.append(("Unlabelled, and left out", f"{evaluation.unlabelled:,}"))
    if evaluation.learned:
        summary.append(("Among the desk's examples, which flatters it", f"{evaluation.learned:,}"))
    return Group(
        _table(
            "Answers used",
            ["Answer", "Messages", "Given", "Precision", "Recall", "F"],
            [*per_answer, figures("(all answers)", evaluation.total)],
        ),
        _table("Commonest confusions", ["Right", "Given", "Times"], confusions, text_columns=2),
        _table("Precision against recall, for the best answer", ["Score at least", "Precision", "Recall"], curve),
        _table("Summary", ["", ""], summary),
    )


def replay_view(tally: ReplayTally, settings: Settings) -> RenderableType:
    rows = [
        ("Messages", f"{tally.messages:,}"),
        ("With an answer", f"{tally.answerable:,}"),
        ("Audits", f"{tally.audits:,}"),
        ("Sent", f"{tally.sent:,}"),
        ("Sent, and wrong", f"{tally.sent_wrong:,}"),
        (f"Precision (promised: {settings.precision:g})", _share(tally.precision)),
        ("Automated: sent and right, of those with an answer", _share(tally.automated)),
    ]
    if tally.with_team:
        rows.append(("Right team", _share(share(tally.right_team, tally.with_team))))
    ending = f"Nothing was sent: {count(tally.audits, 'audit')} did not prove the precision. That takes 200 or more."
    if tally.first_sent:
        ending = f"The first reply was sent at message {tally.first_sent:,}."
    return Group(_table("Replay", ["", ""], rows), plain(ending))


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> RenderableType:
    table = Table(box=box.SIMPLE_HEAD, show_header=any(header), pad_edge=False)
    for column, name in enumerate(header):
        table.add_column(name, justify="left" if column < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return Group(plain(title, "bold"), table) if table.rows else Group()
