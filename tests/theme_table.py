"""The paper's own relevance scores, and ours for the same pairs."""

import csv
from pathlib import Path

from replydesk.faq.protocol import Entry, Query
from replydesk.faq.theme.constants import ThemeConstants
from replydesk.faq.theme.retriever import ThemeMatcher

_credit, *_lines = Path(__file__).with_suffix(".csv").read_text("utf-8").splitlines()
TABLE_II = {row["row"]: row for row in csv.DictReader(_lines)}


def relevance_score(message, question, **constants):
    """Without the threshold, unless one is given."""
    matcher = ThemeMatcher(ThemeConstants(**{"threshold": 0} | constants))
    matcher.update([Entry("only", "en", (question,), "")], {})
    [candidates] = matcher.rank([Query(message, "en")], 1)
    return candidates[0].score if candidates else 0
