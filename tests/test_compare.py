"""`replydesk compare`: its statistics, its splits and the command."""

from collections import Counter
from pathlib import Path

import flows
import pytest
from scipy import stats

from replydesk import Reader, Settings, demo, read_text
from replydesk.compare import splits
from replydesk.compare.agreement import agreement
from replydesk.compare.comparison import compare
from replydesk.compare.contenders import read_contenders
from replydesk.compare.data import read_level
from replydesk.compare.methods import Trainer
from replydesk.compare.scores import McNemar, mcnemar, scores_of
from replydesk.evaluate.outcomes import Outcome
from replydesk.records import Example

PLAIN = ("--encoder", "none")
SENTENCES = [
    ("thread", "sentence", "paragraph", "text", "acts"),
    ("t1", "1.1", "1", "Hello.", "none"),
    ("t1", "1.2", "1", "Please call me.", "request"),
    ("t1", "1.3", "2", "I will pay.", "commit"),
    ("t1", "2.1", "1", "Fine.", "none"),
    ("t2", "1.1", "1", "Send it.", "request"),
    ("t2", "1.2", "1", "Or not.", ""),
]


def examples(labels, threads=None):
    return [
        Example(read_text(f"message {row}", thread=threads[row] if threads else ""), (label,))
        for row, label in enumerate(labels)
    ]


def outcomes(verdicts):
    return [Outcome(read_text(""), ("a",), ["a" if each == "+" else "b"], []) for each in verdicts]


@pytest.fixture
def flow(table):
    rows = [(each.message.text, "|".join(each.answers) or "none") for each in flows.flow(80)]
    return table("flow.csv", ("text", "label", "team"), *((text, label, label.title()) for text, label in rows))


@pytest.mark.parametrize(("wins", "losses", "p"), [(121, 59, 3.815e-6), (1, 9, 22 / 1024), (30, 30, 1), (0, 0, 1)])
def test_mcnemar_is_chi_square_on_many_differences_and_exact_on_few(wins, losses, p):
    assert McNemar.of(wins, losses).p == pytest.approx(p, rel=0.001)


def test_mcnemar_counts_only_where_methods_differ():
    test = mcnemar(outcomes("+++--+"), outcomes("+--+--"))
    assert (test.wins, test.losses) == (3, 1)


def test_errors_come_from_the_folds_or_else_from_the_messages():
    folded = scores_of([outcomes("++++"), outcomes("++--"), outcomes("+++-")]).accuracy
    assert (folded.value, folded.error) == pytest.approx((0.75, stats.sem([1, 0.5, 0.75])))
    assert scores_of([outcomes("+++-")]).accuracy.error == pytest.approx(stats.sem([1, 1, 1, 0]))
    assert scores_of([outcomes("+")]).accuracy.error is None


def test_kappa_of_a_worked_case():
    yes, no = ("yes",), ()
    agreed = agreement([(yes, yes)] * 20 + [(yes, no)] * 5 + [(no, yes)] * 10 + [(no, no)] * 15)
    assert (agreed.same, agreed.kappa, agreed.labels["yes"].kappa) == pytest.approx((0.7, 0.4, 0.4))
    assert agreement([(yes, yes)]).kappa is None


def test_kappa_for_each_of_several_labels(run, table):
    rows = [("a|b", "b|a"), ("a", "a|b"), ("b", "none"), ("none", "none"), ("a", "")]
    (agreed,) = run("compare", table("two.csv", ("ann", "bo"), *rows), "--kappa", "ann", "bo", "--json").lines
    assert (agreed["rows"], agreed["labels"]["a"]["kappa"], agreed["labels"]["b"]["kappa"]) == (4, 1, 0)


def test_folds_are_stratified_and_seeded_and_test_each_message_once():
    rows = examples("a" * 15 + "b" * 5 + "c")
    rounds = splits.folds(rows, 5, seed=1).rounds
    assert Counter(each for fold in rounds for each in fold.test) == Counter(rows)
    assert all(set(fold.train) == set(rows) - set(fold.test) for fold in rounds)
    assert {sum(each.answers == ("b",) for each in fold.test) for fold in rounds} == {1}
    assert rounds == splits.folds(rows, 5, seed=1).rounds != splits.folds(rows, 5, seed=2).rounds


@pytest.mark.parametrize(("split", "size"), [(splits.folds, 3), (splits.hold_out, 0.3)])
def test_threads_and_copies_stay_on_one_side(split, size):
    for rows in (examples("abcdef" * 2, threads="uvwxyz" * 2), examples("abcdef") * 2):
        for each in split(rows, size, 0).rounds:
            assert {row.answers for row in each.train}.isdisjoint(row.answers for row in each.test)


def test_a_hold_out_is_stratified_or_else_the_last_part():
    rows = examples("a" * 16 + "b" * 4)
    assert sorted(each.answers[0] for each in splits.hold_out(rows, 0.25, 0).rounds[0].test) == list("aaaab")
    assert splits.last_part(rows, 0.25).rounds[0][1:3] == (rows[:15], rows[15:])


def test_batches_grow():
    rows = examples("aabbccdd")
    assert splits.batches(rows, 4).rounds == [
        ("A-B", rows[:2], rows[2:4], ("A-D", rows[6:])),
        ("AB-C", rows[:4], rows[4:6], ("AB-D", rows[6:])),
        ("ABC-D", rows[:6], rows[6:], ("ABC-D", rows[6:])),
    ]


def test_a_grid_search_never_sees_the_test_part(monkeypatch):
    seen, train = [], Trainer.train

    def watched(self, method, options, taught):
        model = train(self, method, options, taught)
        return lambda test: seen.append({*taught, *test}) or model(test)

    monkeypatch.setattr(Trainer, "train", watched)
    plan = splits.hold_out(flows.flow(60), 0.3, 0)
    (result,) = compare(read_contenders(["svm:most_features=1|500"]), plan, Trainer("answers", Settings())).methods
    assert result.chosen == {"hold-out": {"most_features": 500}}
    assert seen[:-1] == [set(plan.rounds[0].train)] * 6


def test_sentences_are_joined_into_paragraphs_and_messages(table):
    def units(level, **places):
        return [(each.message.text, each.acts) for each in read_level(path, Reader(), places, level)]

    path, rest = table("acts.csv", *SENTENCES), [("Fine.", ()), ("Send it. Or not.", None)]
    paragraphs = [("Hello. Please call me.", ("request",)), ("I will pay.", ("commit",))]
    assert units("paragraph", mail="sentence") == paragraphs + rest
    assert units("message", mail="sentence") == [("Hello. Please call me. I will pay.", ("commit", "request")), *rest]
    assert len(units("message")) == 2


def test_the_usual_comparison(run, flow):
    (comparison,) = run("compare", flow, *PLAIN, "--json").lines
    default, *others = comparison["methods"]
    assert (comparison["task"], comparison["protocol"]) == ("answers", "5-fold cross-validation")
    assert [each["name"] for each in others] == ["patterns", "svm", "naive-bayes"]
    assert (default["scores"]["messages"], default["against_first"]) == (80, None)
    assert default["scores"]["accuracy"]["value"] > 0.8
    assert all(each["against_first"] and each["scores"]["precision"]["value"] > 0.7 for each in others)


def test_teams_over_batches(run, flow):
    methods = ("--method", "svm:stemming=rules", "--method", "patterns", "--method", "default")
    out = run("compare", flow, "--task", "teams", "--batches", 3, *methods, *PLAIN, "--report", "a.html").out
    for text in ("McNemar's test against default", "AB-C", "A-C", "svm:stemming=rules"):
        assert text in out
    assert Path("a.html").read_text().count('<svg role="img"') == 4


def test_acts_on_a_second_source(run, table):
    sentences = {"Please send the {}.": "Request", "I will bring the {}.": "commit", "The {} is old.": "none"}
    train, test = (
        table(name, ("text", "acts"), *((text.format(each), act) for each in nouns for text, act in sentences.items()))
        for name, nouns in [("a.csv", ["form", "bill", "card", "key", "book", "map"]), ("b.csv", ["list", "pen"])]
    )
    methods = ("--method", "default", "--method", "svm", "--grid")
    (comparison,) = run("compare", train, "--test", test, *methods, *PLAIN, "--json").lines
    assert [each["scores"]["f"]["value"] for each in comparison["methods"]] == [1, 1]
    assert set(comparison["methods"][1]["chosen"]["test"]) == {"weights", "C"}


def test_patterns_are_those_of_a_named_desk(run):
    run("init", "desk", *PLAIN)
    run("import", "desk", demo.PLAYBOOK / "playbook.toml")
    (own,) = run("evaluate", "desk", demo.INBOX, "--patterns-only", "--json").lines
    (comparison,) = run("compare", demo.INBOX, "--from", "desk", "--method", "patterns", "--folds", 2, "--json").lines
    assert comparison["methods"][0]["scores"]["recall"]["value"] == pytest.approx(own["total"]["recall"])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--method oracle", "no such method"),
        ("--method svm:stemming=porter", "stemming"),
        ("--method svm:colour=red", "colour is not a known key"),
        ("--method svm:C", "NAME=VALUE"),
        ("--method default:C=1", "takes no options"),
        ("--folds 2 --batches 2", "do not go together"),
        ("--folds 500", "500 folds need"),
        ("--hold-out 30", "between 0 and 1"),
        ("--last 0.001", "leaves nothing"),
        ("--task acts", 'Add the column "acts"'),
        ("--level message", "row 2: nothing says which message"),
        ("--level paragraph", 'no column "paragraph"'),
        ("--level message --task teams", "Leave it out"),
        ("--kappa label second", 'no column "second"'),
        ("--method svm --report .", "must end in .html"),
        ("--test lost.csv", "lost.csv"),
    ],
)
def test_bad_input_gives_one_line(run, flow, options, complaint):
    (line,) = run("compare", flow, *options.split(), fails=True).err.splitlines()
    assert complaint in line
