"""Whole mails to the model-written test desks: accuracy, calibration, and speed beside PyTorch on the same models."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, groupby
from multiprocessing import get_context
from statistics import fmean

from benchmarks.timing import Row, Share, median_milliseconds, milliseconds, peak_megabytes
from replydesk import Desk, Settings, create_desk, open_desk
from replydesk.fit import model as fit
from replydesk.learn.models import ENGLISH, MULTILINGUAL, REVISIONS
from training.desks.corpus import read_corpus

PROOF_GUARDS = {"sending", "promise", "confirmed", "audit"}
FEWEST_IN_A_BAND = 30


def desk_of(organisation, **settings):
    desk = Desk(Settings(languages=[organisation.language], **settings))
    desk.learn([organisation.playbook])
    return desk


def decided(organisations, **settings):
    for each in organisations:
        yield from zip(each.mails, desk_of(each, **settings).decide_all(m.message for m in each.mails), strict=True)


def is_free(decision):
    return {reason.partition(":")[0] for reason in decision.reasons} <= PROOF_GUARDS


def is_right(mail, decision):
    return set(decision.answers) == set(mail.example.answers)


def best(decision):
    return next(((each.score, each.id) for each in decision.candidates), (0, None))


def accuracy(contenders):
    def share(name, kinds, test):
        ours, *others = (
            (key, fmean(test(*each) for each in pairs if each[0].kind in kinds)) for key, pairs in contenders.items()
        )
        return Share(name, ours[1], tuple(others))

    answerable = ("plain", "two")
    yield share("Answerable: a right answer comes first", answerable, lambda m, d: best(d)[1] in m.settling)
    yield share("One request: its answer is drafted", ["plain"], is_right)
    yield share("Two requests: both are", ["two"], is_right)
    yield share("Answerable: drafted, and held for proof alone", answerable, lambda m, d: is_right(m, d) and is_free(d))
    yield share("Look-alike or partly answerable: held", ("lookalike", "partial"), lambda _, d: not is_free(d))
    yield share("Look-alike: no draft", ["lookalike"], lambda _, d: not d.answers)


def calibration(pairs):
    verdicts = sorted((min(int(best(d)[0] * 10), 9), best(d)[1] in mail.example.answers) for mail, d in pairs)
    for band, group in groupby(verdicts, lambda each: each[0]):
        if len(right := [each[1] for each in group]) >= FEWEST_IN_A_BAND:
            yield Share(f"Right, of {len(right)} that score {band / 10} to {(band + 1) / 10}", fmean(right))


def single_answer(organisations):
    def on_other_topics(organisation):
        id_, variant = next(iter(organisation.answers.items()))
        mails = [mail for mail in organisation.mails if id_ not in {each.topic for each in mail.requests}]
        return organisation._replace(answers={id_: variant}, mails=mails[::2])

    low = (best(decision)[0] < 0.5 for _, decision in decided(map(on_other_topics, organisations)))
    return Share("With a single answer, other topics score under 0.5", fmean(low), target=0.95)


class Peer:
    """One pass of the encoder and of the screen's base model, and the cross-encoder on the best three answers."""

    def __init__(self, organisation):
        from sentence_transformers import CrossEncoder, SentenceTransformer

        self.encoder, self.screen = (
            SentenceTransformer(name, revision=REVISIONS[name], device="cpu") for name in (ENGLISH, MULTILINGUAL)
        )
        self.screen.max_seq_length = 512
        self.reranker = CrossEncoder(fit.BASE_MODEL, revision=fit.BASE_REVISION, device="cpu")
        self.answers = [f"{each.questions[0]} {each.text}" for each in organisation.answers.values()]
        self.vectors = self.encoder.encode(self.answers)

    def decide_all(self, messages):
        texts = [each.content for each in messages]
        nearest = (self.encoder.encode(texts) @ self.vectors.T).argsort()[:, -3:]
        pairs = [(text, self.answers[number]) for text, own in zip(texts, nearest, strict=True) for number in own]
        return self.screen.encode(texts), self.reranker.predict(pairs)


def speed(organisation):
    """No mail is timed twice, since a desk remembers the latest."""
    english = [each for each in read_corpus("dev") if each.language == "en" and not each.is_chat]
    messages = [mail.message for mail in chain(*(each.mails for each in english))]
    long = [[each] for each in messages if 80 <= len(each.content.split()) <= 120][:30]
    bulk = [each for each in messages[::5] if [each] not in long]
    contenders = desk_of(organisation), Peer(organisation)
    deciding = [lambda own, each=each: list(each.decide_all(own)) for each in contenders]
    yield Row("One mail of about a hundred words", *(median_milliseconds(each, long) for each in deciding), "ms", 2)
    yield Row("A mail, in bulk", *(milliseconds(each, bulk) / len(bulk) for each in deciding), "ms", 2)


def peak_of_deciding(folder, messages):
    with open_desk(folder) as desk:
        for each in messages:
            desk.decide(each)
            desk.correct(each, "none", team="service")
    return peak_megabytes()


def memory(organisation):
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
        with create_desk(folder) as desk:
            desk.learn([organisation.playbook])
        peak = process.submit(peak_of_deciding, folder, [each.message for each in organisation.mails[:20]]).result()
    return Row(f"Peak memory in {organisation.language}, against 1.5 GB", peak, 1500, "MB", target=1)


def run(_):
    organisations = read_corpus("test")
    settings = {"default": {}, "no fit check": {"fit": "none"}, "fast": {"encoder": "fast"}}
    contenders = {name: list(decided(organisations, **each)) for name, each in settings.items()}
    yield from accuracy(contenders)
    yield from calibration(contenders["default"])
    yield single_answer(organisations)
    english, other = (next(each for each in organisations if (each.language == "en") == is_) for is_ in (True, False))
    yield from speed(english)
    yield from map(memory, (english, other))
