"""Gathers what the learner, the retriever and the patterns say of a text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from replydesk.decide.knowledge import Knowledge
from replydesk.decide.weighing import Scales, conviction
from replydesk.faq.protocol import Query, Retriever
from replydesk.learn.protocol import Learner
from replydesk.playbook.rules import Findings
from replydesk.records import NONE, Candidate, NearExample
from replydesk.text.words import words

CANDIDATES = 5

# A person reads a draft, so the best answer is offered even when it is less likely than not.
_WORTH_A_DRAFT, _LIKELY = 0.3, 0.5
_SAME_TEXT, _MUCH_THE_SAME, _SURE, _NOISY = 0.98, 0.75, 0.95, 0.2


class Gathered(NamedTuple):
    findings: Findings
    candidates: list[Candidate]
    nearest_example: float
    """The similarity of the nearest one, whatever its label."""

    @property
    def is_learned(self) -> bool:
        """Whether this very text is among the examples."""
        return self.nearest_example >= _SAME_TEXT

    @property
    def is_routine(self) -> bool:
        """So like an example, and so sure, that a second matter has no room in it."""
        return self.nearest_example >= _MUCH_THE_SAME and any(each.score >= _SURE for each in self.candidates[:1])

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
        found = [rules.find(*query) for query in queries]
        learned = list(learned)
        wanted = [query for query, own in zip(queries, learned, strict=True) if retrieves or self._is_lost(query, own)]
        retrieved = dict(zip(wanted, self.retriever().rank(wanted, CANDIDATES), strict=True)) if wanted else {}
        for query, findings, by_learner in zip(queries, found, learned, strict=True):
            ranking = Scales(self.knowledge, by_learner).weigh(retrieved.get(query), findings.accepted)
            candidates = [each for each in ranking if each.id != NONE][:CANDIDATES]
            yield Gathered(findings, candidates, _nearest_example(by_learner))

    def _is_lost(self, query: Query, learned: list[Candidate]) -> bool:
        """However many examples it has, the learner cannot read "hw do i chng my bnk acct"."""
        if conviction(learned) == 1 or all(map(self.knowledge.has_only_examples, self.knowledge.playbook.answers)):
            return False
        vocabulary, said = self.knowledge.rules.vocabulary(query.language), words(query.text)
        return sum(word.isalpha() and not vocabulary.is_word(word) for word in said) > _NOISY * len(said)

    def _learned(self, queries: Sequence[Query], rivals: list[str]) -> Iterable[list[Candidate]]:
        answers, sizes = self.knowledge.playbook.answers, self.knowledge.answer_sizes
        if not (self.knowledge.lessons_taken and answers):
            return ([] for _ in queries)
        labels = {*rivals, *(id_ for id_, size in sizes.items() if size and id_ in answers)}
        return self.learner().rank([query.text for query in queries], labels, CANDIDATES + len(rivals))


def _nearest_example(ranking: list[Candidate]) -> float:
    evidence = (each for candidate in ranking for each in candidate.evidence)
    return max((each.similarity for each in evidence if isinstance(each, NearExample)), default=0)
