"""Made-up flows, in which each answer has words of its own amid shared filler."""

import random

from replydesk import Answer, Example, Playbook, Variant, read_text

TOPICS = {
    "card": "card plastic chip contactless wallet",
    "refund": "refund money return repay credit",
    "login": "login password account locked code",
    "delivery": "parcel delivery courier tracking package",
}
FILLER = """please could you tell me about the this that when where what how have been with from today yesterday again
still really thanks hello need want know help would like because after before week month morning evening friend family
work home office phone letter question problem trouble maybe always never often quickly soon later"""


def text_about(topic, rng):
    own = rng.sample(TOPICS[topic].split(), 3) if topic else []
    mixed = own + rng.sample(FILLER.split(), 7)
    rng.shuffle(mixed)
    return " ".join(mixed)


def flow(length, seed=0):
    rng = random.Random(seed)
    topics = [rng.choice([*TOPICS, None]) for _ in range(length)]
    return [Example(read_text(text_about(topic, rng)), (topic,) if topic else ()) for topic in topics]


def playbook():
    variants = {id_: Variant(questions=[words], text=f"All about your {id_}.") for id_, words in TOPICS.items()}
    return Playbook(answers={id_: Answer(sending="earned", variants={"en": each}) for id_, each in variants.items()})


def earn(desk, length=400):
    """Play people who give every verdict that is asked for, until the desk sends."""
    desk.learn([playbook(), *flow(100, seed=99)])
    for example in flow(length):
        decision = desk.receive(example.message)
        if decision.audit:
            desk.give_verdict(example.message, right=tuple(decision.answers) == example.answers)
    assert desk.standing().threshold is not None
    return desk
