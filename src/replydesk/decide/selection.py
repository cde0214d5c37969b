"""Chooses the answers to one message, from the evidence on its whole, on each of its topics, and of the fit check."""

import math
from functools import cached_property
from typing import NamedTuple

from replydesk.decide.evidence import Gathered
from replydesk.decide.features import Features
from replydesk.learn.weights import expit, probability

LIKELY = 0.5

# On the dev desks, a third of the checked answers just above this score are right, and a fifth of those just below.
_WORTH_A_DRAFT = 0.2
# The fit check is the costly step, so it skips an answer that has less than a fiftieth of the best one's chance.
CHECKED, _LEAST_SHARE_OF_BEST = 3, 0.02


class Request(NamedTuple):
    topic: int
    answer: str | None
    probability: float
    """That it is a request of its own, and about that answer if it has one."""


class Division(NamedTuple):
    requests: list[Request]
    """The one that the best answer is for comes first."""
    overlooked: float
    """The probability that there is one more."""

    @property
    def answers(self) -> list[str]:
        return [each.answer for each in self.requests if each.answer]

    @property
    def unanswered(self) -> float:
        """The probability of a request that has no answer."""
        return max([self.overlooked, *(each.probability for each in self.requests if not each.answer)])


class Selection:
    """The fitted models count for an answer as far as the desk has no experience of its own with it."""

    def __init__(self, features: Features) -> None:
        self.features, self._whole, self._parts = features, features.whole, features.parts
        self._variant = "-with-fit" if features.fits else ""
        self._is_bare = len(self._parts) == 1 and not features.fits
        """Then the whole's evidence is all there is."""
        (request, *more), whole = features.requests, features.whole
        # A correction holds for its sentence, whatever subject line or remark comes with it.
        self._basis = request if request.is_learned and not more else whole

    @cached_property
    def asked(self) -> dict[str, float]:
        """By answer, best first: the probability that the message asks about it."""
        if self._is_bare:
            return {each.id: each.score for each in self._whole.candidates}
        found = (each.id for own in (self._whole, *(part.evidence for part in self._parts)) for each in own.candidates)
        chances = {id_: self._asked(id_, self._basis) for id_ in self.features.fits or dict.fromkeys(found)}
        return dict(sorted(chances.items(), key=lambda pair: -pair[1]))

    def shortlist(self) -> list[str]:
        """The answers that are worth a fit check."""
        least = _LEAST_SHARE_OF_BEST * max(self.asked.values(), default=0)
        likely = [*self.division.answers, *(id_ for id_, chance in self.asked.items() if chance >= least)]
        return list(dict.fromkeys(likely))[: max(CHECKED, len(self.division.answers))]

    @cached_property
    def division(self) -> Division:
        """Takes the best answer, and then the likeliest further request for as long as one is likely."""
        if not self.asked:
            return Division([], 0)
        first, *others = self.asked
        # Templates, and examples with several labels, can name more answers than one for the same text.
        named = [id_ for id_ in others if self._basis.experience(id_) * self._basis.score(id_) >= LIKELY]
        requests = [Request(self.features.home_of(id_), id_, self.asked[id_]) for id_ in (first, *named)]
        while True:
            apart, number = max(((chance, n) for n, chance in self.apartness(requests).items()), default=(0, 0))
            if apart < LIKELY:
                return Division(self._rescored(requests), apart)
            chance, answer = max(self.further(number, requests), default=(0, None))
            if chance >= LIKELY:
                requests.append(Request(number, answer, apart * chance))
            else:
                requests.append(Request(number, None, apart))

    def apartness(self, requests: list[Request]) -> dict[int, float]:
        """By the number of each topic that may hold a further request: the probability that it does."""
        chosen, main = Division(requests, 0).answers, requests[0].topic
        # Only the fit check can see two requests in one topic.
        taken = {each.topic for each in requests[bool(self.features.fits) :]}
        return {
            number: probability(f"apart{self._variant}", self.features.apart(number, main, chosen))
            for number, part in enumerate(self._parts)
            if number not in taken and part.evidence.findings.accepted.keys().isdisjoint(chosen)
        }

    def further(self, number: int, requests: list[Request]) -> list[tuple[float, str]]:
        """The answers that a further request in this topic may be about, each after its probability."""
        chosen, evidence = Division(requests, 0).answers, self._parts[number].evidence

        def chance(id_: str) -> float:
            fitted = probability(f"further{self._variant}", self.features.further(id_, number, chosen))
            return _blended(evidence, id_, fitted) if number != requests[0].topic else fitted

        return [(chance(id_), id_) for id_ in self.asked if id_ not in chosen]

    @cached_property
    def settles(self) -> dict[str, float]:
        """By checked answer: the probability that it settles the message if it is asked about."""
        fits, unanswered = self.features.fits, self.division.unanswered
        return {id_: probability("settles", self.features.settles(id_, self.beside(id_), unanswered)) for id_ in fits}

    def is_worth_a_draft(self, request: Request) -> bool:
        """A request that is left over lowers the scores, but an agent still wants the answers to the others."""
        if request.answer not in self.settles or request.probability < LIKELY:
            return request.probability >= LIKELY
        settles_its_part = request.probability * expit(self.features.settled(request.answer)) >= LIKELY
        is_partial = settles_its_part and self.division.unanswered >= LIKELY
        return is_partial or request.probability * self.settles[request.answer] >= _WORTH_A_DRAFT

    def beside(self, id_: str) -> list[str]:
        """The answers that would go with this one. One that was not chosen stands in for the first."""
        chosen = self.division.answers
        return [each for each in chosen if each != id_] if id_ in chosen else chosen[1:]

    @property
    def clarity(self) -> float:
        """The probability that the chosen answers are asked about, and no others."""
        division = self.division
        rivals = (each.score for each in self._basis.candidates if each.id not in division.answers)
        unrivalled = 1 - max(rivals, default=0) * self._is_bare
        return min(math.prod(each.probability for each in division.requests), unrivalled)

    def _asked(self, id_: str, basis: Gathered) -> float:
        return _blended(basis, id_, probability(f"asked{self._variant}", self.features.asked(id_)))

    def _rescored(self, requests: list[Request]) -> list[Request]:
        """The learner shares out its score for the whole among several requests, so then the topic's own counts."""
        first, *others = requests
        several = max((each.probability for each in others if each.topic != first.topic), default=0)
        if not (several and first.answer):
            return requests
        alone = self._asked(first.answer, self._parts[first.topic].evidence)
        return [first._replace(probability=several * alone + (1 - several) * first.probability), *others]


def _blended(evidence: Gathered, id_: str, fitted: float) -> float:
    experience = evidence.experience(id_)
    return experience * evidence.score(id_) + (1 - experience) * fitted
