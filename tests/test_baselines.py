"""What is particular to the papers' methods. The contract that they keep is in test_learner.py."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from flows import TOPICS, text_about
from pydantic import ValidationError
from scipy.sparse import csr_matrix
from sklearn.feature_selection import mutual_info_classif

from replydesk import DeskError
from replydesk.baselines.bag import Bag, information_gain
from replydesk.baselines.factory import make_learner
from replydesk.baselines.options import GRIDS, METHODS, Options
from replydesk.baselines.paragraphs.pretraining import pretrain, starting_vectors
from replydesk.baselines.paragraphs.scw import SoftConfidenceWeighted
from replydesk.baselines.terms import terms
from replydesk.learn.protocol import Lesson

PARAGRAPHS = "paragraph-vectors"
GERMAN = "Ich habe meine Karte verloren und brauche eine neue"
ENGLISH = "I have lost my wallet and would like a new one"


def fitted(method, pairs, languages=("en",), seed=0, **options):
    learner = make_learner(method, Options(**options), languages, seed)
    learner.fit([Lesson(str(n), text, tuple(labels.split())) for n, (text, labels) in enumerate(pairs)])
    return learner


def scores(learner, text, among=(*TOPICS, "a", "b")):
    (ranking,) = learner.rank([text], among, 9)
    return {candidate.id: candidate.score for candidate in ranking}


def first_label(learner, text):
    return next(iter(scores(learner, text)))


def topical(count, seed=0):
    rng = random.Random(seed)
    return [(text_about(topic, rng), topic) for topic in rng.choices(list(TOPICS), k=count)]


def bag(texts, labels, method="svm", **options):
    targets = np.array([[label == each for each in sorted(set(labels))] for label in labels])
    return Bag([text.split() for text in texts], targets, Options(**options).for_method(method))


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, cwd=Path(__file__).parent, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


# Options


def test_what_is_left_out_is_the_papers_choice():
    bayes = Options(stop_words=False).for_method("naive-bayes")
    assert (bayes.stop_words, bayes.bigrams, bayes.most_features) == (False, True, 2500)
    assert Options().for_method("ripple-down").weights == "binary"


@pytest.mark.parametrize("wrong", [{"k": 0}, {"eta": 1}, {"C": float("inf")}, {"weights": "bm25"}, {"kernel": "rbf"}])
def test_senseless_options_are_refused(wrong):
    with pytest.raises(ValidationError):
        Options(**wrong)


def test_an_unknown_method_is_refused():
    with pytest.raises(DeskError, match="choose one of svm, naive-bayes"):
        make_learner("forest", Options(), ["en"])


@pytest.mark.parametrize("method", METHODS)
def test_every_option_of_a_grid_changes_the_scores(method):
    rng = random.Random(0)
    noisy = [(text, rng.choice(list(TOPICS)) if rng.random() < 0.2 else topic) for text, topic in topical(45)]
    texts = [text for text, _ in topical(10, seed=1)]
    for name, values in GRIDS[method].items():
        low, high = (fitted(method, noisy, **{name: value}).rank(texts, TOPICS, 4) for value in (values[0], values[-1]))
        assert list(low) != list(high), name


def test_every_option_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/baselines.md").read_text(encoding="utf-8")
    assert [name for name in (*METHODS, *Options.model_fields) if f"`{name}`" not in manual] == []


# Terms and weights


@pytest.mark.parametrize(
    ("language", "text", "options", "expected"),
    [
        ("en", "The mice are running", {}, "the, mice, are, running"),
        ("en", "The mice are running", {"stop_words": True}, "mice, running"),
        ("en", "mice universities", {"stemming": "lemma"}, "mouse, university"),
        ("en", "mice universities", {"stemming": "rules"}, "mice, universiti"),
        ("nl", "afwachting", {"stemming": "rules"}, "afwacht"),
        ("hr", "verziju", {"stemming": "rules"}, "verzij"),
        ("en", "my pasword", {"spelling": True}, "my, password"),
        ("sv", "bostadsbidraget", {"compounds": True}, "bostad, bidraget"),
        ("sv", "bostadsbidraget", {"compounds": True, "stemming": "lemma"}, "bostad, bidrag"),
        ("en", "lost the card", {"bigrams": True, "stop_words": True}, "lost, card, lost card"),
        (None, "The mice", {"stemming": "lemma", "stop_words": True, "spelling": True}, "the, mice"),
    ],
)
def test_terms(language, text, options, expected):
    assert terms(text, language, Options(**options).for_method("svm")) == expected.split(", ")


def test_each_text_is_read_in_its_own_language():
    pairs = [("Wo ist denn mein Buch geblieben?", "a"), ("Where has my parcel gone?", "b"), (ENGLISH, "b")]
    learner = fitted("knn", pairs, ("en", "de"), stemming="lemma")
    assert scores(learner, "Bücher fehlen leider überall")["a"] == 1


# The IDF of "x" is 1 and that of "y" 1 + ln(3/2) = 1.405, so TF-IDF is (2, 1.405) at unit length.
@pytest.mark.parametrize(("weights", "row"), [("binary", [1, 1]), ("tf", [2, 1]), ("tf-idf", [0.818, 0.575])])
def test_weights(weights, row):
    rows = bag(["x x y", "x"], "ab", weights=weights).rows([["x", "y", "x", "unseen"]])
    assert rows.toarray()[0] == pytest.approx(row, abs=0.001)


def test_pruning_keeps_frequent_terms_and_selection_telling_ones():
    texts = ["hello card once", "hello card", "hello refund", "hello refund"]
    assert bag(texts, "aabb", least_count=2).terms == ["card", "hello", "refund"]
    assert bag(texts, "aabb", most_features=2).terms == ["card", "refund"]


def test_naive_bayes_prunes_harder_the_more_text_there_is():
    assert bag(["rare", "common " * 100], "ab", "naive-bayes").terms == ["common", "rare"]
    assert bag(["rare", "common " * 100_000], "ab", "naive-bayes").terms == ["common"]


def test_information_gain_is_scikit_learns_mutual_information():
    rng = np.random.default_rng(0)
    counts, labels = rng.poisson(0.5, (50, 8)), rng.integers(3, size=50)
    expected = mutual_info_classif(counts > 0, labels, discrete_features=True)
    assert information_gain(csr_matrix(counts), np.eye(3, dtype=bool)[labels]) == pytest.approx(expected, abs=1e-6)


# The methods


@pytest.mark.parametrize("method", METHODS)
def test_labels_compete_where_lessons_have_one_each(method):
    assert sum(scores(fitted(method, topical(60)), f"{TOPICS['card']} {TOPICS['login']}").values()) <= 1.00001


@pytest.mark.parametrize("method", [method for method in METHODS if method != PARAGRAPHS])
def test_labels_stop_competing_where_lessons_often_have_several(method):
    rng = random.Random(0)
    labels = [" ".join(rng.sample(list(TOPICS), rng.choice([1, 2]))) for _ in range(100)]
    learner = fitted(method, [(f"{each} today", each) for each in labels])
    assert {label for label, score in scores(learner, "card login").items() if score > 0.5} == {"card", "login"}


@pytest.mark.parametrize("method", ["svm", PARAGRAPHS])
def test_margins_become_probabilities(method):
    def noisy(seed):
        rng = random.Random(-seed - 7)
        return [(text, rng.choice(list(TOPICS)) if rng.random() < 0.4 else topic) for text, topic in topical(400, seed)]

    texts, labels = zip(*noisy(1), strict=True)
    best = [ranking[0] for ranking in fitted(method, noisy(0)).rank(texts, TOPICS, 1)]
    share_right = np.mean([candidate.id == label for candidate, label in zip(best, labels, strict=True)])
    assert np.mean([candidate.score for candidate in best]) == pytest.approx(share_right, abs=0.1)


def test_naive_bayes_multiplies_smoothed_shares():
    # "card" is (2 + 1) / (2 + 2) of a's terms and (0 + 1) / (1 + 2) of b's: 3/4 against 1/3 is 9/13.
    learner = fitted("naive-bayes", [("card card", "a"), ("refund", "b")], bigrams=False)
    assert scores(learner, "card")["a"] == pytest.approx(9 / 13, abs=1e-5)


def test_k_neighbours_vote():
    pairs = [("card lost", "a"), *[("card lost today", "b")] * 2]
    assert [first_label(fitted("knn", pairs, k=k), "card lost") for k in (1, 3)] == ["a", "b"]
    assert max(scores(fitted("knn", pairs), "elephants").values()) == 0


def test_boosting_hears_more_words_than_a_stump():
    pairs = [("card", "a")] * 12 + [("chip", "a")] * 6 + [("hello", "b"), ("thanks", "b"), ("morning", "b")] * 6
    assert first_label(fitted("stump", pairs), "chip") == "b"
    assert first_label(fitted("adaboost", pairs, rounds=1), "chip") == "b"
    assert first_label(fitted("adaboost", pairs), "chip") == "a"


def test_ripple_down_rules_find_the_exception_to_an_exception():
    cases = {"hello": ("b", 200), "card": ("a", 60), "card gift": ("b", 20), "card gift stolen": ("a", 6)}
    pairs = [(text, label) for text, (label, count) in cases.items() for _ in range(count)]
    learner = fitted("ripple-down", [*pairs, *[("gift stolen", "b")] * 20])
    assert [first_label(learner, text) for text in cases] == ["b", "a", "b", "a"]


# Soft confidence-weighted learning

ETA_FOR_PHI_1 = 0.8413447460685429
FIRST, SECOND = np.array([True, False, False]), np.array([False, True, False])


def test_scw_follows_its_update_rule():
    # With φ = 1: ψ = 1 + φ²/2 = 3/2 and ζ = 1 + φ² = 2. All means start at 0, and all variances at 1.
    scw, x = SoftConfidenceWeighted(2, cost=10, eta=ETA_FOR_PHI_1), np.array([1.0, 0.0])

    # m = 0, and v = 1 + 1 = 2 from the two labels.
    # α = (−mψ + √(m²φ⁴/4 + vφ²ζ)) / (vζ) = √4 / 4 = 1/2
    # √u = (−αvφ + √(α²v²φ² + 4v)) / 2 = (−1 + √9) / 2 = 1
    # β = αφ / (√u + vαφ) = (1/2) / 2 = 1/4
    # The means move by ±ασx = ±1/2, and the variances fall by β(σx)² = 1/4. The third label is left alone.
    scw.update(x, FIRST)
    assert scw.means == pytest.approx(np.array([[0.5, 0], [-0.5, 0], [0, 0]]))
    assert scw.variances == pytest.approx(np.array([[0.75, 1], [0.75, 1], [1, 1]]))

    # Now the second label is right for x = (1, 1): m = −1/2 − 1/2 = −1, and v = 2 · (3/4 + 1) = 7/2.
    # α = (3/2 + √(1/4 + 7)) / 7 = 0.59894
    # √u = (−2.09629 + √(4.39444 + 14)) / 2 = 1.09629
    # β = 0.59894 / (1.09629 + 2.09629) = 0.18760
    # σx = (3/4, 1), so the means move by (0.44921, 0.59894) and the variances fall by (0.10553, 0.18760).
    scw.update(np.array([1.0, 1.0]), SECOND)
    assert scw.means == pytest.approx(np.array([[0.05079, -0.59894], [-0.05079, 0.59894], [0, 0]]), abs=1e-5)
    assert scw.variances == pytest.approx(np.array([[0.64447, 0.8124], [0.64447, 0.8124], [1, 1]]), abs=1e-5)


def test_scw_caps_its_step_and_rests_while_it_is_right():
    scw = SoftConfidenceWeighted(1, cost=0.1, eta=ETA_FOR_PHI_1)
    for _ in range(2):  # The second time, the margin is thin but there is no error.
        scw.update(np.ones(1), FIRST)
        assert scw.means[:, 0] == pytest.approx([0.1, -0.1, 0])


# Paragraph vectors


def test_paragraph_vectors_learn_online_from_nothing():
    learner = fitted(PARAGRAPHS, [])
    for n, (text, topic) in enumerate(topical(200)):
        learner.learn(Lesson(str(n), text, (topic,)))
    assert sum(first_label(learner, text) == topic for text, topic in topical(50, seed=1)) >= 40


def test_html_case_inflection_and_stop_words_make_no_difference():
    learner = fitted(PARAGRAPHS, [*topical(20), ("bold font color", "a")])
    assert scores(learner, '<p><font color="red">The ＣＡＲＤＳ</font> &amp; chips</p>') == scores(learner, "card chip")


def test_each_language_has_its_own_classifier():
    learner = fitted(PARAGRAPHS, [(ENGLISH, "a"), (GERMAN, "b")], ("en", "de", "sv"))
    assert scores(learner, ENGLISH) == {"a": 1, "b": 0}
    assert scores(learner, GERMAN) == {"a": 0, "b": 1}
    assert scores(learner, "Jag har tappat mitt kort och behöver ett nytt") == {"a": 0, "b": 0}


@pytest.mark.parametrize("change", [{"dimensions": 20}, {"epochs": 3}, {"seed": 1}])
def test_the_vectors_follow_their_options(change):
    changed, usual = fitted(PARAGRAPHS, topical(20), **change), fitted(PARAGRAPHS, topical(20))
    assert scores(changed, "parcel") != scores(usual, "parcel")


def test_pretrained_vectors_bring_words_that_no_lesson_has(tmp_path):
    pretrain((f"I have a {words}" for words in list(TOPICS.values()) * 30), tmp_path, ["en"])
    learner = fitted(PARAGRAPHS, [(words.split()[0], topic) for topic, words in TOPICS.items()], vectors=tmp_path)
    assert [first_label(learner, words.split()[1]) for words in TOPICS.values()] == list(TOPICS)


def test_pretraining_makes_a_model_for_each_language(tmp_path):
    texts = [ENGLISH, GERMAN, ENGLISH, ""]
    assert pretrain(texts, tmp_path / "all") == {"en": 2, "de": 1}
    assert pretrain(texts, tmp_path / "some", ["de"]) == {"de": 1}
    options = Options(vectors=tmp_path / "all").for_method(PARAGRAPHS)
    assert starting_vectors("en", options, 0).counts["wallet"] == 2
    assert "wallet" not in starting_vectors("de", options, 0).counts
    assert not starting_vectors("sv", options, 0).counts


def test_a_clients_mail_stays_out_of_the_shared_vectors(tmp_path):
    pretrain([ENGLISH], tmp_path, ["en"])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    other_client = scores(fitted(PARAGRAPHS, topical(40), vectors=tmp_path), "secret card")
    fitted(PARAGRAPHS, [("my secret", "a")], vectors=tmp_path).learn(Lesson("k", "another secret", ("b",)))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert scores(fitted(PARAGRAPHS, topical(40), vectors=tmp_path), "secret card") == other_client


def test_unusable_vectors_are_reported(tmp_path):
    with pytest.raises(DeskError, match="is no folder"):
        fitted(PARAGRAPHS, [], vectors=tmp_path / "missing")
    (tmp_path / "en.npz").write_text("damaged")
    with pytest.raises(DeskError, match="pre-train them again"):
        fitted(PARAGRAPHS, topical(2), vectors=tmp_path)
    with pytest.raises(DeskError, match="cannot be written"):
        pretrain([ENGLISH], tmp_path / "en.npz", ["en"])


def test_without_gensim_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(DeskError, match=r"pip install 'replydesk\[paragraph-vectors\]'"):
        make_learner(PARAGRAPHS, Options(), ["en"])


def test_another_process_gives_the_same_scores():
    code = "from test_baselines import *; print([scores(fitted(m, topical(60), rounds=3), 'card') for m in METHODS])"
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")
