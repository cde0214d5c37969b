"""The default retriever. docs/faq.md describes the method."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from replydesk.faq.catalogue import Catalogue
from replydesk.faq.protocol import Abbreviations, Entry, Query
from replydesk.faq.scoring import Hit, ReadQuery, Search, read_query
from replydesk.learn.vectors import VectorBank
from replydesk.records import Candidate, Evidence, NearQuestion, Readings

_QUERIES_AT_ONCE = 256
_NO_VECTOR = np.empty(0, np.float16)


class NoisyRetriever:
    def __init__(self, bank: VectorBank | None = None) -> None:
        self._bank, self._catalogue = bank, Catalogue(bank, {})
        self._languages: list[str] = []

    def update(self, entries: Sequence[Entry], abbreviations: Abbreviations) -> None:
        if abbreviations != self._catalogue.abbreviations or self._catalogue.is_mostly_gone:
            self._catalogue = Catalogue(self._bank, abbreviations)
        self._catalogue.update(entries)
        self._languages = list(dict.fromkeys(entry.language for entry in entries))

    def rank(self, queries: Sequence[Query], best: int) -> Iterator[list[Candidate]]:
        if not self._languages:
            yield from ([] for _ in queries)
            return
        for search in self.searches(queries):
            noisy = search.query.reading.noisy_words()
            yield [Candidate(hit.id, round(chance, 6), _evidence(hit, noisy)) for hit, chance in search.best(best)]

    def searches(self, queries: Sequence[Query]) -> Iterator[Search]:
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            block = list(map(self._read, queries[start : start + _QUERIES_AT_ONCE]))
            texts = [text for query in block for text in query.texts]
            vectors = self._bank.encoder.encode_all(texts, "query") if self._bank else (_NO_VECTOR for _ in texts)
            for query in block:
                yield Search(self._catalogue, query, np.array(list(islice(vectors, len(query.texts))), np.float32))

    def _read(self, query: Query) -> ReadQuery:
        # The language of a noisy text is often misjudged, so one that the FAQ lacks counts as its first.
        language = query.language if query.language in self._languages else self._languages[0]
        return read_query(query.text, self._catalogue.decoder(language))


def _evidence(hit: Hit, noisy: dict[str, str]) -> list[Evidence]:
    near = NearQuestion(hit.question, round(hit.similarity, 3))
    return [near, Readings(noisy)] if noisy else [near]
