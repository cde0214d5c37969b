"""Lays out the results of `replay`."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from replydesk.cli.terminal import count
from replydesk.decide.settings import Settings
from replydesk.evaluate.replay import Course, ReplayTally
from replydesk.report.blocks import Block, Facts, Line, LinePlot, Note, Point, Report, figure


def replay_report(course: Course, settings: Settings, source: str) -> Report:
    tally = course.total
    ending = f"Nothing was sent: {count(tally.audits, 'audit')} did not prove the precision. That takes 200 or more."
    if tally.first_sent:
        ending = f"The first reply was sent at message {tally.first_sent:,}."
    blocks = [*_plots(course, settings), _summary(tally, settings), Note(ending)]
    return Report("Replay", f"{source}, run through a scratch desk as if live", blocks)


def _summary(tally: ReplayTally, settings: Settings) -> Facts:
    values = {
        "Messages": f"{tally.messages:,}",
        "With an answer": f"{tally.answerable:,}",
        "Audits": f"{tally.audits:,}",
        "Sent": f"{tally.sent:,}",
        "Sent, and wrong": f"{tally.sent_wrong:,}",
        f"Precision (promised: {settings.precision:g})": figure(tally.precision),
        "Automated: sent and right, of those with an answer": figure(tally.automated),
    }
    return Facts("Replay", values | ({"Right team": figure(tally.team_accuracy)} if tally.with_team else {}))


def _plots(course: Course, settings: Settings) -> Iterator[Block]:
    ends = list(accumulate(each.messages for each in course.stretches))

    def line(name: str, measure: Callable[[ReplayTally], float | None]) -> Line:
        values = zip(ends, map(measure, course.stretches), strict=True)
        return Line(name, [Point(end, value) for end, value in values if value is not None])

    def plot(title: str, y_axis: str, *lines: Line) -> LinePlot:
        return LinePlot(title, "Messages so far", y_axis, lines, f"Each point covers {count(ends[0], 'message')}.")

    sent = line("Sent, of all messages", lambda each: each.share_sent)
    automated = line("Sent and right, of those with an answer", lambda each: each.automated)
    promise = Line("Promised", [Point(x, settings.precision) for x in (0, ends[-1])], is_guide=True)
    yield plot("Share sent", "Share", sent, automated)
    yield plot("Precision of what was sent", "Precision", line("Measured", lambda each: each.precision), promise)
    yield plot("Right team", "Accuracy", line("Right team", lambda each: each.team_accuracy))
