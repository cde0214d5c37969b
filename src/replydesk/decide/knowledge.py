"""What a desk has been told: its playbook and examples, and the lessons that follow from them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from replydesk.decide.topics import without_courtesies
from replydesk.learn.protocol import Lesson
from replydesk.learn.tutor import Tutor
from replydesk.playbook import Answer, Playbook
from replydesk.playbook.questions import name_in_words, shared_questions
from replydesk.playbook.rules import Rules
from replydesk.records import Example, digest
from replydesk.text.words import question_key, words

ENOUGH_EXAMPLES = 20
"""With so many, an answer is judged by the learner alone, which spares the retriever's time."""
# A text such as "Yes." or a link gives the fit check nothing to read.
_FEWEST_WORDS_TO_CHECK = 8


class Knowledge:
    def __init__(self, tutor: Tutor, languages: Sequence[str]) -> None:
        self._tutor, self._languages = tutor, languages
        self.playbook = Playbook()
        self.examples: dict[str, Example] = {}
        """By message key."""
        self.answer_sizes: Counter[str] = Counter()
        """How many examples each answer has."""
        self.lessons_taken = 0
        self._taken_at: dict[str, int] = {}
        self._contents: dict[str, str] = {}
        self._added_at: dict[str, int] = {}
        self._own_lessons: dict[str, dict[str, Lesson]] = {}
        self._reworded: dict[tuple[str, str], str] = {}

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.playbook, self._languages)

    @cached_property
    def sharing(self) -> dict[str, list[str]]:
        """By question key: the answers that share it."""
        return {question_key(question): ids for question, ids in shared_questions(self.playbook).items()}

    @cached_property
    def checkable(self) -> set[str]:
        """The answers whose texts say enough for the fit check."""
        texts = ((id_, each.text) for id_, answer in self.playbook.answers.items() for each in answer.variants.values())
        return {id_ for id_, text in texts if len(text.split()) >= _FEWEST_WORDS_TO_CHECK}

    def learners_share(self, id_: str) -> float:
        """From 0 for an answer without examples to 1 for one with enough, or with no question to be retrieved by."""
        return 1 if self.has_only_examples(id_) else min(self.answer_sizes[id_] / ENOUGH_EXAMPLES, 1)

    def has_only_examples(self, id_: str) -> bool:
        return self.answer_sizes[id_] > 0 and not self.playbook.answers[id_].questions

    def needs_retrieval(self) -> bool:
        return any(self.learners_share(id_) < 1 for id_ in self.playbook.answers)

    def is_newer(self, message_id: str, answer: str) -> bool:
        """Whether whoever labelled the message could have chosen the answer."""
        return self._taken_at.get(message_id, 0) > self._added_at[answer]

    def has_wording(self, message_id: str, text: str) -> bool:
        """Whether an example has the same words, apart from courtesies."""
        return words(without_courtesies(self._contents.get(message_id, ""))) == words(text)

    def revision(self, id_: str) -> str:
        """What the answer's confirmations are counted under."""
        own = self.playbook.revision(id_)
        return self._reworded.get((id_, own), own)

    def note_rewording(self, playbook: Playbook) -> None:
        """A new language, or a change in who gets an answer, is more than wording."""
        for id_, answer in playbook.answers.items():
            old = self.playbook.answers.get(id_, answer)
            is_reworded = old != answer and answer.languages <= old.languages
            if is_reworded and playbook.reach(id_) == self.playbook.reach(id_):
                self._reworded[id_, playbook.revision(id_)] = self.revision(id_)

    def adopt(self, playbook: Playbook) -> None:
        """The examples of a removed answer stay. They keep other answers off its messages, as `none` would."""
        earlier, self.playbook = self.playbook, playbook
        for derived in ("rules", "sharing", "checkable"):
            vars(self).pop(derived, None)
        self._added_at |= {id_: self.lessons_taken for id_ in playbook.answers if id_ not in earlier.answers}
        for id_ in self.answer_sizes:
            self._teach_questions(id_)

    def take(self, example: Example) -> None:
        message, earlier = example.message, self.examples.get(example.message.key)
        self.examples[message.key] = example
        if example.answers == (earlier and earlier.answers) or not message.content:
            return
        self.answer_sizes.update(example.answers or ())
        self.answer_sizes.subtract((earlier and earlier.answers) or ())
        if example.answers is None:
            self._tutor.refit(without=[message.key])
            return
        for id_ in example.answers:
            if id_ not in self._own_lessons:
                self._teach_questions(id_)
        self._tutor.teach(Lesson(message.key, message.content, example.answers, message.id))
        self.lessons_taken += 1
        self._taken_at[message.id], self._contents[message.id] = self.lessons_taken, message.content

    def _teach_questions(self, id_: str) -> None:
        """Only for answers that have had an example. Thousands of FAQ entries would swamp the learner."""
        answer, earlier = self.playbook.answers.get(id_), self._own_lessons.get(id_, {})
        lessons = self._own_lessons[id_] = _lessons_of(id_, answer) if answer else {}
        for key in (key for key in earlier if key not in lessons):
            self._tutor.forget(key)
        for key in (key for key in lessons if key not in earlier):
            self._tutor.teach(lessons[key])


def _lessons_of(id_: str, answer: Answer) -> dict[str, Lesson]:
    texts = filter(None, answer.questions or [name_in_words(id_)])
    return {(key := digest("question", id_, text)): Lesson(key, text, (id_,)) for text in texts}
