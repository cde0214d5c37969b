"""The default retriever. docs/faq.md describes the method."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from replydesk.faq.catalogue import Catalogue
from replydesk.faq.passages import Passage, passages_of
from replydesk.faq.protocol import Abbreviations, Entry, Query
from replydesk.faq.scoring import Hit, Search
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
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            block = list(map(self._passages, queries[start : start + _QUERIES_AT_ONCE]))
            texts = [text for passages in block for each in passages for text in each.texts]
            vectors = self._bank.encoder.encode_all(texts) if self._bank else (_NO_VECTOR for _ in texts)
            for passages in block:
                encoded = [np.array(list(islice(vectors, len(each.texts))), np.float32) for each in passages]
                hits = Search(self._catalogue, passages, encoded).best(best)
                yield [Candidate(hit.id, round(chance, 6), _evidence(hit)) for hit, chance in hits]

    def _passages(self, query: Query) -> list[Passage]:
        # The language of a noisy text is often misjudged, so one that the FAQ lacks counts as its first.
        language = query.language if query.language in self._languages else self._languages[0]
        return passages_of(query.text, self._catalogue.decoder(language))


def _evidence(hit: Hit) -> list[Evidence]:
    near, noisy = NearQuestion(hit.question, round(hit.similarity, 3)), hit.passage.reading.noisy_words()
    return [near, Readings(noisy)] if noisy else [near]
