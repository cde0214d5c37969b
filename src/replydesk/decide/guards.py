"""The content guards. Each gives its reason to hold a message, or None to let it pass."""

import re
from collections.abc import Callable
from textwrap import shorten
from typing import NamedTuple

from replydesk.acts.tagger import Utterance
from replydesk.decide.inquiries import Understanding
from replydesk.decide.promise import Claim, Ruling
from replydesk.decide.topics import is_matter
from replydesk.playbook import Answer, Reply
from replydesk.records import Flag, Inquiry, Message, TemplateMatch
from replydesk.text.phrases import cues
from replydesk.text.words import normalise

_UNOPPOSED, _LONGEST_FILLER = 0.8, 4
_REVISION = re.compile(r"@[0-9a-f]{8}\b")


class Case(NamedTuple):
    """A message, and the reply that the desk has in mind."""

    message: Message
    understood: Understanding
    unscreened: str
    """Why the screen may have missed something."""
    unsettled: list[Flag]
    """The flags that hold this reply."""
    language: str | None
    inquiries: list[Inquiry]
    answers: dict[str, Answer]
    always_ask: dict[str, list[str]]
    never: dict[str, list[str]]
    twins: list[str]
    expired: list[str]
    drafts_only: list[str]
    reply: Reply


def _person(case: Case) -> str | None:
    message = case.message
    if message.kind == "person":
        return None
    return f"{'probably ' * message.kind_is_doubtful}{message.kind}, because {message.kind_reason}"


def _readable(case: Case) -> str | None:
    return case.message.problem or (None if case.message.text else "the message has no text of its own")


def _forward(case: Case) -> str | None:
    return "it forwards someone else's text" if case.message.forwarded else None


def _screen(case: Case) -> str | None:
    found = (f"{each.title} (“{shorten(each.sentence, 200)}”)" for each in case.unsettled)
    return "; ".join(filter(None, [*found, case.unscreened])) or None


def _always_ask(case: Case) -> str | None:
    return _says(case.always_ask)


def _never(case: Case) -> str | None:
    return _says({id_: words for id_, words in case.never.items() if id_ in case.answers})


def _says(matches: dict[str, list[str]]) -> str | None:
    return "; ".join(f"it says “{' '.join(words)}” ({name})" for name, words in matches.items()) or None


def _inquiry(case: Case) -> str | None:
    if case.understood.rejects_reply:
        return "it says that an earlier reply did not help"
    return "it asks nothing" if case.message.text and not case.inquiries else None


def _answer(case: Case) -> str | None:
    is_explained = case.answers or _inquiry(case) or any(each.goes_first for each in case.unsettled)
    return None if is_explained else "no standard answer fits"


def _covered(case: Case) -> str | None:
    left = [f"“{shorten(each.trigger or each.text, 200)}”" for each in case.inquiries if not each.answers]
    return f"no standard answer fits {' or '.join(left)}" if 0 < len(left) < len(case.inquiries) else None


def _fit(case: Case) -> str | None:
    unsettled, used = case.understood.unsettled, [id_ for each in case.inquiries for id_ in each.answers]
    if not used or _covered(case):
        return None
    if not unsettled:
        return case.understood.unchecked or None
    return f"{' with '.join(used)} may not settle “{shorten(unsettled.trigger or unsettled.text, 200)}”"


def _twin(case: Case) -> str | None:
    return f"the same question has another answer: {', '.join(case.twins)}" if case.twins else None


def _expired(case: Case) -> str | None:
    return f"past its expiry date: {', '.join(case.expired)}" if case.expired else None


def _sending(case: Case) -> str | None:
    return f"set to drafts only: {', '.join(case.drafts_only)}" if case.drafts_only else None


def _template(case: Case) -> str | None:
    """A template that accepts one inquiry may be stopped by a forbidden pattern elsewhere in the message."""
    used = (each for matter in case.understood.matters for each in matter.chosen if each.id in case.answers)
    matched = {each.id for each in used if any(isinstance(item, TemplateMatch) for item in each.evidence)}
    resting = (id_ for id_, answer in case.answers.items() if answer.sending == "pattern" or id_ in matched)
    unaccepted = [id_ for id_ in resting if id_ not in case.understood.findings.accepted]
    return f"no template accepts the whole message for {', '.join(unaccepted)}" if unaccepted else None


def _unproved(case: Case) -> str | None:
    """Without a proved threshold to weigh doubt against, there must be none."""
    understood = case.understood
    if not case.answers or any(answer.sending != "pattern" for answer in case.answers.values()) or _template(case):
        return None
    matched = frozenset().union(*understood.findings.sentences.values())
    said = (each for each in understood.tagging.utterances if not each.is_courtesy and not _is_title(each, case))
    if stray := next((each.sentence.text for each in said if _is_stray(each, matched)), None):
        return f"it also says “{shorten(stray, 200)}”" if not _covered(case) else None
    surest = min(understood.clarity, 1 - understood.overlooked)
    return "other evidence speaks against the template" if surest < _UNOPPOSED else None


def _is_title(utterance: Utterance, case: Case) -> bool:
    """A subject of a few words, such as "Question", states nothing."""
    sentence = utterance.sentence
    is_brief = len(sentence.text.split()) <= _LONGEST_FILLER and not (utterance.is_trigger or "thank" in utterance.acts)
    return is_brief and sentence.text in normalise(case.message.subject)


def _is_stray(utterance: Utterance, matched: frozenset[str]) -> bool:
    """Thanks may hide a request, or say that none is left. "Can you help?" adds nothing to the question before it.
    A statement may: "My card was stolen"."""
    if "thank" in utterance.acts and not (utterance.is_trigger and is_matter(utterance)):
        return True
    words = utterance.sentence.words
    is_filler = utterance.is_trigger and len(words) <= _LONGEST_FILLER and cues("fillers", words)
    return utterance.sentence.text not in matched and not is_filler


def _language(case: Case) -> str | None:
    return "the message's language is unclear" if case.answers and not case.language else None


def _text(case: Case) -> str | None:
    return f"the playbook lacks {' and '.join(case.reply.lacking)}" if case.reply.lacking else None


def _placeholders(case: Case) -> str | None:
    return f"the settings give no value for {', '.join(case.reply.unfilled)}" if case.reply.unfilled else None


GUARDS: dict[str, Callable[[Case], str | None]] = {
    "person": _person,
    "readable": _readable,
    "forward": _forward,
    "screen": _screen,
    "always-ask": _always_ask,
    "inquiry": _inquiry,
    "answer": _answer,
    "covered": _covered,
    "fit": _fit,
    "never": _never,
    "twin": _twin,
    "expired": _expired,
    "sending": _sending,
    "template": _template,
    "unproved": _unproved,
    "language": _language,
    "text": _text,
    "placeholders": _placeholders,
}


def holds(case: Case) -> list[str]:
    return [f"{name}: {reason}" for name, guard in GUARDS.items() if (reason := guard(case))]


def is_held_only_for_credit(case: Case) -> bool:
    """Then right verdicts on such mail would let it be sent, so it may be drawn for an audit."""
    return all(each.can_be_settled for each in case.unsettled) and not holds(case._replace(unsettled=[]))


def explain_ruling(claim: Claim, ruling: Ruling) -> list[str]:
    """The promise is the last guard, and rules only on what has passed all the others."""
    if claim.stated_precisions:
        reasons = [
            f"pattern: audits show {shown:.0%} for {_name(subject).partition(' ')[2]}, under its least_precision"
            for subject, shown in ruling.under_stated.items()
        ] or ["pattern: a template accepts it, so it needs no proof"]
    elif ruling.threshold is None:
        reasons = ["promise: the desk has not yet proved its precision on this flow"]
    else:
        place = "at or above" if claim.score >= ruling.threshold else "below"
        reasons = [f"promise: the score {claim.score:.3f} is {place} the proved threshold {ruling.threshold:g}"]
    for subject, count in ruling.lacking.items():
        reasons.append(f"confirmed: {_name(subject)} needs {count} more right verdicts")
    if ruling.is_refuted:
        reasons.append("audit: a person judged this reply wrong for much the same message")
    elif ruling.is_repeat and not ruling.sendable and not ruling.audit:
        reasons.append("audit: not drawn, since much the same message has been audited or learned")
    if ruling.audit:
        reasons.append("audit: drawn for a person's verdict")
    if ruling.sends:
        reasons.append(f"passed: {', '.join(GUARDS)}")
    return reasons


def _name(subject: str) -> str:
    """Without the answer's revision."""
    return _REVISION.sub("", subject)
