"""Reads whatever a user names as a source, and writes a desk's content as one."""

from replydesk.sources.export import write_export
from replydesk.sources.reader import Item, Reader

__all__ = ["Item", "Reader", "write_export"]
