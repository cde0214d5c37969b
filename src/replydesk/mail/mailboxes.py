"""Recognises mail, and splits an mbox without holding more than one mail at a time."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from replydesk.mail import outlook
from replydesk.mail.limits import MOST_BYTES

# Not every mbox escapes "From " in a body. A separator has a time or a lone sender, and a header below it.
_DATED_SEPARATOR = re.compile(rb"From .{0,200} \d\d?:\d\d:\d\d\b|From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d \d{4}")
_BARE_SEPARATOR = re.compile(rb"From (?:\S{1,64}@\S+|-|MAILER-DAEMON)?\s*$")
_FIELD = re.compile(rb"[!-9;-~]{1,80}:|>From ")
_MAIL_FIELD = re.compile(rb"(?im)^(?:from|to|subject|date|received|message-id|return-path|mime-version):")
_ESCAPED = re.compile(rb">+From ")
_LONGEST_READ = 1 << 20


def is_mail(start: bytes) -> bool:
    """Whether a file that starts so holds mail."""
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    header = re.split(rb"\n\r?\n", start, maxsplit=1)[0]
    first = start.split(b"\n", 1)[0]
    looks_so = _FIELD.match(first) or _DATED_SEPARATOR.match(first) or _BARE_SEPARATOR.match(first)
    return start.startswith(outlook.SIGNATURE) or bool(looks_so and _MAIL_FIELD.search(header))


def split_mailbox(stream: IO[bytes], is_single: bool = False) -> Iterator[bytes]:
    """A mail over the size limit comes cut off just past it."""
    lines = iter(partial(stream.readline, _LONGEST_READ), b"")
    first = next((line for line in lines if line.strip()), b"").removeprefix(b"\xef\xbb\xbf")
    if is_single or not first.startswith(b"From "):
        if first or is_single:
            yield first + stream.read(MOST_BYTES)
        return
    mail, after_blank, maybe_separator = bytearray(), False, b""
    for line in lines:
        if maybe_separator:
            if _FIELD.match(line):
                yield bytes(mail)
                mail.clear()
            else:
                mail += maybe_separator
            maybe_separator = b""
        if line.startswith(b"From ") and (
            _DATED_SEPARATOR.match(line) or (after_blank and _BARE_SEPARATOR.match(line))
        ):
            maybe_separator = line
        elif len(mail) <= MOST_BYTES:
            mail += line[1:] if line.startswith(b">") and _ESCAPED.match(line) else line
        after_blank = line in (b"\n", b"\r\n")
    yield bytes(mail + maybe_separator)
