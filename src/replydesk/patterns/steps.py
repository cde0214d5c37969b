"""Links patterns with the concepts that they use, into the form that is matched."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain

from replydesk.patterns.syntax import MOST_DEPTH, Choice, Concept, PatternError, Phrase, Word, parse

MOST_STEPS = 10_000
"""Concepts that use each other twice over can double a pattern's size with each line."""

Words = frozenset[Word]


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A choice, with its concepts written out: any of the words, or any of the runs."""

    words: Words
    runs: tuple["Run", ...]
    concepts: frozenset[str]
    size: int
    depth: int
    pattern: str
    source: Choice

    def __str__(self) -> str:
        return " ".join(self.pattern[self.source.start : self.source.end].split())


Run = tuple[tuple[int | None, Step], ...]
"""A phrase: each step with the gap before it."""


class Linker:
    def __init__(self, concepts: Mapping[str, str]) -> None:
        self._written = concepts
        self._concepts: dict[str, Step] = {}
        self._patterns: dict[str, tuple[Step, ...]] = {}
        self._shared: dict[Words, Words] = {}
        for name in concepts:
            self.concept(name)

    def link(self, pattern: str) -> tuple[Step, ...]:
        if pattern not in self._patterns:
            self._patterns[pattern] = tuple(self._step(choice, pattern, ()) for choice in parse(pattern))
        return self._patterns[pattern]

    def concepts_in(self, patterns: Iterable[str]) -> set[str]:
        return {name for pattern in patterns for step in self.link(pattern) for name in step.concepts}

    def concept(self, name: str, path: tuple[str, ...] = ()) -> Step:
        if name not in self._concepts:
            choice, *others = parse(text := self._written[name])
            if others:
                problem = "a concept holds alternatives, so ; can only stand in a phrase. Add [ and ], or remove it."
                raise PatternError(problem, text, text.index(";", choice.end))
            self._concepts[name] = self._step(choice, text, (*path, name))
        return self._concepts[name]

    def _step(self, choice: Choice, pattern: str, path: tuple[str, ...]) -> Step:
        """`path` holds the concepts that lead here, and an empty name for each phrase."""
        _check_limits(1, len(path), pattern, choice)
        used = {each.name: self._follow(each, pattern, path) for each in choice.items if isinstance(each, Concept)}
        own = [self._run(each, pattern, path) for each in choice.items if isinstance(each, Phrase)]
        inner = [*used.values(), *(step for run in own for _, step in run)]
        runs = tuple(dict.fromkeys(chain(own, *(each.runs for each in used.values()))))
        size = 1 + sum((gap or 0) + step.size for run in runs for gap, step in run)
        depth = max((1 + step.depth for step in inner), default=0)
        _check_limits(size, depth, pattern, choice)
        words = frozenset(each for each in choice.items if isinstance(each, Word))
        words = words.union(*(each.words for each in used.values()))
        concepts = frozenset(used).union(*(step.concepts for step in inner))
        return Step(self._shared.setdefault(words, words), runs, concepts, size, depth, pattern, choice)

    def _run(self, phrase: Phrase, pattern: str, path: tuple[str, ...]) -> Run:
        steps = (self._step(part, pattern, (*path, "")) for part in phrase.parts)
        return tuple(zip((0, *phrase.gaps), steps, strict=True))

    def _follow(self, use: Concept, pattern: str, path: tuple[str, ...]) -> Step:
        if use.name not in self._written:
            near = get_close_matches(use.name, self._written, 1)
            remedy = f"Did you mean ${near[0]}?" if near else "Define it under [concepts]."
            raise PatternError(f"there is no concept ${use.name}. {remedy}", pattern, use.start)
        if use.name in path:
            circle = " → ".join(f"${name}" for name in (*path[path.index(use.name) :], use.name) if name)
            raise PatternError(f"concepts use each other in a cycle: {circle}. Remove one use.", pattern, use.start)
        return self.concept(use.name, path)


def _check_limits(size: int, depth: int, pattern: str, choice: Choice) -> None:
    if size > MOST_STEPS or depth > MOST_DEPTH:
        problem = f"with its concepts written out, this has over {MOST_STEPS:,} steps or {MOST_DEPTH} levels."
        raise PatternError(f"{problem} Write it more simply.", pattern, choice.start)


def linker_for(concepts: Mapping[str, str]) -> Linker:
    return _linker(tuple(concepts.items()))


@lru_cache(maxsize=4)
def _linker(concepts: tuple[tuple[str, str], ...]) -> Linker:
    return Linker(dict(concepts))


def word_sets(steps: tuple[Step, ...]) -> set[Words]:
    """Those of the steps, and of all steps within them."""
    seen, waiting = set(steps), list(steps)
    while waiting:
        inner = {step for run in waiting.pop().runs for _, step in run} - seen
        seen |= inner
        waiting += inner
    return {step.words for step in seen}
