"""Weighs the evidence for each answer into one probability. docs/learning.md gives the reasons."""

import math
from collections.abc import Mapping

from replydesk.decide.knowledge import ENOUGH_EXAMPLES, Knowledge
from replydesk.records import NONE, Candidate, NearExample, NearQuestion, TemplateMatch

# Between these similarities, a labelled message goes from saying nothing about another to settling it.
_NEAR, _SAME = 0.6, 0.95
_OPPOSITION = 0.9
_DISPLACE = 1.0
# Unopposed, a template is right nine times in ten. It also multiplies the odds that the other evidence gives.
_TEMPLATE_ALONE, _TEMPLATE_ODDS = 0.77, math.e


class Scales:
    """For one message."""

    def __init__(self, knowledge: Knowledge, learned: list[Candidate]) -> None:
        self._knowledge, self._learned = knowledge, learned

    def weigh(self, retrieved: list[Candidate] | None, accepted: Mapping[str, TemplateMatch]) -> list[Candidate]:
        ranking = self._learned if retrieved is None else self._with_retrieved(retrieved)
        return self._with_templates(ranking, accepted) if accepted else ranking

    def _with_retrieved(self, retrieved: list[Candidate]) -> list[Candidate]:
        learned, found = ({each.id: each for each in ranking} for ranking in (self._learned, retrieved))
        shares = {id_: 1 if id_ == NONE else self._knowledge.learners_share(id_) for id_ in found | learned}
        blended = {}
        for id_, share in shares.items():
            by_learner, by_question = (each.get(id_, Candidate(id_, 0, [])) for each in (learned, found))
            # Only one entry is asked for, whatever a retriever's scores add up to.
            chance = (
                by_question.score
                if not retrieved or id_ == retrieved[0].id
                else min(by_question.score, 1 - retrieved[0].score)
            )
            opposed = max(
                (shares[each.id] * each.score for each in self._learned if each.id not in (id_, NONE)), default=0
            )
            say = share if share == 1 else max(share, self._precedent(id_))
            from_question = (1 - say) * _times_odds(chance, 1 - _OPPOSITION * opposed)
            evidence = [
                *by_question.evidence,
                *(
                    each
                    for each in by_learner.evidence
                    if not (by_question.evidence and isinstance(each, NearQuestion))
                ),
            ]
            blended[id_] = say * by_learner.score, from_question, evidence
        ranking = []
        for id_, (from_learner, from_question, evidence) in blended.items():
            taken = max((each[1] for other, each in blended.items() if other != id_), default=0)
            ranking.append(Candidate(id_, round(from_learner * (1 - _DISPLACE * taken) + from_question, 6), evidence))
        return _ranked(ranking)

    def _with_templates(self, ranking: list[Candidate], accepted: Mapping[str, TemplateMatch]) -> list[Candidate]:
        """The learner can overrule a template as far as it has examples of that answer, or of this very text."""
        rivals, known = [each for each in ranking if each.id not in accepted], {each.id: each for each in ranking}
        opposition = max((each.score for each in self._learned if each.id not in accepted), default=0)
        raised, gain = [], 0.0
        for id_, match in accepted.items():
            before, size = known.get(id_, Candidate(id_, 0, [])), self._knowledge.answer_sizes[id_]
            doubt = max(self._precedent(id_, against=True) ** 2, opposition * size / (size + ENOUGH_EXAMPLES))
            chance = _times_odds(max(before.score, _TEMPLATE_ALONE * (1 - doubt)), _TEMPLATE_ODDS)
            gain = max(gain, chance - before.score)
            raised.append(Candidate(id_, round(chance, 6), [match, *before.evidence]))
        return _ranked(
            raised + [Candidate(each.id, round(each.score * (1 - gain), 6), each.evidence) for each in rivals]
        )

    def _precedent(self, answer: str, against: bool = False) -> float:
        """From 0 to 1: how like this one a message is that somebody labelled while the answer was on offer."""
        candidates = (each for each in self._learned if not (against and each.id == answer))
        examples = (each for candidate in candidates for each in candidate.evidence if isinstance(each, NearExample))
        nearest = max((each.similarity for each in examples if self._knowledge.is_newer(each.id, answer)), default=0)
        return min(max(nearest - _NEAR, 0) / (_SAME - _NEAR), 1)


def _times_odds(chance: float, factor: float) -> float:
    return factor * chance / (factor * chance + 1 - chance)


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: -each.score)
