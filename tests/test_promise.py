"""The promise, on synthetic flows whose true precision is known."""

import heapq
import random
from datetime import UTC, datetime, timedelta
from statistics import mean
from typing import NamedTuple

import pytest

from replydesk.decide.promise import Claim, Promise, Terms
from replydesk.decide.promise.ledger import Ledger
from replydesk.decide.promise.recalibration import Recalibration

START = datetime(2027, 1, 1, tzinfo=UTC)
STEP = timedelta(minutes=30)


class Played(NamedTuple):
    answer: str
    right: bool
    sent: bool
    audited: bool
    proved: bool


def at_precision(precision, answers=10):
    """Most scores are high, as in real flows, and say nothing about being right."""
    return lambda rng, _: (f"a{rng.randrange(answers)}", 1 - rng.random() ** 4 * 0.4, rng.random() < precision)


def play(seed, length, message, delay=lambda rng, right: 0):
    """`delay` is the number of messages until a verdict, or None if it never comes."""
    rng, promise, coming, log = random.Random(seed), Promise(Terms(), seed), [], []
    for number in range(length):
        while coming and coming[0][0] < number:
            promise.resolve(*heapq.heappop(coming)[1:])
        answer, score, right = message(rng, number)
        key, claim = str(number), Claim(score, (answer, "en"), marks=(str(number),))
        ruling = promise.rule(key, claim, START + number * STEP)
        promise.record(key, claim.subjects, ruling.audit)
        if ruling.audit and (wait := delay(rng, right)) is not None:
            heapq.heappush(coming, (number + wait, key, right))
        log.append(Played(answer, right, ruling.sends, bool(ruling.audit), ruling.threshold is not None))
    return log


def wrong_ones_come_late(rng, right):
    return 0 if right or rng.random() < 0.5 else rng.randrange(200)


def wrong_ones_go_missing(rng, right):
    return 0 if right or rng.random() < 0.4 else None


def test_a_desk_at_94_percent_seldom_earns_sending():
    delays = [lambda rng, right: 0, lambda rng, right: 0, wrong_ones_come_late, wrong_ones_go_missing]
    earned = [
        any(each.proved for each in play(seed, 1000, at_precision(0.94), delays[seed % 4])) for seed in range(200)
    ]
    assert sum(earned) <= 16


def test_a_desk_at_99_percent_sends_most_of_its_mail():
    assert mean(each.sent for seed in range(10) for each in play(seed, 3000, at_precision(0.99))) >= 0.70


def test_about_one_in_ten_sendable_messages_is_audited():
    late = play(1, 4000, at_precision(1.0))[2000:]
    assert sum(each.audited for each in late) / len(late) == pytest.approx(0.1, abs=0.025)


def test_few_wrong_replies_go_out_when_every_answer_turns_wrong():
    def turning(rng, number):
        return at_precision(0.99 if number < 1000 else 0)(rng, number)

    logs = [play(seed, 1400, turning) for seed in range(30)]
    assert mean(each.sent for log in logs for each in log[900:1000]) > 0.7
    assert mean(sum(each.sent for each in log[1000:]) for log in logs) <= 35
    assert not any(each.sent for log in logs for each in log[1300:])


@pytest.mark.parametrize("answers", [1, 10])
def test_a_proof_does_not_outlive_its_refutation(answers):
    def ruined(rng, number):
        return at_precision(1 if number < 800 else 0 if number < 1000 else 0.8, answers)(rng, number)

    for seed in range(4):
        log = play(seed, 2500, ruined)
        assert log[799].proved
        assert not any(each.proved for each in log[1000:])


def test_slow_drift_stops_sending():
    def sinking(rng, number):
        return at_precision(0.995 if number < 1000 else 0.9)(rng, number)

    for seed in range(5):
        log = play(seed, 6000, sinking)
        assert log[999].proved
        assert not any(each.sent for each in log[5000:])


def test_a_desk_earns_sending_again_after_an_alarm():
    def bad_day(rng, number):
        return at_precision(0.2 if 800 <= number < 1100 else 1.0)(rng, number)

    log = play(0, 2500, bad_day)
    assert (log[799].proved, log[1099].sent, log[-1].proved) == (True, False, True)
    assert mean(each.sent for each in log[-300:]) > 0.7


def test_one_always_wrong_answer_is_never_sent_while_the_others_are():
    def mixed(rng, number):
        return ("bad", 0.99, False) if rng.random() < 0.02 else at_precision(0.995)(rng, number)

    for seed in range(10):
        log = play(seed, 2500, mixed)
        assert not any(each.sent for each in log if each.answer == "bad")
        assert mean(each.sent for each in log if each.answer != "bad") > 0.65


def test_an_answer_that_turns_wrong_is_held_alone():
    def mixed(rng, number):
        answer, score, _ = at_precision(1, answers=25)(rng, number)
        return answer, score, answer != "a0" or number < 1500

    end = play(0, 5000, mixed)[4000:]
    assert not any(each.sent for each in end if each.answer == "a0")
    assert mean(each.sent for each in end if each.answer != "a0") > 0.8


def test_only_the_scores_that_keep_the_promise_are_sent():
    def calibrated(rng, _):
        score = rng.choice([0.995, 0.6])
        return "a", score, rng.random() < score

    sent = [each.right for each in play(0, 4000, calibrated) if each.sent]
    assert len(sent) > 1000
    assert mean(sent) > 0.98


def test_a_surging_answer_is_audited_more():
    def outage(rng, number):
        return ("a0", 0.99, True) if number >= 3000 else at_precision(1, answers=20)(rng, number)

    assert mean(each.audited for each in play(0, 3300, outage)[3050:]) > 0.2


def test_verdicts_that_never_come_prove_nothing():
    assert not any(each.proved for each in play(0, 1500, at_precision(1), lambda rng, right: None))


@pytest.mark.parametrize("claim", [Claim(0.99, ("a",), marks=("same",)), Claim(0.99, ("a",), already_learned=True)])
def test_repeats_prove_nothing(claim):
    promise = Promise(Terms(), 0)
    for key in map(str, range(600)):
        ruling = promise.rule(key, claim, START)
        promise.record(key, claim.subjects, ruling.audit)
        if ruling.audit:
            promise.resolve(key, True)
    assert promise.standing(START).threshold is None


def test_overdue_audits_count_as_wrong_until_they_are_resolved():
    promise, unanswered = Promise(Terms(), 0), []
    for key in map(str, range(600)):
        ruling = promise.rule(key, Claim(0.99, ("a",), marks=(key,)), START)
        promise.record(key, ("a",), ruling.audit)
        if ruling.audit and int(key) < 450:
            promise.resolve(key, True)
        elif ruling.audit:
            unanswered.append(key)
    later = START + timedelta(days=4)
    assert promise.standing(START).threshold is not None
    assert promise.standing(later)[:1] == (None,)
    assert promise.standing(later).overdue == len(unanswered)
    assert promise.standing(START).threshold is not None, "asking about the future changes nothing"
    for key in unanswered:
        promise.resolve(key, True)
    assert promise.standing(later).threshold is not None


@pytest.mark.parametrize("seed", range(5))
def test_the_tally_does_not_depend_on_when_it_is_looked_at(seed):
    rng, source = random.Random(seed), Promise(Terms(), seed)
    watched, unwatched, waiting = Ledger(Terms()), Ledger(Terms()), []
    for number in range(500):
        now = START + number * STEP
        audit = source.rule(str(number), Claim(0.99, (f"a{number % 3}",)), now).audit
        unwatched.add(audit)
        waiting.append(watched.add(audit))
        while waiting and rng.random() < 0.55:
            verdict = waiting.pop(rng.randrange(len(waiting))), rng.random() < 0.8
            watched.resolve(*verdict)
            unwatched.resolve(*verdict)
        watched.tally(now + rng.randrange(200) * STEP)
    assert watched.tally(now).credit == unwatched.tally(now).credit


def judged(promise, verdicts, score=0.9):
    for number, right in enumerate(verdicts):
        key, claim = str(number), Claim(promise.recalibration(score), ("a", "en"), (str(number),), raw_score=score)
        promise.record(key, claim.subjects, audit := promise.rule(key, claim, START).audit)
        if audit:
            promise.resolve(key, right)
    return promise


def test_a_proof_holds_only_for_its_own_scores_but_confirmations_stay():
    promise, claim = judged(Promise(Terms(), 0), [True] * 400, 0.99), Claim(0.99, ("a", "en"), ("new",))
    proved = promise.standing(START).threshold
    promise.set_scoring("another encoder")
    ruling = promise.rule("new", claim, START, may_draw=False)
    assert proved and not (ruling.sends or ruling.threshold or ruling.lacking or any(promise.recalibration))
    promise.set_scoring("")
    assert promise.standing(START).threshold == proved


@pytest.mark.parametrize("precision", [0.7, 0.97])
def test_scores_move_towards_the_verdicts_and_keep_their_order(precision):
    rng = random.Random(0)
    adapted = Recalibration.fit([0.85] * 300, [rng.random() < precision for _ in range(300)])
    scores = [adapted(percent / 100) for percent in range(101)]
    assert adapted(0.85) == pytest.approx(precision, abs=0.05)
    assert scores == sorted(scores) and scores[5] == pytest.approx(0.05, abs=0.01)


def test_one_verdict_moves_them_little():
    assert 0.7 < judged(Promise(Terms(), 0), [False]).recalibration(0.9) < 0.9
