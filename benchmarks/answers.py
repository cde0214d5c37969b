"""Banking77: a stored desk against sentence-transformers MiniLM with scikit-learn's logistic regression."""

import subprocess
import sys
import tempfile

from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Row, median_milliseconds, milliseconds, take_turns
from replydesk import Answer, Playbook, Reader, Variant, create_desk
from replydesk.learn.encoder import ENGLISH

PEER_START = f"from sentence_transformers import SentenceTransformer as S; S({ENGLISH!r}).encode(['Where is my card?'])"


class Peer:
    def __init__(self):
        self.encoder = SentenceTransformer(ENGLISH, device="cpu")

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


def run(data):
    train, test = (list(Reader().examples(data / f"answers/banking77/{name}.csv")) for name in ("train", "test"))
    texts, peer = [each.message.text for each in test], Peer()
    with tempfile.TemporaryDirectory() as folder, create_desk(folder) as desk:
        learning = milliseconds(desk.learn, [sendable_answers(train), *train]), milliseconds(peer.learn, train)
        yield Row(f"Learning {len(train):,} examples", *learning, "ms")

        bulk = take_turns(
            lambda: milliseconds(lambda: list(desk.decide_all(texts))) / len(texts),
            lambda: milliseconds(peer.decide, texts) / len(texts),
        )
        yield Row("A decision in bulk", *bulk, "ms", target=2)

        single = take_turns(
            lambda: median_milliseconds(desk.decide, texts[::10]),
            lambda: median_milliseconds(lambda text: peer.decide([text]), texts[::10]),
        )
        yield Row("One message", *single, "ms", target=3)

        def start(*arguments):
            return milliseconds(lambda: subprocess.run([sys.executable, *arguments], capture_output=True, check=True))

        cold = start("-m", "replydesk", "answer", folder, "--text", texts[0]), start("-c", PEER_START)
        yield Row("One message from a cold start", *cold, "ms")

        def correct(example):
            desk.correct(example.message, *example.answers)
            desk.prepare()

        correction = median_milliseconds(correct, test[::10])
        yield Row("A correction, stored and learned, against a refit", correction, milliseconds(peer.refit), "ms", 100)
