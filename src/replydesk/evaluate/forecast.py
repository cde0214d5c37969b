"""What a desk would have done with its history, had it run from the start at each of three precisions."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from replydesk.decide.desk import Desk
from replydesk.decide.events import Refit
from replydesk.decide.settings import Settings
from replydesk.evaluate.figures import share
from replydesk.evaluate.replay import START, replay
from replydesk.playbook import Playbook
from replydesk.progress import track
from replydesk.records import Decision, Example
from replydesk.screen.scoring import Scorer

PRECISIONS = (0.9, 0.95, 0.98)
_MOST_MISTAKES = 50

Origin = Literal["people", "groups", "replies", "nowhere"]


class Past(NamedTuple):
    example: Example
    origin: Origin
    """Of its label."""


class Mistake(BaseModel):
    id: str
    text: str
    sent: list[str]
    label: list[str]
    origin: Origin


class Outlook(BaseModel):
    promised: float
    audits: int
    first_sent: int | None
    """The number of the message."""
    sent: int
    wrong: int
    unchecked: int
    """Those of the sent that have no label."""
    automated: float | None
    """Sent and known to be right, of all messages."""
    automated_lately: float | None
    """The same in the last quarter, where less of the proof's cost falls."""
    precision: float | None
    precision_without_groups: float | None
    """The grouping picks typical messages, and is akin to the learner, so its labels flatter."""
    least_precision: float | None
    """If every unchecked reply was wrong."""
    hours_saved: float = 0
    mistakes: list[Mistake]


class Forecast(BaseModel):
    messages: int
    labels: dict[Origin, int]
    earlier: int = 0
    """Messages before those replayed."""
    reserved: int = 0
    learned_before: int
    days: float | None
    minutes_per_reply: float = 0
    outlooks: list[Outlook]

    def at(self, minutes: float) -> "Forecast":
        """Only a reply that is known to be right saves time, and a wrong one costs as much again."""
        hours = ((each.sent - each.unchecked - 2 * each.wrong) * minutes / 60 for each in self.outlooks)
        outlooks = [
            each.model_copy(update={"hours_saved": own}) for each, own in zip(self.outlooks, hours, strict=True)
        ]
        return self.model_copy(update={"minutes_per_reply": minutes, "outlooks": outlooks})


def forecast(playbook: Playbook, settings: Settings, known: Sequence[Example], history: Sequence[Past]) -> Forecast:
    """The scratch desks start from the playbook and from `known`, which holds nothing of the history."""
    outlooks, scorer = [], Scorer(settings.screen_model, remembered=len(history))
    for precision in PRECISIONS:
        desk = Desk(settings.model_copy(update={"precision": precision}), assume_approved=True, scorer=scorer)
        desk.set_playbook(playbook)
        desk.apply(*known, Refit())
        outlooks.append(_outlook(desk, history))
    dates = [each.example.message.date for each in history if each.example.message.date]
    return Forecast(
        messages=len(history),
        labels=Counter(each.origin for each in history),
        learned_before=len(known),
        days=(max(dates) - min(dates)).total_seconds() / 86_400 if dates else None,
        outlooks=outlooks,
    )


class _Sent(NamedTuple):
    number: int
    past: Past
    answers: list[str]

    @property
    def is_right(self) -> bool:
        return set(self.answers) == set(self.past.example.answers or ())


def _outlook(desk: Desk, history: Sequence[Past]) -> Outlook:
    """Nobody could judge a message without a label, so it is decided on in its turn but is never an audit."""
    labelled = replay(desk, [each.example for each in history if each.example.answers is not None])
    audits, sent = 0, list[_Sent]()
    stage = f"Replaying with a promise of {desk.settings.precision:.0%}"
    for number, past in enumerate(track(history, stage, len(history)), 1):
        decision = _unlabelled(desk, past.example) if past.example.answers is None else next(labelled)
        audits += bool(decision and decision.audit)
        if decision and decision.action == "send":
            sent.append(_Sent(number, past, decision.answers))
    checked = [each for each in sent if each.past.example.answers is not None]
    right, wrong = [each for each in checked if each.is_right], [each for each in checked if not each.is_right]
    ungrouped = [each for each in checked if each.past.origin != "groups"]
    late = len(history) * 3 // 4
    return Outlook(
        promised=desk.settings.precision,
        audits=audits,
        first_sent=sent[0].number if sent else None,
        sent=len(sent),
        wrong=len(wrong),
        unchecked=len(sent) - len(checked),
        automated=share(len(right), len(history)),
        automated_lately=share(sum(each.number > late for each in right), len(history) - late),
        precision=share(len(right), len(checked)),
        precision_without_groups=share(sum(each.is_right for each in ungrouped), len(ungrouped)),
        least_precision=share(len(right), len(sent)),
        mistakes=list(map(_mistake, wrong[-_MOST_MISTAKES:])),
    )


def _unlabelled(desk: Desk, example: Example) -> Decision | None:
    """None while nothing would be sent, which saves deciding. A replay's audits are not overdue at its start."""
    return None if desk.standing(START).threshold is None else desk.decide_unaudited(example.message, START)


def _mistake(sent: _Sent) -> Mistake:
    example, origin = sent.past
    label = list(example.answers or ())
    return Mistake(id=example.message.id, text=example.message.content, sent=sent.answers, label=label, origin=origin)
