"""The edits that a template's near misses and wrong acceptances suggest."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from replydesk.discover import edits
from replydesk.discover.edits import Edit
from replydesk.discover.proposals import Revision
from replydesk.discover.terms import common_terms, is_typical
from replydesk.patterns import Matcher, Scan, Step
from replydesk.patterns.misses import Miss, nearest_miss
from replydesk.playbook.model import Template

LEAST_MESSAGES = 2
"""An edit for the sake of one message merely memorises it."""
_MOST_MISSES, _MOST_TRIED = 100, 100


class Suggester:
    def __init__(self, revision: Revision) -> None:
        self._revision, self._sample = revision, revision.sample
        terms = common_terms(self._sample.wording, revision.right)
        self._synonyms = {str(t) for t in terms if not t.words[1:] and is_typical(self._sample, t, revision.right)}

    def widening(self, template: Template) -> list[Edit]:
        revision, sample = self._revision, self._sample
        missed = np.flatnonzero(revision.right & ~revision.accepted & ~sample.matching(template.required)).tolist()
        matcher = Matcher([template.required], sample.linker, sample.rules.vocabulary)
        votes = Counter[Edit]()
        for text in missed[:: len(missed) // _MOST_MISSES + 1]:
            scan = matcher.scan(sample.examples[text].message.content, sample.languages[text])
            votes.update(self._mending(template, scan, text))
        return [edit for edit, count in votes.most_common(_MOST_TRIED) if count >= LEAST_MESSAGES]

    def narrowing(self, template: Template) -> list[Edit]:
        sample, right = self._sample, self._revision.right
        wrong = sample.accepted(template) & ~right
        terms = (term for term in common_terms(sample.wording, wrong) if is_typical(sample, term, ~right))
        return [edit for term in terms for edit in edits.forbidding(template, term)]

    def _mending(self, template: Template, scan: Scan, text: int) -> Iterator[Edit]:
        miss = nearest_miss(scan, template.required)
        places = [word for sentence in self._sample.wording.sentences[text] for word in (*sentence, "")]
        # A word that another part of the pattern matches would make the two parts one.
        used = {places[position] for position in miss.positions}
        for step in _lacking(scan, template, miss):
            for word in sorted(self._synonyms.intersection(places) - used):
                yield from edits.synonym(template, step, word)
        if len(miss.faults) == 1 and (mend := _MENDS.get(miss.faults[0].kind)):
            yield from mend(template, miss.faults[0])


_MENDS = {"gap": edits.wider_gaps, "order": edits.other_orders}


def _lacking(scan: Scan, template: Template, miss: Miss) -> list[Step]:
    """The steps at which one more word could be enough: a part of a phrase, or a whole choice beside others."""
    steps = scan.linker.link(template.required)
    whole = [step for step in steps if not scan.positions.paragraphs([step])]
    parts = [fault.step for fault in miss.faults if fault.kind == "lacking" and fault.run]
    return parts * (len(miss.faults) == 1) + whole * (len(whole) == 1 < len(steps))
