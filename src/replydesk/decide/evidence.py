"""Gathers what the learner, the retriever and the patterns say of a text."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

from replydesk.decide.fusion import Fusion, conviction
from replydesk.decide.knowledge import Knowledge
from replydesk.faq.protocol import Query, Retriever
from replydesk.learn.protocol import Learner
from replydesk.playbook.rules import Findings
from replydesk.records import NONE, Candidate, NearExample
from replydesk.text.words import words

CANDIDATES = 5

_NEAR_COPY = 0.98  # Under 1, for rounding and punctuation.
_NOISY = 0.2  # Names and typing errors leave fewer of a clean text's words out of the dictionary.


class Gathered(NamedTuple):
    findings: Findings
    candidates: list[Candidate]
    nearest_example: float
    """The similarity of the nearest one, whatever its label."""
    is_learned: bool
    """This very text is among the examples. One word can be all that tells a long mail from one of them."""
    fusion: Fusion

    @property
    def is_near_copy(self) -> bool:
        return self.nearest_example >= _NEAR_COPY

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
        learned = list(self._learned(queries, with_none=retrieves or rules.has_templates))
        wanted = [query for query, own in zip(queries, learned, strict=True) if retrieves or self._is_lost(query, own)]
        retrieved = dict(zip(wanted, self.retriever().rank(wanted, CANDIDATES), strict=True)) if wanted else {}
        for query, found, by_learner in zip(queries, findings, learned, strict=True):
            fusion = Fusion(self.knowledge, by_learner, retrieved.get(query))
            candidates = [each for each in fusion.ranking(found.accepted) if each.id != NONE][:CANDIDATES]
            near = [each for own in by_learner for each in own.evidence if isinstance(each, NearExample)]
            copies = (each.id for each in near if each.similarity >= _NEAR_COPY)
            is_learned = any(self.knowledge.has_wording(id_, query.text) for id_ in copies)
            yield Gathered(found, candidates, max((each.similarity for each in near), default=0), is_learned, fusion)

    def _is_lost(self, query: Query, learned: list[Candidate]) -> bool:
        """However many examples it has, the learner cannot read "hw do i chng my bnk acct"."""
        if conviction(learned) == 1 or all(map(self.knowledge.has_only_examples, self.knowledge.playbook.answers)):
            return False
        vocabulary, said = self.knowledge.rules.vocabulary(query.language), words(query.text)
        return sum(word.isalpha() and not vocabulary.is_word(word) for word in said) > _NOISY * len(said)

    def _learned(self, queries: Sequence[Query], with_none: bool) -> Iterable[list[Candidate]]:
        answers, sizes = self.knowledge.playbook.answers, self.knowledge.answer_sizes
        if not (self.knowledge.lessons_taken and answers):
            return ([] for _ in queries)
        labels = {id_ for id_, size in {**sizes, NONE: 1}.items() if size and (with_none or id_ in answers)}
        rankings = self.learner().rank([query.text for query in queries], labels, CANDIDATES + with_none)
        return (_with_removed_as_none(ranking, answers) for ranking in rankings)


def _with_removed_as_none(ranking: list[Candidate], answers: Container[str]) -> list[Candidate]:
    by_label: dict[str, Candidate] = {}
    for candidate in ranking:
        named = candidate if candidate.id in answers else replace(candidate, id=NONE)
        by_label.setdefault(named.id, named)
    return list(by_label.values())
