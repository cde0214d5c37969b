"""A full fit: which kernel suits the desk, which lessons to keep, their coefficients and calibration."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replydesk.learn.calibration import Calibration
from replydesk.learn.centroids import Centroids
from replydesk.learn.kernel import Kernel, Points, left_out, solve
from replydesk.learn.lexical import Weighting
from replydesk.learn.protocol import Floats, Integers, Lesson
from replydesk.learn.regression import Regression
from replydesk.progress import track, working

_LEXICAL_ONLY = Kernel(0.0, 1.0)
_KERNELS = (Kernel(0.85, 1.4), Kernel(0.65, 1.2), Kernel(0.45, 1.0), Kernel(0.2, 0.8))
_LOSS_BY_CHANCE = 10
"""Kernels whose losses differ by about this much are averaged: on a small desk, a few examples would tip the choice."""
_TRIAL_SIZE = 2000
_FEWEST_FOR_TRIAL = 40
_ROWS_AT_ONCE = 512
_MOST_FOR_WEIGHTING = 20_000


class Fit(NamedTuple):
    kept: Integers
    weighting: Weighting
    regression: Regression
    calibration: Calibration


class _Trial(NamedTuple):
    """Rows to be scored as if left out, and a weighting that has not seen their labels."""

    rows: Integers
    weighting: Weighting


class _Solution(NamedTuple):
    coefficients: Floats
    centroids: Centroids
    left_out: Floats
    """The outputs for the trial rows."""
    truth: Floats


def targets_of(lessons: Sequence[Lesson], columns: dict[str, int]) -> Floats:
    targets = np.zeros((len(lessons), len(columns)), np.float32)
    for row, lesson in zip(targets, lessons, strict=True):
        row[[columns[label] for label in lesson.labels_or_none]] = 1
    return targets


def _ending_with(rows: Integers, last: Integers) -> Integers:
    return np.concatenate((rows[~np.isin(rows, last)], last))


class Fitting:
    """Rows are positions in `lessons`. The trial rows come last, and each is also scored as if left out."""

    def __init__(
        self, lessons: Sequence[Lesson], counts: Points, weighting: Weighting, columns: dict[str, int], seed: int
    ) -> None:
        self._lessons, self._counts, self._plain, self._columns = lessons, counts, weighting, columns
        self._shuffled = np.random.default_rng(seed).permutation(len(lessons))

    def run(self, capacity: int) -> Fit:
        """A small desk needs every label for its weighting, so its trials are apart from its final fit."""
        rest, rows = self._split(self._shuffled, min(_TRIAL_SIZE, capacity // 5))
        is_small = len(self._lessons) <= min(2 * _TRIAL_SIZE, capacity)
        trials = [_Trial(part, self._weighting(without=part)) for part in np.array_split(rows, 1 + is_small)]
        with working("Weighing the encoder against the words"):
            kernel = self._choose_kernel(trials)
        weighting = self._weighting(without=rows[:0]) if is_small else trials[0].weighting
        if len(self._lessons) > capacity:
            rest = self._most_telling(kernel, weighting, rest, capacity - len(rows))
        with working("Fitting"):
            kept = np.concatenate((rest, rows))
            regression, solution = self._fit(kernel, weighting, kept, 0 if is_small else len(rows))
            solutions = [self._try(kernel, each) for each in trials if len(each.rows)] if is_small else [solution]
        return Fit(kept, weighting, regression, self._calibrate(solutions)[0])

    def _split(self, rows: Integers, most: int) -> tuple[Integers, Integers]:
        """A trial row is a real message, whose labels other rows still teach."""
        lessons = self._lessons_at(rows)
        counts = Counter(label for lesson in lessons for label in lesson.labels)
        fit = [bool(each.message_id) and all(counts[label] > 1 for label in each.labels) for each in lessons]
        trial = np.flatnonzero(fit)[:most]
        return np.delete(rows, trial), rows[trial]

    def _lessons_at(self, rows: Integers) -> list[Lesson]:
        return [self._lessons[row] for row in rows]

    def _weighting(self, without: Integers) -> Weighting:
        rows = self._shuffled[~np.isin(self._shuffled, without)][:_MOST_FOR_WEIGHTING]
        terms = [self._counts.terms[row] for row in rows]
        return self._plain.sharpened(terms, targets_of(self._lessons_at(rows), self._columns))

    def _points(self, rows: Integers, weighting: Weighting) -> Points:
        vectors, counts = self._counts.take(rows)
        return Points(vectors, list(map(weighting.weigh, counts)))

    def _choose_kernel(self, trials: list[_Trial]) -> Kernel:
        if not self._counts.vectors.size:
            return _LEXICAL_ONLY
        sample = self._shuffled[:_TRIAL_SIZE]
        _, usable = self._split(sample, _TRIAL_SIZE)
        if len(usable) < _FEWEST_FOR_TRIAL:
            return _KERNELS[0]
        solutions: dict[Kernel, list[_Solution]] = {kernel: [] for kernel in _KERNELS}
        for trial in trials:
            tried = usable[np.isin(usable, trial.rows)]
            rows = _ending_with(sample, tried)
            points = self._points(rows, trial.weighting)
            vectors = points.vectors.astype(np.float32)
            dense, lexical = vectors @ vectors.T, _LEXICAL_ONLY.gram(points)
            for kernel, own in solutions.items():
                own.append(self._solve(kernel, rows, lexical + kernel.encoder_share * (dense - lexical), len(tried)))
        losses = np.array([self._calibrate(own)[1] for own in solutions.values()])
        weights = np.exp((losses.min() - losses) / _LOSS_BY_CHANCE) if np.isfinite(losses).all() else None
        return Kernel(*np.average(_KERNELS, axis=0, weights=weights).tolist())

    def _try(self, kernel: Kernel, trial: _Trial) -> _Solution:
        rows = _ending_with(self._shuffled, trial.rows)
        return self._solve(kernel, rows, kernel.gram(self._points(rows, trial.weighting)), len(trial.rows))

    def _fit(self, kernel: Kernel, weighting: Weighting, rows: Integers, trials: int) -> tuple[Regression, _Solution]:
        points = self._points(rows, weighting)
        solution = self._solve(kernel, rows, kernel.gram(points), trials)
        return Regression(kernel, points, solution.coefficients, solution.centroids), solution

    def _solve(self, kernel: Kernel, rows: Integers, gram: Floats, trials: int) -> _Solution:
        lessons = self._lessons_at(rows)
        targets, trial = targets_of(lessons, self._columns), slice(len(rows) - trials, None)
        centroids = Centroids.fit(lessons, targets, gram)
        outputs = centroids.left_out(gram[trial], targets[trial])
        factor = kernel.factor(gram)
        coefficients = solve(factor, targets)
        if trials:
            outputs += left_out(factor, targets, coefficients, trials)
        return _Solution(coefficients, centroids, outputs, targets[trial])

    def _calibrate(self, solutions: list[_Solution]) -> tuple[Calibration, float]:
        if len(self._columns) == 1 or not any(len(each.truth) for each in solutions):
            return Calibration(), np.inf
        outputs, truth = (np.concatenate(part) for part in zip(*(each[2:] for each in solutions), strict=True))
        return Calibration.fit(outputs, truth)

    def _most_telling(self, kernel: Kernel, weighting: Weighting, rows: Integers, room: int) -> Integers:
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
        regression, _ = self._fit(kernel, weighting, core, trials=0)

        def leads(block: Integers) -> Floats:
            outputs = regression.outputs(regression.similarities(self._points(block, weighting)))
            right = targets_of(self._lessons_at(block), self._columns) > 0
            lead: Floats = outputs.min(axis=1, where=right, initial=2) - outputs.max(axis=1, where=~right, initial=0)
            return lead

        blocks = np.array_split(others, len(others) // _ROWS_AT_ONCE + 1)
        closeness = np.abs(np.concatenate([leads(block) for block in track(blocks, "Choosing examples", len(blocks))]))
        closest = others[np.argsort(closeness, kind="stable")[: room - len(core)]]
        return rows[np.isin(rows, np.concatenate((core, closest)))]
