"""What the desk makes of a message."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from replydesk.records.flags import Flag
from replydesk.records.message import Attachment, Kind

Action = Literal["send", "draft", "route", "ignore"]


@dataclass(frozen=True, slots=True)
class NearExample:
    """A labelled message like this one. It is another customer's, so only its id is given."""

    kind: Literal["example"] = field(default="example", init=False)
    id: str
    similarity: float


@dataclass(frozen=True, slots=True)
class NearQuestion:
    """One of the answer's own questions, or its name if it has none."""

    kind: Literal["question"] = field(default="question", init=False)
    text: str
    similarity: float


@dataclass(frozen=True, slots=True)
class DecidingWords:
    """The words of the message that are most typical of the answer."""

    kind: Literal["words"] = field(default="words", init=False)
    words: list[str]


@dataclass(frozen=True, slots=True)
class TemplateMatch:
    """One of the answer's templates accepts the message."""

    kind: Literal["template"] = field(default="template", init=False)
    number: int
    """Counted from 1."""
    words: list[str]


@dataclass(frozen=True, slots=True)
class Readings:
    """How the noisy words of the message were read."""

    kind: Literal["readings"] = field(default="readings", init=False)
    words: dict[str, str]
    """From what was written to what was taken to be meant."""


Evidence = NearExample | NearQuestion | DecidingWords | TemplateMatch | Readings


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    score: float
    """The probability that this answer is right."""
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True)
class Inquiry:
    """One thing that a message asks, and the answers used for it."""

    text: str
    trigger: str
    """The sentences of the text that ask, complain or remind. The rest is their context."""
    answers: list[str]
    scores: list[float]
    """For each answer, the probability that it is right for this inquiry."""


@dataclass(frozen=True, slots=True)
class TeamGuess:
    id: str
    score: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    id: str
    kind: Kind
    language: str | None
    text: str
    action: Action
    audit: bool
    answers: list[str]
    reply: str | None
    candidates: list[Candidate]
    inquiries: list[Inquiry]
    team: str | None
    teams: list[TeamGuess]
    needs_sorting: bool
    priority: Literal["normal", "high"] = "normal"
    flags: list[Flag] = field(default_factory=list)
    """What the screen found, gravest first. A flag that verdicts have settled holds nothing, and gives no reason."""
    acts: list[str] = field(default_factory=list)
    attachments: list[Attachment]
    reasons: list[str]

    def to_json(self) -> str:
        return json.dumps(self, default=_shown_fields)


def _shown_fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__ if name != "content"}
