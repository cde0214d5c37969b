"""Scores a message's sentences. This is the costly part of screening, and depends on nothing that a desk learns."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from textwrap import wrap
from typing import NamedTuple

from replydesk.learn.encoder import all_cores
from replydesk.learn.loading import Loaded, Loader
from replydesk.mail.body import without_old_mail
from replydesk.records import Message
from replydesk.records.message import MOST_JUDGED_CHARACTERS
from replydesk.screen.models import BASE_MODEL, Model, Scored, load_transformer, load_words
from replydesk.text.sentences import sentences_of

_MOST_CHARACTERS = 2 * MOST_JUDGED_CHARACTERS
LONGEST_SENTENCE = 300
"""In characters. One remark would be lost in a mail that has no full stops."""


class ScoredMessage(NamedTuple):
    message: Message
    model: Model
    sentences: tuple[str, ...]
    scored: Scored | None
    """None where there is no sentence."""
    problem: str
    """Why these scores cannot show the message to be harmless."""


class Scorer:
    def __init__(self, setting: str, remembered: int = 512) -> None:
        """`setting` is "transformer", "words", or a folder with the base model.

        The latest messages' scores are `remembered`: a live desk looks at a message again before its reply leaves.
        """
        self._loader, self._score = Loader(partial(_load, setting)), lru_cache(remembered)(_score)

    def load(self) -> tuple[Model, str]:
        """With the reason why the transformer cannot run, if so. The words model then scores in its place, so that
        grave mail is still found, and the transformer is tried again now and then."""
        return _or_words(self._loader.retry())

    def score(self, messages: Sequence[Message]) -> list[ScoredMessage]:
        model, failure = _or_words(self._loader.get())
        texts = list(map(screened_text, messages))
        sentences = list(map(split_sentences, texts))
        too_long = f"only the first {_MOST_CHARACTERS:,} characters were screened"
        return [
            ScoredMessage(message, model, own, scored, failure or too_long * (len(text) > _MOST_CHARACTERS))
            for message, text, own, scored in zip(
                messages, texts, sentences, score_all(model, sentences, self._score), strict=True
            )
        ]


def screened_text(message: Message) -> str:
    """More than the answers are chosen by: also a reply's subject, signatures, and quotes that may not be old."""
    if message.is_from_machine:
        return ""
    return f"{message.subject}\n\n{without_old_mail(message.body, message.subject)}".strip()


def split_sentences(text: str) -> tuple[str, ...]:
    whole = (" ".join(sentence.text.split()) for sentence in sentences_of(text[:_MOST_CHARACTERS]))
    return tuple(part for sentence in whole for part in _parts(sentence))


def _score(model: Model, sentences: tuple[str, ...]) -> Scored | None:
    return model.score(sentences) if sentences else None


def score_all(
    model: Model, messages: Sequence[tuple[str, ...]], score: Callable[..., Scored | None] = _score
) -> list[Scored | None]:
    own = partial(score, model)
    return list(all_cores().map(own, messages) if model.is_parallel and len(messages) > 1 else map(own, messages))


def _parts(sentence: str) -> list[str]:
    """Of about equal length."""
    if len(sentence) <= LONGEST_SENTENCE:
        return [sentence]
    count = len(sentence) // LONGEST_SENTENCE + 1
    return wrap(sentence, len(sentence) // count + 20)


def _load(setting: str) -> Model:
    return load_words() if setting == "words" else load_transformer(BASE_MODEL if setting == "transformer" else setting)


def _or_words(loaded: Loaded[Model]) -> tuple[Model, str]:
    return loaded.model or load_words(), loaded.failure
