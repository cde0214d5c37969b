"""How much of a message the templates match when they are right, and with which words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from pydantic import BaseModel

from replydesk.evaluate.outcomes import Outcome
from replydesk.playbook.rules import Rules
from replydesk.records import TemplateMatch


class Traits(BaseModel):
    """Each table gives, for a number, how often it occurs."""

    matches: int
    sentences: dict[int, int]
    words: dict[int, int]
    gaps: dict[int, int]
    """Words between two matching words of one sentence."""
    runs: dict[int, int]
    """For each length, how many different runs of adjacent matching stems there are."""
    median_share_of_words: float
    vocabulary: dict[str, int]
    """The stems of the matching words, commonest first."""


def find_traits(outcomes: Sequence[Outcome], rules: Rules) -> Traits | None:
    sentences, words, gaps, vocabulary = Counter[int](), Counter[int](), Counter[int](), Counter[str]()
    shares, runs = [], set[tuple[str, ...]]()
    for text, pattern in _right_matches(outcomes, rules):
        scan, stem = rules.scan(text), rules.vocabulary(rules.language_of(text)).stem
        positions, tokens = scan.trace(pattern), scan.tokens
        stems = {position: stem(tokens[position].text.lower()) for position in positions}
        sentences[len({tokens[position].sentence for position in positions})] += 1
        words[len(positions)] += 1
        gaps.update(b - a - 1 for a, b in pairwise(positions) if tokens[a].sentence == tokens[b].sentence)
        shares.append(len(positions) / (len(tokens) - len(scan.sentences)))
        vocabulary.update(stems.values())
        adjacent = groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0])
        runs.update(tuple(stems[position] for _, position in run) for _, run in adjacent)
    if not shares:
        return None
    return Traits(
        matches=len(shares),
        sentences=dict(sorted(sentences.items())),
        words=dict(sorted(words.items())),
        gaps=dict(sorted(gaps.items())),
        runs=Counter(sorted(map(len, runs))),
        median_share_of_words=median(shares),
        vocabulary=dict(vocabulary.most_common()),
    )


def _right_matches(outcomes: Sequence[Outcome], rules: Rules) -> Iterator[tuple[str, str]]:
    for outcome in outcomes:
        for candidate in (each for each in outcome.candidates if each.id in outcome.truth):
            templates = rules.playbook.answers[candidate.id].templates
            for match in (each for each in candidate.evidence if isinstance(each, TemplateMatch)):
                yield outcome.message.content, templates[match.number - 1].required
