"""Cuts a message into the stretches that could each be a matter of their own."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from replydesk.acts.cues import read_utterances
from replydesk.acts.tagger import Utterance
from replydesk.acts.utterances import RESPONSE_TRIGGERS
from replydesk.text.phrases import cues
from replydesk.text.sentences import paragraphs, split_questions

_MOST_TOPICS, _OPENING_WORDS = 8, 6


class Topic(NamedTuple):
    """A sentence that names a subject, with those that only lean on it: "Why is that? Can you help?"."""

    utterances: tuple[Utterance, ...]
    subject: frozenset[str]

    @property
    def text(self) -> str:
        return _text_of(self.utterances)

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
    def requests(self) -> bool:
        """It does more than complain or remind."""
        triggers = (each.acts for each in self.utterances if each.is_trigger)
        return any("request" in acts or acts.isdisjoint(RESPONSE_TRIGGERS) for acts in triggers)

    @property
    def points_back(self) -> bool:
        return bool(cues("back_references", self.utterances[0].sentence.words))

    def has_any(self, sentences: frozenset[str]) -> bool:
        """Or a clause of one."""
        return any(each.sentence.text in sentence for each in self.utterances for sentence in sentences)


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


def without_courtesies(text: str) -> str:
    """What answers are chosen by and learned from. A text that is all courtesy stays."""
    utterances = read_utterances(paragraphs(text), None)
    matter = list(filter(is_matter, utterances))
    return _text_of(matter) if 0 < len(matter) < len(utterances) else text


def topics_of(sentences: Sequence[Utterance], language: str, stop_words: frozenset[str]) -> list[Topic]:
    matter = [
        each._replace(sentence=clause)
        for each in sentences
        for clause in (split_questions(each.sentence, language) if each.is_trigger else [each.sentence])
    ]
    if len(matter) < 2:
        return [Topic((each,), frozenset()) for each in matter]
    clauses = [Topic((each,), _subject(each.sentence.words, stop_words)) for each in matter]
    first = next((n for n, each in enumerate(clauses) if each.subject), len(clauses))
    cuts = [n for n in range(first + 1, len(clauses)) if not _leans_on(clauses[n], clauses[n - 1])]
    clearest = sorted(cuts, key=lambda n: _apartness(clauses[n - 1], clauses[n]), reverse=True)[: _MOST_TOPICS - 1]
    return [joined(clauses[start:end]) for start, end in pairwise([0, *sorted(clearest), len(clauses)]) if end]


def _text_of(utterances: Iterable[Utterance]) -> str:
    by_paragraph = groupby(utterances, key=lambda each: each.paragraph)
    return "\n\n".join(" ".join(each.sentence.text for each in own) for _, own in by_paragraph)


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
