"""The weights of the logistic models that turn evidence into probabilities. training/desks/weights.py fits them."""

import math
import tomllib
from functools import cache
from operator import mul
from pathlib import Path

from replydesk.records import digest

FILE = Path(__file__).with_name("weights.toml")
FARTHEST = 7.0
"""No logit goes beyond this, which is one in a thousand. It is also that of an answer that was not found at all."""
_LEAST = 1 / (1 + math.exp(FARTHEST))


@cache
def tables() -> dict[str, dict[str, float]]:
    """By model: the weight of each feature, in the order of its fields."""
    return tomllib.loads(FILE.read_text("utf-8"))


@cache
def version() -> str:
    return digest(repr(tables()))


def probability(model: str, features: tuple[float, ...]) -> float:
    return expit(sum(map(mul, tables()[model].values(), features)))


def logit(chance: float) -> float:
    bounded = min(max(chance, _LEAST), 1 - _LEAST)
    return math.log(bounded / (1 - bounded))


def expit(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
