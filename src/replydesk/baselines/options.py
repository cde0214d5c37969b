"""The papers' methods and what can be chosen for them. The desk's settings import this, so it stays light."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

METHODS = ("svm", "naive-bayes", "knn", "stump", "adaboost", "ripple-down", "paragraph-vectors")


class Options(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """What is left out is as in the method's paper. A method ignores the options that it has no use for."""

    weights: Literal["binary", "tf", "tf-idf"] | None = Field(default=None, description="What a term weighs in a text.")
    stop_words: bool | None = Field(default=None, description="Leave out stop words.")
    spelling: bool | None = Field(default=None, description="Correct the spelling.")
    compounds: bool | None = Field(default=None, description="Split compounds into their parts.")
    stemming: Literal["none", "lemma", "rules"] | None = Field(
        default=None, description="Reduce words to their dictionary form, or cut their endings by rules."
    )
    bigrams: bool | None = Field(default=None, description="Count pairs of neighbouring words as terms too.")
    least_count: int | None = Field(default=None, ge=1, description="Leave out terms that occur less often than this.")
    most_features: int | None = Field(
        default=None, ge=1, description="Keep this many terms, by their information gain."
    )
    C: float | None = Field(default=None, gt=0, description="svm, paragraph-vectors: how hard to correct an error.")
    smoothing: float | None = Field(default=None, gt=0, description="naive-bayes: what is added to every term's count.")
    k: int | None = Field(default=None, ge=1, description="knn: how many neighbours vote.")
    rounds: int | None = Field(default=None, ge=1, description="adaboost: the most stumps for one label.")
    significance: float | None = Field(
        default=None, gt=0, lt=1, description="ripple-down: how unlikely it must be that a rule fits by chance."
    )
    eta: float | None = Field(
        default=None, gt=0.5, lt=1, description="paragraph-vectors: the confidence an update aims at."
    )
    dimensions: int | None = Field(
        default=None, ge=2, description="paragraph-vectors: their length, unless pre-trained."
    )
    epochs: int | None = Field(
        default=None, ge=1, description="paragraph-vectors: how often each text is gone through."
    )
    vectors: Path | None = Field(default=None, description="paragraph-vectors: the folder of pre-trained vectors.")

    def for_method(self, method: str) -> "Options":
        """With the method's own choices in place of what was left out."""
        return Options(**_PLAIN | _CHOICES[method] | self.model_dump(exclude_none=True))


_PLAIN: dict[str, Any] = {
    "weights": "tf",
    "stop_words": False,
    "spelling": False,
    "compounds": False,
    "stemming": "none",
    "bigrams": False,
    "least_count": 1,
}

_CHOICES: dict[str, dict[str, Any]] = {
    "svm": {"C": 1.0, "most_features": 10_000},
    # Without a least count, the bag of words scales the paper's to the amount of text.
    "naive-bayes": {"stop_words": True, "bigrams": True, "least_count": None, "most_features": 2500, "smoothing": 1.0},
    "knn": {"weights": "tf-idf", "stemming": "rules", "k": 10},
    "stump": {"stemming": "rules"},
    "adaboost": {"stemming": "rules", "rounds": 30},
    "ripple-down": {"weights": "binary", "stemming": "rules", "significance": 0.001},
    "paragraph-vectors": {
        "stop_words": True,
        "stemming": "lemma",
        "C": 1.0,
        "eta": 0.7,
        "dimensions": 100,
        "epochs": 20,
    },
}

GRIDS: dict[str, dict[str, tuple[Any, ...]]] = {
    "svm": {"weights": ("tf", "tf-idf"), "C": (0.3, 1.0, 3.0)},
    "naive-bayes": {"weights": ("tf", "tf-idf"), "smoothing": (0.03, 0.2, 1.0)},
    "knn": {"weights": ("tf", "tf-idf"), "k": (1, 5, 15)},
    "stump": {"weights": ("tf", "tf-idf")},
    "adaboost": {"weights": ("tf", "tf-idf"), "rounds": (10, 30)},
    "ripple-down": {"significance": (0.01, 0.001, 0.00001)},
    "paragraph-vectors": {"C": (0.25, 1.0), "eta": (0.7, 0.9)},
}
"""For each method, the options and values that are worth a grid search."""
