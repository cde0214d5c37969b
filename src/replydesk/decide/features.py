"""The features of the logistic models that choose a message's answers. Those that read the fit check are 0 without it.

Probabilities enter as log odds, except those of rivals.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from replydesk.decide.evidence import Gathered
from replydesk.decide.topics import Topic
from replydesk.fit.model import Fit
from replydesk.learn.calibration import sigmoid
from replydesk.learn.protocol import Floats
from replydesk.learn.weights import logit
from replydesk.text.phrases import cues

_LONG_MAIL = 150
"""In tokens. The corpus has too few longer ones to say anything of them."""
_NO_TOKENS = np.zeros(0, np.float32)


class Part(NamedTuple):
    topic: Topic
    evidence: Gathered
    is_heading: bool = False
    """It is the mail's subject."""


class Asked(NamedTuple):
    """That a message asks about an answer."""

    bias: float
    whole: float
    best_request: float
    """The answer's score on the topic that suits it best, of those that ask."""
    best_topic: float
    mean_topic: float
    rival_on_whole: float
    rival_on_request: float
    log_topics: float
    few_answers: float
    """The fewer a desk has, the likelier it is that none is asked about."""
    about: float
    share_about: float
    """Of the tokens that ask."""
    contested: float
    """The share of its tokens that are about another answer too."""
    log_tokens_of_other: float
    settled: float


class Apart(NamedTuple):
    """That a topic holds a request which none of the answers chosen so far is about."""

    bias: float
    is_main: float
    is_heading: float
    asks: float
    both_ask: float
    """It is a request, not a bare complaint, and the main topic asks too."""
    tells_of_trouble: float
    points_back: float
    own_paragraph: float
    shares_a_word: float
    log_words: float
    log_topics: float
    support: float
    """For the chosen answers."""
    other_answer: float
    other_learned: float
    """Its score, as far as that rests on the desk's own examples."""
    other_on_whole: float
    main_is_surer_alone: float
    whole_is_more_typical: float
    """A second request makes a message less like the examples than its main topic is."""
    whole_learned: float
    request: float
    log_tokens_left: float
    log_tokens_of_other: float


class Further(NamedTuple):
    """That such a request is about an answer."""

    bias: float
    on_topic: float
    on_whole: float
    rival_on_topic: float
    about: float
    settled: float


class Settles(NamedTuple):
    """That an answer which is asked about settles all of the message, with the others that were chosen."""

    bias: float
    about: float
    settled: float
    least_settled: float
    """Of the tokens that ask."""
    log_tokens_unsettled: float
    apart: float
    """Of the likeliest request that has no answer."""
    experience: float
    """Its score, as far as that rests on the desk's own examples and templates."""
    has_further_answers: float
    log_tokens: float
    is_grave: float


class Features:
    """Of one message. `fits` are by answer."""

    def __init__(self, whole: Gathered, parts: Sequence[Part], fits: Mapping[str, Fit], is_grave: bool) -> None:
        self.whole, self.parts, self.fits, self.is_grave = whole, parts, fits, is_grave
        self.requests = [each.evidence for each in parts if each.topic.asks] or [each.evidence for each in parts]
        (request, *more), is_much_alike = self.requests, whole.is_near_copy and not whole.is_learned
        if is_much_alike and not more:  # It may share only its story with that example.
            self.whole = whole._replace(candidates=request.candidates, fusion=request.fusion)
        self._about = {id_: sigmoid(fit.about) for id_, fit in fits.items()}

    def asked(self, id_: str) -> Asked:
        scores = [each.evidence.score(id_) for each in self.parts]
        request = max(self.requests, key=lambda each: each.score(id_))
        own, others = self._tokens_about(id_) if self.fits else _NO_TOKENS, self.fits.keys() - {id_}
        return Asked(
            bias=1,
            whole=logit(self.whole.score(id_)),
            best_request=logit(request.score(id_)),
            best_topic=logit(max(scores)),
            mean_topic=logit(sum(scores) / len(scores)),
            rival_on_whole=_best_but(self.whole, [id_]),
            rival_on_request=_best_but(request, [id_]),
            log_topics=math.log(len(self.parts)),
            few_answers=self.whole.fusion.answer_count**-0.5,
            about=_mean(self.fits[id_].about, own) if self.fits else 0,
            share_about=_mean(self._about[id_], self._request) if self.fits else 0,
            contested=_mean(self._covered_by(others), own),
            log_tokens_of_other=max((_log_count(self._tokens_about(other)) for other in others), default=0),
            settled=self.settled(id_) if self.fits else 0,
        )

    def apart(self, number: int, main_number: int, chosen: Sequence[str]) -> Apart:
        (topic, evidence, is_heading), main, first = self.parts[number], self.parts[main_number], chosen[0]
        is_other = number != main_number
        left = self._tokens_left(number, chosen) if self.fits else _NO_TOKENS
        other = next((each.id for each in evidence.candidates if each.id not in chosen), "")
        return Apart(
            bias=1,
            is_main=not is_other,
            is_heading=is_heading,
            asks=topic.asks,
            both_ask=is_other and main.topic.asks and topic.requests,
            tells_of_trouble=not topic.asks and any(cues("negations", u.sentence.words) for u in topic.utterances),
            points_back=topic.points_back,
            own_paragraph=topic.paragraph != main.topic.paragraph and not (is_heading or main.is_heading),
            shares_a_word=is_other and not topic.subject.isdisjoint(main.topic.subject),
            log_words=math.log1p(len(topic.subject)),
            log_topics=math.log(len(self.parts)),
            support=logit(max(map(evidence.score, chosen))),
            other_answer=evidence.score(other),
            other_learned=evidence.experience(other) * evidence.score(other),
            other_on_whole=logit(self.whole.score(other)),
            main_is_surer_alone=main.evidence.score(first) - self.whole.score(first),
            whole_is_more_typical=self.whole.nearest_example - main.evidence.nearest_example,
            whole_learned=self.whole.experience(first) * self.whole.score(first),
            request=logit(float(self._request[self._is_in(number)].mean())) if left.any() else 0,
            log_tokens_left=_log_count(left),
            log_tokens_of_other=max(
                (_log_count(left * self._about[i]) for i in self.fits if i not in chosen), default=0
            ),
        )

    def further(self, id_: str, number: int, chosen: Sequence[str]) -> Further:
        evidence = self.parts[number].evidence
        return Further(
            bias=1,
            on_topic=logit(evidence.score(id_)),
            on_whole=logit(self.whole.score(id_)),
            rival_on_topic=_best_but(evidence, [id_, *chosen]),
            about=_mean(self.fits[id_].about, self._tokens_left(number, chosen)) if self.fits else 0,
            settled=_mean(self.fits[id_].settled, self._tokens_left(number, chosen)) if self.fits else 0,
        )

    def settles(self, id_: str, further: Collection[str], apart: float) -> Settles:
        chosen = [id_, *further]
        return Settles(
            bias=1,
            about=_mean(self.fits[id_].about, self._tokens_about(id_)),
            settled=self.settled(id_),
            least_settled=float(self._settled_by(chosen)[self._request >= self._request.max() / 2].min()),
            log_tokens_unsettled=_log_count(self._tokens_unsettled(chosen)),
            apart=apart,
            experience=self.whole.experience(id_) * logit(self.whole.score(id_)),
            has_further_answers=bool(further),
            log_tokens=math.log(min(len(self._request), _LONG_MAIL)),
            is_grave=self.is_grave,
        )

    def settled(self, id_: str) -> float:
        """The log odds that an answer settles the part of the message that is about it."""
        return _mean(self.fits[id_].settled, self._tokens_about(id_))

    def home_of(self, id_: str) -> int:
        """The number of the topic that asks for an answer."""
        if id_ in self.fits:
            return self._topic_with_most(self._tokens_about(id_))
        # A request is likelier than a statement that scores up to twice as high.
        scores = [each.evidence.score(id_) * (1 + each.topic.asks) for each in self.parts]
        return scores.index(max(scores))

    def least_settled(self, chosen: Collection[str]) -> Topic:
        return self.parts[self._topic_with_most(self._tokens_unsettled(chosen))].topic

    @cached_property
    def _request(self) -> Floats:
        """For each token, the probability that it is part of one. The other arrays count tokens in the same way."""
        return sigmoid(np.mean([fit.request for fit in self.fits.values()], axis=0))

    def _tokens_about(self, id_: str) -> Floats:
        return self._request * self._about[id_]

    def _tokens_left(self, number: int, chosen: Collection[str]) -> Floats:
        left: Floats = self._request * self._is_in(number) * (1 - self._covered_by(chosen))
        return left

    def _tokens_unsettled(self, chosen: Collection[str]) -> Floats:
        return self._request * sigmoid(-self._settled_by(chosen))

    def _covered_by(self, ids: Collection[str]) -> Floats:
        covered: Floats = np.max([self._about[id_] for id_ in ids if id_ in self.fits], axis=0, initial=0)
        return covered

    def _settled_by(self, ids: Collection[str]) -> Floats:
        """As log odds."""
        settled: Floats = np.max([self.fits[id_].settled for id_ in ids if id_ in self.fits], axis=0)
        return settled

    def _is_in(self, number: int) -> np.ndarray:
        is_in: np.ndarray = next(iter(self.fits.values())).topic == number
        return is_in

    def _topic_with_most(self, tokens: Floats) -> int:
        return int(np.bincount(next(iter(self.fits.values())).topic, tokens).argmax())


def _best_but(evidence: Gathered, ids: Collection[str]) -> float:
    return max((each.score for each in evidence.candidates if each.id not in ids), default=0)


def _mean(values: Floats, weights: Floats) -> float:
    return float((values * weights).sum() / (weights.sum() + 1e-9))


def _log_count(tokens: Floats) -> float:
    return math.log1p(tokens.sum())
