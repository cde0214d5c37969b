"""Splitting text into words."""

import re
import unicodedata

# Scripts without spaces, and junk, come in endless runs: these are cut into pieces.
_WORD = re.compile(r"[^\W_]{1,40}")


def words(text: str) -> list[str]:
    """The lower-case words and numbers of a text, in order."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())
