"""Shows a decision to a person."""

from functools import cached_property

from rich.console import Group
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from replydesk.cli.terminal import fields, plain, shortened, show
from replydesk.decide.desk import Desk
from replydesk.records import DecidingWords, Decision, Evidence, NearExample, NearQuestion, Readings, TemplateMatch

_STYLES = {"send": "bold green", "draft": "bold yellow", "route": "bold cyan", "ignore": "bold dim"}
_CANDIDATES_SHOWN = 3


class DecisionView:
    """Whoever can run the command can read the desk's folder, so examples are shown by their text."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def show(self, decision: Decision, with_reply: bool = True) -> None:
        rows = fields()
        rows.add_row("Message", plain(shortened(decision.text, 300) or "(no text)", "bold"))
        team = decision.team and f"team {decision.team}{' (to be sorted)' * decision.needs_sorting}"
        urgency = "high priority" * (decision.priority == "high")
        facts = filter(None, [", ".join(decision.answers), team, decision.language, urgency])
        rows.add_row("Action", Text(" · ").join([plain(decision.action, _STYLES[decision.action]), *map(plain, facts)]))
        if decision.flags:
            rows.add_row("Screen", plain("\n".join(f"{each.title}: “{each.sentence}”" for each in decision.flags)))
        if decision.acts:
            rows.add_row("Acts", plain(", ".join(decision.acts)))
        for number, each in enumerate(decision.inquiries if len(decision.inquiries) > 1 else [], 1):
            answers = ", ".join(map("{} ({:.0%})".format, each.answers, each.scores)) or "no answer"
            rows.add_row(f"Inquiry {number}", plain(f"{shortened(each.trigger or each.text)} → {answers}"))
        if decision.attachments:
            files = (f"{each.name or each.type} ({each.size:,} bytes)" for each in decision.attachments)
            rows.add_row("Files", plain(", ".join(files)))
        rows.add_row("Why", plain("\n".join(decision.reasons)))
        for rank, candidate in enumerate(decision.candidates[:_CANDIDATES_SHOWN]):
            rows.add_row("" if rank else "Answers", plain(f"{candidate.score:6.1%}  {candidate.id}"))
            if rank < max(len(decision.answers), 1):
                lines = [self._describe(evidence, candidate.id) for evidence in candidate.evidence]
                rows.add_row("", Padding(plain("\n".join(lines), "dim"), (0, 0, 0, 8)))
        if decision.reply and with_reply:
            rows.add_row("Reply", Panel(plain(decision.reply), border_style="dim"))
        show(Group(rows, Text()))

    @cached_property
    def _example_texts(self) -> dict[tuple[str, str], str]:
        """By answer as well as id, since two tables may use the same ids."""
        examples = self._desk.examples.values()
        return {(answer, each.message.id): each.message.content for each in examples for answer in each.answers or ()}

    def _describe(self, evidence: Evidence, answer: str) -> str:
        match evidence:
            case DecidingWords():
                return f"words: {', '.join(evidence.words)}"
            case TemplateMatch():
                return f"template {evidence.number} matches “{shortened(' '.join(evidence.words))}”"
            case Readings():
                return f"read as: {', '.join(f'{written} → {meant}' for written, meant in evidence.words.items())}"
            case NearQuestion():
                return f"{evidence.similarity:.2f} like its question “{shortened(evidence.text)}”"
            case NearExample():
                text = self._example_texts.get((answer, evidence.id), evidence.id)
                return f"{evidence.similarity:.2f} like “{shortened(text)}”"
