"""The ways to part examples into those that are learned from and those that are tested on."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from string import ascii_uppercase
from typing import NamedTuple

from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from replydesk.errors import DeskError
from replydesk.records import Example

_USUAL_FOLDS, _MOST_TO_FOLD, _USUAL_SHARE = 5, 2000, 0.2


class Round(NamedTuple):
    """One training, and its test."""

    name: str
    train: list[Example]
    test: list[Example]
    last_batch: tuple[str, list[Example]] | None = None
    """The name and examples of a second test, which is the same in all rounds."""


class Plan(NamedTuple):
    description: str
    rounds: list[Round]


def usual(examples: Sequence[Example], seed: int) -> Plan:
    """Folds get the most out of few examples. With many, one round is enough."""
    if len(examples) > _MOST_TO_FOLD:
        return hold_out(examples, _USUAL_SHARE, seed)
    return folds(examples, max(min(_USUAL_FOLDS, count_groups(examples)), 2), seed)


def folds(examples: Sequence[Example], number: int, seed: int) -> Plan:
    groups, strata = _groups(examples)
    _require(len(groups) >= number, f"{number} folds need as many different messages or threads")
    splitter = StratifiedKFold if max(Counter(strata).values()) >= number else KFold
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # That a rare label misses some folds.
        parts = list(splitter(number, shuffle=True, random_state=seed).split(strata, strata))
    tests = [[groups[each] for each in test] for _, test in parts]
    rounds = [_round(f"fold {fold}", examples, test) for fold, test in enumerate(tests, 1)]
    return Plan(f"{number}-fold cross-validation", rounds)


def hold_out(examples: Sequence[Example], share: float, seed: int) -> Plan:
    groups, strata = _groups(examples)
    size = _held_out(len(groups), share)
    sizes = Counter(strata)
    strata = [each if sizes[each] > 1 else sizes.most_common(1)[0][0] for each in strata]
    can_stratify = len(set(strata)) <= min(size, len(groups) - size)
    _, test = train_test_split(groups, test_size=size, stratify=strata if can_stratify else None, random_state=seed)
    return Plan(f"a random {share:.0%} held out", [_round("hold-out", examples, test)])


def last_part(examples: Sequence[Example], share: float) -> Plan:
    size = _held_out(len(examples), share)
    return Plan(f"the last {share:.0%} held out", [Round("hold-out", list(examples[:-size]), list(examples[-size:]))])


def second_source(train: Sequence[Example], test: Sequence[Example], name: str) -> Plan:
    return Plan(f"tested on {name}", [Round("test", list(train), list(test))])


def batches(examples: Sequence[Example], number: int) -> Plan:
    """A-B, AB-C and ABC-D, each training also being tested on D."""
    _require(len(examples) >= number, f"{number} batches need as many messages")
    ends = [len(examples) * batch // number for batch in range(1, number + 1)]
    rounds, last = [], list(examples[ends[-2] :])
    for batch, (start, end) in enumerate(pairwise(ends), 1):
        known = ascii_uppercase[:batch] if batch <= 4 else f"A…{ascii_uppercase[batch - 1]}"
        fixed = (f"{known}-{ascii_uppercase[number - 1]}", last)
        rounds.append(
            Round(f"{known}-{ascii_uppercase[batch]}", list(examples[:start]), list(examples[start:end]), fixed)
        )
    return Plan(f"{number} growing batches", rounds)


def count_groups(examples: Sequence[Example]) -> int:
    return len(_groups(examples)[0])


def _groups(examples: Sequence[Example]) -> tuple[list[list[int]], list[str]]:
    """The rows that must stay together, lest a test be answered from its own thread or copy; and their labels."""
    groups = defaultdict[str, list[int]](list)
    for row, example in enumerate(examples):
        groups[example.message.thread or example.message.content].append(row)
    labels = [Counter("|".join(examples[row].answers or ()) for row in rows) for rows in groups.values()]
    return list(groups.values()), [each.most_common(1)[0][0] for each in labels]


def _round(name: str, examples: Sequence[Example], tested: Iterable[list[int]]) -> Round:
    rows = set(chain.from_iterable(tested))
    train = [each for row, each in enumerate(examples) if row not in rows]
    return Round(name, train, [examples[row] for row in sorted(rows)])


def _held_out(number: int, share: float) -> int:
    if not 0 < share < 1:
        raise DeskError(f"A share of {share:g} cannot be held out. Give one between 0 and 1, such as 0.3.")
    _require(0 < round(share * number) < number, f"Holding out {share:.0%} leaves nothing to learn from or to test on")
    return round(share * number)


def _require(is_enough: bool, problem: str) -> None:
    if not is_enough:
        raise DeskError(f"{problem}. Label more messages, or split them in another way.")
