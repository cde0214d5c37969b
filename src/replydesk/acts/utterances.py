"""What is known of a message's sentences."""

from collections import defaultdict
from typing import NamedTuple

from replydesk.text.sentences import Sentence

ACTS = (
    "amend",
    "apologize",
    "commit",
    "conclude",
    "deliver",
    "greet",
    "predict",
    "refuse",
    "remind",
    "request",
    "suggest",
    "thank",
    "warn",
    "complain",
)
RESPONSE_TRIGGERS = frozenset({"request", "remind", "complain"})
"""A sentence with one of these is never mere courtesy."""


class Utterance(NamedTuple):
    sentence: Sentence
    paragraph: int
    acts: frozenset[str]
    is_courtesy: bool
    """It carries no matter: only a greeting, thanks, pleasantry, acknowledgement, closing or signature."""
    rejects_reply: bool
    """It says that an earlier reply did not help."""
    has_trigger_cue: bool = False

    @property
    def is_trigger(self) -> bool:
        """It wants a response. What a desk is taught can add to this but not take from it, since guards rest on it."""
        return self.has_trigger_cue or not self.acts.isdisjoint(RESPONSE_TRIGGERS)


class Tagging(NamedTuple):
    utterances: list[Utterance]
    acts: frozenset[str]
    """Of the whole message."""

    def paragraph_acts(self) -> list[frozenset[str]]:
        found: defaultdict[int, frozenset[str]] = defaultdict(frozenset)
        for utterance in self.utterances:
            found[utterance.paragraph] |= utterance.acts
        return list(found.values())
