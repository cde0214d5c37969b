"""Finds each inquiry in a message, and the evidence for it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from replydesk.acts.tagger import Tagging
from replydesk.decide.evidence import CANDIDATES, Gathered, Witnesses
from replydesk.decide.separation import Division, Heard, divide
from replydesk.decide.topics import Topic, joined, topics_of
from replydesk.faq.protocol import Query
from replydesk.playbook.rules import Findings
from replydesk.records import Candidate, NearExample

_SAME_TEXT = 0.98


class Matter(NamedTuple):
    """An inquiry: a response trigger with its context."""

    topic: Topic
    evidence: Gathered
    chance: float = 1
    """That it is an inquiry of its own."""


class Understanding(NamedTuple):
    language: str | None
    tagging: Tagging
    whole: Gathered
    matters: list[Matter]
    """Empty for a message that is all courtesy."""
    chance: float = 1
    """That no further inquiry hides in the context."""

    @property
    def findings(self) -> Findings:
        return self.whole.findings

    @property
    def rejects_reply(self) -> bool:
        return any(each.rejects_reply for each in self.tagging.utterances)

    @property
    def candidates(self) -> list[Candidate]:
        if len(self.matters) < 2:
            return (self.matters[0].evidence if self.matters else self.whole).candidates
        every = [
            replace(each, score=round(each.score * m.chance, 6)) for m in self.matters for each in m.evidence.candidates
        ]
        best: dict[str, Candidate] = {}
        for each in sorted(every, key=lambda each: -each.score):
            best.setdefault(each.id, each)
        return list(best.values())[:CANDIDATES]

    @property
    def certainty(self) -> float:
        """That each inquiry has the right answers, and that none was overlooked or made up."""
        return self.chance * math.prod(each.chance * each.evidence.certainty for each in self.matters)

    @property
    def is_learned(self) -> bool:
        """Whether this very text is among the examples."""
        evidence = (each for candidate in self.whole.candidates for each in candidate.evidence)
        return any(isinstance(each, NearExample) and each.similarity >= _SAME_TEXT for each in evidence)


def understand(queries: Sequence[Query], taggings: Sequence[Tagging], witnesses: Witnesses) -> list[Understanding]:
    """In three rounds, each for all messages at once: the wholes, their topics, and the inquiries made of those."""
    hearing = _Hearing(witnesses)
    hearing.hear(queries)
    messages = [_Analysis(query, tagging, hearing) for query, tagging in zip(queries, taggings, strict=True)]
    hearing.hear(query for each in messages for query in each.topics_to_hear())
    hearing.hear(query for each in messages for query in each.inquiries_to_hear())
    return [each.result() for each in messages]


class _Hearing(dict[Query, Gathered]):
    def __init__(self, witnesses: Witnesses) -> None:
        self.witnesses = witnesses

    def hear(self, queries: Iterable[Query]) -> None:
        if new := [query for query in dict.fromkeys(queries) if query not in self]:
            self.update(zip(new, self.witnesses.hear(new), strict=True))


class _Analysis:
    def __init__(self, query: Query, tagging: Tagging, hearing: _Hearing) -> None:
        self._hearing, self._so_far = hearing, Understanding(query.language, tagging, hearing[query], [])
        vocabulary = hearing.witnesses.knowledge.rules.vocabulary(query.language)
        self._topics = topics_of(tagging.utterances, vocabulary.stop_words)
        has_parts = len(self._topics) > 1 or any(each.is_courtesy for each in tagging.utterances)
        # A person has settled a text that is among the examples.
        self._is_whole = not (has_parts and self._topics and self._so_far.whole.candidates) or self._so_far.is_learned

    def topics_to_hear(self) -> list[Query]:
        return [] if self._is_whole else list(map(self._query, self._topics))

    def inquiries_to_hear(self) -> list[Query]:
        inquiries = self._division.inquiries
        return [self._query(topic) for topic, _ in inquiries] if len(inquiries) > 1 else []

    def result(self) -> Understanding:
        inquiries, chance = self._division
        whole = self._so_far.whole
        matters = [
            Matter(topic, whole if self._is_whole else self._hearing.get(self._query(topic), whole), each)
            for topic, each in inquiries
        ]
        return self._so_far._replace(matters=matters, chance=chance)

    @cached_property
    def _division(self) -> Division:
        if self._is_whole:
            return Division([(joined(self._topics), 1)] if self._topics else [], 1)
        return divide(self._so_far.whole, [Heard(topic, self._hearing[self._query(topic)]) for topic in self._topics])

    def _query(self, topic: Topic) -> Query:
        return Query(topic.text, self._so_far.language)
