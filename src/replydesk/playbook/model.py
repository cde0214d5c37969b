"""Answers and the wording around them. These records are never changed in place."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from replydesk.errors import DeskError
from replydesk.files import read_toml
from replydesk.patterns import Linker, linker_for
from replydesk.patterns.syntax import NAME
from replydesk.records import NONE, Flag, digest
from replydesk.records.flags import CATEGORIES, GRAVE_CATEGORIES, MARKED
from replydesk.text.language import language_code
from replydesk.text.words import words

CATEGORY_NAME = r"\w[\w -]{0,39}"


def answer_id(name: str) -> str:
    if not name or name.lower() == NONE or "|" in name:
        raise ValueError(f'an answer id cannot be empty, be "{NONE}" or hold "|"')
    return name


AnswerId = Annotated[str, AfterValidator(answer_id)]
LanguageCode = Annotated[str, AfterValidator(language_code)]
TeamName = Annotated[str, Field(min_length=1)]
CategoryName = Annotated[str, Field(pattern=f"^{CATEGORY_NAME}$")]
ConceptName = Annotated[str, Field(pattern=f"^{NAME}$")]


@cache
def _built_in_always_ask() -> dict[str, str]:
    return {name: text.strip() for name, text in read_toml(Path(__file__).with_name("always_ask.toml")).items()}


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Variant(_Record):
    """An answer in one language."""

    questions: tuple[str, ...] = ()
    """Ways to ask for it. A reply shows the first, as the question that was understood."""
    text: str = ""
    sms: str = ""
    """A shorter text, for SMS."""


class Template(_Record):
    """Accepts a message when the required pattern matches some paragraph, and the forbidden one matches none."""

    required: str
    forbidden: str = ""
    should_match: tuple[str, ...] = ()
    should_not_match: tuple[str, ...] = ()

    @property
    def patterns(self) -> tuple[str, ...]:
        return (self.required, self.forbidden) if self.forbidden else (self.required,)


class Answer(_Record):
    sending: Literal["draft", "earned", "pattern"] = "draft"
    least_precision: float | None = Field(default=None, ge=0.5, lt=1)
    """For `pattern`: the answer is held while its audits show less."""
    team: str | None = None
    public: bool = False
    """The contact form may show it to anybody."""
    expires: date | None = None
    """The last day on which its texts are true."""
    never: str = ""
    """A pattern that bars sending this answer."""
    variants: dict[LanguageCode, Variant] = {}
    templates: tuple[Template, ...] = ()

    @model_validator(mode="after")
    def _states_its_precision(self) -> Self:
        if self.sending == "pattern" and not (self.least_precision and self.templates):
            raise ValueError('sending = "pattern" needs a template, and a least_precision such as 0.9')
        return self

    def is_expired(self, today: date) -> bool:
        return self.expires is not None and today > self.expires

    def variant_for(self, language: str | None) -> Variant:
        """Of those that have a text, the one in this language or else the first."""
        written = {name: each for name, each in self.variants.items() if each.text}
        return written.get(language or "") or next(iter(written.values()), Variant())

    @property
    def languages(self) -> set[str]:
        """Those that it has a text in."""
        return {language for language, variant in self.variants.items() if variant.text}

    @property
    def questions(self) -> list[str]:
        return [question for variant in self.variants.values() for question in variant.questions]

    @property
    def patterns(self) -> list[str]:
        return [pattern for each in self.templates for pattern in each.patterns] + [self.never] * bool(self.never)


class Team(_Record):
    patterns: tuple[str, ...] = ()
    """A message that matches one goes to this team, whatever else speaks against it."""
    renamed_to: str | None = None
    removed: bool = False


class Category(_Record):
    """What an admin sets for one of the screen's categories, built in or the organisation's own."""

    team: TeamName | None = None
    answer: AnswerId | None = None
    """Drafted for such mail, and never sent by itself to any."""
    examples: tuple[str, ...] = ()
    """A sentence that says much the same as one of these raises the category."""
    grave: bool = False
    """For an own category."""


class Wording(_Record):
    """The sentences around the answers in a reply. An empty one takes the built-in wording."""

    automatic: str = ""
    understood: str = ""
    contact: str = ""


class Playbook(_Record):
    languages: tuple[LanguageCode, ...] = ()
    """The main language comes first."""
    wording: dict[LanguageCode, Wording] = {}
    always_ask: dict[str, str] = {}
    """Patterns that bar all sending, by name. One replaces the built-in of its name; an empty one removes it."""
    screen: dict[CategoryName, Category] = {}
    """An entry replaces the one of its name; an empty one removes it."""
    concepts: dict[ConceptName, str] = {}
    stems: dict[LanguageCode, dict[str, str]] = {}
    """The organisation's own entries in the dictionary: each form with its stem."""
    abbreviations: dict[LanguageCode, dict[str, str]] = {}
    """Each with what it stands for."""
    teams: dict[TeamName, Team] = {}
    """Teams that examples or answers name need not be listed."""
    answers: dict[AnswerId, Answer] = {}
    removed: tuple[str, ...] = ()
    """Former answers, which the labels of old examples must not bring back."""

    @field_validator("stems", "abbreviations")
    @classmethod
    def _in_lower_case(cls, tables: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        return {code: {form.lower(): meant.lower() for form, meant in own.items()} for code, own in tables.items()}

    @field_validator("screen")
    @classmethod
    def _can_be_raised(cls, categories: dict[str, Category]) -> dict[str, Category]:
        for name, category in categories.items():
            is_built_in = name in CATEGORIES or name == MARKED
            if not is_built_in and category != Category() and not any(map(words, category.examples)):
                raise ValueError(f"{name} needs examples, since it is none of {', '.join(CATEGORIES)}")
            if is_built_in and category.grave and name not in GRAVE_CATEGORIES:
                raise ValueError(f"{name} is built in, and cannot be made grave")
        return categories

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        linker = self.linker
        for pattern in self.patterns():
            linker.link(pattern)
        for team in self.teams:
            self.successor(team)
        return self

    @property
    def linker(self) -> Linker:
        return linker_for(self.concepts)

    @property
    def always_ask_in_force(self) -> dict[str, str]:
        return _built_in_always_ask() | self.always_ask

    @property
    def category_answers(self) -> set[str]:
        return {each.answer for each in self.screen.values() if each.answer}

    def categories_of(self, flags: Iterable[Flag]) -> list[Category]:
        """What is set for these flags. A mere suspicion changes neither the team nor the draft."""
        return [self.screen[each.category] for each in flags if each.category in self.screen and not each.is_doubtful]

    def patterns(self) -> Iterator[str]:
        yield from filter(None, self.always_ask_in_force.values())
        for team in self.teams.values():
            yield from team.patterns
        for answer in self.answers.values():
            if answer.templates or answer.never:
                yield from answer.patterns

    def successor(self, team: str) -> str | None:
        """The team itself, the one that took its place, or None if it was removed."""
        for _ in range(len(self.teams) + 1):
            entry = self.teams.get(team)
            if not entry or entry.removed or not entry.renamed_to:
                return None if entry and entry.removed else team
            team = entry.renamed_to
        raise DeskError(f"The team {team} is renamed in a circle. Remove one renamed_to.")

    def revision(self, id_: str) -> str:
        """Changes with what a customer would read, and with who gets it. Earlier confirmations then no longer apply."""
        variants = self.answers[id_].variants.items()
        shown = sorted((name, *each.questions[:1], each.text, *filter(None, [each.sms])) for name, each in variants)
        return digest(*(part for parts in shown for part in parts), *self.reach(id_))[:8]

    def reach(self, id_: str) -> list[str]:
        """The patterns and concepts that decide who gets the answer."""
        patterns = self.answers[id_].patterns
        if patterns:
            patterns += [self.concepts[name] for name in sorted(self.linker.concepts_in(patterns))]
        return [" ".join(each.split()) for each in patterns]

    def merge(self, other: "Playbook") -> "Playbook":
        """This playbook, with all that the other names in place of its own."""
        asks = (self.always_ask | other.always_ask).items()
        return self.changed(
            languages=tuple(dict.fromkeys(self.languages + other.languages)),
            wording=self.wording | other.wording,
            always_ask={name: text for name, text in asks if text != _built_in_always_ask().get(name, "")},
            screen={name: each for name, each in (self.screen | other.screen).items() if each != Category()},
            concepts=self.concepts | other.concepts,
            stems=self.stems | other.stems,
            abbreviations=self.abbreviations | other.abbreviations,
            answers={id_: each for id_, each in self.answers.items() if id_ not in other.removed} | other.answers,
            removed=self.removed + other.removed,
            teams=self.teams | other.teams,
        )

    def changed(self, **parts: Any) -> "Playbook":
        parts = dict(self) | parts
        parts["removed"] = tuple(id_ for id_ in dict.fromkeys(parts["removed"]) if id_ not in parts["answers"])
        return Playbook.model_validate(parts)

    def with_answers(self, answers: dict[str, Answer]) -> "Playbook":
        return self.changed(answers=self.answers | answers) if answers else self

    def without(self, *ids: str) -> "Playbook":
        answers = {id_: each for id_, each in self.answers.items() if id_ not in ids}
        return self.changed(answers=answers, removed=self.removed + ids)
