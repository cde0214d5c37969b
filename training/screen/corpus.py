"""Reads the corpus. GUIDE.md gives its format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from replydesk.mail import read_text
from replydesk.records import Message
from replydesk.records.flags import CATEGORIES
from replydesk.screen.scoring import split_sentences

FOLDER = Path(__file__).with_name("corpus")

_MARK = re.compile(r"\[\[([a-z ]+): (.*?)\]\]", re.DOTALL)
_SUBJECT = re.compile(r"\ASubject:[ \t]*(.*)\n?")
_LEAST_OVERLAP = 12
"""So many characters of a mark label a sentence, as does half of either."""


class Sentence(NamedTuple):
    text: str
    categories: frozenset[str] = frozenset()


class Mail(NamedTuple):
    organisation: str
    language: str
    written: str
    """With its subject and its marks."""
    is_close: bool
    """Harmless, but written to look like a mail that is not."""

    @property
    def categories(self) -> frozenset[str]:
        return frozenset(name for mark in _MARK.finditer(self.written) for name in mark[1].split())

    @property
    def message(self) -> Message:
        text = _MARK.sub(r"\2", self.written)
        subject = _SUBJECT.match(text)
        return read_text(_SUBJECT.sub("", text), subject=subject[1] if subject else "")

    def sentences(self) -> list[Sentence]:
        """As the screen splits them. Places are counted in letters and digits, which splitting leaves alone."""
        written = _SUBJECT.sub(r"\1\n\n", self.written)
        marks = [
            (start := _letters(_MARK.sub(r"\2", written[: mark.start()])), start + _letters(mark[2]), mark[1].split())
            for mark in _MARK.finditer(written)
        ]
        sentences, end = [], 0
        for text in split_sentences(_MARK.sub(r"\2", written)):
            start, end = end, end + _letters(text)
            shown = (
                names
                for first, last, names in marks
                if min(end, last) - max(start, first) >= min(_LEAST_OVERLAP, (end - start) / 2, (last - first) / 2)
            )
            sentences.append(Sentence(text, frozenset().union(*shown)))
        return sentences


def read_corpus(split: str) -> list[Mail]:
    """`split` is train, dev or test. No organisation is in two of them."""
    return [mail for path in sorted(FOLDER.glob("*.txt")) for mail in _read_batch(path, split)]


def _read_batch(path: Path, split: str) -> Iterator[Mail]:
    top, *parts = re.split(r"(?m)^=== *(.*)\n", path.read_text(encoding="utf-8"))
    header = dict(line.split(": ", 1) for line in top.strip().splitlines())
    for labels, written in zip(parts[::2], parts[1::2], strict=True) if header["split"] == split else ():
        mail = Mail(header["organisation"], header["language"], written.strip(), "close" in labels)
        if mail.categories != set(labels.split()) - {"routine", "close"} or not mail.categories <= CATEGORIES.keys():
            raise ValueError(f"{path.name}: the marks of “{written[:60]}” do not agree with “{labels}”")
        yield mail


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
