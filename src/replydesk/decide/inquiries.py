"""Finds each inquiry in a message, and the evidence for it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from replydesk.acts.tagger import Tagging
from replydesk.decide.evidence import CANDIDATES, Gathered, Witnesses
from replydesk.decide.separation import Division, Heard, divide
from replydesk.decide.topics import Topic, is_matter, joined, topics_of
from replydesk.faq.protocol import Query
from replydesk.playbook.rules import Findings
from replydesk.records import Candidate
from replydesk.text.sentences import sentences_of

_SURE, _AFTER_A_FAILED_DIVISION = 0.8, 0.4


class Letter(NamedTuple):
    query: Query
    heading: str
    """The mail's subject, with which the query begins."""
    tagging: Tagging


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
        if len(self.matters) == 1:
            return self.matters[0].evidence.candidates
        if not any(each.evidence.chosen for each in self.matters):
            return self.whole.candidates
        every = [replace(c, score=round(c.score * m.chance, 6)) for m in self.matters for c in m.evidence.candidates]
        every.sort(key=lambda each: -each.score)
        # The whole's best answer stays first, and no surer: the division may be wrong.
        for first in self.whole.chosen[:1]:
            own = next((each for each in every if each.id == first.id), first)
            every = [replace(own, score=first.score), *(replace(c, score=min(c.score, first.score)) for c in every)]
        best: dict[str, Candidate] = {}
        for each in every:
            best.setdefault(each.id, each)
        return list(best.values())[:CANDIDATES]

    @property
    def certainty(self) -> float:
        """That each inquiry has the right answers, and that none was overlooked or made up."""
        return self.chance * math.prod(each.chance * each.evidence.certainty for each in self.matters)


def understand(letters: Sequence[Letter], witnesses: Witnesses) -> list[Understanding]:
    """In three rounds, each for all messages at once: the wholes, their topics, and the inquiries made of those."""
    hearing = _Hearing(witnesses)
    hearing.hear(each.query for each in letters)
    messages = [_Analysis(each, hearing) for each in letters]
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
    def __init__(self, letter: Letter, hearing: _Hearing) -> None:
        self._letter, self._hearing, self._whole = letter, hearing, hearing[letter.query]
        utterances = letter.tagging.utterances
        matter = list(filter(is_matter, utterances))
        self._has_stray_thanks = len(matter) + sum(each.is_courtesy for each in utterances) < len(utterances)
        is_plain = not (self._has_stray_thanks or letter.heading) and sum(each.is_trigger for each in matter) <= 1
        is_settled = self._whole.is_learned or (is_plain and self._whole.is_routine)
        # With no answer in sight, there is nothing to tell the topics apart by.
        has_parts = len(utterances) > 1 and self._whole.candidates and not is_settled
        stop_words = hearing.witnesses.knowledge.rules.vocabulary(letter.query.language).stop_words
        self._topics = (
            topics_of(matter, stop_words) if has_parts else [Topic(tuple(matter), frozenset())] * bool(matter)
        )
        self._is_whole = not has_parts or not matter or (len(self._topics) == 1 and len(matter) == len(utterances))

    def topics_to_hear(self) -> list[Query]:
        return [] if self._is_whole else list(map(self._query, self._topics))

    def inquiries_to_hear(self) -> list[Query]:
        inquiries = self._division.inquiries
        is_needed = not self._is_whole and (len(inquiries) > 1 or self._has_stray_thanks)
        return [self._query(topic) for topic, _ in inquiries if is_needed]

    def result(self) -> Understanding:
        inquiries, chance = self._division
        matters = [Matter(topic, self._evidence(topic), each) for topic, each in inquiries]
        if len(matters) > 1 and not self._has_stray_thanks and _loses_the_answer(self._whole, matters):
            matters, chance = [Matter(joined(self._topics), self._whole)], _AFTER_A_FAILED_DIVISION
        return Understanding(self._letter.query.language, self._letter.tagging, self._whole, matters, chance)

    def _evidence(self, inquiry: Topic) -> Gathered:
        """Where a sentence of it is among the examples, that holds, whatever subject line or remark came with it."""
        if self._is_whole:
            return self._whole
        if self._query(inquiry) in self._asked:
            return self._hearing[self._query(inquiry)]
        heard = (self._hearing[self._query(topic)] for topic in self._topics if topic.asks)
        return next((each for each in heard if each.is_learned), self._whole)

    @cached_property
    def _asked(self) -> set[Query]:
        return {*self.topics_to_hear(), *self.inquiries_to_hear()}

    @cached_property
    def _division(self) -> Division:
        if self._is_whole:
            return Division([(topic, 1) for topic in self._topics], 1)
        heading = frozenset(each.text for each in sentences_of(self._letter.heading))
        return divide(self._whole, [Heard(each, self._hearing[self._query(each)]) for each in self._topics], heading)

    def _query(self, topic: Topic) -> Query:
        return Query(topic.text, self._letter.query.language)


def _loses_the_answer(whole: Gathered, matters: list[Matter]) -> bool:
    """Then the parts needed each other. The message is drafted whole, with too much doubt to be sent."""
    kept = {each.id for matter in matters for each in matter.evidence.chosen}
    return any(each.id not in kept and each.score > _SURE for each in whole.candidates[:1])
