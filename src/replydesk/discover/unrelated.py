"""Estimates how much mail on other topics a pattern would match. A desk's examples seldom hold enough of it."""

from collections.abc import Sequence, Set
from functools import cache, cached_property
from math import fsum, log, prod

import numpy as np
from numpy.typing import NDArray

from replydesk.discover.frequencies import chance_in_a_mail
from replydesk.discover.ordinary import OrdinaryMail
from replydesk.discover.sample import Sample
from replydesk.discover.terms import Term
from replydesk.patterns import Step
from replydesk.patterns.corpus import Flags

MOST_SHARE = 0.005
"""Of unrelated mail, that a proposed template may match. "refund" alone stays below it, and "open" does not."""
_TOGETHER = 0.25
"""A guess at how often words stand as a phrase in a mail that has them all: order and distance rule out most."""
_LEAST_COVERED = 2 / 3
"""Of a mail's information content. Above a half, so that one shared word of two does not settle the topic."""
_MOST_MAILS_WITH_A_SUBJECT = 2
"""The built-in mails seldom repeat a topic, so a word in more of them is one of mail in general, such as "hello"."""

Shares = NDArray[np.float64]


class Unrelated:
    """For one answer, the larger of two estimates: from word frequencies, and from the built-in mails.

    The frequencies cover every word, and the mails show which words customers write together.
    Only a required pattern is judged: no short list of forbidden words keeps out all other topics.
    """

    def __init__(self, sample: Sample, typical: Sequence[Term]) -> None:
        """The terms that are `typical` of the answer tell which built-in mails are on its topic, and do not count."""
        self._sample, self._ordinary, self._typical = sample, sample.ordinary, typical
        self._chance = cache(lambda word, language: chance_in_a_mail(word, language, sample.rules.vocabulary(language)))
        self._known: dict[Step, tuple[Shares, Flags]] = {}
        mails, words = self._ordinary.mails, [term.words[0] for term in typical if not term.words[1:]]
        own = {each: set(map(sample.rules.vocabulary(each).stem, words)) for each in sample.spoken}
        by_language = np.array([[mail.language == each for mail in mails] for each in sample.spoken], bool)
        self._sizes = np.maximum(by_language.sum(axis=1), 1)
        self._counted = by_language & ~np.array([self._is_on_topic(mail, own[mail.language]) for mail in mails], bool)

    def share(self, pattern: str) -> float:
        """In the language where it is largest."""
        return float(self._shares(*self._pattern(pattern)))

    def shares_with_each(self, pattern: str) -> Shares:
        """For each typical term, the share that matches both it and the pattern, which may be empty."""
        (chance, mails), (chances, table) = self._pattern(pattern), self._terms
        return self._shares(chance * chances, mails & table)

    @cached_property
    def _terms(self) -> tuple[Shares, Flags]:
        rows, (languages, mails) = [self._pattern(str(term)) for term in self._typical], self._counted.shape
        chances, table = np.array([row[0] for row in rows]), np.array([row[1] for row in rows], bool)
        return chances.reshape(len(rows), languages), table.reshape(len(rows), mails)

    def _shares(self, chances: Shares, mails: Flags) -> Shares:
        return np.asarray(np.maximum(chances, self._measured(mails)).max(axis=-1))

    def _pattern(self, pattern: str) -> tuple[Shares, Flags]:
        """Its choices are taken to be independent."""
        chance, mails = np.ones(len(self._sizes)), np.ones(len(self._ordinary.mails), bool)
        for step in self._sample.linker.link(pattern) if pattern else ():
            chance, mails = chance * self._step(step)[0], mails & self._step(step)[1]
        return chance, mails

    def _step(self, step: Step) -> tuple[Shares, Flags]:
        """By language, the chance that a mail has it; and the built-in mails that do."""
        if step not in self._known:
            # The words are a set, and only an exact sum is the same in every order.
            words = [fsum(self._chance(word.text, each) for word in step.words) for each in self._sample.spoken]
            phrases = (_TOGETHER * prod(self._step(part)[0] for _, part in run) for run in step.runs)
            mails = self._ordinary.corpus.matching([step])
            self._known[step] = np.clip(sum(phrases, np.array(words)), self._measured(mails), 1), mails
        return self._known[step]

    def _measured(self, mails: Flags) -> Shares:
        return np.asarray(mails.astype(float) @ self._counted.T / self._sizes)

    def _is_on_topic(self, mail: OrdinaryMail, own: Set[str]) -> bool:
        """It has a rare word of the answer's, such as "refund", or says little but the answer's words."""

        def information(stems: Set[str]) -> float:
            return fsum(-log(self._chance(stem, mail.language)) for stem in stems)

        if not (shared := mail.stems & own):
            return False
        is_covered = information(shared) >= _LEAST_COVERED * information(mail.stems)
        return is_covered or any(self._is_subject(stem, mail.language) for stem in shared)

    def _is_subject(self, stem: str, language: str | None) -> bool:
        is_rare = self._chance(stem, language) <= MOST_SHARE
        return is_rare and self._ordinary.uses[language, stem] <= _MOST_MAILS_WITH_A_SUBJECT
