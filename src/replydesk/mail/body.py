"""From a mail's body to the text that is judged."""

import re
from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple

from replydesk.mail.history import split_history
from replydesk.mail.introductions import Introduction
from replydesk.mail.limits import MOST_BODY_CHARACTERS
from replydesk.mail.lines import Lines
from replydesk.mail.patterns import Phrases
from replydesk.mail.signatures import is_device_line, without_signature
from replydesk.records.message import MOST_JUDGED_CHARACTERS

_FORWARD_SUBJECT = Phrases(r"\W{0,3}<forward_prefix>\s?:")
_REPLY_SUBJECT = Phrases(r"(?:\[[^]]{1,40}\]\s?)?<reply_prefix>(?:\[\d+\])?\s?:")
# A long line that stops in mid-sentence was broken by the mail program.
_WRAPPED = re.compile(r"(?m)^(.{54,99}[^\s.!?:]) ?\n(?=[^\W\d])")
_ENCRYPTED = re.compile(r"(?m)^-----BEGIN PGP MESSAGE-----")
# Replacement and control characters, and UTF-8 that was once read as Windows-1252.
_DEBRIS = re.compile(r"[\ufffd\x01-\x08\x0e-\x1f\x80-\x9f]|[ÃÅÄÐÑ][\xa1-\xbf‡†ˆ‰ŒŸ]")
_UNDECODED = re.compile(r"[A-Za-z0-9+/]+={0,2}")
_MOST_DEBRIS = 0.02
_LINES_TO_HISTORY = 6

ENCRYPTED = "the message is encrypted"


class Reading(NamedTuple):
    text: str
    forwarded: str
    problem: str


def is_reply(subject: str) -> bool:
    return bool(subject and _REPLY_SUBJECT.match(subject[:60].lower()))


def read_body(body: str, subject: str) -> Reading:
    text, forwarded = body[:MOST_BODY_CHARACTERS], ""
    if "\n" in text or text.startswith("> "):
        own, history, introduction = split_history(text)
        text = _tidy(own)
        if history and _is_forward(introduction, subject):
            inner = split_history(history)
            forwarded = _tidy(inner.own or split_history(inner.history).own)
    return Reading(text, forwarded, _problem(body, text + forwarded))


def without_old_mail(body: str, subject: str) -> str:
    """Only in a reply is quoted text certainly old. Elsewhere it may be the sender's own, or new to the desk.
    Of all that is boilerplate, only "Sent from my phone" is as certain."""
    text = body[:MOST_BODY_CHARACTERS]
    if "\n" in text:
        lines, (own, _, introduction) = Lines(text), split_history(text)
        numbers: Iterable[int] = range(len(lines.plain))
        if own and is_reply(subject) and not _is_forward(introduction, subject):
            numbers = _unquoted(lines, introduction)
        text = lines.text((number for number in numbers if not is_device_line(lines[number])), unmarked=True)
    return _WRAPPED.sub(r"\1 ", text)


def _unquoted(lines: Lines, introduction: Introduction | None) -> Iterable[int]:
    """The introduction's first line stays, since some programs put it on the sender's last. Below a history that
    is marked, the sender may write again."""
    end = len(lines.plain)
    if introduction and not any(map(lines.is_marked, lines.following(introduction.end, _LINES_TO_HISTORY)[:1])):
        end = introduction.start + 1
    return filterfalse(lines.is_marked, range(end))


def _is_forward(introduction: Introduction | None, subject: str) -> bool:
    """A header in a mail that is no reply, as web forms write, introduces text that the desk has not seen."""
    if introduction and (
        introduction.is_forward or (introduction.is_bare_header and subject and not is_reply(subject))
    ):
        return True
    return bool(_FORWARD_SUBJECT.match(subject[:20].lower()))


def _tidy(text: str) -> str:
    return _WRAPPED.sub(r"\1 ", without_signature(text))


def _problem(body: str, text: str) -> str:
    if len(body) > MOST_BODY_CHARACTERS:
        return f"only the first {MOST_BODY_CHARACTERS:,} characters of the body were read"
    if len(text) > MOST_JUDGED_CHARACTERS:
        return f"only the first {MOST_JUDGED_CHARACTERS:,} characters of the text were judged"
    if _ENCRYPTED.search(text):
        return ENCRYPTED
    if len(_DEBRIS.findall(text)) > _MOST_DEBRIS * len(text) or _is_undecoded(text):
        return "the text is garbled"
    return ""


def _is_undecoded(text: str) -> bool:
    runs = text.split()
    return (
        bool(runs) and len(runs[0]) >= 60 and len(text) > 30 * len(runs) and bool(_UNDECODED.fullmatch("".join(runs)))
    )
