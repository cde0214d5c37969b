"""Tables as people save them: CSV, TSV, Excel and JSON Lines."""

from replydesk.tables.columns import ROLES, NoHeaderError
from replydesk.tables.formats import SUFFIXES, read_table
from replydesk.tables.grid import Row

__all__ = ["ROLES", "SUFFIXES", "NoHeaderError", "Row", "read_table"]
