"""Fits the retriever's weights: which question is best, and whether that one is right."""

import random
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from replydesk.decide.topics import without_courtesies
from replydesk.faq.protocol import Entry, Query
from replydesk.faq.retriever import NoisyRetriever
from replydesk.faq.scoring import Likeness, Search
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import choose_model, load_encoder
from replydesk.learn.vectors import VectorBank
from replydesk.learn.weights import tables
from training.desks.corpus import OTHER_MAIL, Organisation
from training.desks.noise import as_sms, shortened
from training.desks.regression import Row, conditional_logit, logistic

QUESTIONS_PER_DESK = 70
STRAY_QUESTIONS = 20
"""Those of other organisations: people also ask what a desk has nothing to do with."""


class Question(NamedTuple):
    text: str
    answer: str
    """On a sheet that lacks it, no answer is right."""


class Trial(NamedTuple):
    language: str
    sheet: list[Entry]
    questions: list[Question]


def entries_of(desk: Organisation) -> list[Entry]:
    return [Entry(f"{desk.name}/{id_}", desk.language, each.questions, each.text) for id_, each in desk.answers.items()]


def questions_to(desk: Organisation, chance: random.Random) -> list[Question]:
    """Its routine mail, and near copies of its questions. Short texts also come in SMS spelling."""
    mails = [each for each in desk.mails if each.kind in ("plain", "other")]
    found = [
        Question(without_courtesies(each.message.content), f"{desk.name}/{each.requests[0].topic}")
        for each in chance.sample(mails, min(len(mails), QUESTIONS_PER_DESK))
    ]
    copies = [Question(shortened(each.questions[0], chance), each.id) for each in entries_of(desk)]
    short = [each for each in found if len(each.text.split()) < 15 and chance.random() < 0.3]
    return [*found, *copies[::2], *(each._replace(text=as_sms(each.text, chance)) for each in (*short, *copies))]


def trials(desks: Sequence[Organisation], others: Sequence[Organisation], chance: random.Random) -> Iterator[Trial]:
    """Each desk's questions go to its own sheet, to parts of that, and to one sheet of all desks in its language."""
    for language, group in groupby(sorted(desks, key=lambda each: each.language), lambda each: each.language):
        own = [(entries_of(desk), questions_to(desk, chance)) for desk in group]
        foreign = [entry for desk in others if desk.language == language for entry in entries_of(desk)]
        for sheet, questions in own:
            strays = [Question(each.questions[0], each.id) for each in chance.sample(foreign, STRAY_QUESTIONS)]
            yield Trial(language, sheet, questions + strays)
            yield Trial(language, without_texts(chance.sample(sheet, 9)), questions)
            for size in (1, 1, chance.choice([2, 3, 5])):
                few = chance.sample(sheet, size)
                ids = {each.id for each in few}
                asked = [each for each in questions if each.answer in ids or chance.random() < OTHER_MAIL]
                yield Trial(language, chance.choice([few, without_texts(few)]), asked)
        large = [entry for sheet, _ in own for entry in sheet if chance.random() < 0.7] + foreign
        asked = [each for _, questions in own for each in questions]
        yield Trial(language, large, asked[::2])
        yield Trial(language, without_texts(large), asked[1::2])


def without_texts(sheet: Sequence[Entry]) -> list[Entry]:
    return [each._replace(text="") for each in sheet]


def searches(found: Sequence[Trial], setting: str) -> Iterator[tuple[Search, str]]:
    for language, sheet, questions in found:
        encoder = load_encoder(choose_model(setting, [language]))
        retriever = NoisyRetriever(encoder and VectorBank(encoder, Cache(), use="passage"))
        retriever.update(sheet, {})
        done = zip(retriever.searches([Query(each.text, language) for each in questions]), questions, strict=True)
        yield from ((search, question.answer) for search, question in done if search.hits)


def fit_retriever(desks: Sequence[Organisation], others: Sequence[Organisation]) -> None:
    """Of the `others`, only the answers are used."""
    found = list(trials(desks, others, random.Random(0)))
    for variant, setting in (("encoder", "auto"), ("words", "none")):
        choices = [
            (np.kron([1 - search.query.obscurity, search.query.obscurity], [hit.likeness for hit in search.hits]), n)
            for search, answer in searches(found, setting)
            for n, hit in enumerate(search.hits)
            if hit.id == answer
        ]
        signs = [-1 if name == "swapped" else 1 for name in Likeness._fields]
        for kind, weights in zip(("clear", "obscure"), np.split(conditional_logit(choices, signs * 2), 2), strict=True):
            tables()[f"likeness-{variant}-{kind}"] = dict(zip(Likeness._fields, weights, strict=True))
        # Where a doubt applies, the score is cut afterwards.
        undoubted = (each for each in searches(found, setting) if each[0].benefit_of_doubt(each[0].hits[0]) > 0.5)
        rows = [Row(search.prominence(), search.hits[0].id == answer) for search, answer in undoubted]
        tables()[f"prominence-{variant}"] = logistic(rows)
