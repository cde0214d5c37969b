"""Answers and the wording around them. These records are never changed in place."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from replydesk.records import NONE, digest
from replydesk.text.language import language_code


def answer_id(name: str) -> str:
    if not name or name.lower() == NONE or "|" in name:
        raise ValueError(f'an answer id cannot be empty, be "{NONE}" or hold "|"')
    return name


AnswerId = Annotated[str, AfterValidator(answer_id)]
LanguageCode = Annotated[str, AfterValidator(language_code)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Variant(_Record):
    """An answer in one language."""

    questions: tuple[str, ...] = ()
    """Ways to ask for it. A reply shows the first, as the question that was understood."""
    text: str = ""


class Answer(_Record):
    sending: Literal["draft", "earned"] = "draft"
    team: str | None = None
    variants: dict[LanguageCode, Variant] = {}

    @property
    def revision(self) -> str:
        """Changes with what a customer would read, since earlier confirmations then no longer apply."""
        shown = sorted((language, *each.questions[:1], each.text) for language, each in self.variants.items())
        return digest(*(part for parts in shown for part in parts))[:8]


class Wording(_Record):
    """The sentences around the answers in a reply. An empty one takes the built-in wording."""

    automatic: str = ""
    understood: str = ""
    contact: str = ""


class Playbook(_Record):
    languages: tuple[LanguageCode, ...] = ()
    """The main language comes first."""
    wording: dict[LanguageCode, Wording] = {}
    answers: dict[AnswerId, Answer] = {}
    removed: tuple[str, ...] = ()
    """Former answers, which the labels of old examples must not bring back."""

    def merge(self, other: "Playbook") -> "Playbook":
        """This playbook, with the other's answers and wording in place of any of the same name."""
        answers = self.answers | other.answers
        return Playbook(
            languages=tuple(dict.fromkeys(self.languages + other.languages)),
            wording=self.wording | other.wording,
            answers=answers,
            removed=tuple(id_ for id_ in dict.fromkeys(self.removed + other.removed) if id_ not in answers),
        )

    def with_answers(self, answers: dict[str, Answer]) -> "Playbook":
        return self.merge(Playbook(answers=answers))

    def without(self, *ids: str) -> "Playbook":
        answers = {id_: each for id_, each in self.answers.items() if id_ not in ids}
        return self.model_copy(update={"answers": answers}).merge(Playbook(removed=ids))
