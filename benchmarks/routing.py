"""Routing, predict then learn: accuracy, and a desk without an encoder against River's naive Bayes."""

from functools import partial
from statistics import fmean

from river import feature_extraction, naive_bayes

from benchmarks.timing import Row, Share, milliseconds, take_turns
from replydesk import Desk, Example, Reader, Settings
from replydesk.learn.cache import Cache
from replydesk.route.switchboard import Switchboard

TARGETS = {
    "complaints": 0.73,
    "enron-beck-s": 0.69,
    "enron-farmer-d": 0.82,
    "enron-lokay-m": 0.86,
    "enron-sanders-r": 0.82,
}


def desk_guesses(flow, encoder="none"):
    desk = Desk(Settings(encoder=encoder))
    for example in flow:
        yield desk.decide(example.message).team
        desk.teach(Example(example.message, team=example.team))


def switchboard_guesses(flow):
    switchboard = Switchboard(Cache())
    for example in flow:
        yield switchboard.rank([example.message], "none", ["en"], 1)
        switchboard.teach(example.message, example.team)


def river_guesses(flow):
    model = feature_extraction.BagOfWords() | naive_bayes.MultinomialNB()
    for example in flow:
        text = f"{example.message.subject}\n{example.message.body}"
        yield model.predict_one(text)
        model.learn_one(text, example.team)


def accuracy(guesses, flow):
    return fmean(guess == example.team for guess, example in zip(guesses, flow, strict=True))


def time_per_mail(guess, flow):
    return milliseconds(list, guess(flow)) / len(flow)


def run(data):
    for name, target in TARGETS.items():
        flow = list(Reader().examples(data / "routing" / f"{name}.csv"))
        others = ("no encoder", accuracy(desk_guesses(flow), flow)), ("River", accuracy(river_guesses(flow), flow))
        yield Share(f"{name}: accuracy", accuracy(desk_guesses(flow, "auto"), flow), others, target)
        if name.startswith("enron"):
            contenders = desk_guesses, switchboard_guesses, river_guesses
            desk, switchboard, river = take_turns(*(partial(time_per_mail, guess, flow) for guess in contenders))
            yield Row(f"{name}: decide and teach", desk, river, "ms", target=2)
            yield Row(f"{name}: of which routing", switchboard, river, "ms")
