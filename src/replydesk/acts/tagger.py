"""Tags sentences with speech acts, by built-in cues and by what the desk's examples teach."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from replydesk.acts.cues import cues_version, has_question_mark, read_utterances
from replydesk.acts.lessons import MOST_SENTENCES, Example, examples_of, ordinary_examples
from replydesk.acts.model import ActModel
from replydesk.acts.utterances import ACTS, RESPONSE_TRIGGERS, Tagging, Utterance
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import load_fast_encoder
from replydesk.learn.protocol import Learner, Lesson
from replydesk.learn.vectors import VectorBank
from replydesk.progress import working
from replydesk.records import NONE, digest
from replydesk.text.sentences import Paragraph
from replydesk.text.words import words

__all__ = ["ACTS", "ActTagger", "Tagging", "Utterance"]

_MODEL_FORMAT = "1"


class ActTagger:
    """Fits afresh after any change, so its tags depend on the rows alone, and not even on their order."""

    def __init__(self, cache: Cache, make_learner: Callable[[], Learner] | None = None) -> None:
        """`make_learner` gives a baseline, which then decides the taught acts by itself."""
        self._cache, self._make_learner = cache, make_learner
        self._rows: dict[str, Lesson] = {}
        self._taught: list[str] = []
        self._model: ActModel | _Baseline | None = None
        self._prepared_for: str | None = None
        self._stamp = self._saved = ""

    def teach(self, key: str, text: str, acts: tuple[str, ...], message_id: str) -> None:
        """Note the acts of a sentence, a paragraph or a mail, in place of any with the same key."""
        names = {act.strip().casefold() for act in acts} - {NONE, ""}
        self._rows[key], self._prepared_for = Lesson(key, text, tuple(sorted(names)), message_id), None

    def tag(
        self, texts: Sequence[str], analyses: Sequence[list[Paragraph]], languages: Sequence[str | None], model: str
    ) -> list[Tagging]:
        """`analyses` are the texts' paragraphs. `model` names the encoder, which only taught acts use."""
        self.prepare(model)
        messages = [read_utterances(*each) for each in zip(analyses, languages, strict=True)]
        if self._model:
            found = self._model.acts_of([each for message in messages for each in message[:MOST_SENTENCES]])
            for message in messages:
                message[:MOST_SENTENCES] = [self._retagged(each, next(found)) for each in message[:MOST_SENTENCES]]
        return [_tagging(*each) for each in zip(texts, messages, strict=True)]

    def prepare(self, model: str) -> None:
        """Learn now, so that the first message need not wait."""
        if model != self._prepared_for:
            rows = [row for row in self._rows.values() if words(row.text)]
            self._taught = sorted({act for row in rows for act in row.labels})
            self._model = self._learn(rows, model) if self._taught else None
            self._prepared_for = model
            self.save()

    def save(self) -> None:
        """Put the model in the cache, unless it is there."""
        if isinstance(self._model, ActModel) and self._stamp != self._saved:
            self._cache.write("acts", {**self._model.arrays, "stamp": np.array(self._stamp)})
            self._saved = self._stamp

    def _learn(self, rows: list[Lesson], model: str) -> "ActModel | _Baseline":
        if self._make_learner:
            return _Baseline(self._make_learner(), examples_of(rows), self._taught)
        encoder = load_fast_encoder(model)
        contents = sorted(digest(row.key, row.text, *row.labels) for row in rows)
        self._stamp = digest(_MODEL_FORMAT, cues_version(), encoder.version if encoder else "", *contents)
        saved = self._cache.read("acts")
        if saved and saved["stamp"] == self._stamp:
            self._saved = self._stamp
            return ActModel(saved, encoder)
        with working("Learning speech acts"):
            bank = VectorBank(encoder, self._cache, "acts-vectors") if encoder else None
            return ActModel.fit(examples_of(rows) + ordinary_examples(), self._taught, bank)

    def _retagged(self, utterance: Utterance, found: set[str]) -> Utterance:
        if utterance.is_courtesy:
            found -= RESPONSE_TRIGGERS
        return utterance._replace(
            acts=utterance.acts.difference(self._taught) | found, has_trigger_cue=utterance.is_trigger
        )


class _Baseline:
    def __init__(self, learner: Learner, examples: Sequence[Example], acts: Sequence[str]) -> None:
        self._learner, self._labels = learner, {NONE, *acts}
        learner.fit([each.lesson for each in examples])

    def acts_of(self, utterances: Sequence[Utterance]) -> Iterator[set[str]]:
        """Those that it ranks above `none`, since its scores need not be probabilities."""
        texts = [each.sentence.text for each in utterances]
        for ranking in self._learner.rank(texts, self._labels, len(self._labels)):
            bar = next((each.score for each in ranking if each.id == NONE), 0.5)
            yield {each.id for each in ranking if each.score > bar}


def _tagging(text: str, utterances: list[Utterance]) -> Tagging:
    if not utterances and has_question_mark(text):  # "???" has no words, and so no sentence.
        return Tagging([], frozenset({"request"}))
    return Tagging(utterances, frozenset(act for each in utterances for act in each.acts))
