"""When a word of a text matches a word of a pattern: when the two share a key."""

from itertools import accumulate

from replydesk.patterns.syntax import Word
from replydesk.text.vocabulary import Vocabulary


def pattern_keys(word: Word, vocabulary: Vocabulary) -> frozenset[str]:
    return vocabulary.families(word.text) if word.kind == "word" else frozenset([str(word)])


def token_keys(token: str, vocabulary: Vocabulary) -> set[str]:
    written = token.lower()
    keys = {f'"{written}"'}
    for form in {written, vocabulary.correct(token)}:
        keys |= vocabulary.families(form)
        keys.update([f"{start}*" for start in accumulate(form)])
        keys.update([f"*{each[start:]}" for each in {form, vocabulary.stem(form)} for start in range(len(each))])
    return keys
