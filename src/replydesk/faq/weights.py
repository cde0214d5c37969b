"""What each sign of likeness counts for."""

import math
from typing import NamedTuple


class Weights(NamedTuple):
    letters: float
    as_read: float
    at_best: float
    """Of the likeness as written or as read, whichever is greater: a reading may be wrong."""
    answer: float
    shared: float
    swapped: float


class Odds(NamedTuple):
    """That any entry fits. The best must stand out, the more so the more there are to be alike by chance."""

    per_best_fit: float
    per_crowd_fit: float
    per_tenfold_size: float
    at_no_fit: float

    def chance(self, best: float, crowd: float, size: int) -> float:
        logit = self.per_best_fit * best + self.per_crowd_fit * crowd + self.per_tenfold_size * math.log10(size + 10)
        return 1 / (1 + math.exp(-logit - self.at_no_fit))


_ON_CLEAR_TEXT, _ON_OBSCURE_TEXT = Weights(2, 9, 17, 11, 0.7, -0.01), Weights(10, 6, 15, 11, 1.1, -0.08)
_WITH_ENCODER = Odds(0.48, -0.18, -0.9, -4)
WORDS_ALONE = Weights(14, 0, 0, 0, 3, -0.1), Odds(0.55, -0.05, -0.9, -3.3)


def with_encoder(obscurity: float) -> tuple[Weights, Odds]:
    """Where the encoder understands a text, shared words mislead: a paraphrase has others."""
    pairs = zip(_ON_CLEAR_TEXT, _ON_OBSCURE_TEXT, strict=True)
    return Weights(*(clear + obscurity * (obscure - clear) for clear, obscure in pairs)), _WITH_ENCODER
