"""The categories of mail that needs a person, and a message's flag for one."""

from dataclasses import dataclass

GRAVE_CATEGORIES = {
    "life": "risk to life",
    "safety": "injury or a safety hazard",
    "abuse": "abuse",
    "bereavement": "bereavement",
    "hardship": "serious illness or hardship",
    "legal": "a legal, regulator or press matter",
    "privacy": "a data-protection request",
}
"""By name, the title of each, gravest first. These always go to a person."""

OTHER_CATEGORIES = {
    "fraud": "fraud",
    "tried": "already tried",
    "chasing": "chasing an earlier contact",
    "complaint": "an angry complaint",
    "withdrawal": "a withdrawal",
    "exception": "an exception to the usual case",
}
"""These hold an answer until verdicts show that it settles such mail."""

CATEGORIES = GRAVE_CATEGORIES | OTHER_CATEGORIES
ALERTING = frozenset({"life", "safety"})
NEVER_LAXER = frozenset({"life", "safety", "abuse"})
MARKED = "marked"
"""The category of mail that is like one of which somebody said that it needed a person."""


def category_title(name: str) -> str:
    """An admin's own category goes by its name."""
    return "like mail that needed a person" if name == MARKED else CATEGORIES.get(name, name)


@dataclass(frozen=True, slots=True)
class Flag:
    """A category that the screen found in a message."""

    category: str
    sentence: str
    """The one that raised it."""
    grave: bool = False
    """False for a lesser category, and for a grave one that is only suspected."""

    @property
    def raises_alert(self) -> bool:
        return self.grave and self.category in ALERTING

    @property
    def goes_first(self) -> bool:
        """In the queue, and without a standard draft. For a risk to life, a suspicion is enough."""
        return self.grave or self.category == "life"

    @property
    def is_doubtful(self) -> bool:
        return self.category in GRAVE_CATEGORIES and not self.grave

    @property
    def can_be_settled(self) -> bool:
        """Whether right verdicts let an answer go out to such mail."""
        return not (self.grave or self.is_doubtful or self.category == MARKED)

    @property
    def title(self) -> str:
        return f"{'possibly ' * self.is_doubtful}{category_title(self.category)}"
