"""Reads a method with its options, as in "svm:stemming=lemma,C=1|3"."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from pydantic import ValidationError

from replydesk.baselines.options import GRIDS, METHODS, Options
from replydesk.errors import DeskError, first_problem

DEFAULT, PATTERNS = "default", "patterns"
EVERY_METHOD = (DEFAULT, PATTERNS, *METHODS)
_USUAL = (DEFAULT, PATTERNS, "svm", "naive-bayes")


class Contender(NamedTuple):
    name: str
    method: str
    choices: list[Options]
    """If there are several, each training picks one by a grid search."""


def read_contenders(written: Iterable[str] = (), with_grids: bool = False) -> list[Contender]:
    """The first is the one that the others are tested against: the default, if it is among them."""
    names = dict.fromkeys(name for each in written for name in (EVERY_METHOD if each == "all" else [each.strip()]))
    return [_contender(name, with_grids) for name in sorted(names or _USUAL, key=lambda name: name != DEFAULT)]


def _contender(name: str, with_grids: bool) -> Contender:
    method, _, options = name.partition(":")
    if method not in EVERY_METHOD:
        raise DeskError(f"--method {name}: there is no such method. Choose among {', '.join(EVERY_METHOD)}, or all.")
    if options and method not in METHODS:
        raise DeskError(f"--method {name}: {method} takes no options.")
    grid: dict[str, Sequence[Any]] = dict(GRIDS.get(method, {})) if with_grids else {}
    for option in filter(None, options.split(",")):
        key, _, values = map(str.strip, option.partition("="))
        if not values:
            raise DeskError(f"--method {name}: write each option as NAME=VALUE, as in svm:stemming=lemma.")
        grid[key.replace("-", "_")] = values.split("|")
    return Contender(name, method, _combinations(grid, name))


def _combinations(grid: Mapping[str, Sequence[Any]], name: str) -> list[Options]:
    try:
        return [Options(**dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
    except ValidationError as error:
        raise DeskError(f"--method {name}: {first_problem(error)}.") from None
