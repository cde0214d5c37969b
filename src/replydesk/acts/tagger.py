"""Tags sentences with speech acts, by built-in cues and by what the desk's examples teach."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from replydesk.acts.cues import has_question_mark, read_utterances
from replydesk.acts.lessons import MOST_SENTENCES, sentence_lessons
from replydesk.acts.utterances import ACTS, Tagging, Utterance
from replydesk.learn.cache import Cache
from replydesk.learn.protocol import Learner, Lesson
from replydesk.learn.tutor import Tutor
from replydesk.records import NONE
from replydesk.text.sentences import Paragraph

__all__ = ["ACTS", "ActTagger", "Tagging", "Utterance"]

_MOST_TRUST, _EXAMPLES_FOR_HALF_OF_IT = 0.8, 10
_RESPONSE_TRIGGERS = frozenset({"request", "remind", "complain"})


class ActTagger:
    def __init__(self, cache: Cache, make_learner: Callable[[], Learner] | None = None) -> None:
        """`make_learner` gives another learner than the default."""
        self._tutor = Tutor(cache, "acts", make_learner)
        self._unread: list[Lesson] = []
        self._lessons: dict[str, list[Lesson]] = {}
        self._trust: dict[str, float] = {}
        """For each act that the examples use, the learner's share in deciding it."""

    def teach(self, key: str, text: str, acts: tuple[str, ...], message_id: str) -> None:
        """Note the acts of a sentence, a paragraph or a mail, in place of any with the same key."""
        names = {act.strip().casefold() for act in acts} - {NONE, ""}
        self._unread.append(Lesson(key, text, tuple(sorted(names)), message_id))

    def tag(
        self, texts: Sequence[str], analyses: Sequence[list[Paragraph]], languages: Sequence[str | None], model: str
    ) -> list[Tagging]:
        """`analyses` are the texts' paragraphs. `model` names the encoder, which only learned acts use."""
        messages = [read_utterances(*each) for each in zip(analyses, languages, strict=True)]
        if learner := self._learner(model):
            messages = self._reconsider(messages, learner)
        return [_tagging(*each) for each in zip(texts, messages, strict=True)]

    def prepare(self, model: str) -> None:
        """Learn now, so that the first message need not wait."""
        self._learner(model)

    def save(self) -> None:
        self._tutor.save()

    def _learner(self, model: str) -> Learner | None:
        if self._unread:
            for row in self._unread:
                self._read(row)
            self._unread.clear()
            self._trust = _trust([lesson for lessons in self._lessons.values() for lesson in lessons])
        return self._tutor.learner(model) if self._trust else None

    def _read(self, row: Lesson) -> None:
        old, new = self._lessons.get(row.key, []), list(sentence_lessons(row))
        if old != new:
            if old:
                self._tutor.refit(without=[lesson.key for lesson in old])
            for lesson in new:
                self._tutor.teach(lesson)
            self._lessons[row.key] = new

    def _reconsider(self, messages: list[list[Utterance]], learner: Learner) -> list[list[Utterance]]:
        sentences = list(dict.fromkeys(each.sentence.text for message in messages for each in message[:MOST_SENTENCES]))
        rankings = learner.rank(sentences, self._trust, len(self._trust))
        chances = {
            sentence: {each.id: each.score for each in ranking}
            for sentence, ranking in zip(sentences, rankings, strict=True)
        }
        return [
            [self._blend(each, chances[each.sentence.text]) for each in message[:MOST_SENTENCES]]
            + message[MOST_SENTENCES:]
            for message in messages
        ]

    def _blend(self, utterance: Utterance, chances: Mapping[str, float]) -> Utterance:
        found = {
            act
            for act, trust in self._trust.items()
            if trust * chances.get(act, 0) + (1 - trust) * (act in utterance.acts) > 0.5
        }
        if utterance.is_courtesy:
            found -= _RESPONSE_TRIGGERS
        return utterance._replace(acts=utterance.acts.difference(self._trust) | found)


def _trust(lessons: Sequence[Lesson]) -> dict[str, float]:
    """Grows with the examples for an act or those against it, whichever are fewer. The desk's own acts have no cues."""
    counts = Counter(act for lesson in lessons for act in lesson.labels)
    fewer = {act: min(count, len(lessons) - count) for act, count in counts.items()}
    return {act: _MOST_TRUST * n / (n + _EXAMPLES_FOR_HALF_OF_IT) if act in ACTS else 1 for act, n in fewer.items()}


def _tagging(text: str, utterances: list[Utterance]) -> Tagging:
    if not utterances and has_question_mark(text):  # "???" has no words, and so no sentence.
        return Tagging([], frozenset({"request"}))
    return Tagging(utterances, frozenset(act for each in utterances for act in each.acts))
