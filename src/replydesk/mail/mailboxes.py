"""Splits a stream into the mails that it holds."""

import re
from collections.abc import Iterator
from typing import IO

_MAIL_START = re.compile(rb"From \S+|[!-9;-~]+:")


def is_mail(start: bytes) -> bool:
    return bool(_MAIL_START.match(start)) and bool(re.search(rb"(?im)^(from|to|subject|date):", start))


def split_mailbox(stream: IO[bytes]) -> Iterator[bytes]:
    first = stream.readline()
    if not first.startswith(b"From "):
        yield first + stream.read()
        return
    lines: list[bytes] = []
    for line in stream:
        if line.startswith(b"From ") and lines and not lines[-1].strip():
            yield b"".join(lines)
            lines = []
        else:
            lines.append(line)
    yield b"".join(lines)
