"""Cuts a message into the stretches that could each be a matter of their own."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from replydesk.acts.tagger import Utterance
from replydesk.text.phrases import cues

_MOST_TOPICS, _OPENING_WORDS = 8, 6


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
        return " ".join(each.sentence.text for each in self.utterances if each.is_trigger)

    @property
    def asks(self) -> bool:
        return any(each.is_trigger for each in self.utterances)

    @property
    def points_back(self) -> bool:
        return bool(cues("back_references", self.utterances[0].sentence.words))

    def has_any(self, sentences: frozenset[str]) -> bool:
        return any(each.sentence.text in sentences for each in self.utterances)


def joined(topics: Iterable[Topic]) -> Topic:
    utterances, subjects = zip(*topics, strict=True)
    return Topic(tuple(chain(*utterances)), frozenset().union(*subjects))


def is_matter(utterance: Utterance) -> bool:
    """Thanks for a form ask for no form, unless a "but" follows."""
    if "thank" not in utterance.acts or utterance.is_courtesy:
        return not utterance.is_courtesy
    words = utterance.sentence.words
    thanks_for_it = cues("thanks_for", map(" ".join, pairwise(words[:_OPENING_WORDS])))
    goes_on = cues("subordinators", words) or (utterance.is_trigger and "," in utterance.sentence.text)
    return not thanks_for_it or bool(goes_on) or "?" in utterance.sentence.text


def topics_of(matter: Sequence[Utterance], stop_words: frozenset[str]) -> list[Topic]:
    if len(matter) < 2:
        return [Topic((each,), frozenset()) for each in matter]
    sentences = [Topic((each,), _subject(each.sentence.words, stop_words)) for each in matter]
    first = next((n for n, each in enumerate(sentences) if each.subject), len(sentences))
    cuts = [n for n in range(first + 1, len(sentences)) if not _leans_on(sentences[n], sentences[n - 1])]
    clearest = sorted(cuts, key=lambda n: _apartness(sentences[n - 1], sentences[n]), reverse=True)[: _MOST_TOPICS - 1]
    return [joined(sentences[start:end]) for start, end in pairwise([0, *sorted(clearest), len(sentences)]) if end]


def _subject(words: list[str], stop_words: frozenset[str]) -> frozenset[str]:
    small = {word.lower() for word in words} - stop_words
    return frozenset(small.difference(*(cues(kind, small) for kind in ("triggers", "negations", "fillers"))))


def _leans_on(topic: Topic, earlier: Topic) -> bool:
    """A second question with even one word of its own may need another answer: "What does it cost?"."""
    if len(topic.subject) != 1:
        return not topic.subject
    return topic.paragraph == earlier.paragraph and topic.points_back and not (topic.asks and earlier.asks)


def _apartness(earlier: Topic, topic: Topic) -> tuple[bool, bool, int]:
    return topic.asks or earlier.asks, topic.paragraph != earlier.paragraph, len(topic.subject)
