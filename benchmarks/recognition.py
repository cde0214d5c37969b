"""Recognising agents' replies: edited texts, and the model-written, model-labelled replies of recognition.csv."""

import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.acts import read
from benchmarks.timing import Share, median_milliseconds, milliseconds
from replydesk import demo
from replydesk.discover.recognition import Recogniser
from replydesk.learn.models import ENGLISH, MULTILINGUAL
from replydesk.playbook import Answer, Playbook, Variant, compose
from replydesk.playbook.folder import read_playbook
from replydesk.text.language import detect
from replydesk.text.sentences import sentences_of

DEVELOPMENT, HELD_OUT = 0, 1
FRAMES = {
    "en": "Dear Ms Berg,\n\nThank you for your message.\n\n{}\n\nKind regards,\nAlex Lund\nCustomer Service",
    "sv": "Hej Eva!\n\nTack för ditt mejl.\n\n{}\n\nMed vänliga hälsningar\nAlex Lund\nKundtjänst",
}


class Case(NamedTuple):
    name: str
    question: str
    reply: str
    right: tuple[str, ...] | None
    """None where any label is wrong."""


class Time(NamedTuple):
    name: str
    milliseconds: float
    is_met = True

    def __str__(self):
        return f"  {self.name:52} {self.milliseconds:9.1f} ms"


def sheet(path):
    rows = read(path)
    variants = {row["id"]: Variant(questions=(row["question"],), text=row["answer"]) for row in rows}
    return Playbook(languages=("en",), answers={id_: Answer(variants={"en": each}) for id_, each in variants.items()})


def sample_questions():
    questions = defaultdict(list)
    for row in read(demo.PLAYBOOK / "examples.csv"):
        questions[row["label"], detect(row["text"], list(FRAMES))].append(row["text"])
    return questions


def written(half):
    questions = sample_questions()
    for number, row in list(enumerate(read(Path(__file__).with_suffix(".csv"))))[half::2]:
        language = detect(row["reply"], list(FRAMES)) or "en"
        asked = [row["question"]] if row["question"] else questions[row["label"], language]
        right = {"?": None, "none": ()}.get(row["label"], (row["label"],))
        yield Case(row["case"], asked[number % len(asked)], FRAMES[language].format(row["reply"]), right)


def edited(playbook, questions, half):
    chance, ids = random.Random(half), list(playbook.answers)[half::2]
    own = [case for case in written(half) if case.name == "own answer"]
    for id_, other in zip(ids, ids[1:] + ids[:1], strict=True):
        for language, variant in playbook.answers[id_].variants.items():
            text, both = (
                compose(playbook, each, language, demo.SETTINGS.placeholders, "draft").text
                for each in ([id_], [id_, other])
            )
            question, frame = chance.choice(questions[id_, language] or variant.questions), FRAMES[language].format
            yield Case("as drafted", question, text, (id_,))
            yield Case("greeting and small edits", question, frame(with_slips(text, chance)), (id_,))
            yield Case("two answers", question, frame(both), tuple(sorted([id_, other])))
            if len(sentences := [each.text for each in sentences_of(text)]) > 1:
                yield Case("first half", question, frame(" ".join(sentences[: (len(sentences) + 1) // 2])), (id_,))
            more = " ".join(case.reply.split("\n\n")[2] for case in chance.sample(own, 2))
            yield Case("text and a long own answer", question, frame(f"{text}\n\n{more}"), None)


def with_slips(text, chance):
    """One word in twelve is dropped, or gets another before it."""
    edits = (chance.choice(["", f"also {word}"]) if chance.random() < 1 / 12 else word for word in text.split())
    return " ".join(filter(None, edits))


def withheld(playbook, half):
    """Replies in own words to a desk in which their answers, and half of all, have no text."""
    ids = list(playbook.answers)[half::2]
    bare = {
        id_: Answer(variants={name: Variant(questions=each.questions) for name, each in answer.variants.items()})
        for id_, answer in playbook.answers.items()
        if id_ in ids
    }
    cases = [case._replace(name="no text yet") for case in written(half) if case.right and case.right[0] in ids]
    return playbook.with_answers(bare), cases


def trials(data, half):
    sample, webapps = read_playbook(demo.PLAYBOOK / "playbook.toml"), sheet(data / "faq/webapps/faq.csv")
    asked = defaultdict(list)
    for row in read(data / "faq/webapps/test.csv"):
        asked[row["label"], "en"].append(row["text"])
    yield "sample", MULTILINGUAL, sample, [*edited(sample, sample_questions(), half), *written(half)]
    yield "sample", MULTILINGUAL, *withheld(sample, half)
    yield "webapps", ENGLISH, webapps, list(edited(webapps, asked, half))


def score(name, outcomes, target=0):
    given = [found == case.right for case, found in outcomes if found is not None]
    precision = sum(given) / len(given) if given else 1
    return Share(
        f"{name} ({len(given)}/{len(outcomes)})", precision, (("coverage", len(given) / len(outcomes)),), target
    )


def accuracy(data, half):
    for has_encoder in (False, True):
        groups, way = defaultdict(list), "encoder" if has_encoder else "words"
        for desk, model, playbook, cases in trials(data, half):
            recogniser = Recogniser(playbook, model if has_encoder else "none")
            for case in cases:
                groups[f"{way}, {desk}: {case.name}"].append((case, recogniser.answers_in(case.reply, case.question)))
        yield from (score(*group) for group in groups.items())
        yield score(f"{way}: precision of all labels", [each for group in groups.values() for each in group], 0.98)


def run(data):
    yield from accuracy(data, HELD_OUT)
    recogniser, cases = Recogniser(sheet(data / "faq/sms/faq.csv"), ENGLISH), list(written(HELD_OUT))

    def recognise(case):
        return recogniser.answers_in(case.reply, case.question)

    name = f"{len(recogniser.playbook.answers):,} answers"
    yield Time(f"{name}: slowest reply, with setting up", max(milliseconds(recognise, case) for case in cases))
    yield Time(f"{name}: median reply", median_milliseconds(recognise, cases))
