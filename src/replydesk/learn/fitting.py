"""A full fit: which kernel suits the desk, which lessons to keep, their coefficients and calibration."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replydesk.learn.calibration import Calibration
from replydesk.learn.centroids import Centroids
from replydesk.learn.kernel import Kernel, Points, left_out, solve
from replydesk.learn.protocol import Floats, Integers, Lesson
from replydesk.learn.regression import Regression
from replydesk.progress import track, working
from replydesk.records import NONE

_LEXICAL_ONLY = Kernel(0.0, 1.0)
_KERNELS = (Kernel(0.85, 1.4), Kernel(0.65, 1.2), Kernel(0.45, 1.0), Kernel(0.2, 0.8))
_TRIAL_SIZE = 2000
_FEWEST_FOR_TRIAL = 40
_ROWS_AT_ONCE = 512


class Fit(NamedTuple):
    kept: Integers
    regression: Regression
    calibration: Calibration


class _Solution(NamedTuple):
    coefficients: Floats
    centroids: Centroids
    calibration: Calibration
    loss: float


def targets_of(lessons: Sequence[Lesson], columns: dict[str, int]) -> Floats:
    targets = np.zeros((len(lessons), len(columns)), np.float32)
    for row, lesson in zip(targets, lessons, strict=True):
        row[[columns[label] for label in lesson.labels or (NONE,)]] = 1
    return targets


class Fitting:
    """Rows are positions in `lessons`. The trial rows come last, and each is also scored as if left out."""

    def __init__(self, lessons: Sequence[Lesson], points: Points, columns: dict[str, int], seed: int) -> None:
        self._lessons, self._points, self._columns = lessons, points, columns
        self._shuffled = np.random.default_rng(seed).permutation(len(lessons))

    def run(self, capacity: int) -> Fit:
        with working("Weighing the encoder against the words"):
            kernel = self._choose_kernel()
        rest, trial = self._split(self._shuffled, min(_TRIAL_SIZE, capacity // 5))
        if len(self._lessons) > capacity:
            rest = self._most_telling(kernel, rest, capacity - len(trial))
        with working("Fitting"):
            return self._fit(kernel, np.concatenate((rest, trial)), len(trial))

    def _split(self, rows: Integers, most: int) -> tuple[Integers, Integers]:
        """A trial row is a real message, whose labels other rows still teach."""
        lessons = self._lessons_at(rows)
        counts = Counter(label for lesson in lessons for label in lesson.labels)
        fit = [bool(each.message_id) and all(counts[label] > 1 for label in each.labels) for each in lessons]
        trial = np.flatnonzero(fit)[:most]
        return np.delete(rows, trial), rows[trial]

    def _lessons_at(self, rows: Integers) -> list[Lesson]:
        return [self._lessons[row] for row in rows]

    def _choose_kernel(self) -> Kernel:
        if not self._points.vectors.size:
            return _LEXICAL_ONLY
        rest, trial = self._split(self._shuffled[:_TRIAL_SIZE], _TRIAL_SIZE)
        if len(trial) < _FEWEST_FOR_TRIAL:
            return _KERNELS[0]
        rows = np.concatenate((rest, trial))
        points = self._points.take(rows)
        vectors = points.vectors.astype(np.float32)
        dense, lexical = vectors @ vectors.T, _LEXICAL_ONLY.gram(points)

        def loss(kernel: Kernel) -> float:
            gram = lexical + kernel.encoder_share * (dense - lexical)
            return self._solve(kernel, rows, gram, len(trial)).loss

        return min(_KERNELS, key=loss)

    def _fit(self, kernel: Kernel, rows: Integers, trials: int) -> Fit:
        points = self._points.take(rows)
        coefficients, centroids, calibration, _ = self._solve(kernel, rows, kernel.gram(points), trials)
        return Fit(rows, Regression(kernel, points, coefficients, centroids), calibration)

    def _solve(self, kernel: Kernel, rows: Integers, gram: Floats, trials: int) -> _Solution:
        lessons = self._lessons_at(rows)
        targets, trial = targets_of(lessons, self._columns), slice(len(rows) - trials, None)
        centroids = Centroids.fit(lessons, targets, gram)
        outputs = centroids.left_out(gram[trial], targets[trial])
        factor = kernel.factor(gram)
        coefficients = solve(factor, targets)
        if not trials or len(self._columns) == 1:
            return _Solution(coefficients, centroids, Calibration(), np.inf)
        outputs += left_out(factor, targets, coefficients, trials)
        return _Solution(coefficients, centroids, *Calibration.fit(outputs, targets[trial]))

    def _most_telling(self, kernel: Kernel, rows: Integers, room: int) -> Integers:
        """Half of the room goes to the newest lessons and a sample of each label. The other half goes to
        those that a fit to the first half finds closest to call. Those it gets flatly wrong tend to be
        mislabelled, and those it gets plainly right add little."""
        seen: Counter[tuple[str, ...]] = Counter()
        turns = np.empty(len(self._lessons))
        for row, lesson in zip(self._shuffled, self._lessons_at(self._shuffled), strict=True):
            seen[lesson.labels] += 1
            turns[row] = seen[lesson.labels] if lesson.message_id else 0
        turns[len(turns) - room // 10 :] = 0
        core, others = np.split(rows[np.argsort(turns[rows], kind="stable")], [room // 2])
        regression = self._fit(kernel, core, trials=0).regression

        def leads(block: Integers) -> Floats:
            outputs = regression.outputs(regression.similarities(self._points.take(block)))
            right = targets_of(self._lessons_at(block), self._columns) > 0
            lead: Floats = outputs.min(axis=1, where=right, initial=2) - outputs.max(axis=1, where=~right, initial=0)
            return lead

        blocks = np.array_split(others, len(others) // _ROWS_AT_ONCE + 1)
        closeness = np.abs(np.concatenate([leads(block) for block in track(blocks, "Choosing examples", len(blocks))]))
        closest = others[np.argsort(closeness, kind="stable")[: room - len(core)]]
        return rows[np.isin(rows, np.concatenate((core, closest)))]
