"""The built-in mails on many topics, laid out for trying patterns on them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from replydesk.patterns.corpus import Corpus
from replydesk.playbook.rules import Rules
from replydesk.text.phrases import listed_in
from replydesk.text.vocabulary import Vocabulary
from replydesk.text.words import words


class OrdinaryMail(NamedTuple):
    text: str
    language: str | None
    stems: frozenset[str]
    """Without stop words."""


def ordinary_mails(language: str | None) -> list[str]:
    return [line for block in listed_in([language or ""], "ordinary", "mails") for line in block.splitlines()]


class Ordinary:
    def __init__(self, rules: Rules, languages: Sequence[str | None]) -> None:
        self.mails = [
            OrdinaryMail(text, language, _stems(text, rules.vocabulary(language)))
            for language in languages
            for text in ordinary_mails(language)
        ]
        self.corpus = Corpus((mail.text, rules.vocabulary(mail.language)) for mail in self.mails)
        self.uses = Counter((mail.language, stem) for mail in self.mails for stem in mail.stems)
        """By language and stem, the number of mails."""


def _stems(text: str, vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(vocabulary.stem(word) for word in words(text) if word not in vocabulary.stop_words)
