"""A body as lines, and which of them a mail program has marked as quoted."""

import re
from collections.abc import Iterable

from replydesk.mail.patterns import WRAPPED_LENGTH

_LONGEST_CLUE = 400
_LONGEST_STUB = 20
# An escaped "From ", and "more than" before a number.
_NOT_A_MARK = re.compile(r">(?:from |[\d=$€£])")
# Some programs mark with ":", ")" or "|". A table has "|" within its lines too.
_OTHER_MARKS = re.compile(r"(?m)(?:^(?:[:)](?: .*)?|\|(?: [^|\n]*)?)(?:\n|\Z)){2,}+")
# An attribution that was wrapped just before the ">" of its address.
_BROKEN_ADDRESS = re.compile(r"(<[^<>@\s]{1,64}@[^<>\s]{1,99})\n>(?=.{0,20}:)")
_MARK = re.compile(r"(?m)^[ \t]{0,8}> ?")


class Lines:
    def __init__(self, body: str) -> None:
        body = _BROKEN_ADDRESS.sub(r"\1>", body)
        self.written = _OTHER_MARKS.sub(lambda block: re.sub(r"(?m)^[:|)]", ">", block[0]), body).split("\n")
        self.plain = [line.strip(" \t\xa0\ufeff\u200b")[:_LONGEST_CLUE].lower() for line in self.written]

    def __getitem__(self, number: int) -> str:
        """The plain form of a line, which is empty outside the body."""
        return self.plain[number] if 0 <= number < len(self.plain) else ""

    def text(self, numbers: Iterable[int], unmarked: bool = False) -> str:
        text = "\n".join(self.written[number] for number in numbers)
        return (_MARK.sub("", text) if unmarked else text).strip()

    def following(self, number: int, within: int) -> list[int]:
        """The lines from this one on that are not blank."""
        return [each for each in range(number, number + within) if self[each]]

    def is_marked(self, number: int) -> bool:
        line = self[number]
        if not line.startswith(">"):
            return False
        return not _NOT_A_MARK.match(line) or ">" in (self[number - 1][:1], self[number + 1][:1])

    def is_spill(self, number: int) -> bool:
        """Whether it is the end of a long marked line, which was wrapped after it was marked."""
        if not self.is_marked(number - 1):
            return False
        before, line = self[number - 1], self.written[number].strip()
        if len(before) + len(line.split(" ", 1)[0]) < WRAPPED_LENGTH:
            return False
        unfinished = before[-1] not in ".?!:"
        if self.is_marked(number + 1):
            return unfinished or (
                len(line) < _LONGEST_STUB and not line.endswith((".", "?", "!")) and before[-1] != "?"
            )
        return unfinished and not line[:1].isupper()
