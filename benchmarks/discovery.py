"""Grouping against k-means and HDBSCAN; a desk from 300 decisions; and the memory that 100,000 mails take."""

import random
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.person import Person
from benchmarks.timing import Count, Row, Share, peak_megabytes
from replydesk import Reader, read_text
from replydesk.discover.history.grouping import find_groups
from replydesk.discover.history.records import Exchange
from replydesk.discover.history.vectors import vectors_of
from replydesk.learn.cache import Cache
from replydesk.learn.models import ENGLISH, MULTILINGUAL

UNGROUPED = -1


def pure_share(truth, labels):
    """The share of all messages that are in groups of which 80% have one label."""
    groups = (Counter(truth[labels == label]) for label in set(labels) - {UNGROUPED})
    return sum(each.total() for each in groups if max(each.values()) >= 0.8 * each.total()) / len(truth)


def nmi(truth, labels):
    """Each ungrouped message counts as a group of its own."""
    return normalized_mutual_info_score(truth, np.where(labels == UNGROUPED, -1 - np.arange(len(labels)), labels))


def nmi_lumped(truth, labels):
    """All ungrouped messages count as one group."""
    return normalized_mutual_info_score(truth, labels)


def grouping(name, path, model, cache, most_groups=None, target=0):
    examples = list(Reader().examples(path))
    truth = np.array(["|".join(each.answers) for each in examples])
    groups, ours = find_groups([Exchange(each.message) for each in examples], model, cache), np.full(len(truth), -1)
    for label, group in enumerate(groups):
        ours[list(group.members)] = label
    vectors = vectors_of([each.message.content for each in examples], model, cache).astype(np.float32)
    others = {
        f"k-means({count})": KMeans(count, n_init=3, random_state=0).fit_predict(vectors)
        for count in (len(set(truth)), len(groups))
    }
    others["HDBSCAN"] = HDBSCAN(min_cluster_size=5, algorithm="brute", copy=True).fit_predict(vectors.astype(float))
    yield Count(f"{name}: groups", len(groups), most_groups)
    yield Count(f"{name}: groups of HDBSCAN", int(others["HDBSCAN"].max()) + 1)
    for title, measure, least in (
        ("in groups that are 80% pure", pure_share, target),
        ("NMI, the ungrouped each alone", nmi, 0),
        ("NMI, the ungrouped as one", nmi_lumped, 0),
        ("in a group", lambda _, labels: (labels != UNGROUPED).mean(), 0),
    ):
        theirs = tuple((method, measure(truth, labels)) for method, labels in others.items())
        yield Share(f"{name}: {title}", measure(truth, ours), theirs, least)


def afternoon(folder, cache):
    person = Person(list(Reader().examples(folder / "train.csv")), cache)
    person.work(300)
    for kind, count in person.decisions.items():
        yield Count(f"Decisions: {kind}", count)
    yield Share("Top-1 after 300 decisions", person.top_1(list(Reader().examples(folder / "test.csv"))), target=0.85)


def group_many(data, size):
    """Whole mails with a few words added, each with a reply. Gives the peak memory of the process, in MB."""
    rng, originals = random.Random(0), list(Reader().examples(data / "answers/support-mail-de/train.csv"))
    words = [word for each in originals for word in each.message.text.split()]
    replies = {each.answers: " ".join(rng.choices(words, k=60)) for each in originals}
    exchanges = [
        Exchange(read_text(" ".join([*rng.choices(words, k=10), each.message.text])), replies[each.answers])
        for each in rng.choices(originals, k=size)
    ]
    find_groups(exchanges, MULTILINGUAL, Cache())
    return peak_megabytes()


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        cache = Cache(Path(folder))
        yield from grouping("Banking", data / "flows/banking-all.csv", ENGLISH, cache, most_groups=200, target=0.65)
        yield from grouping("German mail", data / "answers/support-mail-de/train.csv", MULTILINGUAL, cache)
        yield from afternoon(data / "answers/banking77", cache)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        peak = process.submit(group_many, data, 100_000).result()
    yield Row("Peak memory of grouping 100,000 mails, against 4 GB", peak, 4000, "MB", target=1)
