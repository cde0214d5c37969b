"""Tables as people save them: CSV, TSV, Excel and JSON Lines."""

from replydesk.tables.columns import ROLES, NoHeaderError
from replydesk.tables.rows import SUFFIXES, Row, read_table

__all__ = ["ROLES", "SUFFIXES", "NoHeaderError", "Row", "read_table"]
