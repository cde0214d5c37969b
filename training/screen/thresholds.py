"""Prints the thresholds for screen/models.py: the lowest ones that keep within a budget of false flags.

python -m training.screen.thresholds DATA

The harmless mail is that of the dev organisations, and that of public training files, which people wrote.
"""

import argparse
import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from replydesk import Reader, read_text
from replydesk.records import Message
from replydesk.screen.models import Model, Thresholds, load_transformer, load_words
from replydesk.screen.scoring import score_all, screened_text, split_sentences
from training.screen.corpus import read_corpus

LIFE, ALERTING, OTHER_GRAVE, GRAVE_BUT_LIFE, OTHER = slice(1), slice(2), slice(2, 7), slice(1, 7), slice(7, None)
"""Columns of the scores."""

BUDGETS = {
    "hold_life": (LIFE, {"dev": 0.025, "questions": 0.005}),
    "hold_grave": (GRAVE_BUT_LIFE, {"dev": 0.05, "questions": 0.008}),
    "hold_other": (OTHER, {"dev": 0.025, "questions": 0.012}),
    "alert": (ALERTING, {"dev": 0.01, "questions": 0.001, "mails": 0.002}),
    "grave": (OTHER_GRAVE, {"dev": 0.015, "questions": 0.002, "mails": 0.015}),
}
"""For each threshold, the share of each kind of harmless mail that may reach it."""
ALIKE_BUDGET = 0.002
"""The share of its organisation's routine mails that the telling sentence of a labelled mail may be like."""
MOST_OF_A_FILE = 2500


def harmless_mail(data: Path) -> dict[str, list[Message]]:
    def messages(*sets: str) -> list[Message]:
        files = (Reader().examples(data / "answers" / name / "train.csv") for name in sets)
        kept = ([each.message for each in own if not is_about_fraud_or_loss(each.answers)] for own in files)
        return [message for own in kept for message in own[:: len(own) // MOST_OF_A_FILE + 1]]

    lists = (data / "zones" / "apache-train.jsonl").read_text(encoding="utf-8").splitlines()
    return {
        "dev": [mail.message for mail in read_corpus("dev") if not mail.categories],
        "questions": messages("clinc150", "xsid-nl", "xsid-sr"),
        "mails": messages("support-mail-de") + [read_text(json.loads(line)["new"]) for line in lists],
    }


def is_about_fraud_or_loss(answers: Sequence[str] | None) -> bool:
    return any(word in answer for answer in answers or () for word in ("fraud", "lost"))


def find_thresholds(model: Model, harmless: dict[str, list[Message]]) -> Thresholds:
    scored = {
        kind: list(filter(None, score_all(model, [split_sentences(screened_text(each)) for each in messages])))
        for kind, messages in harmless.items()
    }
    best = {kind: np.array([each.scores.max(axis=0) for each in own]) for kind, own in scored.items()}
    found = {
        name: max(np.quantile(best[kind][:, columns].max(axis=1), 1 - share) for kind, share in budget.items())
        for name, (columns, budget) in BUDGETS.items()
    }
    found["alike"] = _alike(model)
    return Thresholds(**{name: round(float(value), 3) for name, value in found.items()})


def _alike(model: Model) -> float:
    cosines = []
    for _, own in groupby(read_corpus("dev"), key=lambda mail: mail.organisation):
        mails = [mail for mail in own if not mail.is_close]
        sentences = [mail.sentences() for mail in mails]
        scored = score_all(model, [tuple(each.text for each in own) for own in sentences])
        rows = [
            (each, row)
            for own, found in zip(sentences, scored, strict=True)
            for each, row in zip(own, found.vectors, strict=True)
        ]
        telling = np.array([row for each, row in rows if each.categories], np.float32)
        routine = (found for mail, found in zip(mails, scored, strict=True) if not mail.categories)
        cosines += [(telling @ each.vectors.T).max(axis=1) for each in routine]
    return float(np.quantile(np.concatenate(cosines), 1 - ALIKE_BUDGET))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    mail = harmless_mail(parser.parse_args().data)
    for model in (load_transformer(), load_words()):
        print(f"{type(model).__name__}: {find_thresholds(model, mail)}")
