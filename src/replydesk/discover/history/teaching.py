"""Chooses the messages whose labels would teach most: uncertain, frequent, and unlike each other."""

from collections.abc import Iterable, Sequence

import numpy as np

from replydesk.decide.desk import Desk
from replydesk.discover.history.clusters.space import Lens, terms_of
from replydesk.discover.history.vectors import vectors_of
from replydesk.learn.cache import Cache
from replydesk.learn.protocol import Floats
from replydesk.records import Decision, Message

# The desk decides on the whole pool, so these bound the wait.
_MOST_MESSAGES, _MOST_CHARACTERS = 2000, 200_000
_LEAST_DOUBT = 0.01


def most_instructive(desk: Desk, messages: Sequence[Message], count: int, cache: Cache) -> list[int]:
    """Places of unlabelled messages, the most instructive first. Of messages with the same text, one is given."""
    labelled = {key: each.message for key, each in desk.examples.items() if each.answers is not None}
    shuffled = np.random.default_rng(len(labelled)).permutation(len(messages)).tolist()
    open_places = [n for n in shuffled if messages[n].key not in labelled and messages[n].content.strip()]
    pool = _bounded((messages[place] for place in open_places), at_least=count)
    if not pool:
        return []
    texts = [each.content for each in (*pool, *_bounded(reversed(labelled.values())))]
    closeness = _closeness(texts, len(pool), desk.encoder, cache)
    doubts = np.array([_doubt(each) for each in desk.decide_all(pool, screened=False, fit=False)], np.float32)
    covered = closeness[len(pool) :].max(axis=0, initial=0)
    return [open_places[row] for row in _covering(closeness[: len(pool)], covered, doubts, texts, count)]


def _bounded(messages: Iterable[Message], at_least: int = 0) -> list[Message]:
    taken: list[Message] = []
    characters = 0
    for message in messages:
        if len(taken) >= at_least and (len(taken) >= _MOST_MESSAGES or characters >= _MOST_CHARACTERS):
            break
        taken.append(message)
        characters += len(message.content)
    return taken


def _closeness(texts: Sequence[str], columns: int, model: str, cache: Cache) -> Floats:
    """How much the label of each text would say about each of the first ones, from 0 to 1."""
    terms, vectors = list(map(terms_of, texts)), vectors_of(texts, model, cache)
    lens = Lens.fit(terms, vectors)
    space = lens.space(terms, vectors)
    closeness: Floats = np.maximum(space.likeness(space.take(slice(columns))) - lens.floor, 0) / (1 - lens.floor)
    return closeness


def _doubt(decision: Decision) -> float:
    """High where no answer fits, and where two do."""
    best, second, *_ = *(each.score for each in decision.candidates), 0, 0
    return max(1 - best + second, _LEAST_DOUBT)


def _covering(closeness: Floats, covered: Floats, doubts: Floats, texts: Sequence[str], count: int) -> list[int]:
    """Each next message is the one that comes closest to the most doubt that nothing is close to yet."""
    chosen: list[int] = []
    is_open = np.ones(len(doubts), bool)
    while len(chosen) < count and is_open.any():
        gains = doubts * (np.maximum(closeness - covered, 0) @ doubts)
        chosen.append(row := int(np.where(is_open, gains, -1).argmax()))
        covered = np.maximum(covered, closeness[row])
        is_open &= [text != texts[row] for text in texts[: len(doubts)]]
    return chosen
