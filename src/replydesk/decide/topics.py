"""Cuts a message into the stretches that could each be a matter of their own."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from replydesk.acts.tagger import Utterance
from replydesk.text.phrases import cues

_MOST_TOPICS = 8
_TRIGGERS = ("request", "complain", "remind")


class Topic(NamedTuple):
    """A sentence that names a subject, with those that only lean on it: "Why is that? Can you help?"."""

    utterances: tuple[Utterance, ...]
    subject: frozenset[str]

    @property
    def text(self) -> str:
        paragraphs = groupby(self.utterances, key=lambda each: each.paragraph)
        return "\n\n".join(" ".join(each.sentence.text for each in own) for _, own in paragraphs)

    @property
    def paragraph(self) -> int:
        return self.utterances[0].paragraph

    @property
    def trigger(self) -> str:
        """The sentences that ask, complain or remind."""
        return " ".join(each.sentence.text for each in self.utterances if not each.acts.isdisjoint(_TRIGGERS))

    @property
    def asks(self) -> bool:
        return bool(self.trigger)

    @property
    def points_back(self) -> bool:
        return bool(cues("back_references", self.utterances[0].sentence.words))


def joined(topics: Iterable[Topic]) -> Topic:
    utterances, subjects = zip(*topics, strict=True)
    return Topic(tuple(chain(*utterances)), frozenset().union(*subjects))


def topics_of(utterances: Sequence[Utterance], stop_words: frozenset[str]) -> list[Topic]:
    """Courtesies are left out."""
    matter = [each for each in utterances if not each.is_courtesy]
    topics: list[Topic] = []
    for utterance in matter:
        topic = Topic((utterance,), _subject(utterance.sentence.words, stop_words) if matter[1:] else frozenset())
        if topics and (not topics[-1].subject or _leans_on(topic, topics[-1])):
            topic = joined((topics.pop(), topic))
        topics.append(topic)
    while len(topics) > _MOST_TOPICS:
        at = min(range(len(topics) - 1), key=lambda n: _apartness(*topics[n : n + 2]))
        topics[at : at + 2] = [joined(topics[at : at + 2])]
    return topics


def _subject(words: list[str], stop_words: frozenset[str]) -> frozenset[str]:
    plain = {word for kind in ("triggers", "negations", "fillers") for word in cues(kind, words)}
    return frozenset(word.lower() for word in words if word not in plain) - stop_words


def _leans_on(topic: Topic, earlier: Topic) -> bool:
    is_beside = topic.paragraph == earlier.utterances[-1].paragraph
    return len(topic.subject) <= (is_beside and topic.points_back)


def _apartness(one: Topic, other: Topic) -> tuple[bool, bool, int]:
    return one.asks and other.asks, one.paragraph != other.paragraph, len(one.subject) + len(other.subject)
