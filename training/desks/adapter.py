"""Trains the fit check's adapter: a LoRA on the base model, and a linear head over each token of the mail.

python -m training.desks.adapter
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from replydesk.acts.cues import read_utterances
from replydesk.decide.topics import is_matter
from replydesk.fit.model import ADAPTER_FILE, BASE_MODEL, BASE_REVISION, WINDOW_TOKENS, pair_ids, token_ids
from replydesk.learn.encoder import load_encoder
from replydesk.learn.models import FAST_MULTILINGUAL
from replydesk.text.sentences import paragraphs
from training.desks.copies import with_copies
from training.desks.corpus import Mail, Organisation, Request, letters, read_corpus
from training.lora import Network, by_length, optimise

RANK = 32
TOKENS_PER_BATCH = 1500
LEARNING_RATE = 3e-4
CONTEXT_WEIGHT = 0.2
"""Of the story's tokens, where one answer settles all of a mail or nothing. The model may take them for the request."""


class Tokenised(NamedTuple):
    mail: Mail
    ids: list[int]
    requests: list[Request | None]
    """For each token, the one that it is part of."""
    in_subject: list[bool]
    rivals: list[str]
    """The answers that it is not about, the most similar first."""


class Pair(NamedTuple):
    ids: list[int]
    labels: torch.Tensor
    """For each token of the mail: it is part of a request, that is about the answer, and the answer settles it."""
    weights: torch.Tensor


def tokenised(organisation: Organisation, tokenizer: Tokenizer) -> Iterator[Tokenised]:
    encoder, answers = load_encoder(FAST_MULTILINGUAL), organisation.answers
    vectors = np.array(list(encoder.encode_all([f"{each.questions[0]} {each.text}" for each in answers.values()])))
    messages = [mail.message for mail in organisation.mails]
    likeness = np.array(list(encoder.encode_all([each.content for each in messages])), np.float32) @ vectors.T
    for mail, message, similarities in zip(organisation.mails, messages, likeness, strict=True):
        ids, places, start, requests = [], [], 0, mail.requests
        for utterance in filter(is_matter, read_utterances(paragraphs(message.content), organisation.language)):
            text = utterance.sentence.text
            start, encoded = max(mail.letters.find(letters(text), start), start), token_ids(tokenizer, text)
            ids += encoded
            # A token's place is that of its last letter, so a question mark goes with its question.
            places += [start + len(letters(tokenizer.decode(encoded[:n]))) - 1 for n in range(1, len(encoded) + 1)]
            start += len(letters(text))
        marks = [next((each for each in requests if each.start <= place < each.end), None) for place in places]
        ranked = (list(answers)[n] for n in np.argsort(-similarities))
        rivals = [id_ for id_ in ranked if id_ not in {each.topic for each in requests}]
        if any(marks) and len(ids) <= WINDOW_TOKENS:
            yield Tokenised(mail, ids, marks, [place < len(letters(message.subject)) for place in places], rivals)


def pair(mail: Tokenised, id_: str, answer_ids: list[int]) -> Pair:
    """Each request counts the same, whatever its length. A subject that is not marked may or may not be one."""
    requests = set(filter(None, mail.requests))
    verdicts = {each: (each.topic == id_, each.topic == id_ and each.is_settled) for each in requests}
    agreed = set(verdicts.values())
    labels, weights, count = [], [], len(mail.ids)
    for request, in_subject in zip(mail.requests, mail.in_subject, strict=True):
        if request:
            weight = 1 / mail.requests.count(request) / len(requests) ** 0.5
            labels.append((1, *verdicts[request]))
            weights.append((1 / count, weight / 2, weight))
        else:
            weight = CONTEXT_WEIGHT * (len(agreed) == 1) / count
            labels.append((0, *min(agreed)))
            weights.append(((not in_subject) / count, weight / 2, weight))
    return Pair(pair_ids(mail.ids, answer_ids), torch.tensor(labels).float(), torch.tensor(weights))


def pairs(
    organisation: Organisation, mails: Sequence[Tokenised], tokenizer: Tokenizer, chance: random.Random
) -> Iterator[Pair]:
    """One epoch: each mail with the answers that it is about, and mostly with a close rival. Now and then the answer
    is only its question, as on a sheet whose texts are links."""
    for mail in mails:
        topics = sorted({each.topic for each in mail.mail.requests} - {"none"})
        rival = chance.choices(mail.rivals, [0.5**rank + 0.02 for rank in range(len(mail.rivals))])
        for id_ in topics + rival * (chance.random() < 0.6 or not topics):
            variant = organisation.answers[id_]
            text = variant.text if chance.random() < 0.97 else ""
            yield pair(mail, id_, token_ids(tokenizer, f"{variant.questions[0]} {text}"))


def batches(found: list[Pair], chance: random.Random) -> list[list[Pair]]:
    chance.shuffle(found)
    grouped = [[found[n] for n in each] for each in by_length([len(each.ids) for each in found], TOKENS_PER_BATCH)]
    chance.shuffle(grouped)
    return grouped


def loss_of(network: Network, batch: Sequence[Pair]) -> torch.Tensor:
    states = network([each.ids for each in batch])
    own = torch.cat([row[1 : len(each.labels) + 1] for row, each in zip(states, batch, strict=True)])
    labels, weights = torch.cat([each.labels for each in batch]), torch.cat([each.weights for each in batch])
    logits = network.head(functional.dropout(own, 0.1))
    return functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum") / len(batch)


def train(network: Network, organisations: Sequence[Organisation], epochs: int, path: Path) -> None:
    chance = random.Random(0)
    desks = [(each, list(tokenised(each, network.tokenizer))) for each in organisations]
    plan = [
        batches([found for desk in desks for found in pairs(*desk, network.tokenizer, chance)], chance)
        for _ in range(epochs)
    ]
    optimise(network, plan, lambda batch: loss_of(network, batch), path, LEARNING_RATE)


def train_on_copies(network: Network, organisations: Sequence[Organisation], path: Path) -> None:
    """A last, short stage. Some of the written mails go with the copies, so that look-alikes are not forgotten."""
    chance = random.Random(0)
    train(network, [with_copies(each, 0.25, chance) for each in organisations], 1, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--output", type=Path, default=ADAPTER_FILE)
    options = parser.parse_args()
    torch.manual_seed(0)
    model, corpus = Network(BASE_MODEL, BASE_REVISION, RANK, 3), read_corpus("train")
    train(model, corpus, options.epochs, options.output)
    train_on_copies(model, corpus, options.output)
