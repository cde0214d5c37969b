"""What a server does over and over for each client. No job waits for another, and none ends on an error."""

import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from functools import partial
from threading import Event, Thread
from typing import NamedTuple

from django.db import Error, connections

from replydesk.channels.mailbox.clerk import Clerk
from replydesk.channels.mailbox.connect import open_mailbox
from replydesk.channels.smtp_out import SmtpCourier
from replydesk.channels.webhooks import deliver_notices
from replydesk.errors import DeskError
from replydesk.live.discovery.search import search_when_due
from replydesk.live.health import note_failure, note_success
from replydesk.live.leases import LEASE
from replydesk.live.office import Office
from replydesk.live.outbox import settle_interrupted
from replydesk.live.retention import apply_retention
from replydesk.server.alerts import raise_alerts, raise_urgent_alerts
from replydesk.server.logs import safe_text
from replydesk.server.steps import Steps
from replydesk.store.locks import sole

_FIRST_PAUSE, _LONGEST_PAUSE, _URGENT_PAUSE, _SHORT_PAUSE = 0.5, 60, 15, 3
_PULSE_EVERY = timedelta(minutes=1)
_BEAT_SECONDS, _LAST_ROUND_SECONDS = 2, 30

log = logging.getLogger(__name__)

Rounds = Callable[[Office], Generator[float]]
"""Works, and after each round yields the seconds to rest. After an error it is called anew."""


def _deciding(steps: Steps, office: Office) -> Generator[float]:
    office.desk.prepare()
    while True:
        office.bell.clear()
        office.desk.refresh()  # So corrections and erasures reach a process that has no mail to decide on.
        if not steps.decide():
            office.bell.wait(1)
        yield 0


def _sending(steps: Steps, _: Office) -> Generator[float]:
    while True:
        yield 0 if steps.send() else 0.25


def _watching(steps: Steps, office: Office) -> Generator[float]:
    """While the database was away nobody could renew a lease, so all get time for that before any counts as lapsed."""
    steps.show_life()
    in_touch = time.monotonic()
    while True:
        last_beat = time.monotonic()
        yield _BEAT_SECONDS
        steps.show_life()
        if time.monotonic() - last_beat > LEASE.total_seconds() / 2:
            in_touch = time.monotonic()
        elif time.monotonic() - in_touch > LEASE.total_seconds():
            settle_interrupted(office, only_lapsed=True)


def _mailbox(office: Office) -> Generator[float]:
    with closing(open_mailbox(office.config)) as mailbox:
        clerk = Clerk(office, mailbox)
        while True:
            clerk.round()
            yield 0
            clerk.wait(5)
            yield 0  # So that the lock is checked just before each round.


def _discovering(office: Office) -> Generator[float]:
    while True:
        with closing(search_when_due(office)) as steps:
            yield from (0 for _ in steps)
        yield 1


def every(seconds: float, work: Callable[[Office], object]) -> Rounds:
    def rounds(office: Office) -> Generator[float]:
        while True:
            work(office)
            yield seconds

    return rounds


def _once(part: str, rounds: Rounds, keeps_own_pulse: bool = False) -> "Job":
    """A job for one process of all. The others stand by, and one takes over when its lock is free."""

    def rounds_if_sole(office: Office) -> Generator[float | None]:
        while True:
            with sole(office.client, f"job {part}") as hold:
                if hold:
                    with closing(rounds(office)) as own:
                        for rest in own:
                            yield rest
                            hold.check()
            yield None

    return Job(part, rounds_if_sole, keeps_own_pulse)


class Job(NamedTuple):
    part: str
    rounds: Callable[[Office], Generator[float | None]]
    """None says that it stands by."""
    keeps_own_pulse: bool = False
    longest_pause: float = _LONGEST_PAUSE

    def run(self, office: Office, ending: Event) -> None:
        pause = _FIRST_PAUSE
        while not ending.is_set():
            try:
                for _ in self._work(office, ending):
                    pause = _FIRST_PAUSE
            except Exception as error:
                report_failure(office, self.part, error)
                ending.wait(pause)
                pause = min(2 * pause, self.longest_pause)
        connections.close_all()

    def _work(self, office: Office, ending: Event) -> Iterator[None]:
        noted = None
        with closing(self.rounds(office)) as rounds:
            for rest in rounds:
                is_due = not noted or office.now() - noted > _PULSE_EVERY
                if is_due and rest is not None and not self.keeps_own_pulse:
                    note_success(office, self.part, noted := office.now())
                yield
                if ending.wait(_SHORT_PAUSE if rest is None else rest):
                    return


def report_failure(office: Office, part: str, error: Exception) -> None:
    is_bug = not isinstance(error, DeskError | Error)
    log.error("%s of %s failed: %s", part, office.client.name, safe_text(error), exc_info=is_bug)
    connections.close_all()
    with suppress(Error, DeskError):  # That may be what failed.
        note_failure(office, part, safe_text(error))


def jobs_of(steps: Steps) -> list[Job]:
    config, shared = steps.office.config, {"deciding": _deciding, "sending": _sending, "watching": _watching}
    jobs = [Job(part, partial(rounds, steps), longest_pause=_SHORT_PAUSE) for part, rounds in shared.items()]
    jobs.append(Job("screen", every(60, lambda office: office.desk.check_screen())))
    jobs.append(Job("fit check", every(60, lambda office: office.desk.check_fit())))
    jobs.append(_once("alerts", every(60, raise_alerts)))
    jobs.append(_once("urgent", every(0.5, raise_urgent_alerts))._replace(longest_pause=_URGENT_PAUSE))
    if config.has_mailbox:
        jobs.append(_once("mailbox", _mailbox, keeps_own_pulse=True))
    if server := config.smtp:  # So that a dead login shows before a reply needs it.
        jobs.append(_once("smtp", every(600, lambda _: SmtpCourier(server).check())))
    if config.webhooks:
        jobs.append(_once("notices", every(0.5, deliver_notices)))
    return [*jobs, _once("discovering", _discovering), _once("erasing", every(24 * 3600, apply_retention))]


@contextmanager
def working(all_steps: Sequence[Steps], *more: Job) -> Iterator[None]:
    """On leaving, each job ends its round first, so that no reply is left with an unknown outcome."""
    ending = Event()
    threads = [
        Thread(target=job.run, args=(steps.office, ending), name=job.part, daemon=True)
        for steps in all_steps
        for job in (*jobs_of(steps), *more)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        for steps in all_steps:
            steps.end(_LAST_ROUND_SECONDS)
        ending.set()
        for steps in all_steps:
            steps.office.bell.set()
        for thread in threads:
            thread.join(_LAST_ROUND_SECONDS)
