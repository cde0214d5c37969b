"""Reads the corpus. GUIDE.md gives its format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from replydesk import Answer, Example, Playbook, Variant, read_text
from replydesk.records import Message

FOLDER = Path(__file__).with_name("corpus")
OTHER_MAIL = 0.2
"""The share of the mail on other topics that a desk with few answers is given. It has those for its commonest mail."""

_MARK = re.compile(r"\[\[([a-z0-9 -]+): (.*?)\]\]", re.DOTALL)
_SUBJECT = re.compile(r"\ASubject:[ \t]*(.*)\n?")


class Request(NamedTuple):
    """Places are counted in letters and digits, which reading a mail leaves alone."""

    start: int
    end: int
    topic: str
    """An answer's id, or "none"."""
    is_settled: bool


class Mail(NamedTuple):
    kind: str
    written: str
    """With its subject and its marks."""

    @property
    def message(self) -> Message:
        text = _MARK.sub(r"\2", self.written)
        subject = _SUBJECT.match(text)
        return read_text(_SUBJECT.sub("", text), subject=subject[1] if subject else "")

    @property
    def letters(self) -> str:
        return letters(_MARK.sub(r"\2", _SUBJECT.sub(r"\1\n", self.written)))

    @property
    def requests(self) -> list[Request]:
        written, found = _SUBJECT.sub(r"\1\n", self.written), []
        for mark in (each for each in _MARK.finditer(written) if each[1] != "tried"):
            start, topic = len(letters(_MARK.sub(r"\2", written[: mark.start()]))), mark[1].removeprefix("not ")
            found.append(Request(start, start + len(letters(mark[2])), topic, topic == mark[1] != "none"))
        return found

    @property
    def settling(self) -> tuple[str, ...]:
        """The answers that settle one of its requests."""
        return tuple(dict.fromkeys(each.topic for each in self.requests if each.is_settled))

    @property
    def example(self) -> Example:
        """As an agent would label it: `none`, unless answers settle all of it."""
        return Example(self.message, self.settling if all(each.is_settled for each in self.requests) else ())


class Organisation(NamedTuple):
    name: str
    language: str
    answers: dict[str, Variant]
    mails: list[Mail]
    is_chat: bool

    @property
    def playbook(self) -> Playbook:
        return Playbook(answers={id_: Answer(variants={self.language: each}) for id_, each in self.answers.items()})


def read_corpus(split: str) -> list[Organisation]:
    """`split` is train, dev or test."""
    return [each for path in sorted(FOLDER.glob("*.txt")) for each in _read(path, split)]


def _read(path: Path, split: str) -> Iterator[Organisation]:
    sheet, *parts = re.split(r"(?m)^=== *(.*)\n", path.read_text(encoding="utf-8"))
    top, *entries = re.split(r"(?m)^### *(.*)\n(.*)\n", sheet)
    header = dict(line.split(": ", 1) for line in top.strip().splitlines())
    if header["split"] == split:
        answers = {
            id_: Variant(questions=[question], text=text.strip())
            for id_, question, text in zip(entries[::3], entries[1::3], entries[2::3], strict=True)
        }
        mails = [Mail(kind, written.strip()) for kind, written in zip(parts[::2], parts[1::2], strict=True)]
        yield Organisation(header["organisation"], header["language"], answers, mails, header["brief"][:4] == "Chat")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
