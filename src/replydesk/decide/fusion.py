"""Joins what the learner, the retriever and the templates say of one text into a probability for each answer."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from replydesk.decide.knowledge import ENOUGH_EXAMPLES, Knowledge
from replydesk.learn.weights import logit, probability
from replydesk.records import NONE, Candidate, Evidence, NearExample, NearQuestion, TemplateMatch

# A correction must count at once. Between these similarities it goes from no say on another text to all of it.
_NEAR, _SAME = 0.6, 0.92
# The learner gives its best label less than this only where it knows few of the words, as in a noisy text.
_CONVINCED = 0.4
# No text of ours can tell how good an admin's template is. The manual asks for nine right in ten.
_TEMPLATE_PRECISION = 0.9


class Joint(NamedTuple):
    """The features of an answer that has some examples, but too few for the learner to judge it alone."""

    bias: float
    retrieved: float
    learned: float
    log_examples: float
    retrieved_by_examples: float
    learned_by_examples: float
    retrieved_rival: float
    learned_rival: float


class Fusion:
    """For one text. `retrieved` is None where the retriever was not asked."""

    def __init__(self, knowledge: Knowledge, learned: list[Candidate], retrieved: list[Candidate] | None) -> None:
        self._knowledge, self._is_learners = knowledge, retrieved is None
        self.answer_count = len(knowledge.playbook.answers)
        self._learned = {each.id: each for each in learned}
        self._retrieved = {each.id: each for each in _as_rivals(retrieved or [])}
        self.conviction = conviction(learned)
        self.shares = {id_: self._learners_share(id_) for id_ in self._retrieved | self._learned}
        """By label: how far the learner's own probability stands."""

    def ranking(self, accepted: Mapping[str, TemplateMatch]) -> list[Candidate]:
        ranking = list(self._learned.values()) if self._is_learners else _ranked(list(map(self._joined, self.shares)))
        return self._with_templates(ranking, accepted) if accepted else ranking

    def features(self, id_: str) -> Joint:
        retrieved, learned = (logit(_score(each, id_)) for each in (self._retrieved, self._learned))
        log_examples = math.log(min(self._knowledge.answer_sizes[id_], ENOUGH_EXAMPLES))
        return Joint(
            bias=1,
            retrieved=retrieved,
            learned=learned,
            log_examples=log_examples,
            retrieved_by_examples=retrieved * log_examples,
            learned_by_examples=learned * log_examples,
            retrieved_rival=max((each.score for each in self._retrieved.values() if each.id != id_), default=0),
            learned_rival=max((each.score for each in self._learned.values() if each.id not in (id_, NONE)), default=0),
        )

    def _joined(self, id_: str) -> Candidate:
        """The learner cannot have weighed an answer without examples, so it yields to the retriever's word for one."""
        sizes, share = self._knowledge.answer_sizes, self.shares[id_]
        unlearned = (each for each in self._retrieved.values() if not sizes[each.id])
        taken = max(((1 - self.shares[each.id]) * each.score for each in unlearned if each.id != id_), default=0)
        joint = probability("joint", self.features(id_)) if sizes[id_] else _score(self._retrieved, id_)
        score = share * _score(self._learned, id_) * (1 - taken) + (1 - share) * joint
        return Candidate(id_, round(score, 6), _evidence(self._retrieved.get(id_), self._learned.get(id_)))

    def _learners_share(self, id_: str) -> float:
        if self._is_learners or id_ == NONE or self._knowledge.has_only_examples(id_):
            return 1
        return max(self._knowledge.learners_share(id_) * self.conviction, self._precedent(id_))

    def _with_templates(self, ranking: list[Candidate], accepted: Mapping[str, TemplateMatch]) -> list[Candidate]:
        """The learner can overrule a template as far as it has examples of that answer, or of this very text."""
        rivals, known = [each for each in ranking if each.id not in accepted], {each.id: each for each in ranking}
        opposition = max((each.score for each in self._learned.values() if each.id not in accepted), default=0)
        raised, gain = [], 0.0
        for id_, match in accepted.items():
            before, size = known.get(id_, Candidate(id_, 0, [])), self._knowledge.answer_sizes[id_]
            doubt = max(self._precedent(id_, against=True) ** 2, opposition * size / (size + ENOUGH_EXAMPLES))
            added = (1 - before.score) * _TEMPLATE_PRECISION * (1 - doubt)
            gain = max(gain, added)
            raised.append(Candidate(id_, round(before.score + added, 6), [match, *before.evidence]))
        return _ranked(raised + [replace(each, score=round(each.score * (1 - gain), 6)) for each in rivals])

    def _precedent(self, answer: str, against: bool = False) -> float:
        """From 0 to 1: how like this one a message is that somebody labelled while the answer was on offer."""
        candidates = (each for each in self._learned.values() if not (against and each.id == answer))
        examples = (each for candidate in candidates for each in candidate.evidence if isinstance(each, NearExample))
        return nearness(
            max((each.similarity for each in examples if self._knowledge.is_newer(each.id, answer)), default=0)
        )


def nearness(similarity: float) -> float:
    """How much an example of this similarity settles, from 0 to 1."""
    return min(max(similarity - _NEAR, 0) / (_SAME - _NEAR), 1)


def conviction(learned: list[Candidate]) -> float:
    """Below 1 where the learner makes little of a text. It then leaves more to the retriever."""
    return min(max((each.score for each in learned), default=0) / _CONVINCED, 1)


def _score(candidates: Mapping[str, Candidate], id_: str) -> float:
    return candidates[id_].score if id_ in candidates else 0


def _as_rivals(retrieved: list[Candidate]) -> list[Candidate]:
    """Only one entry is asked for, whatever a retriever's scores add up to."""
    rest = [replace(each, score=min(each.score, 1 - retrieved[0].score)) for each in retrieved[1:]]
    return retrieved[:1] + rest


def _evidence(found: Candidate | None, learned: Candidate | None) -> list[Evidence]:
    by_question, by_examples = (each.evidence if each else [] for each in (found, learned))
    return by_question + [each for each in by_examples if not (found and isinstance(each, NearQuestion))]


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: -each.score)
