"""The plain records that every other package passes around."""

from replydesk.records.decision import (
    Action,
    Candidate,
    DecidingWords,
    Decision,
    Evidence,
    Inquiry,
    NearExample,
    NearQuestion,
    Readings,
    TeamGuess,
    TemplateMatch,
)
from replydesk.records.flags import Flag
from replydesk.records.message import NONE, Attachment, Example, FaqEntry, Kind, Message, Remark, answer_labels, digest

__all__ = [
    "NONE",
    "Action",
    "Attachment",
    "Candidate",
    "DecidingWords",
    "Decision",
    "Evidence",
    "Example",
    "FaqEntry",
    "Flag",
    "Inquiry",
    "Kind",
    "Message",
    "NearExample",
    "NearQuestion",
    "Readings",
    "Remark",
    "TeamGuess",
    "TemplateMatch",
    "answer_labels",
    "digest",
]
