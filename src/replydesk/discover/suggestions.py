"""The edits that a template's near misses and wrong acceptances suggest."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from replydesk.discover import edits
from replydesk.discover.edits import Edit
from replydesk.discover.proposals import Revision
from replydesk.discover.terms import at_most, common_terms, typical
from replydesk.patterns import Matcher, Scan, Step
from replydesk.patterns.misses import Miss, nearest_miss
from replydesk.playbook.model import Template

LEAST_MESSAGES = 2
"""An edit for the sake of one message merely memorises it."""
_MOST_MISSES, _MOST_TRIED = 100, 100
_MENDS = {"gap": edits.wider_gaps, "order": edits.other_orders}


class Suggester:
    def __init__(self, revision: Revision) -> None:
        self._revision, self._sample = revision, revision.sample
        self._synonyms = {str(term) for term in revision.terms if not term.words[1:]}

    def widening(self, template: Template) -> list[Edit]:
        revision, sample = self._revision, self._sample
        missed = revision.right & ~revision.accepted & ~sample.matching(template.required)
        matcher = Matcher([template.required], sample.linker, sample.rules.vocabulary)
        votes = Counter[Edit]()
        for text in at_most(_MOST_MISSES, np.flatnonzero(missed).tolist()):
            scan = matcher.scan(sample.examples[text].message.content, sample.languages[text])
            votes.update(self._mending(template, scan, text))
        return [edit for edit, count in votes.most_common(_MOST_TRIED) if count >= LEAST_MESSAGES]

    def narrowing(self, template: Template) -> list[Edit]:
        sample, wrong = self._sample, ~self._revision.right
        terms = typical(sample, common_terms(sample, sample.accepted(template) & wrong), wrong)
        return [edit for term in terms for edit in edits.forbidding(template, term)]

    def _mending(self, template: Template, scan: Scan, text: int) -> Iterator[Edit]:
        miss = nearest_miss(scan, template.required)
        by_position = [word for sentence in self._sample.wording.sentences[text] for word in (*sentence, "")]
        # A word that another part of the pattern matches would make the two parts one.
        words = self._synonyms.intersection(by_position) - {by_position[position] for position in miss.positions}
        for step in _lacking(scan, template, miss):
            for word in sorted(words):
                yield from edits.synonym(template, step, word)
        if len(miss.faults) == 1 and (mend := _MENDS.get(miss.faults[0].kind)):
            yield from mend(template, miss.faults[0])


def _lacking(scan: Scan, template: Template, miss: Miss) -> Iterator[Step]:
    """The steps at which one more word could be enough: a part of a phrase, or a whole choice beside others."""
    if len(miss.faults) == 1 and miss.faults[0].kind == "lacking" and miss.faults[0].run:
        yield miss.faults[0].step
    choices = scan.linker.link(template.required)
    unmatched = [step for step in choices if not scan.positions.paragraphs([step])]
    if len(unmatched) == 1 < len(choices):
        yield unmatched[0]
