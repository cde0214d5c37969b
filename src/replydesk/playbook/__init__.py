"""The texts that the organisation approved, and how a reply is made of them."""

from replydesk.playbook.model import Answer, Category, LanguageCode, Playbook, Team, Template, Variant, Wording
from replydesk.playbook.reply import Reply, compose

__all__ = [
    "Answer",
    "Category",
    "LanguageCode",
    "Playbook",
    "Reply",
    "Team",
    "Template",
    "Variant",
    "Wording",
    "compose",
]
