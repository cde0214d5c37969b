import pytest

from replydesk import read_text
from replydesk.evaluate.figures import Figures
from replydesk.evaluate.metrics import score
from replydesk.evaluate.outcomes import Outcome
from replydesk.records import Candidate

# Sneiders, Sjöbergh and Alfalahi (2017), "Automated email answering by text-pattern matching", Appendix A.
# For Cat1 to Cat5, Rest and the total: relevant, correctly placed, incorrectly placed; precision, recall, F.
APPENDIX_A = {
    "A-B": [
        (76, 41, 4, 0.91, 0.54, 0.68),
        (62, 33, 1, 0.97, 0.53, 0.69),
        (49, 27, 1, 0.96, 0.55, 0.70),
        (30, 15, 2, 0.88, 0.50, 0.63),
        (269, 111, 21, 0.84, 0.41, 0.55),
        (1490, 1467, 247, 0.86, 0.99, 0.92),
        (1976, 1694, 276, 0.86, 0.86, 0.86),
    ],
    "AB-C": [
        (109, 69, 6, 0.92, 0.63, 0.75),
        (105, 59, 0, 1.00, 0.56, 0.72),
        (53, 45, 4, 0.92, 0.85, 0.88),
        (22, 10, 0, 1.00, 0.45, 0.63),
        (387, 245, 24, 0.91, 0.63, 0.75),
        (1803, 1776, 242, 0.88, 0.99, 0.93),
        (2479, 2204, 276, 0.89, 0.89, 0.89),
    ],
    "ABC-D": [
        (148, 87, 7, 0.93, 0.59, 0.72),
        (79, 51, 5, 0.91, 0.65, 0.76),
        (45, 34, 3, 0.92, 0.76, 0.83),
        (78, 34, 4, 0.89, 0.44, 0.59),
        (393, 233, 31, 0.88, 0.59, 0.71),
        (2051, 2005, 295, 0.87, 0.98, 0.92),
        (2794, 2444, 345, 0.88, 0.87, 0.88),
    ],
    "AB-D": [
        (148, 81, 10, 0.89, 0.55, 0.68),
        (79, 49, 4, 0.92, 0.62, 0.74),
        (45, 37, 4, 0.90, 0.82, 0.86),
        (78, 31, 3, 0.91, 0.40, 0.55),
        (393, 217, 42, 0.84, 0.55, 0.67),
        (2051, 1997, 318, 0.86, 0.97, 0.91),
        (2794, 2412, 381, 0.86, 0.86, 0.86),
    ],
}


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
    assert [(each.messages, each.right) for each in evaluation.reliability] == [(1, 0), (1, 1), (2, 0), (1, 1), (1, 1)]


def outcomes_with(counts):
    """Messages that give these counts. What is left over becomes a second label, or a second answer given."""
    labels = [*"12345", ""]
    right = [label for label, (_, correct, _) in zip(labels, counts, strict=True) for _ in range(correct)]
    missed = [label for label, (all_, correct, _) in zip(labels, counts, strict=True) for _ in range(all_ - correct)]
    wrong = [label for label, (_, _, incorrect) in zip(labels, counts, strict=True) for _ in range(incorrect)]
    pairs = [[label, label] for label in right]
    for given in wrong[::-1]:
        if others := [label for label in missed[::-1] if label != given]:
            missed.remove(others[0])
            wrong.remove(given)
            pairs.append([others[0], given])
    for side, labels in enumerate((missed, wrong)):
        for label in labels:
            next(pair for pair in pairs if pair[0] == pair[1] not in ("", label))[side] += label
    message = read_text("")
    return [Outcome(message, tuple(truth), list(given), []) for truth, given in pairs]


@pytest.mark.parametrize("rows", APPENDIX_A.values(), ids=APPENDIX_A)
def test_the_text_pattern_papers_figures_follow_from_its_counts(rows):
    answers = list(score(outcomes_with([row[:3] for row in rows[:6]])).answers.values())
    for figures, row in zip([*answers, Figures.pooled(answers)], rows, strict=True):
        assert (figures.relevant, figures.right, figures.given - figures.right) == row[:3]
        assert (figures.precision, figures.recall, figures.f) == pytest.approx(row[3:], abs=0.01)
