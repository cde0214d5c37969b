"""The `compare` command. It imports its work only when run, so that --help is instant."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from replydesk.cli.options import Client, Columns, Encoder, Json, Report, Source, reader
from replydesk.errors import DeskError

if TYPE_CHECKING:
    from replydesk.compare.splits import Plan
    from replydesk.decide.settings import Settings
    from replydesk.playbook import Playbook
    from replydesk.records import Example


class Task(StrEnum):
    answers = "answers"
    teams = "teams"
    acts = "acts"


class Level(StrEnum):
    sentence = "sentence"
    paragraph = "paragraph"
    message = "message"


_METHOD_HELP = (
    "default, patterns, svm, naive-bayes, knn, stump, adaboost, ripple-down, paragraph-vectors or all; "
    "with options as in svm:stemming=lemma,weights=tf-idf. May be repeated. Left out: the first four."
)
_Share = float | None


def compare(
    source: Source,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME[:OPTIONS]", help=_METHOD_HELP)] = None,
    task: Annotated[Task | None, typer.Option(help="Left out: the first that SOURCE has labels for.")] = None,
    level: Annotated[Level, typer.Option(help="For acts: what to join the rows into.")] = Level.sentence,
    folds: Annotated[int | None, typer.Option(metavar="K", min=2, help="Cross-validate in K folds.")] = None,
    hold_out: Annotated[_Share, typer.Option(metavar="SHARE", help="Test on a random share.")] = None,
    last: Annotated[_Share, typer.Option(metavar="SHARE", help="Test on the last share.")] = None,
    test: Annotated[Path | None, typer.Option(metavar="SOURCE", help="Test on a second source.")] = None,
    batches: Annotated[int | None, typer.Option(metavar="N", min=2, max=26, help="Test on growing batches.")] = None,
    grid: Annotated[bool, typer.Option("--grid", help="Search for each method's best options.")] = False,
    kappa: Annotated[
        tuple[str, str] | None, typer.Option(metavar="COLUMN COLUMN", help="Compare two label columns instead.")
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Use this desk's settings and playbook.")
    ] = None,
    client: Client = "default",
    column: Columns = None,
    encoder: Encoder = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Decides the splits.")] = 0,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Compare methods on labelled messages, or two people's labels."""
    from replydesk.cli.agreement import agreement_report
    from replydesk.cli.comparisons import comparison_report
    from replydesk.cli.terminal import publish
    from replydesk.compare import agreement, comparison, data, splits
    from replydesk.compare.contenders import read_contenders
    from replydesk.compare.methods import Trainer

    ways = {"folds": folds, "hold-out": hold_out, "last": last, "test": test, "batches": batches, "kappa": kappa}
    _refuse_several([name for name, value in ways.items() if value is not None])
    if kappa:
        _refuse_several(["kappa", *(name for name, value in {"method": method, "grid": grid}.items() if value)])
        agreed = agreement.agreement(agreement.read_pairs(source, *kappa))
        return publish(agreement_report(agreed, source.name, *kappa), report, agreed if as_json else None)

    if level != Level.sentence and task not in (None, Task.acts):
        raise DeskError(f"--level {level} joins sentences that are labelled with acts. Leave it out for {task}.")
    contenders, (settings, playbook) = read_contenders(method or (), grid), _origin(start, client, encoder)
    read = _reading(column or [], settings, level)
    rows = read(source)
    chosen = task.value if task else data.task_of(rows) if level == Level.sentence else "acts"
    examples = data.labelled(rows, chosen, source)
    if test:
        plan = splits.second_source(examples, data.labelled(read(test), chosen, test), test.name)
    else:
        plan = _plan(examples, folds, hold_out, last, batches, seed)
    result = comparison.compare(contenders, plan, Trainer(chosen, settings, playbook, seed))
    return publish(comparison_report(result, source.name), report, result if as_json else None)


def _refuse_several(options: list[str]) -> None:
    if len(options) > 1:
        raise DeskError(f"--{options[0]} and --{options[1]} do not go together. Keep one of them.")


def _origin(folder: Path | None, client: str, encoder: str | None) -> "tuple[Settings, Playbook]":
    """A desk's examples stay behind, since they may be the very messages that are tested."""
    from replydesk.decide.settings import Settings
    from replydesk.playbook import Playbook

    settings, playbook = Settings(), Playbook()
    if folder:
        from replydesk.store.desk import open_desk

        with open_desk(folder, client) as desk:
            settings, playbook = desk.settings, desk.playbook
    return settings.with_encoder(encoder) if encoder else settings, playbook


def _reading(columns: list[str], settings: "Settings", level: Level) -> "Callable[[Path], list[Example]]":
    from replydesk.compare.data import PLACES, read_level

    places = {role: name for role, _, name in (each.partition("=") for each in columns) if role in PLACES}
    others = reader([each for each in columns if each.partition("=")[0] not in places], settings)
    return lambda source: read_level(source, others, places, level.value)


def _plan(
    examples: "list[Example]", folds: int | None, hold_out: _Share, last: _Share, batches: int | None, seed: int
) -> "Plan":
    from replydesk.compare import splits

    if hold_out is not None:
        return splits.hold_out(examples, hold_out, seed)
    if last is not None:
        return splits.last_part(examples, last)
    if batches:
        return splits.batches(examples, batches)
    return splits.folds(examples, folds, seed) if folds else splits.usual(examples, seed)
