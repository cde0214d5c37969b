"""Past these, a message goes to a person unread or read in part."""

MOST_BYTES = 150_000_000
MOST_LINES = 3_000_000
MOST_DEPTH = 40
MOST_PARTS = 1_000
MOST_TAGS = 200_000
MOST_BODY_CHARACTERS = 1_000_000


class UnreadableError(Exception):
    """Its text says why, in words for the person who gets the message."""
