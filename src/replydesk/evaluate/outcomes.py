"""What a desk, or its templates alone, make of labelled messages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from replydesk.decide.desk import Desk
from replydesk.playbook.rules import Rules
from replydesk.records import Candidate, Example, Message


class Outcome(NamedTuple):
    message: Message
    truth: tuple[str, ...]
    given: list[str]
    candidates: list[Candidate]


def of_desk(desk: Desk, examples: Sequence[Example]) -> Iterator[Outcome]:
    decisions = desk.decide_all((each.message for each in examples), screened=False)
    for decision, each in zip(decisions, examples, strict=True):
        yield Outcome(each.message, each.answers or (), decision.answers, decision.candidates)


def of_templates(rules: Rules, examples: Sequence[Example]) -> Iterator[Outcome]:
    for each in examples:
        accepted = rules.find(each.message.content, rules.language_of(each.message.content)).accepted
        candidates = [Candidate(id_, 1, [match]) for id_, match in accepted.items()]
        yield Outcome(each.message, each.answers or (), list(accepted), candidates)
