"""Gathers the evidence for each answer, and weighs it into one probability."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from replydesk.decide.knowledge import Knowledge
from replydesk.learn.protocol import Learner
from replydesk.playbook.rules import Findings
from replydesk.records import NONE, Candidate, NearExample, TemplateMatch

CANDIDATES = 5

_SAME_TEXT = 0.98
_EXAMPLES_FOR_HALF_TRUST = 20
# Unopposed, a template is right nine times in ten. It also multiplies the odds that the other evidence gives.
_TEMPLATE_ALONE, _TEMPLATE_ODDS = 0.77, math.e


class Gathered(NamedTuple):
    language: str | None
    findings: Findings
    candidates: list[Candidate]


def gather(texts: Sequence[str], knowledge: Knowledge, learner: Learner | None) -> Iterator[Gathered]:
    rules, answers = knowledge.rules, knowledge.playbook.answers
    labels = {NONE, *answers} if rules.has_templates else answers
    rankings: Iterable[list[Candidate]] = ([] for _ in texts)
    if learner:
        rankings = learner.rank(texts, labels, CANDIDATES + rules.has_templates)
    for text, ranking in zip(texts, rankings, strict=True):
        language = rules.language_of(text)
        findings = rules.find(text, language)
        if findings.accepted:
            ranking = _with_templates(ranking, findings.accepted, knowledge.answer_sizes)
        yield Gathered(language, findings, [each for each in ranking if each.id != NONE][:CANDIDATES])


def is_learned(candidate: Candidate) -> bool:
    """Whether this very text is among the candidate's examples."""
    return any(isinstance(each, NearExample) and each.similarity >= _SAME_TEXT for each in candidate.evidence)


def _with_templates(
    ranking: list[Candidate], accepted: Mapping[str, TemplateMatch], sizes: Mapping[str, int]
) -> list[Candidate]:
    """The learner can overrule a template as far as it has examples of that answer, or of this very text."""
    rivals = [each for each in ranking if each.id not in accepted]
    opposition, known = max((each.score for each in rivals), default=0), {each.id: each for each in ranking}
    is_settled = any(map(is_learned, ranking))
    raised, gain = [], 0.0
    for id_, match in accepted.items():
        learned = known.get(id_, Candidate(id_, 0, []))
        trust = sizes[id_] / (sizes[id_] + _EXAMPLES_FOR_HALF_TRUST)
        least = 0 if is_settled and not is_learned(learned) else _TEMPLATE_ALONE * (1 - trust * opposition)
        chance = max(learned.score, least)
        chance = _TEMPLATE_ODDS * chance / (_TEMPLATE_ODDS * chance + 1 - chance)
        gain = max(gain, chance - learned.score)
        raised.append(Candidate(id_, round(chance, 6), [match, *learned.evidence]))
    lowered = [Candidate(each.id, round(each.score * (1 - gain), 6), each.evidence) for each in rivals]
    return sorted(raised + lowered, key=lambda each: -each.score)
