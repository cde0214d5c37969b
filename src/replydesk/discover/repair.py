"""Proposes the small edits of existing templates that do the most good on the examples."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from replydesk.discover.proposals import Proposal, Proposals, Revision, applied, placed
from replydesk.discover.sample import Sample, chosen_answers
from replydesk.discover.suggestions import LEAST_MESSAGES, Suggester
from replydesk.discover.unrelated import MOST_SHARE
from replydesk.playbook.model import Template
from replydesk.playbook.rules import Rules
from replydesk.progress import track
from replydesk.records import Example

_MOST_EDITS = 8
_LEAST_PENALTY, _MOST_PENALTY = 3, 19
_MOST_GROWTH = 1.1
"""Lets a broad template gain a rare synonym, but not another common word."""


class _Option(NamedTuple):
    worth: float
    growth: int
    number: int
    template: Template
    change: str


def repair(rules: Rules, examples: Sequence[Example], answers: Collection[str] = ()) -> Proposals:
    ids = [id_ for id_ in chosen_answers(rules, answers) if rules.playbook.answers[id_].templates]
    sample = Sample(rules, examples)
    proposals = [each for id_ in track(ids, "Repairing templates") for each in _repairs(Revision(sample, id_))]
    return applied(rules.playbook, proposals)


def _repairs(revision: Revision) -> Iterator[Proposal]:
    suggester = Suggester(revision)
    for _ in range(_MOST_EDITS):
        best = max(_options(revision, suggester), key=lambda each: (each.worth, -each.growth), default=None)
        if not best:
            return
        yield revision.apply(best.number, best.template, best.change)


def _options(revision: Revision, suggester: Suggester) -> Iterator[_Option]:
    for number, old in enumerate(revision.templates, 1):
        for edit in (*suggester.widening(old), *suggester.narrowing(old)):
            worth = _worth(revision, number, new := edit.of(old))
            is_useful = worth >= LEAST_MESSAGES
            if is_useful and _stays_narrow(revision, old, new) and _keeps_its_tests(revision.sample, old, new):
                growth = len("".join(new.patterns)) - len("".join(old.patterns))
                yield _Option(worth, growth, number, new, edit.change)


def _worth(revision: Revision, number: int, template: Template) -> float:
    """The examples that are put right, less those that are put wrong."""
    right, before = revision.right, revision.accepted
    after = revision.sample.accepted(*placed(revision.templates, number, template))
    # A wrong acceptance weighs as many right ones as the answer has for each now, so its precision is kept.
    odds = np.count_nonzero(before & right) / (np.count_nonzero(before & ~right) or 1)
    penalty = np.clip(odds, _LEAST_PENALTY, _MOST_PENALTY)
    return float(np.where(right, 1, -penalty)[after & ~before].sum() - np.where(right, 1, -1)[before & ~after].sum())


def _stays_narrow(revision: Revision, old: Template, new: Template) -> bool:
    """One that is too broad already may still be mended, if that makes it hardly any broader."""
    before, after = (revision.unrelated.share(each.required) for each in (old, new))
    return after <= max(MOST_SHARE, _MOST_GROWTH * before)


def _keeps_its_tests(sample: Sample, old: Template, new: Template) -> bool:
    """One that fails already may go on failing."""
    tests = [(text, True) for text in old.should_match] + [(text, False) for text in old.should_not_match]
    return all(sample.accepts(new, text) in (wanted, sample.accepts(old, text)) for text, wanted in tests)
