"""What a desk has been told: its playbook and examples, and the lessons that follow from them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from replydesk.learn.protocol import Lesson
from replydesk.learn.tutor import Tutor
from replydesk.playbook import Answer, Playbook
from replydesk.playbook.rules import Rules
from replydesk.records import Example, digest

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[^\W\d_]{2,}")


class Knowledge:
    def __init__(self, tutor: Tutor, languages: Sequence[str]) -> None:
        self._tutor, self._languages = tutor, languages
        self.playbook = Playbook()
        self.examples: dict[str, Example] = {}
        """By message key."""
        self.team_sizes: Counter[str] = Counter()
        self.answer_sizes: Counter[str] = Counter()
        """How many examples each answer has."""
        self._own_lessons: dict[str, Lesson] = {}

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.playbook, self._languages)

    def adopt(self, playbook: Playbook) -> None:
        """The examples of a removed answer stay. They keep other answers off its messages, as `none` would."""
        lessons = {each.key: each for id_, answer in playbook.answers.items() for each in _lessons_of(id_, answer)}
        for key, lesson in lessons.items():
            if key not in self._own_lessons:
                self._tutor.teach(lesson)
        if outdated := [key for key in self._own_lessons if key not in lessons]:
            self._tutor.refit(without=outdated)
        self.team_sizes += _teams_of(playbook)
        self.team_sizes -= _teams_of(self.playbook)
        self.playbook, self._own_lessons = playbook, lessons
        vars(self).pop("rules", None)

    def take(self, example: Example) -> None:
        message, earlier = example.message, self.examples.get(example.message.key)
        self.examples[message.key] = example
        if example.team:
            self.team_sizes[example.team] += 1
        if earlier and earlier.team:
            self.team_sizes -= Counter([earlier.team])
        if example.answers == (earlier and earlier.answers) or not message.content:
            return
        self.answer_sizes.update(example.answers or ())
        self.answer_sizes.subtract((earlier and earlier.answers) or ())
        if example.answers is None:
            self._tutor.refit(without=[message.key])
        else:
            self._tutor.teach(Lesson(message.key, message.content, example.answers, message.id))


def _teams_of(playbook: Playbook) -> Counter[str]:
    return Counter(answer.team for answer in playbook.answers.values() if answer.team)


def _lessons_of(id_: str, answer: Answer) -> Iterator[Lesson]:
    """An answer's questions. If it has none, a name such as card_arrival still says something."""
    questions = [question for variant in answer.variants.values() for question in variant.questions]
    for text in filter(None, questions or [" ".join(_NAME_WORD.findall(id_)).lower()]):
        yield Lesson(digest("question", id_, text), text, (id_,))
