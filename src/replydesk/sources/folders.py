"""The folders that people have sorted mail into, as teams."""

from pathlib import Path

_MAIL_PROGRAMS_OWN = {"inbox", "sent", "sent items", "sent mail", "drafts", "outbox", "archive", "all mail"}
_DISCARDED = {"trash", "deleted items", "deleted messages", "junk", "junk email", "spam"}


def team_of(file: Path, source: Path, is_mailbox: bool) -> str | None:
    """The path of the file's folder below the source, or of the file itself if it is an mbox."""
    parts = list(file.relative_to(source.parent if source == file else source).parts)
    parts[-1:] = [Path(parts[-1]).stem] if is_mailbox else []
    if parts[-1:] in (["cur"], ["new"]) and not is_mailbox:
        parts.pop()
    # A Maildir writes Cards/Lost as .Cards.Lost, and Thunderbird as Cards.sbd/Lost.
    names = [
        name for part in parts for name in (part[1:].split(".") if part[0] == "." else [part.removesuffix(".sbd")])
    ]
    if _DISCARDED.intersection(map(str.lower, names)):
        return None
    return "/".join(name for name in names if name and name.lower() not in _MAIL_PROGRAMS_OWN) or None
