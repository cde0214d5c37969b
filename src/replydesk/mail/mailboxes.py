"""Recognises mail, and splits an mbox without holding more than one mail at a time."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from replydesk.mail import outlook
from replydesk.mail.limits import MOST_BYTES

# Not every mbox escapes "From " in a body, so a separator must also end in a time and a year.
_SEPARATOR = re.compile(rb"From (?:\S.{0,200})? \d\d?:\d\d(?::\d\d)?(?: \S{1,9}){0,2} \d{4}\b.{0,40}\s*$")
_FIELD = re.compile(rb"[!-9;-~]{1,80}:")
_MAIL_FIELD = re.compile(rb"(?im)^(?:from|to|subject|date|received|message-id|return-path|mime-version):")
_ESCAPED = re.compile(rb">+From ")
_LONGEST_READ = 1 << 20


def is_mail(start: bytes) -> bool:
    """Whether a file that starts so holds mail."""
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    header = re.split(rb"\n\r?\n", start, maxsplit=1)[0]
    looks_so = start.startswith(b"From ") or _FIELD.match(start)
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
        if line.startswith(b"From ") and (_SEPARATOR.match(line) or (after_blank and len(line.split()) == 2)):
            maybe_separator = line
        elif len(mail) <= MOST_BYTES:
            mail += line[1:] if line.startswith(b">") and _ESCAPED.match(line) else line
        after_blank = line in (b"\n", b"\r\n")
    yield bytes(mail + maybe_separator)
