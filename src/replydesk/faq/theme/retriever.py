"""The scheme as a retriever."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from replydesk.faq.protocol import Abbreviations, Entry, Query
from replydesk.faq.theme.constants import ThemeConstants
from replydesk.faq.theme.index import Index
from replydesk.faq.theme.questions import Word, read_message
from replydesk.faq.theme.relevance import Pair, Relevance
from replydesk.records.decision import Candidate, Evidence, NearQuestion, Readings

_MOST_RESULTS = 5


class ThemeMatcher:
    """Gives up to five answers, or none. A candidate's score is its relevance score, which is no probability."""

    def __init__(self, constants: ThemeConstants) -> None:
        self._constants = constants
        self._indexes: dict[str, Index] = {}

    def update(self, entries: Sequence[Entry], abbreviations: Abbreviations) -> None:
        questions: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        for entry in entries:
            questions[entry.language].update((entry.id, text) for text in entry.questions or (entry.id,))
        # All taggers are loaded first, so that a missing one leaves everything as it was.
        self._indexes = {language: self._index(language, abbreviations.get(language, {})) for language in questions}
        for language, index in self._indexes.items():
            index.update(questions[language])

    def rank(self, queries: Sequence[Query], best: int) -> Iterator[list[Candidate]]:
        return (self._candidates(query, min(best, _MOST_RESULTS)) for query in queries)

    def _index(self, language: str, abbreviations: Mapping[str, str]) -> Index:
        """Other abbreviations can change any question, so with them the language starts afresh."""
        index = self._indexes.get(language)
        if index and index.abbreviations == abbreviations:
            return index
        return Index(language, abbreviations, self._constants)

    def _candidates(self, query: Query, best: int) -> list[Candidate]:
        # The language of a noisy SMS is often misjudged, so one that the FAQ lacks counts as unknown.
        indexes = [self._indexes[query.language]] if query.language in self._indexes else self._indexes.values()
        messages = [(index, read_message(query.text, index.shorthand)) for index in indexes]
        relevant = [(found, message) for index, message in messages for found in index.relevant(message)]
        candidates: dict[str, Candidate] = {}
        for found, message in sorted(relevant, key=lambda each: _order(each[0])):
            answer = found.question.answer
            if len(candidates) < best and answer not in candidates:
                candidates[answer] = Candidate(answer, found.score, _evidence(found, message))
        return list(candidates.values())


def _order(found: Relevance) -> tuple[float, str, str]:
    """Equal scores come in alphabetical order, as in the paper."""
    return -found.score, found.question.answer, found.question.text


def _evidence(found: Relevance, message: Sequence[Word]) -> list[Evidence]:
    near = NearQuestion(found.question.text, found.score)
    readings = _readings(found.pairs, message)
    return [near, Readings(readings)] if readings else [near]


def _readings(pairs: Sequence[Pair], message: Sequence[Word]) -> dict[str, str]:
    """Of the words that matched something other than what was written."""
    paired = [(message[pair.place], pair.term) for pair in sorted(pairs, key=lambda pair: pair.place)]
    meanings = {word.written: term if word.written == word.meant else word.meant for word, term in paired}
    return {written: meant for written, meant in meanings.items() if written != meant}
