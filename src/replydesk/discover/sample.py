"""Labelled examples, laid out for trying many patterns on them."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from replydesk.discover.ordinary import Ordinary
from replydesk.discover.wording import Text, Wording
from replydesk.errors import DeskError
from replydesk.patterns import Linker, Matcher
from replydesk.patterns.corpus import Corpus, Flags, Numbers
from replydesk.playbook.model import Template
from replydesk.playbook.rules import Rules
from replydesk.progress import track, working
from replydesk.records import Example
from replydesk.text.language import infer_languages


class Sample:
    def __init__(self, rules: Rules, examples: Sequence[Example]) -> None:
        self.rules = rules
        self.examples = [each for each in examples if each.answers is not None]
        messages = [each.message for each in self.examples]
        self.languages = [rules.language_of(each.content) for each in track(messages, "Reading examples")]
        texts = list(map(Text, messages, self.languages, map(rules.vocabulary, self.languages)))
        with working("Listing their words"):
            self.corpus = Corpus((text.message.content, text.vocabulary) for text in texts)
            self.wording = Wording(texts)
        # The playbook's own linker would remember every pattern that is tried.
        self.linker = Linker(rules.playbook.concepts)
        self._paragraphs: dict[str, Numbers] = {}

    @cached_property
    def spoken(self) -> tuple[str | None, ...]:
        """The languages in which more mail may come."""
        return self.rules.languages or infer_languages([each.message.content for each in self.examples]) or (None,)

    @cached_property
    def ordinary(self) -> Ordinary:
        """Kept apart from the examples, so that no figure counts them."""
        return Ordinary(self.rules, self.spoken)

    def labelled(self, answer: str) -> Flags:
        return np.array([answer in (each.answers or ()) for each in self.examples], bool)

    def paragraphs(self, pattern: str) -> Numbers:
        if pattern not in self._paragraphs:
            self._paragraphs[pattern] = self.corpus.paragraphs_matching(self.linker.link(pattern))
        return self._paragraphs[pattern]

    def matching(self, pattern: str) -> Flags:
        return self.corpus.texts_of(self.paragraphs(pattern))

    def accepted(self, *templates: Template) -> Flags:
        """By any of the templates."""
        flags = np.zeros(len(self.examples), bool)
        for each in templates:
            matching = self.matching(each.required)
            flags |= matching & ~self.matching(each.forbidden) if each.forbidden else matching
        return flags

    def accepts(self, template: Template, text: str) -> bool:
        """For a text that is not among the examples."""
        matcher = Matcher(template.patterns, self.linker, self.rules.vocabulary)
        matching = matcher.scan(text, self.rules.language_of(text)).matching
        return template.required in matching and template.forbidden not in matching

    def pick(self, flags: Flags) -> tuple[Example, ...]:
        return tuple(self.examples[number] for number in np.flatnonzero(flags))


def chosen_answers(rules: Rules, answers: Collection[str]) -> list[str]:
    """In the playbook's order. No choice means all."""
    if unknown := sorted(set(answers) - rules.playbook.answers.keys()):
        raise DeskError(f"There is no answer {unknown[0]}. Choose among the ids in the playbook.")
    return [id_ for id_ in rules.playbook.answers if not answers or id_ in answers]
