"""Trains the screen's adapter: a LoRA on the base model, and a linear head over each sentence's mean state.

python -m training.screen.adapter
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from torch.nn import functional
from transformers import AutoModel, get_linear_schedule_with_warmup

from replydesk.records.flags import CATEGORIES
from replydesk.screen.models import ADAPTER_FILE, BASE_MODEL, BASE_REVISION, Window, windows
from replydesk.screen.scoring import LONGEST_SENTENCE
from replydesk.text.words import without_accents
from training.screen.corpus import Mail, Sentence, read_corpus

RANK, SCALE = 16, 2
FROZEN_LAYERS = 2
LEARNING_RATE, HEAD_LEARNING_RATE = 1e-3, 3e-3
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


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        base = AutoModel.from_pretrained(
            BASE_MODEL,
            revision=BASE_REVISION,
            dtype=torch.bfloat16,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0,
            hidden_dropout_prob=0,
        )
        adapted = list(range(FROZEN_LAYERS, base.config.num_hidden_layers))
        targets = ["query", "key", "value", "dense"]
        lora = LoraConfig(r=RANK, lora_alpha=RANK * SCALE, target_modules=targets, layers_to_transform=adapted)
        self.body = get_peft_model(base, lora)
        self.head = torch.nn.Linear(base.config.hidden_size, len(CATEGORIES))
        torch.nn.init.constant_(self.head.bias, -4)

    def forward(self, batch: Sequence[Window]) -> torch.Tensor:
        """The mean state of each sentence of each window."""
        padding = self.body.config.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(each.ids) for each in batch], True, padding)
        # Few shapes, since a kernel is compiled for each.
        ids = functional.pad(ids, (0, -ids.shape[1] % 4), value=padding)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.body(input_ids=ids, attention_mask=ids != padding).last_hidden_state
        spans = [(row, start, end) for row, window in enumerate(batch) for start, end in window.spans]
        pooling = torch.zeros(len(spans), *ids.shape)
        for number, (row, start, end) in enumerate(spans):
            pooling[number, row, start:end] = 1 / (end - start)
        return pooling.flatten(1) @ states.flatten(0, 1).float()

    def save(self, path: Path) -> None:
        tensors = {"head.weight": self.head.weight, "head.bias": self.head.bias}
        for name, layer in self.body.get_base_model().named_modules():
            if isinstance(layer, LoraLayer):
                tensors[f"{name}.lora_a"] = layer.lora_A["default"].weight
                tensors[f"{name}.lora_b"] = layer.lora_B["default"].weight * SCALE
        save_file({name: each.detach().half().numpy() for name, each in tensors.items()}, path)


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
    found = [[samples[number] for number in each] for each in by_length([each.window for each in samples])]
    chance.shuffle(found)
    return found


def by_length(every: Sequence[Window]) -> Iterator[list[int]]:
    """The windows' numbers, in batches that need little padding."""
    batch: list[int] = []
    for number in sorted(range(len(every)), key=lambda number: len(every[number].ids)):
        if batch and len(batch) * len(every[number].ids) > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(number)
    yield batch


@torch.no_grad()
def base_vectors(network: Network, tokenizer: Tokenizer, texts: Sequence[str]) -> dict[str, torch.Tensor]:
    """Of each sentence alone."""
    alone, vectors = [next(windows(tokenizer, [text])) for text in texts], {}
    with network.body.disable_adapter():
        for batch in by_length(alone):
            vectors |= zip([texts[n] for n in batch], network([alone[n] for n in batch]), strict=True)
    return vectors


def loss_of(network: Network, batch: Sequence[Sample], base: dict[str, torch.Tensor]) -> torch.Tensor:
    means = network([each.window for each in batch])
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
    chance, network = random.Random(0), Network()
    tokenizer = Tokenizer.from_pretrained(BASE_MODEL, BASE_REVISION)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    base = base_vectors(network, tokenizer, sorted({each.text for mail in mails for each in mail.sentences()}))
    plan = [batches(mails, tokenizer, chance) for _ in range(epochs)]
    lora, steps = [each for each in network.body.parameters() if each.requires_grad], sum(map(len, plan))
    groups = [{"params": lora}, {"params": network.head.parameters(), "lr": HEAD_LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
    for epoch, own in enumerate(plan, 1):
        losses = []
        for batch in own:
            loss = loss_of(network, batch, base)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(lora, 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        print(f"Epoch {epoch}: loss {np.mean(losses):.4f}", flush=True)
        network.save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--output", type=Path, default=ADAPTER_FILE)
    options = parser.parse_args()
    train(read_corpus("train"), options.epochs, options.output)
