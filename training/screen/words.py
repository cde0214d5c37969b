"""Trains the screen's words model: a logistic regression for each category, on single sentences.

python -m training.screen.words
"""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from replydesk.learn import lexical
from replydesk.records.flags import CATEGORIES
from replydesk.screen.models import WORDS_FILE, terms_of
from training.screen.corpus import Mail, read_corpus

FEWEST_SENTENCES = 2
"""That a term must stand in."""
INVERSE_REGULARISATION, POSITIVE_WEIGHT = 5, 5
SMOOTHING = 5
"""Each term is taken to stand in so many more sentences, of the usual mix."""


def fit(features: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and bias. Terms are first scaled by how much they tell of the label, so that small words count less."""
    present, usual = (features > 0).astype(np.float32), labels.mean()
    share = (present[labels].sum(axis=0) + SMOOTHING * usual) / (present.sum(axis=0) + SMOOTHING)
    telling = np.abs(np.log(share / usual))
    regression = LogisticRegression(C=INVERSE_REGULARISATION, class_weight={True: POSITIVE_WEIGHT}, max_iter=300)
    regression.fit(features @ sparse.diags_array(telling), labels)
    return regression.coef_[0] * telling, regression.intercept_[0]


def train(mails: Sequence[Mail]) -> dict[str, np.ndarray]:
    sentences = [each for mail in mails for each in mail.sentences()]
    counts = [terms_of(each.text) for each in sentences]
    weighting = lexical.Weighting.fit(counts)
    features = lexical.stack(list(map(weighting.weigh, counts)))
    terms = np.flatnonzero(np.bincount(features.indices) >= FEWEST_SENTENCES)
    labels = (np.array([name in each.categories for each in sentences]) for name in CATEGORIES)
    columns, biases = zip(*(fit(features[:, terms], own) for own in labels), strict=True)
    weights = np.column_stack(columns)
    scale = np.abs(weights).max(axis=0) / 127
    return {
        "terms": terms.astype(np.int32),
        "idf": weighting.idf[terms].astype(np.float16),
        "idf_of_unknown": weighting.idf.max(keepdims=True),
        "weights": np.round(weights / scale).astype(np.int8),
        "scale": scale.astype(np.float32),
        "bias": np.array(biases, np.float32),
    }


if __name__ == "__main__":
    save_file(train(read_corpus("train")), WORDS_FILE)
