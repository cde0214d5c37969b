"""Theme matching on FIRE's SMS queries, and its scores beside those in Table II of Mandal and Maiti's paper."""

import csv
from statistics import fmean

from benchmarks.timing import Row, Share, median_milliseconds, milliseconds
from replydesk.faq.protocol import Entry, Query
from replydesk.faq.theme.constants import ThemeConstants
from replydesk.faq.theme.retriever import ThemeMatcher
from tests.theme_table import TABLE_II, relevance_score

THRESHOLDS = [percent / 100 for percent in range(16, 42, 2)]


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def matcher_for(entries, **constants):
    matcher = ThemeMatcher(ThemeConstants(**constants))
    matcher.update(entries, {})
    return matcher


def reciprocal_rank(candidates, labels):
    return next((1 / rank for rank, candidate in enumerate(candidates, 1) if candidate.id in labels), 0)


def figures(matcher, messages):
    """A query in the domain is right if its first result is; one outside, if it has none. MRR is of those inside."""
    ranked = matcher.rank([Query(message["text"], "en") for message in messages], 5)
    outcomes = [(candidates, message["label"]) for candidates, message in zip(ranked, messages, strict=True)]
    ranks = [reciprocal_rank(candidates, label.split("|")) for candidates, label in outcomes if label != "none"]
    inside = [rank == 1 for rank in ranks]
    outside = [not candidates for candidates, label in outcomes if label == "none"]
    return {
        f"in the domain (of {len(inside):,})": fmean(inside),
        f"outside it (of {len(outside):,})": fmean(outside),
        "all": fmean(inside + outside),
        "MRR": fmean(ranks),
    }


def speed(entries, messages):
    matcher = matcher_for(entries[1:])
    times = milliseconds(matcher.update, entries, {}), milliseconds(matcher_for, entries)
    yield Row("adding an entry, against indexing all", *times, "ms")
    texts = [message["text"] for message in messages]
    per_query = [
        median_milliseconds(lambda text, each=each: list(each.rank([Query(text, "en")], 5)), texts)
        for each in (matcher, matcher_for(entries, threshold=0))
    ]
    yield Row("a query, against one without the threshold", *per_query, "ms")


def run(data):
    for number, row in TABLE_II.items():
        ours = relevance_score(row["message"], row["question"])
        yield Share(f"Table II, row {number}", ours, (("the paper", float(row["score"])),))

    folder = data / "faq/sms"
    entries = [Entry(row["id"], "en", (row["question"],), row["answer"]) for row in rows(folder / "faq.csv")]
    tune = rows(folder / "tune.csv")
    tuned = max(THRESHOLDS, key=lambda threshold: figures(matcher_for(entries, threshold=threshold), tune)["all"])
    yield Share("the best threshold on tune", tuned, (("the paper", ThemeConstants().threshold),))
    for threshold in sorted({ThemeConstants().threshold, tuned}):
        matcher = matcher_for(entries, threshold=threshold)
        for name in ("tune", "test", "test-2013"):
            for figure, share in figures(matcher, rows(folder / f"{name}.csv")).items():
                yield Share(f"{name}, threshold {threshold}: {figure}", share)
    yield from speed(entries, tune[:200])
