"""Weighs the evidence for each answer into one probability. docs/learning.md gives the reasons."""

import math
from collections.abc import Mapping
from dataclasses import replace

from replydesk.decide.knowledge import ENOUGH_EXAMPLES, Knowledge
from replydesk.records import NONE, Candidate, Evidence, NearExample, NearQuestion, TemplateMatch

# Between these similarities, a labelled message goes from saying nothing about another to settling it.
_NEAR, _SAME = 0.6, 0.92
_CONVINCED = 0.4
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
        """What an entry gains by its question, the learner's other answers lose."""
        learned, found = ({each.id: each for each in ranking} for ranking in (self._learned, _as_rivals(retrieved)))
        says = {id_: self._learners_say(id_) for id_ in found | learned}
        by_question = {id_: (1 - says[id_]) * each.score for id_, each in found.items()}
        ranking = []
        for id_, say in says.items():
            taken = max((chance for other, chance in by_question.items() if other != id_), default=0)
            by_examples = say * learned[id_].score * (1 - taken) if id_ in learned else 0
            evidence = _joined(found.get(id_), learned.get(id_))
            ranking.append(Candidate(id_, round(by_examples + by_question.get(id_, 0), 6), evidence))
        return _ranked(ranking)

    def _learners_say(self, id_: str) -> float:
        if id_ == NONE or self._knowledge.has_only_examples(id_):
            return 1
        return max(self._knowledge.learners_share(id_) * conviction(self._learned), self._precedent(id_))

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
        return _ranked(raised + [replace(each, score=round(each.score * (1 - gain), 6)) for each in rivals])

    def _precedent(self, answer: str, against: bool = False) -> float:
        """From 0 to 1: how like this one a message is that somebody labelled while the answer was on offer."""
        candidates = (each for each in self._learned if not (against and each.id == answer))
        examples = (each for candidate in candidates for each in candidate.evidence if isinstance(each, NearExample))
        nearest = max((each.similarity for each in examples if self._knowledge.is_newer(each.id, answer)), default=0)
        return min(max(nearest - _NEAR, 0) / (_SAME - _NEAR), 1)


def conviction(learned: list[Candidate]) -> float:
    """Below 1 where the learner makes little of a text, as of a noisy one. It then leaves more to the retriever."""
    return min(max((each.score for each in learned), default=0) / _CONVINCED, 1)


def _as_rivals(retrieved: list[Candidate]) -> list[Candidate]:
    """Only one entry is asked for, whatever a retriever's scores add up to."""
    rest = [replace(each, score=min(each.score, 1 - retrieved[0].score)) for each in retrieved[1:]]
    return retrieved[:1] + rest


def _joined(found: Candidate | None, learned: Candidate | None) -> list[Evidence]:
    by_question, by_examples = (each.evidence if each else [] for each in (found, learned))
    return by_question + [each for each in by_examples if not (found and isinstance(each, NearQuestion))]


def _times_odds(chance: float, factor: float) -> float:
    return factor * chance / (factor * chance + 1 - chance)


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: -each.score)
