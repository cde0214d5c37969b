"""A linear support vector machine for each label."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from replydesk.baselines.calibration import Flags, Scale, calibrate
from replydesk.baselines.task import Scorer, Task, scores_by_label
from replydesk.learn.protocol import Floats

_USUAL_SLOPE = 5


def svm(task: Task) -> Scorer:
    task = task._replace(rows=normalize(task.rows).astype(float))

    def try_out(held: Flags) -> Floats:
        rest = task._replace(rows=task.rows[~held], targets=task.targets[~held])
        return scores_by_label(rest, _separate)(task.rows[held])

    scale = calibrate(Scale(task.exclusive, _USUAL_SLOPE), task.targets, try_out, task.seed)
    margins = scores_by_label(task, _separate)
    return lambda rows: scale.chances(margins(normalize(rows)))


def _separate(task: Task, wanted: Flags) -> Scorer:
    machine = LinearSVC(C=task.options.C, loss="hinge", tol=0.01, random_state=task.seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Near the optimum is near enough.
        machine.fit(task.rows, wanted)
    return lambda rows: rows @ machine.coef_[0] + machine.intercept_[0]
