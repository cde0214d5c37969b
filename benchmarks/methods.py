"""Every method on the same sets, and what stemming does for two of them. The tables are Markdown."""

from typing import NamedTuple

from replydesk import Reader, Settings
from replydesk.compare import splits
from replydesk.compare.comparison import compare
from replydesk.compare.contenders import read_contenders
from replydesk.compare.data import labelled
from replydesk.compare.methods import Trainer

ANSWERS = ("banking77-10shot", "hint3-mattress", "support-mail-de", "xsid-nl", "xsid-sr")
LAST_SHARE = 0.25
STEMMED, STEMMINGS = ("svm", "naive-bayes"), ("none", "rules", "lemma")


class Line(NamedTuple):
    text: str
    is_met: bool = True

    def __str__(self):
        return self.text


def plans(data):
    def read(path, task):
        return labelled(Reader().examples(path), task, path)

    for task, name in [*(("answers", name) for name in ANSWERS), ("acts", "parakweet")]:
        train, test = (read(data / task / name / f"{part}.csv", task) for part in ("train", "test"))
        yield name, task, splits.second_source(train, test, name)
    yield "enron-sanders-r", "teams", splits.last_part(read(data / "routing/enron-sanders-r.csv", "teams"), LAST_SHARE)


def accuracy(result):
    """With an arrow where McNemar's test finds it above or below the first method's, at 5%."""
    test = result.against_first
    arrow = (" ↑" if test.wins > test.losses else " ↓") if test and test.p < 0.05 else ""
    return f"{result.scores.accuracy.value:.3f}{arrow}"


def top_or_f(result):
    return f"{result.scores.top.get(1, result.scores.f).value:.3f}"


def table(title, results, cell):
    """`results` has a column of methods for each set."""
    rows = [[title, *results], ["---"] * (len(results) + 1)]
    rows += [[f"`{row[0].name}`", *map(cell, row)] for row in zip(*results.values(), strict=True)]
    return Line("\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows))


def run(data):
    methods, stemmed = {}, {}
    for name, task, plan in plans(data):
        trainer = Trainer(task, Settings())
        methods[name] = compare(read_contenders(["all"]), plan, trainer).methods
        variants = [read_contenders(f"{method}:stemming={each}" for each in STEMMINGS) for method in STEMMED]
        stemmed[name] = [result for each in variants for result in compare(each, plan, trainer).methods]
    yield table("Accuracy", methods, accuracy)
    yield table("Top-1; for acts, F", methods, top_or_f)
    yield table("Seconds", methods, lambda result: f"{result.seconds:.1f}")
    yield table("Accuracy", stemmed, accuracy)
