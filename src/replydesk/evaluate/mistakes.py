"""Puts each miss and wrong answer in one of the twelve error classes of Sneiders, Sjöbergh and Alfalahi."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from pydantic import BaseModel
from rapidfuzz.distance import DamerauLevenshtein

from replydesk.evaluate.outcomes import Outcome
from replydesk.patterns import Scan
from replydesk.patterns.misses import Fault
from replydesk.playbook.explanation import Explanation, nearest_template
from replydesk.playbook.rules import Rules
from replydesk.records import DecidingWords, TemplateMatch
from replydesk.text.phrases import cues
from replydesk.text.words import words

CLASSES = {
    1: "Unique wording",
    2: "Similar text pattern available",
    3: "Missing synonym or word order",
    4: "Missing disambiguation",
    5: "Missing subject or action word",
    6: "Too nuanced message",
    7: "Vague message",
    8: "Untreated misspelling",
    9: "Ill-structured message",
    10: "Related context",
    11: "Context changes in a subordinate clause",
    12: "Meaning changes because of a word",
}
_LONG_MESSAGE, _ENDLESS_SENTENCE, _HEAP_OF_WORDS = 40, 45, 5


class Mistake(BaseModel):
    id: str
    answer: str
    error_class: int
    """1 to 9 for an answer that was missed, and 10 to 12 for one that was wrongly given."""
    is_guess: bool
    why: str


class _Finding(NamedTuple):
    error_class: int
    why: str
    is_guess: bool = True


class _Miss(NamedTuple):
    scan: Scan
    nearest: Explanation | None
    """The answer's nearest template, if more than stop words of it match."""
    is_candidate: bool
    stop_words: frozenset[str]
    usual_length: float


def find_mistakes(outcomes: Sequence[Outcome], rules: Rules) -> Iterator[Mistake]:
    usual_length = median(len(each.message.content.split()) for each in outcomes) if outcomes else 0
    for outcome in (each for each in outcomes if set(each.truth) != set(each.given)):
        scan = rules.scan(text := outcome.message.content)
        stop_words = rules.vocabulary(rules.language_of(text)).stop_words
        for id_ in sorted(set(outcome.truth) ^ set(outcome.given)):
            if id_ in outcome.given:
                finding = _classify_wrong(id_, outcome, scan)
            else:
                answer = rules.playbook.answers.get(id_)
                nearest = nearest_template(scan, answer) if answer else None
                nearest = nearest if nearest and not stop_words.issuperset(map(str.lower, nearest.words)) else None
                is_candidate = any(each.id == id_ for each in outcome.candidates)
                miss = _Miss(scan, nearest, is_candidate, stop_words, usual_length)
                finding = next(filter(None, (rule(miss) for rule in _MISS_RULES)))
            yield Mistake(id=outcome.message.id, answer=id_, **finding._asdict())


def _overruled(miss: _Miss) -> _Finding | None:
    if not miss.nearest or miss.nearest.outcome == "misses":
        return None
    (problem,) = miss.nearest.problems or ["the examples speak against it"]
    return _Finding(2, f"template {miss.nearest.number} matches, but {problem}", is_guess=False)


def _one_fault(miss: _Miss) -> _Finding | None:
    if not miss.nearest or len(miss.nearest.miss.faults) != 1:
        return None
    (fault,), why = miss.nearest.miss.faults, f"in template {miss.nearest.number}, {miss.nearest.problems[0]}"
    if fault.kind != "lacking":
        return _Finding(3, why, is_guess=False)
    spare = _spare_words(fault, miss.nearest.miss.positions, miss.scan)
    if slips := [word for word in spare if any(_is_slip(word, meant.text, miss) for meant in fault.step.words)]:
        return _Finding(8, f"{why}; “{slips[0]}” is spelled much like it")
    if not fault.run:
        return _Finding(4, why)
    telling = [word for word in spare if word not in miss.stop_words]
    return _Finding(3, f"{why}; “{telling[0]}” stands there") if telling else _Finding(5, why)


def _spare_words(fault: Fault, matched: Sequence[int], scan: Scan) -> list[str]:
    """The words that stand where the lacking step could."""
    places: Iterable[int] = range(len(scan.tokens))
    if fault.run:
        start = fault.before[-1] if fault.before else -1
        is_last = fault.step is fault.run[-1][1]
        end = min((place for place in matched if place > start and not is_last), default=len(scan.tokens))
        sentence = scan.tokens[start if fault.before else end].sentence
        places = (place for place in range(start + 1, end) if scan.tokens[place].sentence == sentence)
    return [word for place in places if place not in matched and (word := scan.tokens[place].text.lower())]


def _is_slip(written: str, meant: str, miss: _Miss) -> bool:
    if written in miss.stop_words:
        return sorted(written) == sorted(meant)
    return DamerauLevenshtein.distance(written, meant) <= min(len(meant) // 4, 2)


def _ill_structured(miss: _Miss) -> _Finding | None:
    sentences = miss.scan.sentences
    if any(len(each.words) >= _ENDLESS_SENTENCE and "," not in each.text for each in sentences):
        return _Finding(9, "a sentence runs on without punctuation")
    written = [word.lower() for each in sentences for word in each.words]
    is_heap = len(written) >= _HEAP_OF_WORDS and miss.stop_words and miss.stop_words.isdisjoint(written)
    return _Finding(9, "it has words, but no sentence") if is_heap or not written else None


def _vague(miss: _Miss) -> _Finding | None:
    asks = any("?" in each.text or cues("triggers", each.words) for each in miss.scan.sentences)
    return None if asks else _Finding(7, "it has no sign of a question or a request")


def _nuanced(miss: _Miss) -> _Finding | None:
    length = sum(len(each.words) for each in miss.scan.sentences)
    is_long = length >= max(_LONG_MESSAGE, 2 * miss.usual_length)
    return _Finding(6, f"it has {length} words, where {miss.usual_length:.0f} are usual") if is_long else None


def _similar(miss: _Miss) -> _Finding:
    if miss.nearest and len(miss.nearest.words) >= len(miss.nearest.problems):
        return _Finding(2, f"template {miss.nearest.number} matches only “{' '.join(miss.nearest.words)}”")
    if miss.is_candidate:
        return _Finding(2, "it is somewhat like the answer's examples")
    return _Finding(1, "it is like none of the answer's templates or examples")


_MISS_RULES: tuple[Callable[[_Miss], _Finding | None], ...] = (
    _overruled,
    _one_fault,
    _ill_structured,
    _vague,
    _nuanced,
    _similar,
)


def _classify_wrong(id_: str, outcome: Outcome, scan: Scan) -> _Finding:
    deciding = _deciding_words(outcome, [id_])
    sentences = [words(each.text) for each in scan.sentences]
    sentence = max(sentences, key=lambda each: len(deciding.intersection(each)), default=[])
    rest = [word for word in sentence if word not in deciding]
    if found := cues("subordinators", rest):
        return _Finding(11, f"the deciding sentence has a clause with “{found[0]}”")
    right = _deciding_words(outcome, outcome.truth)
    if found := cues("negations", rest) or cues("turns", rest) or [word for word in rest if word in right]:
        return _Finding(12, f"the deciding sentence also says “{found[0]}”")
    return _Finding(10, "nothing in the deciding sentence speaks against the answer")


def _deciding_words(outcome: Outcome, ids: Sequence[str]) -> set[str]:
    evidence = [each for candidate in outcome.candidates if candidate.id in ids for each in candidate.evidence]
    worded = [each for each in evidence if isinstance(each, TemplateMatch | DecidingWords)]
    return {word.lower() for each in worded[:1] for word in each.words}
