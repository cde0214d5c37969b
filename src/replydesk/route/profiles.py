"""What the lessons say about each term and team, in tables whose size does not depend on their number."""

import numpy as np

from replydesk.learn.protocol import Floats
from replydesk.route.cues import FIELDS, Cues

_ROWS = 1 << 16
_TEAMS_AT_ONCE = 16
_EACH_FIELD = np.array(FIELDS)[:, None]


class Profiles:
    """Two linear models. The weights change only as far as a lesson proves them wrong, so they follow drift.
    The sums are each team's centroid, which is the better guide while a team has few lessons."""

    def __init__(self) -> None:
        self.weights = np.zeros((_ROWS, _TEAMS_AT_ONCE), np.float32)
        self.sums = np.zeros((_ROWS, _TEAMS_AT_ONCE), np.float32)
        self.squares = np.zeros((len(FIELDS), _TEAMS_AT_ONCE))

    def evidence(self, cues: Cues, width: int) -> list[Floats]:
        """The weights' output, the cosine with the whole centroid, and that with each of its fields."""
        rows, squares = cues.ids % _ROWS, self.squares[:, :width]
        outputs = cues.values @ self.weights.take(rows, axis=0)[:, :width]
        by_field = cues.values * (cues.fields == _EACH_FIELD)
        products = by_field @ self.sums.take(rows, axis=0)[:, :width]
        whole = products.sum(axis=0) / np.sqrt(np.maximum(squares.sum(axis=0), 1))
        cosines = products / np.sqrt(np.maximum((by_field @ cues.values)[:, None] * squares, 0.01))
        # The first signs of a team count for most, or a copy of one lesson would outweigh all else.
        return [np.arcsinh(4 * outputs) / 3, np.log1p(50 * whole) / 5, *cosines]

    def add(self, cues: Cues, team: int) -> None:
        if team == self.weights.shape[1]:
            self._widen()
        self._step(cues, team)
        self._shift_centroid(cues, team, 1)

    def remove(self, cues: Cues, team: int) -> None:
        """The weights need no undoing: the step for the right team silences this one."""
        self._shift_centroid(cues, team, -1)

    def _step(self, cues: Cues, team: int) -> None:
        """Passive-aggressive: the least change that scores the message at least 1 here, and at most 0 elsewhere."""
        rows = cues.ids % _ROWS
        weights = self.weights.take(rows, axis=0)
        outputs = cues.values @ weights
        steps = -np.maximum(outputs, 0)
        steps[team] = max(1 - outputs[team], 0)
        self.weights[rows] = weights + cues.values[:, None] * steps

    def _shift_centroid(self, cues: Cues, team: int, sign: int) -> None:
        rows, sums = cues.ids % _ROWS, self.sums[:, team]
        before = sums[rows]
        sums[rows] = after = np.maximum(before + sign * cues.values, 0)
        self.squares[:, team] += np.bincount(cues.fields, after * after - before * before, len(FIELDS))

    def _widen(self) -> None:
        more = (0, 0), (0, _TEAMS_AT_ONCE)
        self.weights = np.pad(self.weights, more)
        self.sums = np.pad(self.sums, more)
        self.squares = np.pad(self.squares, more)
