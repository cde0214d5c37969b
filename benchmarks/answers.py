"""Banking77: a stored desk with the fast encoder, against sentence-transformers MiniLM with logistic regression."""

import subprocess
import sys
import tempfile
from functools import partial

from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Row, median_milliseconds, milliseconds, take_turns
from replydesk import Answer, Playbook, Reader, Settings, Variant, create_desk
from replydesk.learn.models import FAST_ENGLISH
from replydesk.screen.models import BASE_MODEL, BASE_REVISION

FAST = Settings(encoder="fast")
PEER_START = f"from sentence_transformers import SentenceTransformer as S; S({FAST_ENGLISH!r}).encode(['My card?'])"


class Peer:
    def __init__(self):
        self.encoder = SentenceTransformer(FAST_ENGLISH, device="cpu")

    def learn(self, examples):
        self.vectors = self.encoder.encode([each.message.text for each in examples])
        self.labels = [each.answers[0] for each in examples]
        self.refit()

    def refit(self):
        """On vectors that it has kept, which is the cheapest that a correction can be for it."""
        self.model = LogisticRegression(C=20, max_iter=1000).fit(self.vectors, self.labels)

    def decide(self, texts):
        return self.model.predict_proba(self.encoder.encode(texts))


def sendable_answers(examples):
    """With texts, so that a decision composes its reply and passes through every guard."""
    questions = {each.answers[0]: each.answers[0].replace("_", " ") for each in examples}
    variants = {id_: {"en": Variant(questions=[text], text=f"About {text}.")} for id_, text in questions.items()}
    return Playbook(answers={id_: Answer(sending="earned", variants=each) for id_, each in variants.items()})


def deciding(name, ours, theirs, texts, targets=(0, 0)):
    contenders, singles = (lambda own: list(ours(own)), theirs), [[text] for text in texts[:: len(texts) // 600]]
    bulk = take_turns(*(partial(milliseconds, each, texts) for each in contenders))
    yield Row(f"A decision in bulk, {name}", *(each / len(texts) for each in bulk), "ms", targets[0])
    single = take_turns(*(partial(median_milliseconds, each, singles) for each in contenders))
    yield Row(f"One message, {name}", *single, "ms", targets[1])


def run(data):
    train, test = (list(Reader().examples(data / f"answers/banking77/{name}.csv")) for name in ("train", "test"))
    texts, peer = [each.message.text for each in test], Peer()
    with tempfile.TemporaryDirectory() as folder, create_desk(folder, settings=FAST) as desk:
        learning = milliseconds(desk.learn, [sendable_answers(train), *train]), milliseconds(peer.learn, train)
        yield Row(f"Learning {len(train):,} examples", *learning, "ms")

        screen = SentenceTransformer(BASE_MODEL, revision=BASE_REVISION, device="cpu")
        yield from deciding("without the screen", partial(desk.decide_all, screened=False), peer.decide, texts, (2, 3))
        # More texts than a desk remembers the scores of. The peer runs the screen's base model as well.
        yield from deciding("whole", desk.decide_all, lambda own: (peer.decide(own), screen.encode(own)), texts[::5])

        def start(*arguments):
            return milliseconds(lambda: subprocess.run([sys.executable, *arguments], capture_output=True, check=True))

        cold = start("-m", "replydesk", "answer", folder, "--text", texts[0]), start("-c", PEER_START)
        yield Row("One message from a cold start", *cold, "ms")

        def correct(example):
            desk.correct(example.message, *example.answers)
            desk.prepare()

        correction = median_milliseconds(correct, test[::10])
        yield Row("A correction, stored and learned, against a refit", correction, milliseconds(peer.refit), "ms", 100)
