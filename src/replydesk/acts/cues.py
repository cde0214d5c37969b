"""The built-in acts: what the cues in a language's acts.toml say of each sentence."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from replydesk import text
from replydesk.acts.automaton import END, PAUSE, QUESTION, START, Automaton
from replydesk.acts.utterances import Utterance
from replydesk.text.sentences import Paragraph, Sentence
from replydesk.text.words import tokens

_FILES = {path.parent.name: path for path in sorted(Path(text.__file__).parent.glob("languages/*/acts.toml"))}
# A question mark before `name=` is part of a link.
_MARK = re.compile(r"([,;:()\n!–—?¿؟](?!\w{1,30}=)|- )")
_QUESTION_MARKS = frozenset("?¿؟")
_WORDS_TO_GUESS_FROM = 60
_LONGEST_SIGNATURE_LINE, _LONGEST_NAME = 8, 3


def read_utterances(analysis: Sequence[Paragraph], language: str | None) -> list[Utterance]:
    cues = _automaton(language) if language in _FILES else _likeliest(analysis)
    utterances = [_read(sentence, n, cues) for n, paragraph in enumerate(analysis) for sentence in paragraph]
    return list(_with_signature(utterances))


def has_question_mark(written: str) -> bool:
    return not _QUESTION_MARKS.isdisjoint(_MARK.findall(written))


@cache
def _automaton(language: str) -> Automaton:
    data = tomllib.loads(_FILES[language].read_text("utf-8"))
    return Automaton(data["cues"], data["lists"], data.get("plain", {}))


def _likeliest(analysis: Sequence[Paragraph]) -> Automaton:
    """Short texts seldom show their language, and a language without cues may have a close relative with some."""
    words = [word for paragraph in analysis for sentence in paragraph for word in sentence.words]
    sample = [word.lower() for word in words[:_WORDS_TO_GUESS_FROM]]
    return max(map(_automaton, _FILES), key=lambda cues: cues.known(sample))


def _read(sentence: Sentence, paragraph: int, cues: Automaton) -> Utterance:
    marked = _marked(sentence)
    found = cues.labels([START, *marked, END])
    matter = marked[cues.opening("courtesy", marked) :]
    if len(matter) < len(marked):
        # "How are you?" asks nothing, and in "hi can I pay later" the question starts after the greeting.
        found = found - {"request"} | cues.labels([START, *matter, END])
    acts = {label for label in found if not label.startswith("not_") and f"not_{label}" not in found}
    if QUESTION in matter:
        acts.add("request")
    is_courtesy = not matter and acts.isdisjoint(("complain", "remind", "rejects_reply"))
    return Utterance(
        sentence, paragraph, frozenset(acts - {"courtesy", "rejects_reply"}), is_courtesy, "rejects_reply" in acts
    )


def _marked(sentence: Sentence) -> list[str]:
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


def _with_signature(utterances: list[Utterance]) -> Iterator[Utterance]:
    """A signature looks like a keyword query, so only its place tells them apart: last, and after something else."""
    start = len(utterances)
    while start > 1 and (utterances[start - 1].is_courtesy or _may_sign(utterances[start - 1])):
        start -= 1
    has_said_something = any(not each.is_courtesy or "thank" in each.acts for each in utterances[:start])
    yield from utterances[:start]
    has_closed = start > 0 and utterances[start - 1].is_courtesy
    for each in utterances[start:]:
        signs = has_said_something and (has_closed or _is_name(each.sentence))
        has_closed |= each.is_courtesy
        has_said_something |= "thank" in each.acts
        yield each._replace(is_courtesy=True) if signs else each


def _may_sign(utterance: Utterance) -> bool:
    written = utterance.sentence.text.split()
    lower_case = sum(word.isalpha() and word.islower() for word in written)
    is_plain = not utterance.acts and not utterance.rejects_reply
    return is_plain and len(written) <= _LONGEST_SIGNATURE_LINE and lower_case <= len(written) // 3


def _is_name(sentence: Sentence) -> bool:
    is_short = len(sentence.words) <= _LONGEST_NAME and all(map(str.isalpha, sentence.words))
    return is_short and sentence.text.istitle() and sentence.text[-1].isalpha()
