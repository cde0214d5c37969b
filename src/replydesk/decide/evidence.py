"""Gathers what the learner, the retriever and the patterns say of a text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from replydesk.decide.knowledge import Knowledge
from replydesk.decide.weighing import Scales
from replydesk.faq.protocol import Query, Retriever
from replydesk.learn.protocol import Learner
from replydesk.playbook.rules import Findings
from replydesk.records import NONE, Candidate, NearExample

CANDIDATES = 5

# A person reads a draft, so the best answer is offered even when it is less likely than not.
_WORTH_A_DRAFT, _LIKELY = 0.3, 0.5
_SAME_TEXT = 0.98


class Gathered(NamedTuple):
    findings: Findings
    candidates: list[Candidate]
    is_learned: bool
    """Whether this very text is among the examples."""

    @property
    def chosen(self) -> list[Candidate]:
        return [each for n, each in enumerate(self.candidates) if each.score >= (_LIKELY if n else _WORTH_A_DRAFT)]

    @property
    def certainty(self) -> float:
        """That each answer chosen is right, and none is missing."""
        chosen = self.chosen
        return min([*(each.score for each in chosen), *(1 - each.score for each in self.candidates[len(chosen) :]), 1])


class Witnesses(NamedTuple):
    """The learner and the retriever are only fetched if they have a say."""

    knowledge: Knowledge
    learner: Callable[[], Learner]
    retriever: Callable[[], Retriever]

    def hear(self, queries: Sequence[Query]) -> Iterator[Gathered]:
        rules, retrieves = self.knowledge.rules, self.knowledge.needs_retrieval()
        # `none` is a rival only to other evidence.
        learned = self._learned(queries, [NONE] if retrieves or rules.has_templates else [])
        retrieved = list(self.retriever().rank(queries, CANDIDATES)) if retrieves else [None] * len(queries)
        found = (rules.find(*query) for query in queries)
        for findings, by_learner, by_retriever in zip(found, learned, retrieved, strict=True):
            ranking = Scales(self.knowledge, by_learner).weigh(by_retriever, findings.accepted)
            yield Gathered(
                findings, [each for each in ranking if each.id != NONE][:CANDIDATES], _is_learned(by_learner)
            )

    def _learned(self, queries: Sequence[Query], rivals: list[str]) -> Iterable[list[Candidate]]:
        answers, sizes = self.knowledge.playbook.answers, self.knowledge.answer_sizes
        if not (self.knowledge.lessons_taken and answers):
            return ([] for _ in queries)
        labels = {*rivals, *(id_ for id_, size in sizes.items() if size and id_ in answers)}
        return self.learner().rank([query.text for query in queries], labels, CANDIDATES + len(rivals))


def _is_learned(ranking: list[Candidate]) -> bool:
    evidence = (each for candidate in ranking for each in candidate.evidence)
    return any(isinstance(each, NearExample) and each.similarity >= _SAME_TEXT for each in evidence)
