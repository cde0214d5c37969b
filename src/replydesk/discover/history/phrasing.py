"""Chooses a group's typical questions, and its most typical reply."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

import numpy as np

from replydesk.discover.history.crowd import MANY, Crowd
from replydesk.discover.history.details import Scrubber
from replydesk.discover.history.names import vocabulary_of
from replydesk.discover.history.records import Flag
from replydesk.discover.history.voices import WORD, Line, Voice
from replydesk.discover.recognition.reading import roots
from replydesk.learn.encoder import load_fast_encoder
from replydesk.playbook.reply import PLACEHOLDER
from replydesk.text.phrases import cues
from replydesk.text.words import question_key

_MOST_QUESTIONS, _SHORTLIST, _MOST_REPLIES = 5, 12, 5
_SHORTEST_QUESTION, _IDEAL_QUESTION, _LONGEST_QUESTION = 3, 7, 30
_NEARLY_AS_TYPICAL = 0.9
_LEAST_ECHOED = 0.5
"""Of a sentence's words, the share that other customers must have been told too."""


def distinctness(word: str, crowd: Crowd) -> float:
    """How much commoner it is in the group than elsewhere."""
    inside, everywhere = crowd.uses[word], crowd.background
    return inside / crowd.size - max(everywhere.uses[word] - inside, 0) / max(everywhere.size - crowd.size, 1)


def telling_words(text: str, language: str) -> list[str]:
    found = dict.fromkeys(WORD.findall(PLACEHOLDER.sub("", text).lower()))
    empty = vocabulary_of(language).stop_words.union(cues("triggers", found))
    return [word for word in found if word[1:].isalpha() and word not in empty]


def typical_questions(crowd: Crowd, language: str, model: str) -> tuple[list[str], list[Flag]]:
    """There are many to choose from, so one with a detail is taken only where all have some."""
    scrubber = Scrubber(crowd, language)
    best = (max(each.lines, key=lambda line: _worth(line, crowd, language)) for each in crowd.voices if each.lines)
    lines = sorted(best, key=lambda line: -_worth(line, crowd, language))
    scrubbed = [scrubber.scrub(line.text) for line in lines]
    clean = [text for text, flags in scrubbed if not flags and not PLACEHOLDER.search(text)]
    if not clean:
        return [_as_sentence(text) for text, _ in scrubbed[:1]], [flag for _, flags in scrubbed[:1] for flag in flags]

    def is_common(text: str) -> bool:
        return all(crowd.uses[word] > 1 and scrubber.is_plain(word) for word in telling_words(text, language))

    safest = list(filter(is_common, clean)) or clean[:1]
    distinct = list({question_key(text): _as_sentence(text) for text in safest}.values())
    return _central_first(distinct[:_SHORTLIST], model)[:_MOST_QUESTIONS], []


def _worth(line: Line, crowd: Crowd, language: str) -> float:
    length = len(line.text.split())
    telling = sum(distinctness(word, crowd) for word in telling_words(line.text, language))
    form = (1 + line.is_asking + line.text.endswith("?")) * (1 if length >= _SHORTEST_QUESTION else 0.2)
    return (max(telling, 0) + 0.01) * form / max(length, _IDEAL_QUESTION) - (length > _LONGEST_QUESTION)


def _central_first(questions: list[str], model: str) -> list[str]:
    """The best by its words must also mean what the others mean."""
    if len(questions) < MANY or not (encoder := load_fast_encoder(model)):
        return questions
    vectors = np.array([encoder.encode(each) for each in questions])
    scores = vectors @ vectors.mean(axis=0) - 0.01 * np.arange(len(questions))
    return [questions[place] for place in np.argsort(-scores, kind="stable")]


def _as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def suggested_text(crowd: Crowd, language: str) -> tuple[str, list[Flag]]:
    """Of the replies that are most like the others, the one that needs the fewest changes."""
    said = [_roots(each.text, language) for each in crowd.voices]
    told = Counter(root for each in said for root in each)
    scores = [sum(told[root] - 1 for root in each) / sqrt(len(each) or 1) for each in said]
    order = sorted(range(len(said)), key=lambda place: -scores[place])[:_MOST_REPLIES]
    typical = [crowd.voices[place] for place in order if scores[place] >= _NEARLY_AS_TYPICAL * max(scores)]
    return min((_standard(each, crowd, said) for each in typical), key=lambda found: len(found[1]), default=("", []))


def _standard(voice: Voice, crowd: Crowd, said: Sequence[set[str]]) -> tuple[str, list[Flag]]:
    scrubber, text, flags = Scrubber(crowd, voice.language), "", []
    others = (each for other, each in zip(crowd.voices, said, strict=True) if other.customer != voice.customer)
    told = set[str]().union(*others)
    for line in voice.lines:
        scrubbed, found = scrubber.scrub(line.text)
        own = _roots(PLACEHOLDER.sub("", scrubbed), voice.language)
        if crowd.size >= MANY and len(own & told) < _LEAST_ECHOED * len(own):
            flags.append(Flag(line.text, "it was left out, since no other customer was told the like"))
        else:
            text, flags = text + line.gap + scrubbed, flags + found
    return _as_sentence(text.strip()), flags


def _roots(text: str, language: str) -> set[str]:
    return set(roots(WORD.findall(text.lower()), language))
