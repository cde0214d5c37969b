"""The contract that every learner keeps, and what the default learner does beyond it."""

import random

import pytest
from flows import TOPICS, flow, text_about

from replydesk.baselines.factory import make_learner
from replydesk.baselines.options import METHODS, Options
from replydesk.learn.cache import Cache
from replydesk.learn.learner import KernelLearner
from replydesk.learn.protocol import Lesson
from replydesk.learn.vectors import VectorBank
from replydesk.records import NONE

EVERY_LABEL = {*TOPICS, "new", "other"}
DEFAULTS = ["lexical", "encoder"]
FERRY = Lesson("k", "Can I bring my dog on the ferry?", ("new",), "m")


def maker(request):
    encoder = request.getfixturevalue("english") if request.param == "encoder" else None

    def make(lessons, **options):
        if request.param in METHODS:
            learner = make_learner(request.param, Options(rounds=5), ["en"])
        else:
            learner = KernelLearner(encoder and VectorBank(encoder, Cache()), **options)
        learner.fit(lessons)
        return learner

    return make


@pytest.fixture(params=[*DEFAULTS, *METHODS])
def make(request):
    return maker(request)


@pytest.fixture(params=DEFAULTS)
def make_default(request):
    return maker(request)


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


def named_lessons(count, seed=0):
    """Each has its label's name in it, so that even a rule on one word can tell them apart."""
    return [each._replace(text=" ".join([*each.labels, each.text])) for each in lessons(count, seed)]


def first_label(learner, text):
    ((candidate,),) = learner.rank([text], EVERY_LABEL, 1)
    return candidate.id


# The contract


def test_it_learns_labels_well_enough_to_use_the_scores(make):
    learner, tests = make(named_lessons(150)), named_lessons(100, seed=1)
    rankings = learner.rank([each.text for each in tests], {*TOPICS, NONE}, 2)
    right = [
        first.id == (*each.labels, NONE)[0] and first.score > 0.3 and second.score <= 0.5
        for (first, second), each in zip(rankings, tests, strict=True)
    ]
    assert sum(right) > 90


def test_it_ranks_only_the_best_of_what_is_on_offer(make):
    learner = make(named_lessons(40))
    (ranking,) = learner.rank(["card chip"], {"card", "refund", "login", "unheard-of"}, 2)
    assert len(ranking) == 2
    assert ranking[0].id == "card" and ranking[0].score >= ranking[1].score
    assert set(scores(learner, "card chip")) == set(TOPICS)
    assert list(learner.rank(["card", "chip"], set(), 2)) == [[], []]
    assert list(learner.rank([], EVERY_LABEL, 2)) == []


def test_it_cites_a_lesson_with_the_very_same_words(make):
    ((candidate,),) = make([*named_lessons(20), FERRY]).rank([FERRY.text.lower()], {"new"}, 1)
    assert candidate.evidence[0].id == FERRY.message_id
    assert candidate.evidence[0].similarity > 0.99


def test_it_starts_from_nothing(make):
    learner = make([])
    assert scores(learner, "anything") == {}
    learner.learn(Lesson("k", "my parcel is late", ("new",), "m"))
    assert scores(learner, "my parcel is late")["new"] > 0.5


def test_one_lesson_for_each_label_is_enough_to_know_it_again(make):
    learner = make([Lesson(label, words, (label,), label) for label, words in TOPICS.items()])
    assert [first_label(learner, words) for words in TOPICS.values()] == list(TOPICS)


def test_it_takes_lessons_that_cannot_be_told_apart(make):
    for text in ("", "the same words"):
        learner = make([Lesson(label, text, (label,), label) for label in ("card", "refund")])
        assert scores(learner, text).keys() == {"card", "refund"}
        assert all(0 <= score <= 1 for score in scores(learner, text).values())


def test_both_labels_of_a_lesson_are_learned(make):
    known = [each._replace(labels=("card", "new")) if each.labels == ("card",) else each for each in named_lessons(100)]
    assert set(list(scores(make(known), TOPICS["card"]))[:2]) == {"card", "new"}


def test_a_new_label_counts_from_the_next_ranking(make):
    learner = make(named_lessons(40))
    assert "new" not in scores(learner, FERRY.text)
    learner.learn(FERRY)
    assert first_label(learner, FERRY.text) == "new"
    assert first_label(learner, TOPICS["card"]) == "card"


def test_a_label_goes_with_its_last_lesson(make):
    learner = make([*named_lessons(40), FERRY])
    assert first_label(learner, FERRY.text) == "new"
    learner.learn(FERRY._replace(labels=("other",)))
    assert first_label(learner, FERRY.text) == "other"
    assert "new" not in scores(learner, FERRY.text)
    learner.forget(FERRY.key)
    learner.forget("never taught")
    assert scores(learner, FERRY.text).keys() == TOPICS.keys()


def test_a_fit_leaves_no_trace_of_what_came_before(make):
    known = named_lessons(60)
    used = make([FERRY, *named_lessons(20, seed=4)])
    scores(used, FERRY.text)
    used.fit(known)
    assert scores(used, "dog ferry card") == pytest.approx(scores(make(known), "dog ferry card"), abs=1e-4)


def test_ranking_changes_nothing(make):
    asked, left_alone = make(named_lessons(40)), make(named_lessons(40))
    scores(asked, "a zebra took my card")
    for learner in (asked, left_alone):
        learner.learn(FERRY)
    assert scores(asked, "zebra card ferry") == scores(left_alone, "zebra card ferry")


def test_a_text_is_scored_alike_alone_and_among_others(make):
    learner, texts = make(lessons(100)), [each.text for each in lessons(70, seed=2)]
    for text, ranking in zip(texts, learner.rank(texts, EVERY_LABEL, 5), strict=True):
        assert {each.id: each.score for each in ranking} == pytest.approx(scores(learner, text), abs=1e-4)


@pytest.mark.parametrize("text", ["", "?!", "\u200b", "字" * 5000, "a " * 50_000], ids=range(5))
def test_odd_texts_get_proper_scores(make, text):
    learner = make([*lessons(30), Lesson("odd", text or "…", ("other",), "odd")])
    assert all(0 <= score <= 1 for score in scores(learner, text).values())


def test_it_carries_on_from_a_dump_unless_that_is_empty(make):
    known, later = lessons(100), lessons(20, seed=3)
    original, copy = make(known), make([])
    for lesson in later[:10]:
        original.learn(lesson)
    if arrays := {name: array.copy() for name, array in original.dump().items()}:
        copy.load(arrays, {each.key: each for each in known + later})
    else:
        copy.fit(known)
        for lesson in later[:10]:
            copy.learn(lesson)
    for lesson in later[10:]:
        original.learn(lesson)
        copy.learn(lesson)
    assert scores(copy, "card refund") == pytest.approx(scores(original, "card refund"), abs=1e-5)


# The default learner


def test_it_learns_labels_and_none(make_default):
    assert accuracy(make_default(lessons(150))) > 0.97


def test_one_example_for_each_label_is_enough(make_default):
    learner = make_default([Lesson(label, words, (label,), label) for label, words in TOPICS.items()])
    assert scores(learner, "my password is locked")["login"] > 0.5


@pytest.mark.parametrize("labels", [["card"], ["card", "refund"]])
def test_a_desk_with_few_labels_and_no_none_still_doubts_other_matters(make_default, labels):
    learner = make_default([each for each in lessons(150) if set(each.labels) & set(labels)])
    assert max(scores(learner, "Do elephants sleep standing up?").values()) < 0.5


def test_a_text_can_have_several_labels(make_default):
    rng = random.Random(0)

    def about(labels):
        return " ".join(text_about(label, rng) for label in labels)

    pairs = [tuple(sorted(rng.sample(list(TOPICS), rng.choice([1, 2])))) for _ in range(200)]
    learner = make_default([Lesson(str(n), about(labels), labels, str(n)) for n, labels in enumerate(pairs)])
    assert {label for label, score in scores(learner, about(["card", "login"])).items() if score > 0.5} == {
        "card",
        "login",
    }


def test_a_lesson_counts_at_once_and_spoils_nothing_else(make_default):
    learner = make_default(lessons(150))
    learner.learn(FERRY)
    assert next(iter(scores(learner, "Is a dog allowed on the ferry?"))) == "new"
    assert accuracy(learner) > 0.97


def test_a_lesson_taught_anew_replaces_the_old_one(make_default):
    known = lessons(150)
    lesson = next(each for each in known if each.labels == ("card",))
    learner = make_default(known)
    learner.learn(lesson._replace(labels=("refund",)))
    (ranking,) = learner.rank([lesson.text], EVERY_LABEL, 2)
    assert [each.id for each in ranking] == ["refund", "card"]
    assert ranking[1].score < 0.5
    assert lesson.message_id not in [getattr(each, "id", None) for each in ranking[1].evidence]


def test_many_contradictory_lessons_do_not_unsettle_it(make_default):
    learner, rng = make_default(lessons(200)), random.Random(0)
    for lesson in lessons(200, seed=5):
        learner.learn(lesson._replace(labels=("other",)) if rng.random() < 0.05 else lesson)
    assert accuracy(learner) > 0.9


def test_past_its_capacity_it_keeps_rare_labels_and_the_newest_lessons(make_default):
    rare = Lesson("rare", "Can I bring my dog on the ferry?", ("new",), "rare")
    newest = Lesson("newest", "Zebras and giraffes graze here", ("card",), "newest")
    learner = make_default([rare, *lessons(600), newest], capacity=150)
    assert len(learner.dump()["keys"]) == 150
    assert scores(learner, rare.text)["new"] > 0.5
    assert scores(learner, newest.text)["card"] > 0.5
    assert accuracy(learner) > 0.95


def test_scores_are_probabilities(make_default):
    def noisy(count, seed):
        rng = random.Random(seed)
        answerable = [each for each in lessons(count, seed) if each.labels]
        return [
            each._replace(labels=(rng.choice(list(TOPICS)),)) if rng.random() < 0.4 else each for each in answerable
        ]

    learner, tests = make_default(noisy(500, 0)), noisy(500, 1)
    best = [ranking[0] for ranking in learner.rank([each.text for each in tests], EVERY_LABEL, 1)]
    share_right = sum((candidate.id,) == each.labels for candidate, each in zip(best, tests, strict=True)) / len(tests)
    assert sum(candidate.score for candidate in best) / len(best) == pytest.approx(share_right, abs=0.07)
