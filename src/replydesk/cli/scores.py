"""Lays out the results of `evaluate` and `replay`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType

from replydesk.cli.terminal import count, plain, shortened, table
from replydesk.decide.settings import Settings
from replydesk.evaluate.metrics import Evaluation, Figures, share
from replydesk.evaluate.mistakes import CLASSES, Mistake
from replydesk.evaluate.replay import ReplayTally
from replydesk.evaluate.traits import Traits

_THRESHOLDS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.5, 0.3, 0.0)
_MOST_CONFUSIONS = 15
_COMMONEST = 8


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
    summary += [
        ("Mean reciprocal rank", _share(evaluation.mrr)),
        ("In-domain accuracy", _share(evaluation.in_domain)),
        ("Out-of-domain accuracy", _share(evaluation.out_of_domain)),
    ]
    for percent, point in evaluation.recall_at_precision.items():
        summary.append((f"Recall at {percent}% precision", _share(point.recall if point else 0)))
    if evaluation.unlabelled:
        summary.append(("Unlabelled, and left out", f"{evaluation.unlabelled:,}"))
    if evaluation.learned:
        summary.append(("Among the desk's examples, which flatters it", f"{evaluation.learned:,}"))
    return Group(
        table(
            "Answers used",
            ["Answer", "Messages", "Given", "Precision", "Recall", "F"],
            [*per_answer, figures("(all answers)", evaluation.total)],
        ),
        table("Commonest confusions", ["Right", "Given", "Times"], confusions, text_columns=2),
        _mistakes_view(evaluation.mistakes),
        _traits_view(evaluation.traits) if evaluation.traits else Group(),
        table("Precision against recall, for the best answer", ["Score at least", "Precision", "Recall"], curve),
        table("Summary", ["", ""], summary),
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
    return Group(table("Replay", ["", ""], rows), plain(ending))


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _mistakes_view(mistakes: list[Mistake]) -> RenderableType:
    rows = []
    for number, name in CLASSES.items():
        if found := [each for each in mistakes if each.error_class == number]:
            sample = f"{found[0].id}, {found[0].answer}: {found[0].why}"
            guesses = sum(each.is_guess for each in found)
            rows.append((f"Err{number}", name, shortened(sample, 160), f"{len(found):,}", f"{guesses:,}"))
    title = "Error classes: 1 to 9 are misses, 10 to 12 wrong answers; --json lists every one"
    return table(title, ["", "Class", "For instance", "Count", "Guesses"], rows, text_columns=3)


def _traits_view(traits: Traits) -> RenderableType:
    def commonest(counts: Mapping[Any, int]) -> str:
        total = sum(counts.values())
        return ", ".join(f"{key} ({n / total:.0%})" for key, n in Counter(counts).most_common(_COMMONEST))

    rows = [
        ("Sentences matched", commonest(traits.sentences)),
        ("Words matched", commonest(traits.words)),
        ("Share of the message's words", f"{traits.median_share_of_words:.0%} at the median"),
        ("Gaps between them", commonest(traits.gaps)),
        ("Lengths of runs without a gap", commonest(traits.runs)),
        (f"Vocabulary of {len(traits.vocabulary):,}", commonest(traits.vocabulary)),
    ]
    return table(f"The templates' right matches: {traits.matches:,}", ["", ""], rows, text_columns=2)
