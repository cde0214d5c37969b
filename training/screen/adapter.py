"""Trains the screen's adapter: a LoRA on the base model, and a linear head over each sentence's mean state.

python -m training.screen.adapter
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch.nn import functional

from replydesk.records.flags import CATEGORIES
from replydesk.screen.models import ADAPTER_FILE, BASE_MODEL, BASE_REVISION, Window, windows
from replydesk.screen.scoring import LONGEST_SENTENCE
from replydesk.text.words import without_accents
from training.lora import Network, by_length, optimise
from training.screen.corpus import Mail, Sentence, read_corpus

RANK = 16
TOKENS_PER_BATCH = 1200
LIKENESS_WEIGHT = 0.4
"""Of the loss that keeps each sentence's vector near the base model's, so that a desk can compare sentences."""
CONTEXT_WEIGHT = 0.3
"""Of an unmarked sentence, for a category that its mail has: it often speaks of the same matter."""


class Written(NamedTuple):
    """A sentence as the screen would split it off: one of the corpus's, or several without full stops between them."""

    text: str
    parts: list[Sentence]

    @property
    def categories(self) -> frozenset[str]:
        return frozenset().union(*(each.categories for each in self.parts))


class Sample(NamedTuple):
    window: Window
    sentences: list[Written]


def sentence_means(network: Network, batch: Sequence[Window]) -> torch.Tensor:
    """The mean state of each sentence of each window."""
    states = network([each.ids for each in batch])
    spans = [(row, start, end) for row, window in enumerate(batch) for start, end in window.spans]
    pooling = torch.zeros(len(spans), *states.shape[:2])
    for number, (row, start, end) in enumerate(spans):
        pooling[number, row, start:end] = 1 / (end - start)
    return pooling.flatten(1) @ states.flatten(0, 1)


def varied(mails: Sequence[Mail], chance: random.Random) -> Iterator[list[Sentence]]:
    """One epoch. Marked sentences also turn up in other mails, and mails without their marked sentences, so that
    nothing around a sentence gives its label away."""
    split = [(mail.language, mail.sentences()) for mail in mails]
    hosts = defaultdict(list)
    for language, sentences in split:
        hosts[language].append(sentences)
    for language, sentences in split:
        marked, draw = [each for each in sentences if each.categories], chance.random()
        if marked and draw < 0.2:
            host = [each for own in chance.choices(hosts[language], k=chance.choice([1, 1, 2, 3])) for each in own]
            place = chance.randint(0, len(host))
            yield host[:place] + marked + host[place:]
        else:
            yield sentences
        if marked and draw > 0.85:
            question = [each for each in chance.choice(hosts[language]) if each.text.endswith("?")][:1]
            yield chance.choice([marked, question + marked, marked + question])
        if marked and len(marked) < len(sentences) and 0.73 < draw < 0.85:
            yield [each for each in sentences if not each.categories]
        if not marked and len(sentences) > 2 and draw < 0.15:
            yield [chance.choice(sentences)]


def respelled(sentences: list[Sentence], chance: random.Random) -> list[Written]:
    """Some people write without accents, and some without capitals and punctuation."""
    lacks_accents, lacks_stops, lacks_capitals = chance.random() < 0.1, chance.random() < 0.2, chance.random() < 0.6
    written: list[Written] = []
    for sentence in sentences:
        text = without_accents(sentence.text) if lacks_accents else sentence.text
        if lacks_stops:
            text = (text.lower() if lacks_capitals else text).rstrip(".?!").replace(",", "")
        if lacks_stops and written and len(written[-1].text + text) < LONGEST_SENTENCE and chance.random() < 0.8:
            written[-1] = Written(f"{written[-1].text} {text}", [*written[-1].parts, sentence])
        else:
            written.append(Written(text, [sentence]))
    return written


def batches(mails: Sequence[Mail], tokenizer: Tokenizer, chance: random.Random) -> list[list[Sample]]:
    samples = []
    for sentences in varied(mails, chance):
        rest = respelled(sentences, chance)
        for window in windows(tokenizer, [each.text for each in rest]):
            samples.append(Sample(window, rest[: len(window.spans)]))
            rest = rest[len(window.spans) :]
    chance.shuffle(samples)
    found = [[samples[number] for number in each] for each in in_batches([each.window for each in samples])]
    chance.shuffle(found)
    return found


def in_batches(every: Sequence[Window]) -> Iterator[list[int]]:
    return by_length([len(each.ids) for each in every], TOKENS_PER_BATCH)


@torch.no_grad()
def base_vectors(network: Network, tokenizer: Tokenizer, texts: Sequence[str]) -> dict[str, torch.Tensor]:
    """Of each sentence alone."""
    alone, vectors = [next(windows(tokenizer, [text])) for text in texts], {}
    with network.body.disable_adapter():
        for batch in in_batches(alone):
            vectors |= zip([texts[n] for n in batch], sentence_means(network, [alone[n] for n in batch]), strict=True)
    return vectors


def loss_of(network: Network, batch: Sequence[Sample], base: dict[str, torch.Tensor]) -> torch.Tensor:
    means = sentence_means(network, [each.window for each in batch])
    logits = network.head(functional.dropout(means, 0.1))
    sentences, sizes = [each for sample in batch for each in sample.sentences], [len(each.sentences) for each in batch]
    labels = torch.tensor([[name in each.categories for name in CATEGORIES] for each in sentences]).float()
    of_mails = torch.stack([each.amax(0) for each in labels.split(sizes)])
    in_context = of_mails.repeat_interleave(torch.tensor(sizes), 0) - labels
    cross_entropy = functional.binary_cross_entropy_with_logits
    by_sentence = cross_entropy(logits, labels, 1 - (1 - CONTEXT_WEIGHT) * in_context, reduction="sum")
    by_mail = cross_entropy(torch.stack([each.amax(0) for each in logits.split(sizes)]), of_mails, reduction="sum")
    wanted = torch.stack([sum(len(part.text) * base[part.text] for part in each.parts) for each in sentences])
    unlikeness = (1 - functional.cosine_similarity(means, wanted)).sum()
    return (by_sentence + by_mail + LIKENESS_WEIGHT * unlikeness) / 100


def train(mails: Sequence[Mail], epochs: int, path: Path) -> None:
    torch.manual_seed(0)
    chance, network = random.Random(0), Network(BASE_MODEL, BASE_REVISION, RANK, len(CATEGORIES))
    torch.nn.init.constant_(network.head.bias, -4)
    tokenizer = network.tokenizer
    base = base_vectors(network, tokenizer, sorted({each.text for mail in mails for each in mail.sentences()}))
    plan = [batches(mails, tokenizer, chance) for _ in range(epochs)]
    optimise(network, plan, lambda batch: loss_of(network, batch, base), path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--output", type=Path, default=ADAPTER_FILE)
    options = parser.parse_args()
    train(read_corpus("train"), options.epochs, options.output)
