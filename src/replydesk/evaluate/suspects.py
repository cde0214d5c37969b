"""Examples that look mislabelled: a model that has not seen them is sure of something else."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from replydesk.decide.topics import without_courtesies
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import Encoder
from replydesk.learn.learner import KernelLearner
from replydesk.learn.protocol import Lesson
from replydesk.learn.vectors import VectorBank
from replydesk.progress import track
from replydesk.records import NONE, Example

_FOLDS, _MOST_EXAMPLES = 5, 10_000
_FEWEST_PEERS = 3
_LEAST_DOUBT = 0.6


class Suspect(NamedTuple):
    example: Example
    likelier: tuple[str, ...]
    """Empty where no standard answer seems to fit."""
    doubt: float
    """By how much that is likelier than its label."""


def suspects(examples: Sequence[Example], encoder: Encoder | None, cache: Cache) -> list[Suspect]:
    """The most doubtful first, among the latest examples that have one label."""
    labelled = [each for each in examples if each.answers is not None and each.message.content][-_MOST_EXAMPLES:]
    random.Random(0).shuffle(labelled)
    bank = _filled(encoder, cache, [_lesson(each).text for each in labelled]) if encoder else None
    found = list[Suspect]()
    for fold in track(range(_FOLDS), "Checking the labels", _FOLDS):
        rest = [_lesson(each) for place, each in enumerate(labelled) if place % _FOLDS != fold]
        found += _doubted(labelled[fold::_FOLDS], rest, bank)
    return sorted(found, key=lambda each: -each.doubt)


def _filled(encoder: Encoder, cache: Cache, texts: list[str]) -> VectorBank:
    """It starts from the vectors that the desk's own learner has saved."""
    bank = VectorBank(encoder, cache, "answers-vectors")
    bank.replace(texts)
    return bank


def _doubted(examples: list[Example], lessons: list[Lesson], bank: VectorBank | None) -> Iterator[Suspect]:
    """A label that few others have cannot be learned without this example, which is no fault of the example."""
    sizes = Counter(label for each in lessons for label in each.labels_or_none)
    labels = {each.message.key: _lesson(each).labels_or_none for each in examples}
    tried = [each for each in examples if len(own := labels[each.message.key]) == 1 and sizes[own[0]] >= _FEWEST_PEERS]
    if not tried:
        return
    learner = KernelLearner(copy(bank))  # A fit drops the vectors of all other texts from its bank.
    learner.fit(lessons)
    for example, ranking in zip(tried, learner.rank([_lesson(each).text for each in tried], sizes, 3), strict=True):
        own_score = next((each.score for each in ranking if (each.id,) == labels[example.message.key]), 0)
        if ranking and (doubt := ranking[0].score - own_score) >= _LEAST_DOUBT:
            yield Suspect(example, () if ranking[0].id == NONE else (ranking[0].id,), doubt)


def _lesson(example: Example) -> Lesson:
    message = example.message
    return Lesson(message.key, without_courtesies(message.content), example.answers or (), message.id)
