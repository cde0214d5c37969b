"""A message, and what people have said about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2b
from typing import Literal

from replydesk.errors import DeskError

Kind = Literal["person", "bounce", "auto-reply", "report", "bulk", "spam"]

NONE = "none"
"""The label which says that no standard answer fits."""


MOST_JUDGED_CHARACTERS = 20_000


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=12).hexdigest()


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    type: str
    size: int
    content: bytes | None = field(default=None, repr=False, compare=False)
    """None where it is only listed."""

    @classmethod
    def of(cls, name: str, type: str, content: bytes) -> "Attachment":
        name, type = (text.encode(errors="replace").decode().replace("\0", "") for text in (name, type))
        return cls(name, type, len(content), content)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One mail, SMS or form entry. `read_text` and `read_mail` make them."""

    id: str
    key: str
    """Tells messages apart by content as well, since the ids of two tables may clash."""
    body: str
    text: str
    """What the sender newly wrote in the body."""
    forwarded: str = ""
    """The new text of a mail that the sender forwards."""
    subject: str = ""
    is_reply: bool = False
    sender: str = ""
    recipients: tuple[str, ...] = ()
    date: datetime | None = None
    thread: str = ""
    attachments: tuple[Attachment, ...] = ()
    kind: Kind = "person"
    kind_reason: str = ""
    """The header or wording that shows it to be no person's."""
    kind_is_doubtful: bool = False
    problem: str = ""
    """Why it could not be read in full. Such a message always goes to a person."""
    origin: str = field(default="", compare=False)
    """The file and row that it was read from."""

    @property
    def content(self) -> str:
        """The text by which it is judged. The subject of a reply is left out: it names the old question."""
        parts = ("" if self.is_reply else self.subject, self.text, self.forwarded)
        return "\n".join(filter(None, parts))[:MOST_JUDGED_CHARACTERS]

    @property
    def is_from_machine(self) -> bool:
        """Beyond doubt. Bulk mail and spam may yet be a customer's."""
        return self.kind in ("bounce", "auto-reply", "report") and not self.kind_is_doubtful

    def without_files(self) -> "Message":
        """With its attachments only listed, so that many messages fit in memory."""
        if not self.attachments:
            return self
        return replace(self, attachments=tuple(replace(each, content=None) for each in self.attachments))


@dataclass(frozen=True, slots=True)
class Example:
    message: Message
    answers: tuple[str, ...] | None = None
    """The right answers: empty when none fits, and None when nobody has said."""
    team: str | None = None
    acts: tuple[str, ...] | None = None
    reply: str = ""
    """What the team answered, where a table says so."""
    needs_person: bool | None = None
    """False for routine mail, and None when nobody has said."""

    def without_files(self) -> "Example":
        return replace(self, message=self.message.without_files()) if self.message.attachments else self

    def over(self, earlier: "Example") -> "Example":
        """This example, with the earlier one's labels wherever it has none."""
        return Example(
            self.message,
            earlier.answers if self.answers is None else self.answers,
            self.team or earlier.team,
            earlier.acts if self.acts is None else self.acts,
            self.reply or earlier.reply,
            earlier.needs_person if self.needs_person is None else self.needs_person,
        )


@dataclass(frozen=True, slots=True)
class FaqEntry:
    """One row of an FAQ sheet, in one language."""

    id: str
    question: str
    answer: str
    language: str | None = None
    team: str | None = None
    origin: str = ""


@dataclass(frozen=True, slots=True)
class Remark:
    """Something in a source that was left out, which the user should hear of."""

    text: str


def answer_labels(written: Iterable[str]) -> tuple[str, ...] | None:
    """The ids in labels such as "a|b": empty for `none`, and None if nothing is written."""
    labels = {part.strip() for each in written for part in each.split("|")} - {""}
    ids = tuple(sorted(label for label in labels if label.lower() != NONE))
    if ids and len(ids) < len(labels):
        raise DeskError(f'"{NONE}" says that nothing applies, so it cannot stand beside {ids[0]}. Keep one of them.')
    return ids if labels else None
