"""Searches for one template, by rewriting one of its choices at a time while the others stand."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from replydesk.discover.choices import Alternatives, Chooser, Weights
from replydesk.discover.concepts import written
from replydesk.discover.proposals import Revision
from replydesk.discover.terms import Term, typical
from replydesk.discover.unrelated import MOST_SHARE
from replydesk.patterns.corpus import Flags

_MOST_CHOICES, _MOST_ALTERNATIVES, _MOST_FORBIDDEN = 3, 6, 3
_SEEDS = 4
_PENALTIES = (0.5, 1, 2, 4, 8, 16, 64)
"""For a wrong acceptance, where a right one counts 1."""
_SAFE_PENALTY = 4
_PRICE = 0.4
_LEAST_KEPT_OUT = 1.5
_LEAST_GAINED = 2
_UNRELATED_MAILS = 10
"""Expected for each of the answer's own: an answer seldom covers more than a tenth of a desk's mail."""


class Draft(NamedTuple):
    choices: tuple[Alternatives, ...]
    forbidden: Alternatives = ()

    @property
    def terms(self) -> list[Term]:
        return [term for choice in (*self.choices, self.forbidden) for term in choice]

    @property
    def required(self) -> str:
        return "; ".join(map(written, self.choices))


class Search:
    """A draft is worth the examples that it gains, less a penalty for each wrong one and a price for each term.

    The unrelated mail that it can be expected to accept counts as wrong.
    """

    def __init__(self, revision: Revision, precision: float, common: list[Term]) -> None:
        """What is forbidden comes from the terms that are `common` in the whole sample."""
        self._revision, self._precision, self._corpus = revision, precision, revision.sample.corpus
        sample, right = revision.sample, revision.right
        self._required = Chooser(sample, revision.terms, _MOST_ALTERNATIVES)
        self._forbidden = Chooser(sample, typical(sample, common, ~right), _MOST_FORBIDDEN)
        # Among more examples, a useless term finds more by chance.
        self._price = _PRICE * float(right.sum() ** 0.25)
        self._unrelated, self._expected = revision.unrelated, _UNRELATED_MAILS * float(right.sum())

    def best(self) -> Draft | None:
        """For the examples that no template accepts yet."""
        drafts = filter(None, (self._grow(Draft(((seed,),))) for seed in self._seeds()))
        return max(drafts, key=lambda draft: self._worth(draft, 1), default=None)

    def _seeds(self) -> list[Term]:
        """The terms that best tell the missed examples from all others, by F-score."""
        revision, seeds = self._revision, list[Term]()
        missed = revision.right & ~revision.accepted

        def score(term: Term) -> float:
            found = revision.sample.matching(str(term)) & ~revision.accepted
            return float(np.count_nonzero(found & missed) / (np.count_nonzero(found) + np.count_nonzero(missed) + 1))

        for term in sorted(self._required.terms, key=score, reverse=True):
            if all(set(term.words).isdisjoint(seed.words) for seed in seeds):
                seeds.append(term)
        return seeds[:_SEEDS]

    def _grow(self, draft: Draft) -> Draft | None:
        """A mild penalty lets a draft grow broad. A rising one then narrows it until it is precise enough."""
        for penalty in _PENALTIES:
            for place in reversed(range(min(len(draft.choices) + 1, _MOST_CHOICES))):
                draft = max(draft, *self._rewritten(draft, place, penalty), key=lambda d: self._worth(d, penalty))
            draft = self._with_forbidden(draft, penalty)
            is_worthless = self._worth(draft, penalty) <= 0
            if is_worthless and penalty >= 1:
                break
            # A draft that is just precise enough under a mild penalty seldom stays so on new mail.
            is_tried = penalty >= _SAFE_PENALTY or penalty / (1 + penalty) >= self._precision
            if is_tried and not is_worthless and self._is_precise(draft) and self._is_narrow(draft):
                return draft
        return None

    def _rewritten(self, draft: Draft, place: int, penalty: float) -> Iterator[Draft]:
        """Without the choice at that place, and with one that is chosen afresh."""
        before, after = draft.choices[:place], draft.choices[place + 1 :]
        rest = draft._replace(choices=before + after)
        yield rest if rest.choices else draft
        weights, strays = self._weights(penalty), self._expected * self._unrelated.shares_with_each(rest.required)
        if choice := self._required.choose(self._paragraphs(rest), weights, self._price, rest.terms, penalty * strays):
            yield draft._replace(choices=(*before, choice, *after))

    def _with_forbidden(self, draft: Draft, penalty: float) -> Draft:
        bare = Draft(draft.choices)
        within = self._accepted(bare)[self._corpus.owners]
        # A term that keeps out only one message merely memorises it.
        price = _LEAST_KEPT_OUT * max(penalty, 1) + self._price
        return Draft(draft.choices, self._forbidden.choose(within, -self._weights(penalty), price, bare.terms))

    def _paragraphs(self, draft: Draft) -> Flags:
        flags = ~self._corpus.texts_of(self._forbidden.paragraphs(draft.forbidden))[self._corpus.owners]
        for choice in draft.choices:
            flags &= self._required.paragraphs(choice)
        return flags

    def _accepted(self, draft: Draft) -> Flags:
        return self._corpus.texts_of(self._paragraphs(draft))

    def _weights(self, penalty: float) -> Weights:
        return np.where(self._revision.right, 1.0, -penalty) * ~self._revision.accepted

    def _worth(self, draft: Draft, penalty: float) -> float:
        gain = float(self._weights(penalty)[self._accepted(draft)].sum())
        strays = self._expected * self._unrelated.share(draft.required)
        return gain - penalty * strays - self._price * sum(term.size for term in draft.terms)

    def _is_narrow(self, draft: Draft) -> bool:
        return self._unrelated.share(draft.required) <= MOST_SHARE

    def _is_precise(self, draft: Draft) -> bool:
        verdicts = self._revision.right[self._accepted(draft) & ~self._revision.accepted]
        return bool(verdicts.sum() >= max(self._precision * len(verdicts), _LEAST_GAINED))
