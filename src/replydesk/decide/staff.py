"""All of a desk that learns and looks things up: for the screen, for answers, for speech acts and for teams."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from replydesk.acts.cues import read_utterances
from replydesk.acts.tagger import ActTagger
from replydesk.decide.dispatch import TEAMS, Dispatcher
from replydesk.decide.evidence import Gathered, Witnesses
from replydesk.decide.inquiries import Letter, Understanding, understand
from replydesk.decide.knowledge import Knowledge
from replydesk.decide.librarian import Librarian
from replydesk.decide.settings import Settings
from replydesk.decide.topics import is_matter, without_courtesies
from replydesk.faq.protocol import Query, Retriever
from replydesk.fit.model import FitModel
from replydesk.learn import weights
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import Encoder, choose_model, load_encoder, load_fast_encoder
from replydesk.learn.loading import Loaded
from replydesk.learn.protocol import Learner
from replydesk.learn.tutor import Tutor
from replydesk.playbook import Playbook
from replydesk.records import Example, Message, TeamGuess, digest
from replydesk.route.switchboard import Switchboard
from replydesk.screen.scoring import split_sentences
from replydesk.screen.screen import OwnSentences, Screen, Screening
from replydesk.text.sentences import paragraphs


class Considered(NamedTuple):
    """The costly part of a decision. It stays good until the desk's `edition` changes."""

    message: Message
    screening: Screening
    understood: Understanding
    teams: list[TeamGuess]


class Staff:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings = settings
        self._loaded: tuple[str, Encoder | None] = "", None
        make = None if settings.learner == "default" else self._baseline
        self._tutor, self._librarian = Tutor(cache, "answers", make, without_courtesies), Librarian(settings, cache)
        self.knowledge = Knowledge(self._tutor, settings.languages)
        self.screen = Screen(cache)
        self.dispatcher, self._tagger = Dispatcher(Switchboard(cache, make)), ActTagger(cache, make)

    @property
    def languages(self) -> tuple[str, ...]:
        return self._settings.languages or self.knowledge.playbook.languages

    @property
    def encoder(self) -> str:
        return choose_model(self._settings.encoder, self.languages)

    def adopt(self, playbook: Playbook) -> None:
        self.knowledge.adopt(playbook)
        self.dispatcher.adopt(playbook)
        self.screen.adopt(playbook.screen)

    def take(self, example: Example) -> None:
        message, earlier = example.message, self.knowledge.examples.get(example.message.key)
        if example.acts is not None and example.acts != (earlier and earlier.acts):
            self._tagger.teach(message.key, message.content, example.acts, message.id)
        if example.needs_person != (earlier and earlier.needs_person):
            self.screen.take(example, self._own_sentences(message))
        self.knowledge.take(example)
        self.dispatcher.take(example)

    def refit(self) -> None:
        self._tutor.refit()
        self.dispatcher.switchboard.settle()

    @property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.knowledge, self._learner, self._retriever, self._encoding_ahead)

    @property
    def scoring(self) -> str:
        """Changes with the method that gives the scores, but not with what the desk learns."""
        settings = self._settings
        chosen = Path(self.encoder).name, settings.learner, settings.retriever, str(settings.checks_fit)
        return digest(weights.version(), *chosen)

    def consider(
        self, messages: Sequence[Message], screenings: Sequence[Screening], fit: Loaded[FitModel]
    ) -> list[Considered]:
        self._fit()  # Beside the encoder, it would have only one core.
        with self.reading(messages, screenings) as letters:
            understood = understand(letters, self.witnesses, fit)
            learned = self.dispatcher.switchboard.rank(messages, self._model, self.languages, TEAMS)
        return list(map(self._with_teams, messages, screenings, understood, learned))

    @contextmanager
    def reading(self, messages: Sequence[Message], screenings: Sequence[Screening]) -> Iterator[list[Letter]]:
        """The encoder works on another core while the texts are analysed."""
        rules, texts = self.knowledge.rules, [message.content for message in messages]
        matters = list(map(without_courtesies, texts))
        with self._encoding_ahead(matters):
            languages = list(map(rules.language_of, texts))
            taggings = self._tagger.tag(texts, list(map(paragraphs, texts)), languages, self._model)
            headings = ("" if message.is_reply else message.subject for message in messages)
            are_grave = (any(flag.goes_first for flag in each.flags) for each in screenings)
            queries, findings = map(Query, matters, languages), map(rules.find, texts, languages)
            yield list(map(Letter, queries, findings, headings, taggings, are_grave))

    def reading_ahead(self, messages: Sequence[Message]) -> AbstractContextManager[None]:
        """Begin to encode messages that will be considered within the block. The desk need not be locked."""
        return self._encoding_ahead([without_courtesies(message.content) for message in messages])

    def hear(self, query: Query) -> Gathered:
        return self.witnesses.hear([query], [self.knowledge.rules.find(*query)])[0]

    def check(self, playbook: Playbook) -> None:
        """Raise now what a lacking download, tagger or extra would raise once this playbook is stored."""
        load_encoder(model := choose_model(self._settings.encoder, self._settings.languages or playbook.languages))
        load_fast_encoder(model)  # Any correction of a team may need it.
        if self._settings.retriever == "theme":
            self._librarian.retriever(playbook, model)
        if self._settings.learner != "default":
            self._baseline()

    def prepare(self) -> None:
        self._fit()
        if self.knowledge.needs_retrieval():
            self._retriever()
        for language in self.languages:
            self.knowledge.rules.find("", language)

    def save(self) -> None:
        for each in (self._tutor, self._librarian, self._tagger, self.dispatcher.switchboard):
            each.save()

    @property
    def _model(self) -> str:
        """What the learners are made for. A paper's method has no encoder, but depends on the languages."""
        return self.encoder if self._settings.learner == "default" else " ".join(self.languages)

    def _with_teams(
        self, message: Message, screening: Screening, understood: Understanding, learned: list[TeamGuess]
    ) -> Considered:
        categories = self.knowledge.playbook.categories_of(screening.flags)
        forced = [*(each.team for each in categories if each.team), *understood.findings.teams]
        teams = self.dispatcher.guess(message, forced, understood.asked, learned)
        return Considered(message, screening, understood, teams)

    def _own_sentences(self, message: Message) -> OwnSentences:
        statements, requests = set[str](), set[str]()
        said = read_utterances(paragraphs(message.text), self.knowledge.rules.language_of(message.text))
        for utterance in filter(is_matter, said):
            (requests if utterance.is_trigger else statements).update(split_sentences(utterance.sentence.text))
        return OwnSentences(statements, requests)

    def _fit(self) -> None:
        if self.knowledge.lessons_taken:
            self._learner()
        self._tagger.prepare(self._model)
        self.dispatcher.switchboard.prepare(self._model)

    def _encoding_ahead(self, texts: Sequence[str]) -> AbstractContextManager[None]:
        is_wanted = self.knowledge.playbook.answers and self._settings.learner == self._settings.retriever == "default"
        if is_wanted and self._loaded[0] != (model := self.encoder):
            self._loaded = model, load_encoder(model)
        return encoder.expecting(texts) if is_wanted and (encoder := self._loaded[1]) else nullcontext()

    def _learner(self) -> Learner:
        return self._tutor.learner(self._model)

    def _retriever(self) -> Retriever:
        return self._librarian.retriever(self.knowledge.playbook, self.encoder)

    def _baseline(self) -> Learner:
        from replydesk.baselines.factory import make_learner

        return make_learner(self._settings.learner, self._settings.baseline, self.languages)
