"""Retrieval from an FAQ sheet alone: accuracy, and a desk with the fast encoder against MiniLM with cosine search."""

import random
import tempfile
from statistics import fmean

from sentence_transformers import SentenceTransformer, util

from benchmarks.timing import Row, Share, median_milliseconds, milliseconds, take_turns
from replydesk import Answer, Desk, Reader, Settings, Variant, create_desk, open_desk
from replydesk.evaluate.metrics import score
from replydesk.evaluate.outcomes import of_desk
from replydesk.learn.models import FAST_ENGLISH
from replydesk.records import FaqEntry

FAST = Settings(encoder="fast", languages=["en"])
THRESHOLDS = [percent / 100 for percent in range(5, 100, 5)]


def outcomes(desk, path):
    return list(of_desk(desk, list(Reader().examples(path))))


def accuracy(found, threshold):
    """In the domain, the first candidate must be right and reach the threshold. Outside, none may reach it."""
    firsts = [(each, next((c.id for c in each.candidates[:1] if c.score >= threshold), None)) for each in found]
    inside = [first in each.truth for each, first in firsts if each.truth]
    outside = [first is None for each, first in firsts if not each.truth]
    return fmean(inside), fmean(outside), fmean(inside + outside)


def sms_accuracy(desk, folder):
    tune = outcomes(desk, folder / "tune.csv")
    threshold = max(THRESHOLDS, key=lambda each: accuracy(tune, each)[2])
    yield Share("The threshold with the best accuracy on tune", threshold)
    for name, targets in (("tune", (0, 0)), ("test", (0.85, 0.95)), ("test-2013", (0, 0))):
        found = tune if name == "tune" else outcomes(desk, folder / f"{name}.csv")
        for figure, share, target in zip(("in", "outside"), accuracy(found, threshold)[:2], targets, strict=True):
            yield Share(f"{name}: {figure} the domain", share, target=target)
        yield Share(f"{name}: MRR", score(found).mrr)


def german_accuracy(folder):
    def top1(*names):
        desk = Desk()
        desk.learn(Reader().read(*(folder / f"{name}.csv" for name in names)))
        return score(outcomes(desk, folder / "test.csv")).top[1]

    sheet, examples = top1("faq"), top1("train")
    yield Share("German mails, top-1: the sheet alone", sheet, target=0.5)
    yield Share("The sheet and the examples", top1("faq", "train"), (("examples", examples),), max(sheet, examples))


def ten_times(entries):
    """Nine more of each entry, with three words of its question replaced by others of the FAQ."""
    rng, words = random.Random(0), [word for entry in entries for word in entry.question.split()]
    for number, entry in enumerate(entries * 9):
        question = entry.question.split()
        for _ in range(3):
            question[rng.randrange(len(question))] = rng.choice(words)
        yield FaqEntry(str(number), " ".join(question), entry.answer, "en")


def speed(small, entries, texts):
    """Each round has texts of its own, and the desks have not seen their words."""
    encoder = SentenceTransformer(FAST_ENGLISH, device="cpu")
    vectors = encoder.encode([entry.question for entry in entries], normalize_embeddings=True, convert_to_tensor=True)

    def peer(text):
        return util.dot_score(encoder.encode(text, normalize_embeddings=True, convert_to_tensor=True), vectors).topk(5)

    def unscreened(desk):
        return lambda text: next(desk.decide_all([text], screened=False, fit=False))

    def timer(decide):
        rounds = iter((texts[0::3], texts[1::3], texts[2::3]))
        return lambda: median_milliseconds(decide, next(rounds))

    with tempfile.TemporaryDirectory() as folder, create_desk(folder, settings=FAST) as large:
        large.learn([*entries, *ten_times(entries)])
        ours, tenfold, theirs = take_turns(timer(unscreened(small)), timer(unscreened(large)), timer(peer))
    yield Row(f"One query on {len(entries):,} entries", ours, theirs, "ms", target=2)
    yield Row("On ten times the entries, against those", tenfold, ours, "ms", target=1 / 3)

    def add(text):
        small.set_playbook(small.playbook.with_answers({"new": Answer(variants={"en": Variant(questions=[text])})}))
        small.decide(text)

    indexing = milliseconds(encoder.encode, [entry.question for entry in entries])
    yield Row(
        "Editing an entry and deciding, against encoding all", median_milliseconds(add, texts[:9]), indexing, "ms"
    )


def run(data):
    entries = [entry for entry in Reader().read(data / "faq/sms/faq.csv") if isinstance(entry, FaqEntry)]
    texts = [each.text for each in Reader().messages(data / "faq/sms/test.csv")][::4]
    desk = Desk()
    desk.learn(entries)
    yield from sms_accuracy(desk, data / "faq/sms")
    with tempfile.TemporaryDirectory() as folder:
        with create_desk(folder, settings=FAST) as desk:
            desk.learn(entries)
        with open_desk(folder) as desk:
            desk.prepare()
            yield from speed(desk, entries, texts)
    yield from german_accuracy(data / "answers/support-mail-de")
