"""Makes a learner from a method's name."""

from collections.abc import Sequence

from replydesk.baselines.bag_learner import BagLearner
from replydesk.baselines.classifiers import adaboost, naive_bayes, nearest_neighbours, stump
from replydesk.baselines.options import METHODS, Options
from replydesk.baselines.paragraphs.learner import ParagraphLearner
from replydesk.baselines.ripple_down import ripple_down
from replydesk.baselines.svm import svm
from replydesk.baselines.task import Method, for_each_label
from replydesk.errors import DeskError
from replydesk.learn.protocol import Learner

_ON_BAGS_OF_WORDS: dict[str, Method] = {
    "svm": svm,
    "naive-bayes": naive_bayes,
    "knn": nearest_neighbours,
    "stump": for_each_label(stump),
    "adaboost": for_each_label(adaboost),
    "ripple-down": for_each_label(ripple_down),
}


def make_learner(method: str, options: Options, languages: Sequence[str], seed: int = 0) -> Learner:
    """`languages` are the desk's, with the main one first."""
    if method not in METHODS:
        raise DeskError(f'"{method}" is not a method; choose one of {", ".join(METHODS)}')
    if method == "paragraph-vectors":
        return ParagraphLearner(options.for_method(method), languages, seed)
    return BagLearner(_ON_BAGS_OF_WORDS[method], options.for_method(method), languages, seed)
