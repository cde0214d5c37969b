"""Tells the topics that are inquiries of their own from those that are context of the message's main one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from replydesk.decide.evidence import Gathered
from replydesk.decide.topics import Topic, joined
from replydesk.records import NearExample, NearQuestion
from replydesk.text.phrases import cues

_NO_SUPPORT, _LIKELY, _SURE_ANSWER = 1e-4, 0.5, 0.7


class Heard(NamedTuple):
    topic: Topic
    evidence: Gathered


class Division(NamedTuple):
    inquiries: list[tuple[Topic, float]]
    """Each with the chance that it is one."""
    chance: float
    """That no further one hides in their context."""


class _Signs(NamedTuple):
    """Log odds."""

    constant: float
    both_ask: float
    asks: float
    tells_of_trouble: float
    own_paragraph: float
    shares_a_word: float
    log_support: float
    """For the main answer."""
    own_answer: float
    familiar: float
    """A statement that is like nothing the desk knows is mostly a remark."""
    main_is_surer_alone: float
    log_other_topics: float
    """A long mail is mostly about one matter too."""


_WEIGHTS = _Signs(-6.3, 3.4, 1.4, 1.35, 1.4, -0.55, -0.26, 2.3, 2.3, 2.3, -0.9)
# Each topic would otherwise cast a little doubt, and no mail of some length would ever be sent.
_SHARPNESS = 2
_CLEAR_ANSWER, _WHEN_WHOLE_IS_TYPICAL = 0.9, 0.1
_LEAST_SUPPORT, _FULL_SUBJECT, _WHEN_UNSUPPORTED, _WHEN_IN_DOUBT = 0.1, 3, 0.8, 0.4


def divide(whole: Gathered, topics: Sequence[Heard], heading: frozenset[str]) -> Division:
    """`heading` holds the sentences of the mail's subject."""
    chances = _separateness(whole, topics, heading)
    groups = [main := [n for n, chance in enumerate(chances) if chance < _LIKELY]]
    for n in (n for n in range(len(topics)) if n not in main):
        if groups[-1] is not main and groups[-1][-1] == n - 1 and not _differ(topics[n - 1], topics[n]):
            groups[-1].append(n)
        else:
            groups.append([n])
    inquiries = [
        (joined(topics[n].topic for n in group), 1 if group is main else max(chances[n] for n in group))
        for group in sorted(groups)
    ]
    return Division(inquiries, 1 - max(chances[n] for n in main))


def _differ(one: Heard, other: Heard) -> bool:
    first, second = ({c.id for c in each.evidence.candidates if c.score >= _SURE_ANSWER} for each in (one, other))
    return first.isdisjoint(second) and (bool(first and second) or (one.topic.asks and other.topic.asks))


def _separateness(whole: Gathered, topics: Sequence[Heard], heading: frozenset[str]) -> list[float]:
    """The main inquiry is the topic that best supports the whole message's best answer."""
    supports = [_support(whole, each) for each in topics]
    main = topics[max(range(len(topics)), key=lambda n: (supports[n], topics[n].topic.asks))]
    body = [support for each, support in zip(topics, supports, strict=True) if not each.topic.has_any(heading)]
    rests_on_heading = max(body, default=1) < _LEAST_SUPPORT
    discount = _WHEN_WHOLE_IS_TYPICAL if _is_typical(whole, main.evidence) and not rests_on_heading else 1

    def chance(heard: Heard, support: float) -> float:
        if heard is main or _is_part_of_a_match(heard, whole, topics):
            return 0
        signs = _signs(whole, main, heard, support, len(topics))
        logit = _SHARPNESS * sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))
        is_apart = rests_on_heading or _is_a_request_apart(heard, main.topic)
        least = (_WHEN_UNSUPPORTED if support < _LEAST_SUPPORT else _WHEN_IN_DOUBT * (1 - support)) * is_apart
        return discount * max(1 / (1 + math.exp(-logit)), least)

    return list(map(chance, topics, supports))


def _is_typical(whole: Gathered, main: Gathered) -> bool:
    """A second matter would make the message less like the examples than its main topic is alone."""
    return whole.candidates[0].score > _CLEAR_ANSWER and whole.nearest_example > main.nearest_example


def _support(whole: Gathered, heard: Heard) -> float:
    best = whole.candidates[0].id
    return max([_NO_SUPPORT, *(each.score for each in heard.evidence.candidates if each.id == best)])


def _is_a_request_apart(heard: Heard, main: Topic) -> bool:
    """Whatever the odds, it must not go unanswered. But after a statement, a vague question is that one's trigger."""
    topic = heard.topic
    stands_alone = len(topic.subject) >= _FULL_SUBJECT and not topic.points_back and not heard.evidence.chosen
    return topic.asks and (main.asks or (stands_alone and topic.subject.isdisjoint(main.subject)))


def _is_part_of_a_match(heard: Heard, whole: Gathered, topics: Sequence[Heard]) -> bool:
    """A template's context and trigger stay together, if no one topic holds both."""
    alone = {id_ for each in topics for id_ in each.evidence.findings.accepted}
    return any(heard.topic.has_any(each) for id_, each in whole.findings.sentences.items() if id_ not in alone)


def _signs(whole: Gathered, main: Heard, heard: Heard, support: float, count: int) -> _Signs:
    topic, own = heard.topic, heard.evidence.candidates[:1]
    both_ask = topic.asks and main.topic.asks
    return _Signs(
        constant=1,
        both_ask=both_ask,
        asks=topic.asks,
        tells_of_trouble=not topic.asks and any(cues("negations", each.sentence.words) for each in topic.utterances),
        own_paragraph=topic.paragraph != main.topic.paragraph,
        shares_a_word=not topic.subject.isdisjoint(main.topic.subject),
        log_support=math.log(support),
        own_answer=sum(each.score for each in own if each.id != whole.candidates[0].id),
        familiar=0 if both_ask else min(_nearest(each.evidence) for each in (heard, main)),
        main_is_surer_alone=sum(each.score for each in main.evidence.candidates[:1]) - whole.candidates[0].score,
        log_other_topics=math.log(count - 1),
    )


def _nearest(gathered: Gathered) -> float:
    evidence = (each for candidate in gathered.candidates for each in candidate.evidence)
    return max((each.similarity for each in evidence if isinstance(each, NearExample | NearQuestion)), default=0)
