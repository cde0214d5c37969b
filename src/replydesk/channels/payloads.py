"""A stored message as other programs see it, in the API and in webhooks."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, TypeAdapter

from replydesk.live.letters import draft_text
from replydesk.live.office import Office
from replydesk.records import Action, Decision, Flag
from replydesk.store.models import Item, Reply
from replydesk.store.models.items import Medium, Way

DecisionFields = Annotated[
    dict[str, Any],
    GetPydanticSchema(get_pydantic_json_schema=lambda _, describe: describe(TypeAdapter(Decision).core_schema)),
]
"""What `Decision.to_json` writes."""


class StoredReply(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    origin: Reply.Origin
    author: str
    way: Way
    recipient: str
    subject: str
    text: str
    answers: list[str]
    state: str = Field(json_schema_extra={"enum": list(Reply.State.values)})
    moment: datetime = Field(description="When it is due, or when it left.")
    problem: str


class StoredMessage(BaseModel):
    id: int
    revision: int = Field(description="Rises with each change.")
    message_id: str = Field(description="The id that it came with.")
    thread: str
    channel: str
    medium: Medium
    reply_by: Way
    sender: str
    sender_name: str
    subject: str
    text: str
    received: datetime
    state: Item.State
    action: Action | None = Field(description="After all guards. With `send`, the desk itself delivers the reply.")
    reasons: list[str]
    problem: str = Field(description="Why a person must look into it.")
    answers: list[str] = Field(description="The desk's, until a person names others.")
    draft: str | None = Field(description="While it is open: the text that a person can start from.")
    team: str | None
    priority: Literal["normal", "high"]
    flags: list[Flag] = Field(description="What the screen found, gravest first.")
    needs_person: bool | None = Field(description="As a person has said. False if it was routine.")
    audit: Item.Audit | None
    answered: datetime | None
    decision: DecisionFields | None
    replies: list[StoredReply]


def stored_message(office: Office, item: Item) -> StoredMessage:
    """The decision takes the final action too, so that no field says "send" of a message that is held."""
    reasons = [*item.holds, *(item.decision or {}).get("reasons", [])] or list(filter(None, [item.problem]))
    shown = {
        "action": item.action or None,
        "reasons": reasons,
        "draft": draft_text(office, item) if item.state == Item.State.OPEN else None,
        "team": item.team or None,
        "priority": max(item.priority, Item.Priority.HIGH),
        "audit": item.audit or None,
        "decision": item.decision and item.decision | {"action": item.action, "reasons": reasons},
        "replies": sorted(item.replies.all(), key=lambda reply: reply.id),
    }
    as_stored = {name: getattr(item, name) for name in StoredMessage.model_fields.keys() - shown.keys()}
    return StoredMessage.model_validate(as_stored | shown)
