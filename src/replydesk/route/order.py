"""An import may list its mail team by team, from which an online learner would learn to name the last team."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from replydesk.route.ledger import Routed

# Real mail comes in bursts, but changes team well over half as often as shuffled mail does.
_LEAST_CHANGES = 0.4


def as_if_live(lessons: Sequence[Routed]) -> list[Routed]:
    """By date if all have one, and shuffled if that leaves them grouped. Each message has only its last team."""
    last = {lesson.message.key: number for number, lesson in enumerate(lessons)}
    ordered = [lessons[number] for number in sorted(last.values())]
    times = {each.message.key: each.message.date.timestamp() for each in ordered if each.message.date}
    if len(times) == len(ordered):
        ordered.sort(key=lambda lesson: times[lesson.message.key])
    if _is_grouped([lesson.team for lesson in ordered]):
        random.Random(0).shuffle(ordered)
    return ordered


def _is_grouped(teams: Sequence[str]) -> bool:
    changes = sum(one != other for one, other in pairwise(teams))
    if_shuffled = sum(size * (1 - size / len(teams)) for size in Counter(teams).values())
    return changes < _LEAST_CHANGES * if_shuffled
