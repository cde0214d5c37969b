"""From labelled rows, which may be whole mails, to examples of one sentence each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from replydesk.acts.cues import read_utterances
from replydesk.acts.utterances import Utterance
from replydesk.learn.protocol import Lesson
from replydesk.records import digest
from replydesk.text.phrases import listed
from replydesk.text.sentences import paragraphs

MOST_SENTENCES = 60
"""Of one text, a model sees only so many."""
CAPACITY = 6000
"""A fit keeps at most this many sentences, since its memory grows with their square."""
_KEPT_OF_EACH_KIND = 100


class Example(NamedTuple):
    lesson: Lesson
    utterance: Utterance
    """As the cues read it."""


def examples_of(rows: Sequence[Lesson], capacity: int = CAPACITY) -> list[Example]:
    """In an order that is as good as random, and the same whichever way the rows came."""
    examples = sorted((each for row in rows for each in _examples(row)), key=lambda each: digest(each.lesson.key))
    seen: Counter[tuple[str, ...]] = Counter()

    def turn(example: Example) -> int:
        seen[example.lesson.labels] += 1
        return min(seen[example.lesson.labels], _KEPT_OF_EACH_KIND)

    return sorted(examples, key=turn)[:capacity]  # Rare acts keep their examples.


def ordinary_examples() -> list[Example]:
    """Built in, with the acts of their cues. A desk that marks only complaints would else find them everywhere."""
    texts = (text.replace("\n", " ") for text in listed("acts", "ordinary"))
    utterances = (each for text in texts for each in read_utterances(paragraphs(text), None))
    return [Example(Lesson("", each.sentence.text, tuple(each.acts)), each) for each in utterances]


def _examples(row: Lesson) -> list[Example]:
    utterances = read_utterances(paragraphs(row.text), None)[:MOST_SENTENCES]
    bearers = {act: _bearers(act, utterances) for act in row.labels}
    acts = [tuple(act for act in row.labels if each in bearers[act]) for each in utterances]
    return [
        Example(Lesson(f"{row.key}#{n}", each.sentence.text, acts[n], row.message_id), each)
        for n, each in enumerate(utterances)
    ]


def _bearers(act: str, utterances: list[Utterance]) -> list[Utterance]:
    """The sentences with a cue for the act. Without one, any that carries matter might be the one."""
    cued = [each for each in utterances if act in each.acts]
    return cued or [each for each in utterances if not each.is_courtesy] or utterances
