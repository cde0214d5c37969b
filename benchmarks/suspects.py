"""Finding mislabelled examples: labels of a training set are swapped at random, and the swapped ones looked for."""

import random
from dataclasses import replace
from typing import NamedTuple

from replydesk import Reader
from replydesk.evaluate.suspects import suspects
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import load_encoder
from replydesk.learn.models import ENGLISH

SIZE, NOISE = 3000, 0.05


class Found(NamedTuple):
    name: str
    raised: int
    planted: int
    hits: int
    mended: int
    is_met = True

    def __str__(self):
        shares = f"precision {self.hits / self.raised:.3f}, recall {self.hits / self.planted:.3f}"
        return f"  {self.name:12} {self.raised} raised: {shares}, true label offered {self.mended / self.hits:.3f}"


def run(data):
    for name in ("banking77", "clinc150"):
        rng = random.Random(0)
        examples = rng.sample(list(Reader().examples(data / "answers" / name / "train.csv")), SIZE)
        labels, truth = sorted({each.answers for each in examples}), {}
        for place in rng.sample(range(SIZE), round(NOISE * SIZE)):
            example = examples[place]
            truth[example.message.key] = example.answers
            examples[place] = replace(example, answers=rng.choice([each for each in labels if each != example.answers]))
        raised = suspects(examples, load_encoder(ENGLISH), Cache())
        hits = [each for each in raised if each.example.message.key in truth]
        mended = sum(each.likelier == truth[each.example.message.key] for each in hits)
        yield Found(name, len(raised), len(truth), len(hits), mended)
