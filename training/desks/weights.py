"""Fits all weights in learn/weights.toml to the dev desks, which the fit check's adapter has not been trained on.

python -m training.desks.weights
"""

import random

import tomlkit

from replydesk.learn import weights
from training.desks.copies import with_copies
from training.desks.corpus import read_corpus
from training.desks.retrieval import fit_retriever
from training.desks.scenarios import scenarios
from training.desks.selection import fit_selection

HEADER = "# Written by training/desks/weights.py. Each table is named where its features are.\n\n"


def fit_to_scenarios() -> None:
    others, chance = read_corpus("train"), random.Random(0)
    desks = [with_copies(each, 1, chance) for each in read_corpus("dev")]
    fit_selection(
        *([each for desk in desks for each in scenarios(desk, others, encoder, chance)] for encoder in ("auto", "none"))
    )


def save() -> None:
    rounded = {
        model: {name: round(float(each), 3) + 0 for name, each in own.items()}
        for model, own in weights.tables().items()
    }
    weights.FILE.write_text(HEADER + tomlkit.dumps(rounded), "utf-8")


if __name__ == "__main__":
    fit_retriever(read_corpus("dev"), read_corpus("train")[:60])
    fit_to_scenarios()
    save()
