"""The contract that every learner keeps, and the default learner's own limits."""

import random

import pytest
from flows import TOPICS, flow, text_about

from replydesk.learn.cache import Cache
from replydesk.learn.learner import KernelLearner
from replydesk.learn.protocol import Lesson
from replydesk.learn.vectors import VectorBank

EVERY_LABEL = {*TOPICS, "new", "other"}


@pytest.fixture(params=["lexical", "encoder"])
def make(request):
    encoder = request.getfixturevalue("english") if request.param == "encoder" else None

    def make(lessons, **options):
        learner = KernelLearner(encoder and VectorBank(encoder, Cache()), **options)
        learner.fit(lessons)
        return learner

    return make


def lessons(count, seed=0):
    return [Lesson(each.message.key, each.message.text, each.answers, each.message.id) for each in flow(count, seed)]


def scores(learner, text):
    (ranking,) = learner.rank([text], EVERY_LABEL, 5)
    return {candidate.id: candidate.score for candidate in ranking}


def accuracy(learner):
    tests = lessons(200, seed=1)
    rankings = learner.rank([each.text for each in tests], EVERY_LABEL, 1)
    chosen = [tuple(each.id for each in ranking if each.score > 0.5) for ranking in rankings]
    return sum(labels == each.labels for labels, each in zip(chosen, tests, strict=True)) / len(tests)


def test_it_learns_labels_and_none(make):
    assert accuracy(make(lessons(150))) > 0.97


def test_it_starts_from_nothing(make):
    learner = make([])
    assert scores(learner, "anything") == {}
    learner.learn(Lesson("k", "my parcel is late", ("new",), "m"))
    assert scores(learner, "my parcel is late")["new"] > 0.5


def test_one_example_for_each_label_is_enough(make):
    learner = make([Lesson(label, words, (label,), label) for label, words in TOPICS.items()])
    assert scores(learner, "my password is locked")["login"] > 0.5


@pytest.mark.parametrize("labels", [["card"], ["card", "refund"]])
def test_a_desk_with_few_labels_and_no_none_still_doubts_other_matters(make, labels):
    learner = make([each for each in lessons(150) if set(each.labels) & set(labels)])
    assert max(scores(learner, "Do elephants sleep standing up?").values()) < 0.5


def test_a_text_can_have_several_labels(make):
    rng = random.Random(0)

    def about(labels):
        return " ".join(text_about(label, rng) for label in labels)

    pairs = [tuple(sorted(rng.sample(list(TOPICS), rng.choice([1, 2])))) for _ in range(200)]
    learner = make([Lesson(str(n), about(labels), labels, str(n)) for n, labels in enumerate(pairs)])
    assert {label for label, score in scores(learner, about(["card", "login"])).items() if score > 0.5} == {
        "card",
        "login",
    }


def test_a_lesson_counts_at_once_and_spoils_nothing_else(make):
    learner = make(lessons(150))
    learner.learn(Lesson("k", "Can I bring my dog on the ferry?", ("new",), "m"))
    assert next(iter(scores(learner, "Is a dog allowed on the ferry?"))) == "new"
    assert accuracy(learner) > 0.97


def test_a_lesson_taught_anew_replaces_the_old_one(make):
    known = lessons(150)
    lesson = next(each for each in known if each.labels == ("card",))
    learner = make(known)
    learner.learn(lesson._replace(labels=("refund",)))
    (ranking,) = learner.rank([lesson.text], EVERY_LABEL, 2)
    assert [each.id for each in ranking] == ["refund", "card"]
    assert ranking[1].score < 0.5
    assert lesson.message_id not in [getattr(each, "id", None) for each in ranking[1].evidence]


def test_many_contradictory_lessons_do_not_unsettle_it(make):
    learner, rng = make(lessons(200)), random.Random(0)
    for lesson in lessons(200, seed=5):
        learner.learn(lesson._replace(labels=("other",)) if rng.random() < 0.05 else lesson)
    assert accuracy(learner) > 0.9


def test_a_text_is_scored_alike_alone_and_among_others(make):
    learner, texts = make(lessons(100)), [each.text for each in lessons(70, seed=2)]
    for text, ranking in zip(texts, learner.rank(texts, EVERY_LABEL, 5), strict=True):
        assert {each.id: each.score for each in ranking} == pytest.approx(scores(learner, text), abs=1e-4)


def test_it_carries_on_from_a_dump(make):
    known, later = lessons(100), lessons(20, seed=3)
    original, copy = make(known), make([])
    for lesson in later[:10]:
        original.learn(lesson)
    copy.load(
        {name: array.copy() for name, array in original.dump().items()}, {each.key: each for each in known + later}
    )
    for lesson in later[10:]:
        original.learn(lesson)
        copy.learn(lesson)
    assert scores(copy, "card refund") == pytest.approx(scores(original, "card refund"), abs=1e-5)


def test_past_its_capacity_it_keeps_rare_labels_and_the_newest_lessons(make):
    rare = Lesson("rare", "Can I bring my dog on the ferry?", ("new",), "rare")
    newest = Lesson("newest", "Zebras and giraffes graze here", ("card",), "newest")
    learner = make([rare, *lessons(600), newest], capacity=150)
    assert len(learner.dump()["keys"]) == 150
    assert scores(learner, rare.text)["new"] > 0.5
    assert scores(learner, newest.text)["card"] > 0.5
    assert accuracy(learner) > 0.95


def test_scores_are_probabilities(make):
    def noisy(count, seed):
        rng = random.Random(seed)
        answerable = [each for each in lessons(count, seed) if each.labels]
        return [
            each._replace(labels=(rng.choice(list(TOPICS)),)) if rng.random() < 0.4 else each for each in answerable
        ]

    learner, tests = make(noisy(500, 0)), noisy(500, 1)
    best = [ranking[0] for ranking in learner.rank([each.text for each in tests], EVERY_LABEL, 1)]
    share_right = sum((candidate.id,) == each.labels for candidate, each in zip(best, tests, strict=True)) / len(tests)
    assert sum(candidate.score for candidate in best) / len(best) == pytest.approx(share_right, abs=0.07)


@pytest.mark.parametrize("text", ["", "?!", "\u200b", "字" * 5000, "a " * 50_000], ids=range(5))
def test_odd_texts_get_proper_scores(make, text):
    learner = make([*lessons(30), Lesson("odd", text or "…", ("other",), "odd")])
    assert all(0 <= score <= 1 for score in scores(learner, text).values())
