"""Why each template of an answer accepts a message, or does not."""

from typing import Literal, NamedTuple

from replydesk.patterns import Scan
from replydesk.patterns.misses import Miss, describe, nearest_miss
from replydesk.playbook.model import Answer, Template


class Explanation(NamedTuple):
    number: int
    outcome: Literal["accepts", "forbids", "misses"]
    miss: Miss
    """The positions that the required pattern matches, and any faults."""
    words: list[str]
    problems: list[str]

    @property
    def nearness(self) -> tuple[bool, bool, float, int]:
        """Lowest for the nearest. A template of which nothing matches comes last, however short it is."""
        return self.outcome != "accepts", not self.miss.positions, *self.miss.cost[:2]


def explain(scan: Scan, template: Template, number: int = 1) -> Explanation:
    if template.required not in scan.matching:
        miss = nearest_miss(scan, template.required)
        words = [scan.tokens[position].text for position in miss.positions]
        return Explanation(number, "misses", miss, words, [describe(fault, scan) for fault in miss.faults])
    match, words = Miss(tuple(scan.trace(template.required))), scan.words(template.required)
    if template.forbidden in scan.matching:
        problem = f"the forbidden pattern matches “{' '.join(scan.words(template.forbidden))}”"
        return Explanation(number, "forbids", match, words, [problem])
    return Explanation(number, "accepts", match, words, [])


def nearest_template(scan: Scan, answer: Answer) -> Explanation | None:
    explanations = (explain(scan, template, number) for number, template in enumerate(answer.templates, 1))
    return min(explanations, key=lambda each: each.nearness, default=None)
