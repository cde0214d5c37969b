"""The sample desk: an invented social insurance agency. All its texts are model-written."""

from pathlib import Path

from replydesk.decide.settings import Settings

_HERE = Path(__file__).parent

PLAYBOOK = _HERE / "playbook"
"""A playbook folder, with examples."""
INBOX = _HERE / "inbox.csv"
"""Labelled messages that are not among the examples."""
SETTINGS = Settings(placeholders={"site": "https://insurance.example", "phone": "+1 202 555 0142"})
