"""Keeps a retriever in step with the playbook."""

from replydesk.decide.settings import Settings
from replydesk.faq.protocol import Entry, Retriever
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import load_encoder
from replydesk.learn.vectors import VectorBank
from replydesk.playbook import Answer, Playbook
from replydesk.playbook.questions import name_in_words
from replydesk.progress import working


class Librarian:
    """The work is done when the retriever is wanted."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings, self._cache = settings, cache
        self._retriever: Retriever | None = None
        self._bank: VectorBank | None = None
        self._model, self._playbook = "", Playbook()
        self._entries: dict[str, list[Entry]] = {}

    def retriever(self, playbook: Playbook, model: str) -> Retriever:
        if is_new := self._retriever is None or model != self._model:
            self._retriever, self._model, self._playbook = self._make(model), model, Playbook()
        assert self._retriever
        if playbook is not self._playbook:
            language = next(iter(self._settings.languages or playbook.languages), "en")
            known = self._playbook.answers if playbook.languages == self._playbook.languages else {}
            entries = {
                id_: self._entries[id_] if answer is known.get(id_) else _entries_of(id_, answer, language)
                for id_, answer in playbook.answers.items()
            }
            with working("Indexing the questions"):
                self._retriever.update([each for own in entries.values() for each in own], playbook.abbreviations)
            self._playbook, self._entries = playbook, entries
        if is_new:
            self.save()
        return self._retriever

    def save(self) -> None:
        if self._bank and self._cache.folder:
            entries = (entry for own in self._entries.values() for entry in own)
            self._bank.replace([text for entry in entries for text in entry.encoded])

    def _make(self, model: str) -> Retriever:
        if self._settings.retriever == "theme":
            from replydesk.faq.theme.retriever import ThemeMatcher

            return ThemeMatcher(self._settings.theme)
        from replydesk.faq.retriever import NoisyRetriever

        encoder = load_encoder(model)
        self._bank = VectorBank(encoder, self._cache, "questions", "passage") if encoder else None
        return NoisyRetriever(self._bank)


def _entries_of(id_: str, answer: Answer, main_language: str) -> list[Entry]:
    """Where questions are lacking, the answer's name stands in for one."""
    name = (name_in_words(id_),)
    entries = [Entry(id_, language, each.questions or name, each.text) for language, each in answer.variants.items()]
    return entries or [Entry(id_, main_language, name, "")]
