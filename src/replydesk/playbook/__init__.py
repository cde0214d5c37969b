"""The texts that the organisation approved, and how a reply is made of them."""

from replydesk.playbook.model import Answer, LanguageCode, Playbook, Template, Variant, Wording
from replydesk.playbook.reply import Reply, compose

__all__ = ["Answer", "LanguageCode", "Playbook", "Reply", "Template", "Variant", "Wording", "compose"]
