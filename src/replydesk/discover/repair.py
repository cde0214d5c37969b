"""Proposes the small edits of existing templates that do the most good on the examples."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from replydesk.discover.proposals import Proposal, Proposals, Revision, applied, placed
from replydesk.discover.sample import Sample, chosen_answers
from replydesk.discover.suggestions import LEAST_MESSAGES, Suggester
from replydesk.playbook.model import Template
from replydesk.playbook.rules import Rules
from replydesk.progress import track
from replydesk.records import Example

_MOST_EDITS = 8
_PENALTY = 4
_FPENALTY = 2
_LEAST = 2


def repair(rules: Rules, examples: Sequence[Example], answers: Collection[str] = ()) -> Proposals:
    ids = [id_ for id_ in chosen_answers(rules, answers) if rules.playbook.answers[id_].templates]
    sample = Sample(rules, examples)
    proposals = [each for id_ in track(ids, "Repairing templates") for each in _repairs(Revision(sample, id_))]
    return applied(rules.playbook, proposals)


def _repairs(revision: Revision) -> Iterator[Proposal]:
    suggester = Suggester(revision)
    for _ in range(_MOST_EDITS):
        options = [
            (worth, number, edit)
            for number, template in enumerate(revision.templates, 1)
            for edit in (*suggester.widening(template), *suggester.narrowing(template))
            if (worth := _worth(revision, number, edit.of(template))) >= _LEAST
            and _keeps_its_tests(revision.sample, template, edit.of(template))
        ]
        if not options:
            return
        _, number, edit = max(options, key=lambda option: (option[0], -_growth(revision, *option[1:])))
        yield revision.apply(number, edit.of(revision.templates[number - 1]), edit.change)


def _growth(revision, number, edit) -> int:
    return len(edit.required + edit.forbidden) - sum(map(len, revision.templates[number - 1].patterns))


def _worth(revision: Revision, number: int, template: Template) -> float:
    after = revision.sample.accepted(*placed(revision.templates, number, template))
    changed = after != revision.accepted
    better = np.count_nonzero(changed & (after == revision.right))
    worse = np.count_nonzero(changed) - better
    if better < LEAST_MESSAGES:
        return 0
    return better - worse * (_PENALTY if (after & changed).any() else _FPENALTY)


def _keeps_its_tests(sample: Sample, old: Template, new: Template) -> bool:
    """One that fails already may go on failing."""
    tests = [(text, True) for text in old.should_match] + [(text, False) for text in old.should_not_match]
    return all(sample.accepts(new, text) in (wanted, sample.accepts(old, text)) for text, wanted in tests)
