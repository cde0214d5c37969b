"""Stems against simplemma and rule stemmers on Universal Dependencies; spelling on MultiLexNorm's posts."""

import subprocess
import sys
from collections import defaultdict
from itertools import combinations
from statistics import fmean

import simplemma

from benchmarks.timing import Row, Share, median_milliseconds, take_turns
from replydesk.text.lexicon.profile import read_profile
from replydesk.text.vocabulary import Vocabulary

TREEBANKS = {"en": "en_ewt", "sv": "sv_talbanken", "nl": "nl_alpino", "hr": "hr_set"}
POSTS = ("en", "nl", "hr", "de")


def tokens(path, columns):
    """Alphabetic tokens with their gold in lower case. A sentence starts in lower case, as `correct` expects."""
    for sentence in path.read_text("utf-8").split("\n\n"):
        rows = [row for line in sentence.split("\n") if (row := columns(line.split("\t"))) and row[0].isalpha()]
        for at, (word, gold) in enumerate(rows):
            yield word, word if at else word.lower(), gold.lower()


def treebank(data, language, split):
    def columns(cells):
        # The Dutch lemmas mark the joints of compounds with "_".
        return (cells[1], cells[2].replace("_", "")) if cells[0].isdigit() else None

    return list(tokens(data / f"language/{TREEBANKS[language]}-ud-{split}.conllu", columns))


def posts(data, language, split):
    return list(tokens(data / f"language/normalise-{language}-{split}.tsv", lambda cells: cells[1:] and cells))


def pairs_that_meet(words, keys):
    groups = defaultdict(set)
    for word in words:
        for key in keys(word):
            groups[key].add(word)
    return {pair for group in groups.values() for pair in combinations(sorted(group), 2)}


def stemming(language, text):
    vocabulary, dictionary = Vocabulary(language), read_profile(language).dictionary

    def accuracy(stem):
        return fmean(stem(written).lower() == lemma for written, _, lemma in text)

    theirs = accuracy(lambda word: simplemma.lemmatize(word, dictionary))
    others = ("simplemma", theirs), ("rules", accuracy(lambda word: vocabulary.rule_stem(word.lower())))
    yield Share(f"{language}: right lemmas", accuracy(lambda word: vocabulary.stem(word.lower())), others, theirs)

    lemmas = defaultdict(set)
    for written, _, lemma in text:
        lemmas[written.lower()].add(lemma)
    gold, ours, rules = (
        pairs_that_meet(lemmas, keys) for keys in (lemmas.get, vocabulary.families, lambda w: [vocabulary.rule_stem(w)])
    )
    for name, share in (
        ("pairs of inflections that meet", lambda met: len(met & gold) / len(gold)),
        ("meeting pairs that are inflections", lambda met: len(met & gold) / len(met)),
    ):
        yield Share(f"{language}: {name}", share(ours), (("rules", share(rules)),))


def spelling(language, text):
    correct = Vocabulary(language).correct
    outcomes = [(word.lower(), correct(word), gold) for _, word, gold in text]
    for name, among in (
        ("corrections that are right", lambda word, ours, gold: ours != word),
        ("right words kept, in posts", lambda word, ours, gold: gold == word),
        ("non-standard words put right", lambda word, ours, gold: gold != word),
    ):
        hits = [ours == gold for word, ours, gold in outcomes if among(word, ours, gold)]
        yield Share(f"{language}: {name} (of {len(hits):,})", fmean(hits))


def start(statement):
    script = "import time, replydesk.records; start = time.perf_counter()\n"
    script += f"{statement}\nprint(time.perf_counter() - start)"
    return lambda: 1000 * float(subprocess.check_output([sys.executable, "-c", script]))


def speed(language, text):
    ours = f"from replydesk.text.vocabulary import Vocabulary; Vocabulary('{language}').stem('a')"
    theirs = f"import simplemma; simplemma.lemmatize('a', '{read_profile(language).dictionary}')"
    yield Row(
        f"{language}: first word in a new process, against simplemma", *take_turns(start(ours), start(theirs)), "ms"
    )
    words = {word for _, word, _ in text if word.islower() and len(word) > 4}
    correct = Vocabulary(language).correct
    times = (median_milliseconds(correct, some) * 1000 for some in (words, [word[::-1] for word in words]))
    yield Row(f"{language}: correcting a word, against an unknown one", *times, "µs")


def run(data):
    for language in TREEBANKS:
        text = treebank(data, language, "test")
        yield from stemming(language, text)
        correct = Vocabulary(language).correct
        yield Share(f"{language}: words kept, in the treebank", fmean(correct(w) == w.lower() for _, w, _ in text))
        yield from speed(language, text)
    for language in POSTS:
        yield from spelling(language, posts(data, language, "dev"))
