"""What people in another system have done with a message."""

from typing import Annotated, Literal, Self

from ninja import Path, Router
from pydantic import ConfigDict, Field, model_validator

from replydesk.channels.payloads import StoredMessage, stored_message
from replydesk.live.feedback import correct, give_verdict, mark, send_reply, set_state
from replydesk.live.office import Office
from replydesk.live.sent_elsewhere import take_sent_text
from replydesk.store.models import Item
from replydesk.web.access import Request
from replydesk.web.api.changes import record
from replydesk.web.api.messages import Id, find_item
from replydesk.web.api.shapes import Body, Name, gives

Text = Annotated[str, Field(max_length=100_000, pattern=r"^[^\x00]*$")]

router = Router(tags=["Messages"])


class Feedback(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"answers": [], "state": "closed"}]})

    answers: list[str] | None = Field(default=None, description="The right ones. Empty if no standard answer fits.")
    team: Name | None = None
    verdict: Literal["right", "wrong"] | None = Field(default=None, description="On the answers of an audit.")
    needs_person: bool | None = Field(default=None, description="It needed a person. False if it was routine.")
    state: Literal["open", "waiting", "closed"] | None = None
    reply: Text | None = Field(default=None, description="A person's reply, for the desk to deliver.")
    replies_seen: int = Field(default=0, ge=0, description="How many waiting or sent replies its writer knew of.")
    sent: Text | None = Field(default=None, description="A person's reply that your system has delivered.")
    author: Name | None = None

    @model_validator(mode="after")
    def _is_clear(self) -> Self:
        if not self.model_dump(exclude={"replies_seen", "author"}, exclude_none=True):
            raise ValueError("give answers, team, verdict, needs_person, state, reply or sent")
        if self.reply is not None and self.sent is not None:
            raise ValueError("give reply or sent, not both")
        if self.verdict and (self.team or (self.verdict == "right" and self.answers is not None)):
            raise ValueError('a verdict takes no team, and only "wrong" takes answers; send those on their own')
        return self


@router.post("/messages/{id}/feedback", response=gives(StoredMessage), operation_id="give_feedback")
def give_feedback(request: Request, id: Path[Id], body: Feedback) -> StoredMessage:
    """All of it takes effect, or none. Send only what a person has done."""
    office = request.auth.office
    with office.transaction():
        item = find_item(office, id)
        _apply(office, item, body, body.author or request.auth.name)
        given = body.model_dump(exclude={"replies_seen", "author"}, exclude_none=True)
        record(request, f"Gave feedback on a message ({', '.join(given)})", item)
        shown = stored_message(office, find_item(office, id))
    office.bell.set()
    return shown


def _apply(office: Office, item: Item, feedback: Feedback, author: str) -> None:
    state = Item.State(feedback.state or Item.State.CLOSED)
    if feedback.needs_person is not None:
        mark(office, item, feedback.needs_person)
    if feedback.verdict:
        give_verdict(office, item, feedback.verdict == "right")
    if feedback.reply is not None:
        seen, answers = feedback.replies_seen, feedback.answers
        send_reply(office, item, feedback.reply, author, replies_seen=seen, answers=answers, leaves_item=state)
    elif feedback.answers is not None:
        correct(office, item, feedback.answers)
    if feedback.sent is not None:
        take_sent_text(office, item, feedback.sent, author)
    if feedback.team:
        # Lessons of one transaction do not see each other, so the last one must hold the answers too.
        correct(office, item, item.answers if item.is_labelled else None, feedback.team)
    if feedback.state and feedback.reply is None:
        set_state(office, item, state)
