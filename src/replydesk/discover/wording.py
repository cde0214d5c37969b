"""The words of the examples that are fit to stand in a pattern."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from replydesk.records import Message
from replydesk.text.lexicon.profile import read_profile
from replydesk.text.sentences import Sentence, sentences_of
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
        read = [sentences_of(text.message.content) for text in texts]
        self._meant, self._stem = cache(Vocabulary.correct), cache(Vocabulary.stem)
        forms = self._shared_forms(texts, read)
        self.sentences = [
            [[forms.get(self._root(text, token), "") for token in sentence.words] for sentence in sentences]
            for text, sentences in zip(texts, read, strict=True)
        ]
        """Of each text. An empty string holds the place of a word that is left out."""
        stops = {word for vocabulary in {text.vocabulary for text in texts} for word in vocabulary.stop_words}
        stops.update(ascii_lowercase)
        self.telling = frozenset(form for root, form in forms.items() if stops.isdisjoint([root, form]))
        """All but stop words and single letters."""

    def words(self, text: int) -> set[str]:
        return {word for sentence in self.sentences[text] for word in sentence if word in self.telling}

    def _root(self, text: Text, token: str) -> str:
        return self._stem(text.vocabulary, self._meant(text.vocabulary, token))

    def _shared_forms(self, texts: Sequence[Text], read: list[list[Sentence]]) -> dict[str, str]:
        """By stem, for the words that several writers use."""
        writers: defaultdict[str, set[str]] = defaultdict(set)
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for text, sentences in zip(texts, read, strict=True):
            writer = _writer(text.message)
            for token in _ordinary_words(text, sentences):
                writers[root := self._root(text, token)].add(writer)
                uses[root][self._meant(text.vocabulary, token)] += 1
        forms = {root: _plainest(root, uses[root]) for root in uses if len(writers[root]) >= _LEAST_WRITERS}
        return {root: form for root, form in forms.items() if words(form) == [form]}


def _plainest(stem: str, forms: Counter[str]) -> str:
    return stem if stem in forms else forms.most_common(1)[0][0]


def _writer(message: Message) -> str:
    """Without a sender, copies of one text count as one writer's."""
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
    # Where all nouns have capitals, an article tells them from names.
    profile, follows_stop_word = read_profile(text.language), sentence.words[place - 1] in text.vocabulary.stop_words
    return bool(profile and profile.nouns_have_capitals and follows_stop_word and not is_short)
