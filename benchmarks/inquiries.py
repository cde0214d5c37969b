"""Two test questions joined into one mail, with a greeting and a signature; and several answers to one question."""

import random
from collections import deque
from statistics import fmean

from benchmarks.timing import Share
from replydesk import Desk, Reader, Settings
from replydesk.evaluate.metrics import evaluate
from replydesk.evaluate.replay import replay, scratch_desk

MAILS = 500
GREETINGS = ("Hello,", "Dear Sir or Madam,", "Hi there", "Good afternoon!")
BETWEEN = (" ", "\n", "\n\n")
SIGNATURES = (
    "Kind regards,\nAnn Lee",
    "Thanks,\nTom",
    "Many thanks in advance.\n\nBest wishes\nBo Berg\nTel. 555 0142",
)


def examples(path):
    return list(Reader().examples(path))


def as_sentence(text):
    return text[0].upper() + text[1:] + ("" if text[-1] in ".?!" else ".")


def joined(some, others):
    """Pairs with different labels, and their mails."""
    rng = random.Random(0)
    pairs = [rng.sample([rng.choice(some), rng.choice(others)], 2) for _ in range(MAILS)]
    for pair in (pair for pair in pairs if pair[0].answers != pair[1].answers):
        body = rng.choice(BETWEEN).join(as_sentence(each.message.text.strip()) for each in pair)
        yield pair, f"{rng.choice(GREETINGS)}\n\n{body}\n\n{rng.choice(SIGNATURES)}"


def taught(path):
    desk = Desk()
    desk.learn(Reader().read(path))
    return desk


def both_answered(desk, test):
    answerable = [each for each in test if each.answers]
    pairs, mails = zip(*joined(answerable, answerable), strict=True)
    decisions = desk.decide_all(mails)
    return fmean({*a.answers, *b.answers} <= set(each.answers) for (a, b), each in zip(pairs, decisions, strict=True))


def never_sent(name, flow, unseen, start=None):
    """On a desk that has earned sending on the flow. A mail drawn for an audit counts as sent: it could have been."""
    desk = scratch_desk(flow, Settings(), start)
    deque(replay(desk, flow), 0)
    answerable, unanswerable = ([each for each in unseen if bool(each.answers) == kind] for kind in (True, False))

    def held(messages):
        reasons = [" ".join(each.reasons) for each in desk.decide_all(messages)]
        return fmean("at or above the proved" not in each or "confirmed:" in each for each in reasons)

    alone = ("answerable ones alone", held(each.message for each in answerable[:MAILS]))
    mails = [mail for _, mail in joined(answerable, unanswerable)]
    return Share(f"{name}: with a none question, never sent", held(mails), (alone,), target=0.97)


def run(data):
    folder = data / "answers"
    for name in ("banking77", "clinc150"):
        desk, test = taught(folder / name / "train.csv"), examples(folder / name / "test.csv")
        yield Share(f"{name}: both questions answered", both_answered(desk, test), target=0.8)
    random.Random(0).shuffle(test)
    yield never_sent("clinc150", test[:3000], test[3000:], desk)
    flow = examples(data / "flows/banking.csv")
    yield never_sent("flows/banking", flow[:10_000], flow[10_000:])
    scores = evaluate(taught(folder / "multi-label/train.csv"), examples(folder / "multi-label/test.csv"))
    yield Share("multi-label: F1 of the answers used", scores.total.f)
