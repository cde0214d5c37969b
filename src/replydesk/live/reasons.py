"""Says in plain words why a message was not answered by itself."""

import re
from typing import NamedTuple

from replydesk.store.models import Item

SENTENCES = {
    # The content guards.
    "person": "No person seems to have written this.",
    "readable": "The desk could not read all of it.",
    "forward": "It passes on another mail.",
    "screen": "A standard reply may not do for this message.",
    "always-ask": "Such matters always go to a person.",
    "inquiry": "There is no new question to answer.",
    "answer": "No standard answer fits.",
    "covered": "Part of it has no standard answer.",
    "fit": "The answer may not settle all of it.",
    "never": "It has words that rule this answer out.",
    "twin": "Two answers compete for this question.",
    "expired": "The answer is out of date.",
    "sending": "This answer is only ever sent by a person.",
    "template": "The answer's phrases do not fit the whole message.",
    "unproved": "There is more to it than the answer's phrases cover.",
    "language": "The desk cannot tell which language to reply in.",
    "text": "A text for the reply is missing.",
    "placeholders": "The reply has a gap to fill in.",
    # The promise.
    "promise": "The desk is not sure enough to send this alone.",
    "confirmed": "People have not yet checked this kind of reply often enough.",
    "pattern": "Checks have found this answer wrong too often.",
    "audit": "People's checks decide what the desk may send.",
    # The delivery guards.
    "early": "Somebody may have answered it already.",
    "stale": "It is too old for an automatic reply.",
    "addressed": "It was not written to us.",
    "recipient": "An automatic reply might reach the wrong person.",
    "ourselves": "The desk does not reply to itself.",
    "dmarc": "The sender's address may be forged.",
    "thread": "It is part of an ongoing conversation.",
    "follow-up": "The customer may be reacting to an automatic reply.",
    "grave": "Another message from this customer needs a person first.",
    "opt-out": "The customer has said whether they want SMS.",
    "stop": "Somebody has stopped all sending.",
    "mode": "Automatic sending is not switched on.",
    "way": "The desk has no way to send this reply.",
    "length": "The reply does not work as an SMS.",
    "repeat": "The customer has had this answer before.",
    "recipient-cap": "The customer has had enough automatic replies for a day.",
    "hourly-cap": "The hour's limit of automatic replies was reached.",
    "recheck": "The automatic reply was stopped before it left.",
}
_SAID_WHOLE = {
    "audit: drawn for a person's verdict": "It was drawn at random for a person to check.",
    "promise: the desk has not yet proved its precision on this flow": "The desk has not yet earned the right to send.",
    "answer: no standard answer fits": SENTENCES["answer"],
}
_LANGUAGE_CODE = re.compile(r"^language \S+")


class Reason(NamedTuple):
    sentence: str
    detail: str


def reasons_for(item: Item) -> list[Reason]:
    """Each sentence stands once, with all its details."""
    details: dict[str, list[str]] = {}
    for held in item.held_for:
        guard, _, detail = held.partition(": ")
        own = details.setdefault(_SAID_WHOLE.get(held) or SENTENCES.get(guard, "The desk held it back."), [])
        if held not in _SAID_WHOLE:
            detail = _LANGUAGE_CODE.sub("this language", detail)
            own.append(f"{detail[:1].upper()}{detail[1:]}.")
    return [Reason(sentence, " ".join(own)) for sentence, own in details.items()]
