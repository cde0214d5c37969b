"""Proposed templates, each with what it changes on the examples."""

from functools import cached_property
from typing import NamedTuple

from replydesk.discover.sample import Sample
from replydesk.discover.terms import Term, common_terms, typical
from replydesk.discover.unrelated import Unrelated
from replydesk.playbook.model import Playbook, Template
from replydesk.records import Example


class Proposal(NamedTuple):
    answer: str
    number: int
    """Of the template in the answer, from 1."""
    template: Template
    change: str
    """For a person."""
    gained: tuple[Example, ...]
    """Now rightly accepted, and were not."""
    lost: tuple[Example, ...]
    """Were rightly accepted, and no longer are."""
    wrongly_gained: tuple[Example, ...]
    wrongly_lost: tuple[Example, ...]
    """Wrong acceptances that go away."""


class Proposals(NamedTuple):
    playbook: Playbook
    """With all the proposals applied."""
    proposals: list[Proposal]
    """Each is measured on top of those before it."""


class Revision:
    """One answer's templates, as the proposals so far leave them."""

    def __init__(self, sample: Sample, answer: str) -> None:
        self.sample, self.answer = sample, answer
        self.templates = sample.rules.playbook.answers[answer].templates
        self.right, self.accepted = sample.labelled(answer), sample.accepted(*self.templates)

    @cached_property
    def terms(self) -> list[Term]:
        """Those that are typical of the answer."""
        return typical(self.sample, common_terms(self.sample, self.right), self.right)

    @cached_property
    def unrelated(self) -> Unrelated:
        return Unrelated(self.sample, self.terms)

    def apply(self, number: int, template: Template, change: str) -> Proposal:
        before, self.templates = self.accepted, placed(self.templates, number, template)
        self.accepted = self.sample.accepted(*self.templates)
        come, gone = self.accepted & ~before, before & ~self.accepted
        effects = (self.sample.pick(moved & kind) for kind in (self.right, ~self.right) for moved in (come, gone))
        return Proposal(self.answer, number, template, change, *effects)


def placed(templates: tuple[Template, ...], number: int, template: Template) -> tuple[Template, ...]:
    """The number after the last adds a template."""
    return (*templates[: number - 1], template, *templates[number:])


def applied(playbook: Playbook, proposals: list[Proposal]) -> Proposals:
    answers = dict(playbook.answers)
    for each in proposals:
        templates = placed(answers[each.answer].templates, each.number, each.template)
        answers[each.answer] = answers[each.answer].model_copy(update={"templates": templates})
    return Proposals(playbook.with_answers(answers), proposals)
