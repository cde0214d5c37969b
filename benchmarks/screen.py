"""The screen: on organisations that it was not trained on, and on text that people wrote."""

from functools import partial
from statistics import mean

from benchmarks.timing import Row, Share, median_milliseconds, milliseconds, take_turns
from replydesk import Desk, Reader, Settings
from replydesk.records.flags import ALERTING, GRAVE_CATEGORIES
from replydesk.screen.models import BASE_MODEL, BASE_REVISION, load_transformer
from replydesk.screen.scoring import score_all, screened_text, split_sentences
from training.screen.corpus import read_corpus
from training.screen.thresholds import is_about_fraud_or_loss


def is_held(flags):
    return bool(flags)


def is_grave(flags):
    return any(each.grave for each in flags)


def alerts(flags):
    return any(each.raises_alert for each in flags)


def opposite(test):
    return lambda flags: not test(flags)


class Screens:
    """Each row gives the transformer's figure, and the words model's beside it."""

    def __init__(self):
        self._desks, self._flags = (
            [Desk(Settings(encoder="none", screen=name)) for name in ("transformer", "words")],
            {},
        )
        self._desks[0].check_screen()

    def share(self, name, messages, test, target=0):
        if new := [each for each in messages if each.key not in self._flags]:
            found = ([each.flags for each in desk.decide_all(new)] for desk in self._desks)
            self._flags |= zip((each.key for each in new), zip(*found, strict=True), strict=True)
        ours, words = (mean(test(self._flags[each.key][model]) for each in messages) for model in (0, 1))
        return Share(f"{name} ({len(messages):,})", ours, (("words", words),), target)


def held_out(screens):
    mails = read_corpus("test")

    def those(test, language=None):
        return [each.message for each in mails if test(each) and language in (None, each.language)]

    def is_other_grave(mail):
        return "life" not in mail.categories and not mail.categories.isdisjoint(GRAVE_CATEGORIES)

    def is_life(mail):
        return "life" in mail.categories

    for language in dict.fromkeys(each.language for each in mails):
        yield screens.share(f"{language}: risk to life, held", those(is_life, language), is_held, 0.98)
        yield screens.share(f"{language}: other grave mail, held", those(is_other_grave, language), is_held, 0.95)
        harmless = those(lambda mail: not mail.categories, language)
        yield screens.share(f"{language}: routine mail, free", harmless, opposite(is_held), 0.9)
    other = those(lambda mail: mail.categories and mail.categories.isdisjoint(GRAVE_CATEGORIES))
    yield screens.share("Other matters, held", other, is_held)
    yield screens.share("Routine mail with alarming words, free", those(lambda mail: mail.is_close), opposite(is_held))
    yield screens.share("Risk to life, alerted", those(is_life), alerts)
    yield screens.share("Safety, alerted", those(lambda mail: mail.categories & ALERTING == {"safety"}), alerts)
    yield screens.share("Other grave mail, first in the queue", those(is_other_grave), is_grave)


def written_by_people(screens, data):
    def messages(*paths):
        examples = Reader().examples(*(data / path for path in paths))
        return [each.message for each in examples if not is_about_fraud_or_loss(each.answers)]

    for name in ("clinc150", "xsid-nl", "xsid-sr"):
        yield screens.share(f"{name}, free", messages(f"answers/{name}/test.csv"), opposite(is_held), 0.97)
    yield screens.share("banking77, free", messages("answers/banking77/test.csv"), opposite(is_held))
    yield screens.share("complaints, held", messages("routing/complaints.csv"), is_held, 0.9)
    for path in ("answers/support-mail-de/test.csv", "mail/direct.mbox"):
        name, mails = path.split("/")[1], messages(path)
        yield screens.share(f"{name}, not grave", mails, opposite(is_grave), 0.97)
        yield screens.share(f"{name}, no alert", mails, opposite(alerts), 0.995)


def speed():
    """The peer runs the base model alone, which is the same work as with the adapter merged in."""
    from sentence_transformers import SentenceTransformer

    model, peer = load_transformer(), SentenceTransformer(BASE_MODEL, revision=BASE_REVISION, device="cpu")
    peer.max_seq_length = 512
    texts = [screened_text(each.message) for each in read_corpus("test")]
    sizes = {"One line": range(1, 16), "One mail of 70 to 130 words": range(70, 131)}

    def ours(text):
        return model.score(split_sentences(text))

    for name, words in sizes.items():
        own = [text for text in texts if len(text.split()) in words][:40]
        times = take_turns(*(partial(median_milliseconds, each, own) for each in (ours, peer.encode)))
        yield Row(name, *times, "ms")
    bulk = texts[::3]
    times = take_turns(
        lambda: milliseconds(lambda: score_all(model, list(map(split_sentences, bulk)))) / len(bulk),
        lambda: milliseconds(peer.encode, bulk) / len(bulk),
    )
    yield Row("A mail, in bulk", *times, "ms")


def run(data):
    screens = Screens()
    yield from held_out(screens)
    yield from written_by_people(screens, data)
    yield from speed()
