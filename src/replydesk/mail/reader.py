"""Makes a `Message` of a mail, or of a text and what is known about it."""

from datetime import UTC, datetime
from email import message_from_bytes, policy

from replydesk.records import Message, digest


def _clean(text: str) -> str:
    """Text that any database and terminal can take."""
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").strip()


def read_text(
    text: str,
    *,
    id: str = "",
    subject: str = "",
    sender: str = "",
    recipients: tuple[str, ...] = (),
    date: datetime | None = None,
    thread: str = "",
    problem: str = "",
    origin: str = "",
) -> Message:
    """Read text as the body of a mail. Without an id, the message gets one from its content."""
    body, subject, sender = _clean(text), _clean(subject), _clean(sender)
    date = date and (date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC))
    content = digest(body, subject, sender, date.isoformat() if date else "")
    id = _clean(id) or content[:10]
    return Message(
        id=id,
        key=digest(id, content),
        body=body,
        text=body,
        subject=subject,
        sender=sender,
        recipients=tuple(map(_clean, recipients)),
        date=date,
        thread=_clean(thread),
        problem=problem,
        origin=origin,
    )


def read_mail(raw: bytes, origin: str = "") -> Message:
    try:
        mail = message_from_bytes(raw, policy=policy.default)
        body = mail.get_body(("plain",))
        id_, subject, sender = (str(mail.get(name, "")) for name in ("message-id", "subject", "from"))
        text = body.get_content() if body else ""
    except (LookupError, ValueError, AttributeError) as error:
        return read_text("", id=digest(raw.hex()), problem=f"the mail cannot be read: {error}", origin=origin)
    return read_text(text, id=id_.strip("<>"), subject=subject, sender=sender, origin=origin)
