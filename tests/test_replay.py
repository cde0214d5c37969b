import random
from dataclasses import replace

import flows
import pytest

from replydesk import Settings
from replydesk.evaluate.replay import ReplayTally, replay, scratch_desk

SETTINGS = Settings(encoder="none")


def decisions(flow, **options):
    return list(replay(scratch_desk(flow, SETTINGS, **options), flow))


@pytest.fixture(scope="module")
def played():
    flow = flows.flow(700)
    return flow, decisions(flow)


def test_a_clean_flow_earns_sending(played):
    tally = ReplayTally()
    for example, decision in zip(*played, strict=True):
        tally.count(example, decision)
    assert tally.first_sent > 100
    assert tally.precision > 0.99
    assert tally.automated > 0.4


def test_the_labels_of_sent_rows_change_no_decision(played):
    flow, first = played
    scrambled = [
        replace(each, answers=("bogus",)) if was.action == "send" else each for each, was in zip(*played, strict=True)
    ]
    assert scrambled != flow
    assert decisions(scrambled) == first


def test_nothing_is_sent_on_pure_noise():
    rng = random.Random(0)
    noise = [replace(each, answers=(rng.choice("ab"),)) for each in flows.flow(800)]
    assert "send" not in {each.action for each in decisions(noise)}


def test_a_replay_can_start_from_a_desk_and_leaves_it_alone(empty_desk):
    empty_desk.learn(flows.flow(100, seed=5))
    flow = [each for each in flows.flow(10) if each.answers]
    assert [tuple(each.answers) for each in decisions(flow, start=empty_desk)] == [each.answers for each in flow]
    assert len(empty_desk.examples) == 100
