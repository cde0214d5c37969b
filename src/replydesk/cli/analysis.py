"""Lays out the error classes and the match statistics of `evaluate`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from replydesk.cli.terminal import shortened
from replydesk.evaluate.mistakes import CLASSES, Mistake
from replydesk.evaluate.traits import Traits
from replydesk.report.blocks import Table

_COMMONEST = 8


def mistakes_table(mistakes: list[Mistake]) -> Table:
    rows = []
    for number, name in CLASSES.items():
        if found := [each for each in mistakes if each.error_class == number]:
            sample = f"{found[0].id}, {found[0].answer}: {found[0].why}"
            guesses = sum(each.is_guess for each in found)
            rows.append((f"Err{number}", name, shortened(sample, 160), f"{len(found):,}", f"{guesses:,}"))
    note = "1 to 9 are misses, 10 to 12 wrong answers; --json lists every one."
    return Table("Error classes", ["", "Class", "For instance", "Count", "Guesses"], rows, 3, note)


def traits_table(traits: Traits) -> Table:
    rows = [
        ("Sentences matched", _commonest(traits.sentences)),
        ("Words matched", _commonest(traits.words)),
        ("Share of the message's words", f"{traits.median_share_of_words:.0%} at the median"),
        ("Gaps between them", _commonest(traits.gaps)),
        ("Lengths of runs without a gap", _commonest(traits.runs)),
        (f"Vocabulary of {len(traits.vocabulary):,}", _commonest(traits.vocabulary)),
    ]
    return Table(f"The templates' right matches: {traits.matches:,}", ["", ""], rows, text_columns=2)


def _commonest(counts: Mapping[Any, int]) -> str:
    total = sum(counts.values())
    return ", ".join(f"{key} ({n / total:.0%})" for key, n in Counter(counts).most_common(_COMMONEST))
