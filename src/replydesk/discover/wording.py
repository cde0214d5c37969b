"""The words of the examples that are fit to stand in a pattern."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from replydesk.records import Message
from replydesk.text.lexicon.profile import read_profile
from replydesk.text.sentences import Sentence, paragraphs
from replydesk.text.vocabulary import Vocabulary
from replydesk.text.words import words

_LEAST_WRITERS = 2
_LONGEST_GREETING = 3
_LONGEST_ACRONYM = 4


class Text(NamedTuple):
    message: Message
    language: str | None
    vocabulary: Vocabulary


class Wording:
    """Each word stands in one form for all its inflections. Names, numbers and one writer's words are left out."""

    def __init__(self, texts: Sequence[Text]) -> None:
        read = [[each for paragraph in paragraphs(text.message.content) for each in paragraph] for text in texts]
        meant, stem = cache(Vocabulary.correct), cache(Vocabulary.stem)
        writers: defaultdict[str, set[str]] = defaultdict(set)
        forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for text, sentences in zip(texts, read, strict=True):
            writer = _writer(text.message)
            for token in _ordinary_words(text, sentences):
                form = meant(text.vocabulary, token)
                writers[root := stem(text.vocabulary, form)].add(writer)
                forms[root][form] += 1
        shared = {root: _plainest(root, forms[root]) for root in forms if len(writers[root]) >= _LEAST_WRITERS}
        shared = {root: form for root, form in shared.items() if words(form) == [form]}
        self.sentences = [
            [[shared.get(stem(vocabulary, meant(vocabulary, token)), "") for token in each.words] for each in sentences]
            for (*_, vocabulary), sentences in zip(texts, read, strict=True)
        ]
        """Of each text. An empty string holds the place of a word that is left out."""
        stops = {word for vocabulary in {text.vocabulary for text in texts} for word in vocabulary.stop_words}
        self.telling = frozenset(form for root, form in shared.items() if stops.isdisjoint([root, form]))
        """All but the stop words."""

    def words(self, text: int) -> set[str]:
        return {word for sentence in self.sentences[text] for word in sentence if word in self.telling}


def _plainest(stem: str, forms: Counter[str]) -> str:
    return stem if stem in forms else forms.most_common(1)[0][0]


def _writer(message: Message) -> str:
    """Copies of one text count as one writer's."""
    return message.sender or " ".join(filter(str.isalpha, words(message.content)))


def _ordinary_words(text: Text, sentences: list[Sentence]) -> Iterator[str]:
    """Those that are not written as a name is."""
    own_name = set(words(text.message.sender.partition("@")[0]))
    for sentence in sentences:
        for place, token in enumerate(sentence.words):
            if token.isalpha() and token.lower() not in own_name and _is_ordinary(sentence, place, text):
                yield token


def _is_ordinary(sentence: Sentence, place: int, text: Text) -> bool:
    token, is_short = sentence.words[place], len(sentence.words) <= _LONGEST_GREETING
    if not place:
        return not (is_short and sentence.text[0].isupper())
    if token == token.lower() or token.lower() in text.vocabulary.stop_words:
        return True
    if token.isupper():
        return len(token) <= _LONGEST_ACRONYM and not is_short
    follows_article = sentence.words[place - 1] in text.vocabulary.stop_words
    return (
        follows_article
        and not is_short
        and bool((profile := read_profile(text.language)) and profile.nouns_have_capitals)
    )
