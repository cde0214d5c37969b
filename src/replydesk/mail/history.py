"""Separates what a sender newly wrote from the history that their mail program quoted.

History has two forms: marked lines, between which the sender may write, and a whole mail under an
introduction, which runs to the end.
"""

from bisect import bisect_left
from typing import NamedTuple

from replydesk.mail.introductions import Introduction, Introductions
from replydesk.mail.lines import Lines
from replydesk.mail.patterns import RULE

_GREETING_LINES, _GREETING_WORDS = 8, 3
_BLANK_LINES = 6


class Split(NamedTuple):
    own: str
    history: str
    """The first mail that follows in full, without its header; failing that, the marked lines."""
    introduction: Introduction | None = None


def split_history(body: str) -> Split:
    lines = Lines(body)
    introductions = Introductions(lines)
    own: list[int] = []
    marked: list[int] = []
    spilling, resume_at = False, 0
    for number, line in enumerate(lines.plain):
        if number < resume_at:
            continue
        if line and (found := introductions.at(number)):
            del own[bisect_left(own, found.start) :]
            if found.is_forward or not _is_answered_inline(lines, own, found):
                history = lines.text(range(found.end, len(lines.plain)), unmarked=lines.is_marked(number))
                return Split(_own_text(lines, own), history, found)
            resume_at = found.end
        elif lines.is_marked(number):
            if not marked or marked[-1] != number - 1:
                _drop_attribution(lines, introductions, own)
            marked.append(number)
            spilling = False
        elif line and (spilling or lines.is_spill(number)):
            spilling = line[-1] not in ".?!"
        else:
            own.append(number)
            spilling = False
    if marked:
        _drop_footer(lines, own, marked[-1])
    return Split(_own_text(lines, own), lines.text(marked, unmarked=True))


def _is_answered_inline(lines: Lines, own: list[int], introduction: Introduction) -> bool:
    """Nothing but a greeting stands above the introduction, and the history turns out to be marked."""
    if introduction.start > _GREETING_LINES or len(lines.text(own).split()) > _GREETING_WORDS:
        return False
    return any(map(lines.is_marked, lines.following(introduction.end, 2 * _BLANK_LINES)[:2]))


def _drop_attribution(lines: Lines, introductions: Introductions, own: list[int]) -> None:
    last = next((number for number in reversed(own[-_BLANK_LINES:]) if lines[number]), None)
    if last is not None and (start := introductions.attribution_ending_at(last, over_marks=True)) is not None:
        del own[bisect_left(own, start) :]


def _drop_footer(lines: Lines, own: list[int], last_marked: int) -> None:
    """Under a reply that stands above its quote, a rule begins a signature or a footer."""
    split = bisect_left(own, last_marked)
    below = [lines[number] for number in own[split:] if lines[number]]
    if below and RULE.match(below[0]) and not any(line.endswith("?") for line in below[1:]) and lines.text(own[:split]):
        del own[split:]


def _own_text(lines: Lines, own: list[int]) -> str:
    while own and RULE.match(lines[own[-1]]):
        own.pop()
    return lines.text(own)
