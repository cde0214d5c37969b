"""The built-in acts: what the cues in a language's acts.toml say of each sentence."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from replydesk import text
from replydesk.acts.automaton import END, PAUSE, QUESTION, START, Automaton
from replydesk.acts.signatures import signature_start
from replydesk.acts.utterances import ACTS, RESPONSE_TRIGGERS, Utterance
from replydesk.records import digest
from replydesk.text.sentences import Paragraph, Sentence
from replydesk.text.words import tokens

_FILES = {path.parent.name: path for path in sorted(Path(text.__file__).parent.glob("languages/*/acts.toml"))}
# A question mark before `name=` is part of a link.
_MARK = re.compile(r"([,;:()\n!–—?¿؟](?!\w{1,30}=)|- )")
_QUESTION_MARKS = frozenset("?¿؟")
_WORDS_TO_GUESS_FROM = 60
_ACTS = frozenset(ACTS)


def read_utterances(analysis: Sequence[Paragraph], language: str | None) -> list[Utterance]:
    cues = _automaton(language) if language in _FILES else _likeliest(analysis)
    utterances, closes = [], []
    for number, paragraph in enumerate(analysis):
        for sentence in paragraph:
            labels, has_matter = _read(marked_words(sentence), cues)
            utterances.append(Utterance(sentence, number, _ACTS & labels, not has_matter, "rejects_reply" in labels))
            closes.append("thank" in labels or "farewell" in labels)
    start = signature_start(utterances, closes)
    return utterances[:start] + [each._replace(is_courtesy=True) for each in utterances[start:]]


def has_question_mark(written: str) -> bool:
    return not _QUESTION_MARKS.isdisjoint(_MARK.findall(written))


def cues_version() -> str:
    return digest(*(path.read_text("utf-8") for path in _FILES.values()))


@cache
def _automaton(language: str) -> Automaton:
    data = tomllib.loads(_FILES[language].read_text("utf-8"))
    return Automaton(data["cues"], data["lists"], data.get("plain", {}))


def _likeliest(analysis: Sequence[Paragraph]) -> Automaton:
    """Short texts seldom show their language, and a language without cues may have a close relative with some."""
    words = [word for paragraph in analysis for sentence in paragraph for word in sentence.words]
    sample = [word.lower() for word in words[:_WORDS_TO_GUESS_FROM]]
    return max(map(_automaton, _FILES), key=lambda cues: cues.known(sample))


def _read(marked: list[str], cues: Automaton) -> tuple[set[str], bool]:
    """The labels of a sentence, and whether it holds more than courtesy."""
    found = cues.labels([START, *marked, END])
    matter = marked[cues.opening("courtesy", [*marked, END]) :]
    if len(matter) < len(marked):
        # "How are you?" asks nothing, and in "hi can I pay later" the question starts after the greeting.
        found = found - {"request"} | cues.labels([START, *matter, END])
    labels = {label for label in found if f"not_{label}" not in found}
    if QUESTION in matter:
        labels.add("request")
    if "farewell" in labels:
        labels.add("greet")
    return labels, bool(matter or labels & RESPONSE_TRIGGERS or "rejects_reply" in labels)


def marked_words(sentence: Sentence) -> list[str]:
    """The words, with the pauses and question marks between them."""
    first, *rest = _MARK.split(sentence.text)
    if not rest:
        return sentence.words
    marked = tokens(first)
    for mark, clause in zip(rest[::2], rest[1::2], strict=True):
        token = QUESTION if mark in _QUESTION_MARKS else PAUSE
        if marked[-1:] != [token]:
            marked.append(token)
        marked += tokens(clause)
    return marked
