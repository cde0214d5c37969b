"""Speech acts: built in and learned, on public mail, and on the model-written, model-labelled sentences of acts.csv."""

import csv
from pathlib import Path

from benchmarks.timing import Row, Share, median_milliseconds, milliseconds
from replydesk.acts.tagger import ActTagger
from replydesk.acts.utterances import RESPONSE_TRIGGERS
from replydesk.learn.cache import Cache
from replydesk.learn.models import ENGLISH
from replydesk.text.sentences import paragraphs

QUERY_SETS = ("banking77", "clinc150", "hint3-gaming", "hint3-mattress")
SMALL_TALK = {"greeting", "goodbye", "thank_you", "yes", "no", "GREETINGS_DAY", "THANKS", "APPRECIATION"}


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tag(rows, tagger=None, model="none", language="en"):
    texts, languages = [row["text"] for row in rows], [row.get("language", language) for row in rows]
    return (tagger or ActTagger(Cache())).tag(texts, list(map(paragraphs, texts)), languages, model)


def f1(name, act, rows, taggings, column="acts", target=0):
    right = {n for n, row in enumerate(rows) if act in row[column].split("|")}
    found = {n for n, tagging in enumerate(taggings) if act in tagging.acts}
    hits = len(right & found)
    parts = (("precision", hits / len(found)), ("recall", hits / len(right)))
    return Share(f"{name}: F1 of {act}", 2 * hits / (len(right) + len(found)), parts, target)


def signals(tagging):
    """All that sways a decision."""
    found = set(tagging.acts & RESPONSE_TRIGGERS)
    if all(each.is_courtesy for each in tagging.utterances):
        found.add("courtesy")
    if any(each.rejects_reply for each in tagging.utterances):
        found.add("rejects_reply")
    return found or {"none"}


def share_with(signal, taggings):
    return sum(signal in signals(each) for each in taggings) / len(taggings)


def speed(rows):
    tagger = ActTagger(Cache())
    words = " ".join(row["text"] for row in rows).split()
    mails = [" ".join(words[start : start + 100]) for start in range(0, 50_000, 100)]
    first, *others = [([text], [paragraphs(text)], ["en"], "none") for text in mails]
    yield Row("The first mail, against a limit", milliseconds(tagger.tag, *first), 40, "ms", 1)
    yield Row("100 words, against a limit", median_milliseconds(lambda each: tagger.tag(*each), others), 0.3, "ms", 1)


def public_mail(folder):
    test, tagger = read(folder / "parakweet/test.csv"), ActTagger(Cache())
    yield f1("Parakweet, built in", "request", test, tag(test))
    for n, row in enumerate(read(folder / "parakweet/train.csv")):
        tagger.teach(str(n), row["text"], tuple(row["acts"].split("|")), str(n))
    yield f1("Parakweet, learned", "request", test, tag(test, tagger, ENGLISH), target=0.77)
    yield f1("Parakweet, learned, no encoder", "request", test, tag(test, tagger))
    rows = read(folder / "bc3.csv")
    taggings = tag(rows)
    for column in ("acts", "acts_by_two"):
        for act in ("request", "suggest", "commit"):
            yield f1(f"BC3 {column}, built in", act, rows, taggings, column)


def real_queries(folder):
    for name in QUERY_SETS:
        taggings = tag([row for row in read(folder / name / "train.csv") if row["label"] not in SMALL_TALK])
        others = tuple((each, share_with(each, taggings)) for each in ("rejects_reply", "remind", "complain"))
        yield Share(f"{name}: not taken for courtesy", 1 - share_with("courtesy", taggings), others, 0.995)


def own_sentences():
    """Written after the cues, which were not fitted to them."""
    rows = read(Path(__file__).with_suffix(".csv"))
    right = [row["model_label"] in signals(tagging) for row, tagging in zip(rows, tag(rows), strict=True)]
    for column in ("language", "model_label"):
        for value in dict.fromkeys(row[column] for row in rows):
            chosen = [is_right for row, is_right in zip(rows, right, strict=True) if row[column] == value]
            yield Share(f"Model-written, {value}: found, of {len(chosen)}", sum(chosen) / len(chosen))


def run(data):
    yield from speed(read(data / "acts/parakweet/train.csv"))
    yield from public_mail(data / "acts")
    yield from real_queries(data / "answers")
    yield from own_sentences()
