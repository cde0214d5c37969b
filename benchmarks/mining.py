"""Mining and repair: templates from the first 10,000 messages of a banking flow, used alone on the remainder."""

from statistics import mean
from typing import NamedTuple

from benchmarks.timing import Row, Share, milliseconds
from replydesk.discover.mining import mine
from replydesk.discover.repair import repair
from replydesk.playbook import Answer, Playbook, Template
from replydesk.playbook.rules import Rules
from replydesk.sources import Reader
from replydesk.text.words import words

KNOWN, FIRST_PART = 10_000, 1500
MOST_PRECISION_LOST = 0.01
# Model-written from the answers' names alone.
GUESSED = {
    "transaction_charged_twice": "[charge pay bill ::: twice double]",
    "unable_to_verify_identity": "[not unable trouble :: verify]; identity id",
    "verify_top_up": "[verify verification ::: top]",
    "virtual_card_not_working": "virtual disposable; [not; work] decline",
    "topping_up_by_card": "[top; up]; [money :: gone disappear] [with by using :: card]",
}


class Figure(NamedTuple):
    name: str
    value: float
    is_met: bool = True

    def __str__(self):
        return f"  {self.name:52} {self.value:9.2f}"


def precision_and_recall(playbook, examples):
    """Of pairs of a message and an answer."""
    rules = Rules(playbook)
    given = {(n, id_) for n, each in enumerate(examples) for id_ in rules.accepting(rules.scan(each.message.content))}
    right = {(n, id_) for n, each in enumerate(examples) for id_ in each.answers if id_ in playbook.answers}
    return len(given & right) / len(given), len(given & right) / len(right)


def sizes(playbook):
    templates = [template for answer in playbook.answers.values() for template in answer.templates]
    yield Figure("Templates per answer", len(templates) / len(playbook.answers))
    yield Figure("Words per template", mean(len(words(" ".join(each.patterns))) for each in templates))
    yield Figure("Concepts", len(playbook.concepts))


def repaired(name, playbook, examples, unseen):
    old_precision, old_recall = precision_and_recall(playbook, unseen)
    precision, recall = precision_and_recall(repair(Rules(playbook), examples).playbook, unseen)
    yield Share(f"{name}: precision", precision, (("before", old_precision),), old_precision - MOST_PRECISION_LOST)
    yield Share(f"{name}: recall", recall, (("before", old_recall),), old_recall + 0.01)


def run(data):
    flow = list(Reader().examples(data / "flows/banking.csv"))
    known, unseen = flow[:KNOWN], flow[KNOWN:]
    ids = sorted({id_ for each in known for id_ in each.answers})
    rules, results = Rules(Playbook(languages=["en"], answers=dict.fromkeys(ids, Answer()))), []
    seconds = milliseconds(lambda: results.append(mine(rules, known).playbook)) / 1000
    yield Row("Mining, against a minute", seconds, 60, "s", 1)
    precision, recall = precision_and_recall(results[0], unseen)
    yield Share("Mined: precision", precision, (("the paper's, on its own mail,", 0.93),), 0.9)
    yield Share("Mined: recall", recall, (("the paper's, on its own mail,", 0.63),), 0.65)
    yield from sizes(results[0])

    early = mine(rules, known[:FIRST_PART]).playbook
    yield from repaired(f"Mined from {FIRST_PART:,}, then repaired", early, known[FIRST_PART:], unseen)
    guessed = {id_: Answer(templates=[Template(required=pattern)]) for id_, pattern in GUESSED.items()}
    yield from repaired("Guessed, then repaired", Playbook(languages=["en"], answers=guessed), known, unseen)
