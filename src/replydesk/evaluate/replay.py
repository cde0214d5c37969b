"""Runs a labelled flow through a scratch desk as if live, and plays the people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from replydesk.decide.desk import Desk
from replydesk.decide.events import Refit
from replydesk.decide.settings import Settings
from replydesk.evaluate.figures import share
from replydesk.playbook import Playbook
from replydesk.records import Decision, Example
from replydesk.text.language import infer_languages

START = datetime(2000, 1, 1, tzinfo=UTC)
_MINUTE = timedelta(minutes=1)
_MOST_STRETCHES, _SHORTEST_STRETCH = 20, 25
_SCREENED_AHEAD = 128


def scratch_desk(flow: Sequence[Example], settings: Settings, start: Desk | None = None, seed: int = 0) -> Desk:
    """A desk that knows what `start` knows, but has proved nothing."""
    desk = Desk(settings, seed=seed, assume_approved=True)
    playbook = start.playbook if start else Playbook()
    languages = infer_languages([example.message.content for example in flow], playbook.languages)
    desk.set_playbook(playbook.merge(Playbook(languages=languages)))
    if start:
        desk.apply(*start.examples.values(), Refit())
    return desk


def replay(desk: Desk, flow: Sequence[Example]) -> Iterator[Decision]:
    """A message that is sent reveals its team, but no label. An audit of an unlabelled one gets no verdict."""
    for number, example in enumerate(flow):
        if number % _SCREENED_AHEAD == 0:  # On all cores.
            desk.screen(each.message for each in flow[number : number + _SCREENED_AHEAD])
        decision = desk.receive(example.message, START + number * _MINUTE)
        yield decision
        answers = None if decision.action == "send" else example.answers
        if decision.audit and answers is not None:
            desk.give_verdict(example.message, right=set(answers) == set(decision.answers))
        desk.teach(Example(example.message, answers, example.team, example.acts, needs_person=example.needs_person))


@dataclass
class ReplayTally:
    messages: int = 0
    answerable: int = 0
    audits: int = 0
    sent: int = 0
    sent_right: int = 0
    sent_wrong: int = 0
    first_sent: int | None = None
    with_team: int = 0
    right_team: int = 0

    def count(self, example: Example, decision: Decision) -> None:
        self.messages += 1
        self.answerable += bool(example.answers)
        self.audits += decision.audit
        self.with_team += bool(example.team)
        self.right_team += bool(example.team) and example.team == decision.team
        if decision.action == "send":
            self.sent += 1
            self.first_sent = self.first_sent or self.messages
            if example.answers is not None:
                right = set(example.answers) == set(decision.answers)
                self.sent_right += right
                self.sent_wrong += not right

    @property
    def precision(self) -> float | None:
        return share(self.sent_right, self.sent_right + self.sent_wrong)

    @property
    def automated(self) -> float | None:
        return share(self.sent_right, self.answerable)

    @property
    def share_sent(self) -> float | None:
        return share(self.sent, self.messages)

    @property
    def team_accuracy(self) -> float | None:
        return share(self.right_team, self.with_team)


class Course:
    """The tally of a whole flow, and of each of its stretches, which are equally long."""

    def __init__(self, messages: int) -> None:
        self._messages = messages
        self.total = ReplayTally()
        self.stretches = [ReplayTally() for _ in range(min(messages // _SHORTEST_STRETCH, _MOST_STRETCHES) or 1)]

    def count(self, example: Example, decision: Decision) -> None:
        self.stretches[self.total.messages * len(self.stretches) // self._messages].count(example, decision)
        self.total.count(example, decision)
