from replydesk import read_text
from replydesk.evaluate.metrics import score
from replydesk.evaluate.outcomes import Outcome
from replydesk.records import Candidate


def outcome(truth, answers, ranked, best_score):
    candidates = [Candidate(id_, best_score / (rank + 1), []) for rank, id_ in enumerate(ranked)]
    return Outcome(read_text(""), tuple(truth), list(answers), candidates)


def test_figures_of_a_worked_case():
    evaluation = score(
        [
            outcome("a", "a", "abc", 0.9),
            outcome("ab", "ab", "bac", 0.8),
            outcome("a", "b", "bca", 0.7),
            outcome("", "a", "abc", 0.7),
            outcome("c", "", "cab", 0.2),
            outcome("", "", "abc", 0.1),
        ]
    )
    figures = {label: (each.precision, each.recall, each.f) for label, each in evaluation.answers.items()}
    assert figures == {"a": (2 / 3,) * 3, "b": (0.5, 1, 2 / 3), "c": (None, 0, 0), "none": (0.5,) * 3}
    assert (evaluation.total.precision, evaluation.total.recall) == (3 / 5, 3 / 5)
    assert evaluation.top == {1: 0.75, 3: 1, 5: 1}
    curve = [(each.threshold, each.precision, each.recall) for each in evaluation.curve]
    assert curve == [(0.9, 1, 0.25), (0.8, 1, 0.5), (0.7, 0.5, 0.5), (0.2, 0.6, 0.75), (0.1, 0.5, 0.75)]
    assert evaluation.recall_at_precision[95].threshold == 0.8
    assert [(each.truth, each.given) for each in evaluation.confusions] == [("a", "b"), ("none", "a"), ("c", "none")]
