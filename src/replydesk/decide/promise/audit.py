"""What is promised, what is claimed for a message, and a claim put to a person."""

from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True, slots=True)
class Terms:
    precision: float = 0.95
    confidence: float = 0.95
    audit_rate: float = 0.1
    audit_time: timedelta = timedelta(days=3)


@dataclass(frozen=True, slots=True)
class Claim:
    """The desk's claim that its reply to a message is right."""

    score: float
    subjects: tuple[str, ...]
    """What must be confirmed on its own: each answer, and the language."""
    marks: tuple[str, ...] = ()
    """Shared with messages of the same thread, and with near-duplicates."""
    already_learned: bool = False
    stated_precisions: tuple[float, ...] = ()
    """One for each subject, where an admin lets templates send without proof."""
    flagged: tuple[str, ...] = ()
    """More subjects: each answer, with each category that the screen found."""
    raw_score: float | None = None
    """Before it was adapted to the desk's verdicts."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """A message drawn for an explicit verdict. All of this is fixed before the verdict is known."""

    score: float
    marks: tuple[str, ...]
    subjects: tuple[str, ...]
    """Whose own records the verdict goes to."""
    pooled: bool
    """Whether it counts for and against the promise as a whole."""
    first_of_its_group: bool
    probability: float
    least_probability: float
    """The lowest chance of being drawn that any message had at the time."""
    due: datetime
    only_for_credit: bool = False
    """The message was held for its flags, so the verdict says nothing of the mail that is sent."""
    raw_score: float | None = None
    scoring: str = ""
    """The method that gave the score. A threshold that was proved for one says nothing of another."""

    @property
    def weight(self) -> float:
        """Undoes unequal sampling, and is at most 1."""
        return self.least_probability / self.probability
