"""Splitting text into paragraphs and sentences."""

import re
from functools import cache
from typing import NamedTuple

from replydesk.text.phrases import cues, listed, listed_in
from replydesk.text.words import normalise, tokens

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_STOP = re.compile(r"[.?!。؟।\n][.?!。؟।\"'”»)]*+\s*+")
_LONGEST_ABBREVIATION, _LONGEST_BEFORE_A_NUMBER = 12, 3
_SHORTEST_CLAUSE = 3


class Sentence(NamedTuple):
    text: str
    words: list[str]
    """As they are written, but the first in lower case: a capital elsewhere hints at a name."""


Paragraph = list[Sentence]


def paragraphs(text: str) -> list[Paragraph]:
    return list(filter(None, map(_sentences, _BLANK_LINE.split(normalise(text)))))


def sentences_of(text: str) -> list[Sentence]:
    return [sentence for paragraph in paragraphs(text) for sentence in paragraph]


def split_questions(sentence: Sentence, language: str) -> list[Sentence]:
    """Cuts before "and how", "and can" and the like. The conjunction stays with the question before it."""
    text, clauses, start = sentence.text, [], 0
    for end in (match.end() for match in _second_question(language).finditer(text)):
        if len(text[start:end].split()) > _SHORTEST_CLAUSE <= len(text[end:].split()):
            clauses.append(text[start:end].strip())
            start = end
    return [Sentence(each, tokens(each)) for each in (*clauses, text[start:])] if clauses else [sentence]


@cache
def _second_question(language: str) -> re.Pattern[str]:
    conjunctions, openers = (
        "|".join(listed_in([language], "sentences", key)) or "(?!)" for key in ("conjunctions", "question_openers")
    )
    return re.compile(rf"\s(?:{conjunctions}),?\s+(?=(?:{openers})\b)", re.IGNORECASE)


def _sentences(paragraph: str) -> Paragraph:
    sentences, start = [], 0
    ends = [stop.end() for stop in _STOP.finditer(paragraph) if _ends_sentence(paragraph, *stop.span())]
    for end in (*ends, len(paragraph)):
        text, start = paragraph[start:end].strip(), end
        if words := tokens(text):
            words[0] = words[0].lower()
            sentences.append(Sentence(text, words))
    return sentences


def _ends_sentence(text: str, start: int, end: int) -> bool:
    mark, following = text[start:end], text[end : end + _LONGEST_ABBREVIATION]
    if mark[0] == "\n":
        return not following[:1].islower() or bool(cues("triggers", following.split()[:1]))
    if mark[0] != ".":
        return mark[-1].isspace() or "=" not in following  # As in a link.
    if mark[1:2] == ".":
        return mark[-1].isspace() or not following[:1].islower()
    word = text[max(start - _LONGEST_ABBREVIATION, 0) : start].rpartition(" ")[2].lstrip("(")
    if mark == ".":  # As in example.org or 3.50, unless a space was forgotten.
        return word[-2:].isalpha() and word.islower() and following[:2].istitle() and _is_word(following)
    if word.isdigit():
        return len(word) > 2 or not (following[:1].islower() or following.startswith(_after_ordinals()))
    if following[:1].isdigit() and len(word) <= _LONGEST_BEFORE_A_NUMBER:  # As in "Art. 15".
        return False
    is_initial = word[-1:].isalpha() and word[-2:-1] in ("", ".") and word not in ("I", "i")
    return not is_initial and word.lower() not in _abbreviations()


def _is_word(following: str) -> bool:
    return following[1:2] != "." and "@" not in following


@cache
def _abbreviations() -> frozenset[str]:
    return frozenset(listed("sentences", "abbreviations"))


@cache
def _after_ordinals() -> tuple[str, ...]:
    return tuple(listed("sentences", "after_ordinals"))
