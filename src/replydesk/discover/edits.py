"""Small edits of a template. They splice its text, so the writer's layout stays."""

from collections.abc import Iterator
from typing import NamedTuple

from replydesk.discover.terms import Term
from replydesk.patterns import Step
from replydesk.patterns.misses import Fault
from replydesk.patterns.steps import Run
from replydesk.patterns.syntax import Choice, Concept, Phrase, parse, written_gap
from replydesk.playbook.model import Template

_WIDEST_GAP = 8


class Edit(NamedTuple):
    change: str
    required: str
    forbidden: str

    def of(self, template: Template) -> Template:
        return template.model_copy(update={"required": self.required, "forbidden": self.forbidden})


def synonym(template: Template, step: Step, word: str) -> Iterator[Edit]:
    if _is_own(template, step):
        end = step.source.end
        yield _spliced(template, end, end, f" {word}", f"add “{word}” beside {_shortly(step)}")


def wider_gaps(template: Template, fault: Fault) -> Iterator[Edit]:
    """All that would do, since one may also suit messages that need more."""
    if _is_own(template, fault.step):
        start, end = fault.run[fault.place - 1][1].source.end, fault.step.source.start
        between = template.required[start:end]
        for gap in range(fault.distance, _WIDEST_GAP + 1):
            wider = between.replace(between.strip(), " " * between.startswith(";") + ":" * gap)
            yield _spliced(template, start, end, wider, f"widen the gap before {_shortly(fault.step)} to {gap}")


def other_orders(template: Template, fault: Fault) -> Iterator[Edit]:
    """The phrase again, with the misplaced step before the one that it follows."""
    if _is_own(template, fault.step):
        steps, place = [step for _, step in fault.run], fault.place
        steps[place - 1 : place + 1] = first, second = steps[place], steps[place - 1]
        end = template.required.index("]", fault.run[-1][1].source.end) + 1
        change = f"allow the other order of {_shortly(second)} and {_shortly(first)}"
        gaps = [gap for gap, _ in fault.run]
        needed = max(fault.before[-1] - fault.found[-1] - 1, 0)
        for gap in dict.fromkeys([gaps[place], *range(needed, _WIDEST_GAP + 1)]):
            run = tuple(zip((*gaps[:place], gap, *gaps[place + 1 :]), steps, strict=True))
            yield _spliced(template, end, end, f" {_written(run)}", change)


def forbidding(template: Template, term: Term) -> Iterator[Edit]:
    # After several choices, a term would be an alternative to the last one only.
    if not template.forbidden or len(parse(template.forbidden)) == 1:
        yield Edit(f"forbid {term}", template.required, f"{template.forbidden} {term}".lstrip())


def _is_own(template: Template, step: Step) -> bool:
    """Not so for a step within a concept, or for a part of what is written as one word, such as e-mail."""
    return step.pattern == template.required and step.source in _written_choices(parse(step.pattern))


def _written_choices(choices: tuple[Choice, ...]) -> Iterator[Choice]:
    for choice in choices:
        yield choice
        for item in choice.items:
            if isinstance(item, Phrase) and not item.is_one_word:
                yield from _written_choices(item.parts)


def _spliced(template: Template, start: int, end: int, text: str, change: str) -> Edit:
    return Edit(change, template.required[:start] + text + template.required[end:], template.forbidden)


def _written(run: Run) -> str:
    return f"[{run[0][1]}{''.join(f'{written_gap(gap)}{step}' for gap, step in run[1:])}]"


def _shortly(step: Step) -> str:
    """Its first alternative."""
    match step.source.items[0]:
        case Concept(name):
            return f"${name}"
        case Phrase(parts, _, is_one_word):
            end = parts[-1].end if is_one_word else step.pattern.index("]", parts[-1].end) + 1
            return " ".join(step.pattern[step.source.start : end].split())
        case word:
            return str(word)
