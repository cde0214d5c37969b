"""Gathers what the learner, the retriever and the patterns say of a text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from replydesk.decide.fusion import Fusion, conviction
from replydesk.decide.knowledge import Knowledge
from replydesk.faq.protocol import Query, Retriever
from replydesk.learn.protocol import Learner
from replydesk.playbook.rules import Findings
from replydesk.records import NONE, Candidate, NearExample
from replydesk.text.words import words

CANDIDATES = 5

_SAME_TEXT = 0.98  # Under 1, for rounding and punctuation.
_NOISY = 0.2  # Names and typing errors leave fewer of a clean text's words out of the dictionary.


class Gathered(NamedTuple):
    findings: Findings
    candidates: list[Candidate]
    nearest_example: float
    """The similarity of the nearest one, whatever its label."""
    fusion: Fusion

    @property
    def is_learned(self) -> bool:
        """Whether this very text is among the examples."""
        return self.nearest_example >= _SAME_TEXT

    def score(self, id_: str) -> float:
        return next((each.score for each in self.candidates if each.id == id_), 0)

    def experience(self, id_: str) -> float:
        """From 0 to 1: how far an answer's score rests on the desk's own examples and templates."""
        return 1 if id_ in self.findings.accepted or self.is_learned else self.fusion.shares.get(id_, 0)


class Witnesses(NamedTuple):
    """The learner and the retriever are only fetched if they have a say."""

    knowledge: Knowledge
    learner: Callable[[], Learner]
    retriever: Callable[[], Retriever]
    encoding: Callable[[Sequence[str]], AbstractContextManager[None]]
    """Within it, the two share one pass of the encoder over each of these texts."""

    def hear(self, queries: Sequence[Query], findings: Sequence[Findings]) -> list[Gathered]:
        with self.encoding([each.text for each in queries]):
            return list(self._hear(queries, findings))

    def _hear(self, queries: Sequence[Query], findings: Sequence[Findings]) -> Iterator[Gathered]:
        rules, retrieves = self.knowledge.rules, self.knowledge.needs_retrieval()
        # `none` is a rival only to other evidence.
        learned = list(self._learned(queries, [NONE] if retrieves or rules.has_templates else []))
        wanted = [query for query, own in zip(queries, learned, strict=True) if retrieves or self._is_lost(query, own)]
        retrieved = dict(zip(wanted, self.retriever().rank(wanted, CANDIDATES), strict=True)) if wanted else {}
        for query, found, by_learner in zip(queries, findings, learned, strict=True):
            fusion = Fusion(self.knowledge, by_learner, retrieved.get(query))
            candidates = [each for each in fusion.ranking(found.accepted) if each.id != NONE][:CANDIDATES]
            yield Gathered(found, candidates, nearest_example(by_learner), fusion)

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


def nearest_example(candidates: Iterable[Candidate]) -> float:
    evidence = (each for candidate in candidates for each in candidate.evidence)
    return max((each.similarity for each in evidence if isinstance(each, NearExample)), default=0)
