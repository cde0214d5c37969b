"""Lays out the results of the `patterns` commands."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Group
from rich.text import Text

from replydesk.cli.terminal import count, fields, one_line, plain, say, shortened, show, table
from replydesk.discover.proposals import Proposals
from replydesk.evaluate.edits import Change
from replydesk.playbook import Playbook
from replydesk.playbook.explanation import Explanation, explain, nearest_template
from replydesk.playbook.folder import locate
from replydesk.playbook.lint import Note, check_breadth
from replydesk.playbook.rules import Rules
from replydesk.records import Message

_MISSES_SHOWN, _CHANGES_SHOWN = 3, 10
_STYLES = {"accepts": "bold green", "forbids": "bold red", "misses": "bold yellow"}
_EFFECTS = ("gained", "lost", "wrongly_gained", "wrongly_lost")


def show_explanation(message: Message, rules: Rules, answers: Sequence[str], as_json: bool) -> None:
    findings, found = rules.find(message.content, rules.language_of(message.content)), _explain(message, rules, answers)
    if as_json:
        templates = [{"answer": id_} | {k: v for k, v in each._asdict().items() if k != "miss"} for id_, each in found]
        bars = {"never": findings.never, "always_ask": findings.always_ask, "teams": findings.teams}
        print(json.dumps({"id": message.id, "templates": templates} | bars))
        return
    rows = fields()
    rows.add_row("Message", plain(shortened(message.content, 300) or "(no text)", "bold"))
    for id_, each in found:
        details = [f"matched: {' '.join(each.words) or 'nothing'}", *each.problems]
        rows.add_row(plain(each.outcome, _STYLES[each.outcome]), plain(f"{id_}, template {each.number}"))
        rows.add_row("", plain("\n".join(f"  {line}" for line in details)))
    for kind, matches in (("never", findings.never), ("always ask", findings.always_ask), ("team", findings.teams)):
        for name, words in matches.items():
            rows.add_row(plain(kind, "bold red"), plain(f"{name}\n  matched: {' '.join(words)}"))
    if not found:
        rows.add_row("", "No template comes near it." if rules.has_templates else "No answer has a template yet.")
    show(Group(rows, Text()))


def _explain(message: Message, rules: Rules, answers: Sequence[str]) -> list[tuple[str, Explanation]]:
    """All templates of the answers asked for. Otherwise those that match, or else the nearest few."""
    scan, known = rules.scan(message.content), rules.playbook.answers
    if answers:
        found = [(id_, explain(scan, each, n)) for id_ in answers for n, each in enumerate(known[id_].templates, 1)]
        return sorted(found, key=lambda pair: pair[1].nearness)
    nearest = [(id_, each) for id_, answer in known.items() if (each := nearest_template(scan, answer)) and each.words]
    nearest.sort(key=lambda pair: pair[1].nearness)
    return [pair for pair in nearest if pair[1].outcome != "misses"] or nearest[:_MISSES_SHOWN]


def show_notes(notes: list[Note], playbook: Playbook, file: Path | None, as_json: bool) -> None:
    for note in sorted(notes, key=lambda note: not note.is_failure):
        level = "error" if note.is_failure else "warning"
        place = locate(file, note.pattern, note.offset) if file else None
        if as_json:
            print(json.dumps({"level": level, "place": place, "where": note.where, "text": note.text}))
        else:
            say(one_line(": ".join(filter(None, [place, level, note.where, note.text]))))
    if not as_json:
        templates = [template for answer in playbook.answers.values() for template in answer.templates]
        examples = sum(len(each.should_match) + len(each.should_not_match) for each in templates)
        errors = sum(note.is_failure for note in notes)
        checked = f"{count(len(templates), 'template')} with {count(examples, 'example')}"
        say(f"{checked}: {count(errors, 'error')}, {count(len(notes) - errors, 'warning')}.")


def show_changes(changes: list[Change], stored: int, as_json: bool) -> None:
    if as_json:
        for each in changes:
            facts = {name: getattr(each, name) for name in ("kind", "name", "is_won", "is_right", "words")}
            print(json.dumps({"id": each.example.message.id} | facts))
        return
    groups: dict[tuple[str, str], list[Change]] = {}
    for each in sorted(changes, key=lambda each: (each.kind != "template", each.name, not each.is_won, _label(each))):
        name = each.name if each.kind == "template" else f"{each.name} ({each.kind})"
        groups.setdefault((name, f"{'wins' if each.is_won else 'loses'}{_label(each)}"), []).append(each)
    for (name, effect), group in groups.items():
        show(plain(f"{name} {effect}: {len(group):,}", "bold"))
        for each in group[:_CHANGES_SHOWN]:
            say(f"  {each.example.message.id}  {shortened(each.example.message.content)}")
        if len(group) > _CHANGES_SHOWN:
            say(f"  and {len(group) - _CHANGES_SHOWN:,} more, which --json lists")
    if not changes:
        say(f"The edit changes nothing for the {count(stored, 'stored message')}.")
        return
    tally = Counter((each.is_won, each.is_right) for each in changes if each.kind == "template")
    effects = (("Won", True), ("Lost", False))
    rows = [(name, *(f"{tally[won, right]:,}" for right in (True, False, None))) for name, won in effects]
    show(table(f"\nTemplates, on {count(stored, 'stored message')}", ["", "Right", "Wrong", "Unlabelled"], rows))


def _label(change: Change) -> str:
    labels = {True: " messages that it fits", False: " messages that it does not fit", None: " unlabelled messages"}
    return labels[change.is_right] if change.kind == "template" else " messages"


def show_proposals(found: Proposals, before: Playbook, folder: Path, out: Path | None, as_json: bool) -> None:
    concepts = {name: text for name, text in found.playbook.concepts.items() if name not in before.concepts}
    if as_json:
        proposals = [
            {"answer": each.answer, "number": each.number, "change": each.change}
            | each.template.model_dump(include={"required", "forbidden"})
            | {effect: [example.message.id for example in getattr(each, effect)] for effect in _EFFECTS}
            for each in found.proposals
        ]
        print(json.dumps({"concepts": concepts, "proposals": proposals}))
        return
    rules = Rules(found.playbook)
    for name, text in concepts.items():
        say(f"${name} = {text}")
    for each in found.proposals:
        right, lost, wrong, mended = (len(getattr(each, effect)) for effect in _EFFECTS)
        rows = fields()
        for name, pattern in zip(("Required", "Forbidden"), each.template.patterns, strict=False):
            rows.add_row(name, plain(pattern))
        rows.add_row("Effect", f"right +{right:,} −{lost:,}, wrong +{wrong:,} −{mended:,}")
        for note in check_breadth("", each.template.required, rules):
            rows.add_row("Warning", plain(note.text, "yellow"))
        show(Group(Text(), plain(f"{each.answer}, template {each.number}: {each.change}", "bold"), rows))
    if not found.proposals:
        say("The examples support no proposal.")
    elif out:
        say(f"\nWrote {out}. Read it, then take it in with: replydesk import {folder} {out}")
    else:
        say("\nNothing was changed. To edit and import the proposals, write them out with --out FILE.toml.")
