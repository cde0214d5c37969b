"""Finds how nearly a pattern matches a text, and exactly what is lacking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from replydesk.patterns.matcher import Scan
from replydesk.patterns.positions import bits
from replydesk.patterns.steps import Run, Step

_ATTEMPTS_KEPT = 12
_MOST_PLACES = 200


class Fault(NamedTuple):
    kind: Literal["lacking", "gap", "order", "paragraph"]
    step: Step
    run: Run = ()
    """The phrase that the step is part of, if any."""
    before: tuple[int, ...] = ()
    """The positions matched by the phrase's earlier steps."""
    found: tuple[int, ...] = ()
    """Those matched by the step itself."""

    @property
    def place(self) -> int:
        return [step for _, step in self.run].index(self.step)

    @property
    def distance(self) -> int:
        return self.found[0] - self.before[-1] - 1


class Miss(NamedTuple):
    positions: tuple[int, ...] = ()
    faults: tuple[Fault, ...] = ()

    @property
    def cost(self) -> tuple[float, int, int]:
        """Words that are there but misplaced are nearer than words that are lacking."""
        faults = sum(_fewest_words(each.step) if each.kind == "lacking" else 0.9 for each in self.faults)
        return faults, -len(self.positions), self.positions[-1] - self.positions[0] if self.positions else 0

    def plus(self, other: "Miss", *faults: Fault) -> "Miss":
        return Miss(tuple(sorted({*self.positions, *other.positions})), (*self.faults, *other.faults, *faults))


def nearest_miss(scan: Scan, pattern: str) -> Miss:
    """For a pattern that does not match. Only the best few attempts in each sentence are followed up."""
    finder, steps = _Finder(scan), scan.linker.link(pattern)
    attempts = [finder.by_paragraph(step) for step in steps]
    anywhere = [min(each.values(), key=_cost, default=None) for each in attempts]

    def within(paragraph: int) -> Miss:
        miss = Miss()
        for step, here, best in zip(steps, attempts, anywhere, strict=True):
            options = [here.get(paragraph), best and best.plus(Miss(), Fault("paragraph", step, found=best.positions))]
            miss = miss.plus(min([*filter(None, options), Miss((), (Fault("lacking", step),))], key=_cost))
        return miss

    return min(map(within, sorted({paragraph for each in attempts for paragraph in each}) or [0]), key=_cost)


def _cost(miss: Miss) -> tuple[float, int, int]:
    return miss.cost


def _fewest_words(step: Step) -> int:
    return 1 if step.words else min(map(len, step.runs))


def _best(attempts: Iterable[Miss]) -> list[Miss]:
    return sorted(attempts, key=_cost)[:_ATTEMPTS_KEPT]


class _Finder:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._known: dict[Step, dict[int, list[Miss]]] = {}

    def by_paragraph(self, step: Step) -> dict[int, Miss]:
        attempts = sorted((each[0] for each in self._by_sentence(step).values()), key=_cost, reverse=True)
        return {self._scan.tokens[each.positions[0]].paragraph: each for each in attempts}

    def _by_sentence(self, step: Step) -> dict[int, list[Miss]]:
        """The best attempts that match at least one word."""
        if step not in self._known:
            found = defaultdict(list)
            for position in bits(self._scan.positions.masks[step.words], _MOST_PLACES):
                found[self._scan.tokens[position].sentence].append(Miss((position,)))
            for run in step.runs:
                parts = [self._by_sentence(part) for _, part in run]
                for sentence in sorted(set().union(*parts))[:_MOST_PLACES]:
                    found[sentence] += _along(run, [part.get(sentence, []) for part in parts])
            self._known[step] = {sentence: _best(each) for sentence, each in found.items() if each}
        return self._known[step]


def _along(run: Run, options: Sequence[list[Miss]]) -> list[Miss]:
    attempts = [Miss()]
    for index, choices in enumerate(options):
        attempts = _best(longer for attempt in attempts for longer in _extended(attempt, run, index, choices))
    return [attempt for attempt in attempts if attempt.positions]


def _extended(attempt: Miss, run: Run, index: int, options: list[Miss]) -> Iterator[Miss]:
    gap, step = run[index]
    # The place of a lacking step may be taken by other words, so the gap after it is not held against the text.
    follows_hole = any(each.kind == "lacking" and each.step is run[index - 1][1] for each in attempt.faults)
    yield attempt.plus(Miss(), Fault("lacking", step, run, attempt.positions))
    for option in options:
        fault = Fault("gap", step, run, attempt.positions, option.positions)
        if not attempt.positions or (fault.distance >= 0 and (gap is None or fault.distance <= gap or follows_hole)):
            yield attempt.plus(option)
        elif set(attempt.positions).isdisjoint(option.positions):
            yield attempt.plus(option, fault if fault.distance >= 0 else fault._replace(kind="order"))


def describe(fault: Fault, scan: Scan) -> str:
    def quoted(positions: Sequence[int]) -> str:
        return f"“{' '.join(scan.tokens[position].text for position in positions)}”"

    match fault.kind:
        case "lacking":
            return f"nothing {f'after {quoted(fault.before[-1:])} ' * bool(fault.before)}matches: {fault.step}"
        case "gap":
            between = f"between {quoted(fault.before[-1:])} and {quoted(fault.found[:1])}"
            return f"the gap {between} is {fault.distance}, and may be at most {fault.run[fault.place][0]}"
        case "order":
            return f"{quoted(fault.found)} must come after {quoted(fault.before[-1:])}"
        case "paragraph":
            return f"{quoted(fault.found)} is in another paragraph than the rest"
