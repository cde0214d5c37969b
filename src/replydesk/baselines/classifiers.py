"""Naive Bayes, nearest neighbours, decision stumps and AdaBoost, on scikit-learn's estimators."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from replydesk.baselines.bag import information_gain
from replydesk.baselines.calibration import Flags
from replydesk.baselines.task import Scorer, Task, constant, for_each_label, log_odds
from replydesk.learn.protocol import Floats

_TERMS_TO_BOOST = 100
_NEGATIVES_TO_BOOST = 3000


def naive_bayes(task: Task) -> Scorer:
    if not task.exclusive:
        return for_each_label(_binary_bayes)(task)
    lessons, labels = task.targets.nonzero()  # A lesson with two labels counts once for each.
    scorer: Scorer = MultinomialNB(alpha=task.options.smoothing).fit(task.rows[lessons], labels).predict_proba
    return scorer


def _binary_bayes(task: Task, wanted: Flags) -> Scorer:
    model = MultinomialNB(alpha=task.options.smoothing).fit(task.rows, wanted)
    return lambda rows: np.diff(model.predict_joint_log_proba(rows))[:, 0]


def nearest_neighbours(task: Task) -> Scorer:
    """A neighbour's vote weighs its squared cosine, so one that shares no term has none."""
    index = NearestNeighbors(n_neighbors=min(task.options.k or 1, len(task.targets)), metric="cosine").fit(task.rows)
    ballots = normalize(task.targets, "l1") if task.exclusive else task.targets

    def score(rows: csr_matrix) -> Floats:
        distances, neighbours = index.kneighbors(rows)
        votes: Floats = np.einsum("tn,tnl->tl", normalize((1 - distances) ** 2, "l1"), ballots[neighbours])
        return votes

    return score


def stump(task: Task, wanted: Flags) -> Scorer:
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=task.seed).fit(task.rows, wanted)
    leaves = tree.apply(task.rows)
    by_leaf = np.array([log_odds(wanted[leaves == leaf], wanted.mean()) for leaf in range(tree.tree_.node_count)])
    return lambda rows: by_leaf[tree.apply(rows)]


def adaboost(task: Task, wanted: Flags) -> Scorer:
    """Boosts on the label's most telling terms and a sample of the other lessons, which saves most of the time."""
    terms = np.argsort(-information_gain(task.rows, np.column_stack([wanted, ~wanted])), kind="stable")
    terms = terms[:_TERMS_TO_BOOST]
    others = np.random.default_rng(task.seed).permutation(np.flatnonzero(~wanted))[:_NEGATIVES_TO_BOOST]
    lessons = np.concatenate([np.flatnonzero(wanted), others])
    weights = np.where(wanted[lessons], 1, (~wanted).sum() / len(others))
    model = AdaBoostClassifier(n_estimators=task.options.rounds, random_state=task.seed)
    try:
        model.fit(task.rows[lessons][:, terms].tocsc(), wanted[lessons], weights)
    except ValueError:  # Not even the first stump beats chance.
        return constant(log_odds(wanted))
    if model.estimator_errors_[0] == 0:
        return stump(task, wanted)
    # scikit-learn divides the vote by half the sum of the stumps' weights. Undivided, it estimates the log odds.
    return lambda rows: model.decision_function(rows[:, terms]) * model.estimator_weights_.sum() / 2
