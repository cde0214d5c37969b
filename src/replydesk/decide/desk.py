"""The desk: it decides on messages, and learns from people."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from threading import RLock
from typing import assert_never

from replydesk.decide.events import Arrival, Event, PlaybookVersion, Refit, Verdict
from replydesk.decide.intake import Intake, plan_intake
from replydesk.decide.judge import Judge
from replydesk.decide.promise import Promise, Standing
from replydesk.decide.review import Review, review
from replydesk.decide.settings import Settings
from replydesk.decide.staff import Considered, Staff
from replydesk.errors import DeskError
from replydesk.faq.protocol import Query
from replydesk.fit.model import FitModel, load_fit
from replydesk.learn.cache import Cache
from replydesk.learn.loading import Loaded, Loader
from replydesk.mail import read_mail, read_text
from replydesk.playbook import Answer, Playbook, Team
from replydesk.playbook.rules import Rules
from replydesk.playbook.teams import changed_teams, team_name
from replydesk.records import Candidate, Decision, Example, Message, answer_labels
from replydesk.screen.scoring import Scorer
from replydesk.screen.screen import Screening
from replydesk.sources import Item

Given = Message | str | bytes
"""A message, the text of one, or a whole mail."""

_MESSAGES_AT_ONCE, _CHARACTERS_AT_ONCE = 1024, 2_000_000
_NO_CACHE = Cache()
_GLANCE_WAIT_SECONDS = 0.25
_NOT_RUN = "it was not run"
_UNSCREENED = Screening(problem=_NOT_RUN)


class Desk:
    """A desk in memory. `decide` changes nothing, and every change goes through `apply`."""

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        seed: int = 0,
        cache: Cache = _NO_CACHE,
        assume_approved: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self._assume_approved = assume_approved
        self._staff = Staff(self.settings, cache)
        self._knowledge = self._staff.knowledge
        self._scorer = scorer or Scorer(self.settings.screen_model)
        self._fit_loader = Loader(partial(load_fit, self.settings.fit))
        self._promise = Promise(self.settings.terms, seed)
        self._promise.set_scoring(self._staff.scoring)
        self._audited_answers: dict[str, tuple[str, ...]] = {}
        self._lock = RLock()
        self.edition = 0
        """Rises with all that may change how a message is understood. Arrivals and verdicts do not."""

    @property
    def playbook(self) -> Playbook:
        return self._knowledge.playbook

    @property
    def examples(self) -> Mapping[str, Example]:
        """By message key."""
        return self._knowledge.examples

    @property
    def languages(self) -> tuple[str, ...]:
        return self._staff.languages

    @property
    def rules(self) -> Rules:
        """The playbook's patterns, ready to match."""
        return self._knowledge.rules

    @property
    def teams(self) -> dict[str, int]:
        """Every team, with the number of its examples."""
        with self._reading():
            return self._staff.dispatcher.sizes

    @property
    def encoder(self) -> str:
        return self._staff.encoder

    def decide(self, message: Given, now: datetime | None = None) -> Decision:
        """What the desk would do with a message."""
        return self._judge([self._read(message)], now)[0][0]

    def decide_all(
        self, messages: Iterable[Given], now: datetime | None = None, *, screened: bool = True, fit: bool = True
    ) -> Iterator[Decision]:
        """The same decisions as one by one, faster. Without the screen or the fit check they are faster still, but
        then what these would have read is never sent."""
        for batch in _batches(map(self._read, messages)):
            yield from (decision for decision, _ in self._judge(batch, now, screened=screened, fit=fit))

    def decide_unaudited(self, message: Given, now: datetime | None = None) -> Decision:
        """For a message that no person would be asked about, or that has had its chance of being drawn."""
        return self._judge([self._read(message)], now, draws_audits=False)[0][0]

    def consider(self, messages: Iterable[Message]) -> list[Considered]:
        """Understand messages now, to `conclude` or `admit` them later."""
        considered = []
        for batch in _batches(map(self._read, messages)):
            with self._considering(batch) as own:
                considered += own
        return considered

    def conclude(self, considered: Considered, now: datetime | None = None) -> Decision:
        """As `decide_unaudited`, by the promise as it stood when the desk last caught up."""
        with self._lock:
            return self._new_judge(draws_audits=False).decide(considered, _moment(now))[0]

    def admit(self, considered: Considered, now: datetime | None = None) -> Decision:
        """As `receive`. Of several in one transaction, each is ruled on with the audits of those before it."""
        with self._changing():
            decision, arrival = self._new_judge(draws_audits=True).decide(considered, _moment(now))
            self.apply(arrival)
            self._take_effect()
        return decision

    def glance(self, text: str, screened: bool = False) -> list[Candidate]:
        """The likeliest answers to a text that is still being typed, less those that a pattern bars.
        There are none while the desk is busy for long, as with a fit, and none `screened` for a grave matter."""
        scored = self._scorer.score([read_text(text)]) if screened else []
        with self._reading_unless_busy(_GLANCE_WAIT_SECONDS) as is_free:
            if not is_free:
                return []
            for flags, problem in map(self._staff.screen.flag, scored):
                if problem or not all(each.can_be_settled for each in flags):
                    return []
            findings, candidates, *_ = self._staff.hear(Query(text, self.rules.language_of(text)))
            never, always_ask = self.rules.bars(text, [each.id for each in candidates])
        if always_ask or findings.always_ask:
            return []
        return [each for each in candidates if each.id not in never | findings.never]

    def screen(self, messages: Iterable[Given]) -> list[Screening]:
        """What the screen alone finds. A decision on one of the latest few hundred need not wait for it again."""
        scored = self._scorer.score(list(map(self._read, messages)))
        with self._reading():
            return list(map(self._staff.screen.flag, scored))

    def check_screen(self) -> None:
        """Raises if the screen cannot run."""
        if failure := self._scorer.load()[1]:
            raise DeskError(f"Nothing is sent by itself without the screen, and {failure}")

    def check_fit(self) -> None:
        """Raises if the fit check is needed, and cannot run."""
        if failure := self._needs_fit and self._fit_loader.retry().failure:
            raise DeskError(f"Nothing is sent by itself without the fit check, and {failure}")

    @property
    def scoring(self) -> str:
        """Identifies the method that gives the scores. A proof holds for one."""
        return self._staff.scoring

    def standing(self, now: datetime | None = None) -> Standing:
        """How the promise stands."""
        with self._reading():
            return self._promise.standing(_moment(now))

    def review(self, answers: Iterable[str], now: datetime | None = None, patience: float = -1) -> Review | None:
        """The promise in detail, and for these answers. None if the desk stays busy for `patience` seconds."""
        with self._reading_unless_busy(patience) as is_free:
            return review(self._knowledge, self._promise, answers, self.languages, _moment(now)) if is_free else None

    def receive(self, message: Given, now: datetime | None = None) -> Decision:
        """Decide on a message of the real flow. If the decision says `audit`, a verdict is due."""
        with self._changing():
            ((decision, arrival),) = self._judge([self._read(message)], now)
            self.apply(arrival)
        return decision

    def draw_audit(self, messages: Iterable[Message], blind: "Desk", now: datetime | None = None) -> Message | None:
        """Receive past mail, in a random order, until one is drawn for the proof. If none is, nothing changes.

        `blind` is a desk that has this one's playbook, and has learned nothing from these messages.
        """
        passed: list[Arrival] = []
        with self._changing(), blind._reading():
            judge = self._new_judge(draws_audits=True)
            for message in messages:
                # The screen is slow, and only ever takes a message out of the draw, so it comes last.
                (considered,) = blind._staff.consider([message], [Screening()], blind._fit_check())
                _, arrival = judge.decide(considered, _moment(now))
                if arrival.audit:
                    screened = considered._replace(screening=blind.screen([message])[0])
                    _, arrival = judge.decide(screened, _moment(now))
                if arrival.audit and (arrival.audit.pooled or arrival.audit.subjects):
                    self.apply(*passed, arrival)
                    return message
                passed.append(replace(arrival, audit=None))  # What is sent by pattern is judged on live mail alone.
        return None

    def give_verdict(self, message: Given, right: bool) -> None:
        """Say whether the answers to an audited message were right. Right ones are learned."""
        if right not in (True, False):
            raise DeskError(f"A verdict is True or False, not {right!r}.")
        message = self._read(message)
        with self._changing():
            if message.key not in self._audited_answers:
                raise DeskError(f"Message {message.id} was not drawn for an audit. Use correct() to teach it.")
            answers, known = self._audited_answers[message.key], self.examples.get(message.key)
            lessons = self.plan([Example(message, answers)]).events if right else []
            if not right and known and known.answers == answers:
                lessons = [replace(known, answers=None)]
            self.apply(Verdict(message.key, right), *lessons)

    def correct(self, message: Given, *answers: str, team: str | None = None) -> None:
        """Teach the right answers to a message, or "none", or its team. It counts from the next message."""
        if not answers and not team:
            raise DeskError('Name the right answers, or "none" if no standard answer fits.')
        self.teach(Example(self._read(message), answer_labels(answers), team and team_name(team)))

    def mark(self, message: Given, needs_person: bool) -> None:
        """Say that a message needed a person, or that it was routine. It counts from the next message."""
        if needs_person not in (True, False):
            raise DeskError(f"needs_person is True or False, not {needs_person!r}.")
        with self._changing():
            self.teach(Example(self._read(message), needs_person=bool(needs_person)))
            self._take_effect()  # Or a later lesson of the same transaction would leave the mark out.

    def teach(self, example: Example) -> None:
        with self._changing():
            revived = {id_: Answer() for id_ in example.answers or () if id_ in self.playbook.removed}
            former = self.playbook.teams.get(example.team or "")
            teams = {example.team: Team(patterns=former.patterns)} if example.team and former and former.removed else {}
            revival = [Playbook(answers=revived, teams=teams)] if revived or teams else []
            self.apply(*self.plan([*revival, example.without_files()]).events)

    def learn(
        self, items: Iterable[Item], prune: bool = False, note: str = "", author: str = "", wording_only: bool = False
    ) -> Intake:
        """Take in examples, FAQ entries and playbooks: all of them or, on an error, none."""
        items = [item.without_files() if isinstance(item, Example) else item for item in items]
        with self._reading():
            # A download may fail, or a tagger be lacking, so these come before anything is stored.
            self._staff.check(self.plan(items, prune).playbook)
        with self._changing():
            intake = self.plan(items, prune)
            events = (
                PlaybookVersion(each.playbook, note, author, wording_only)
                if isinstance(each, PlaybookVersion)
                else each
                for each in intake.events
            )
            self.apply(*events, *([Refit()] if intake.new_examples or intake.changed_examples else []))
        self.prepare()
        return intake

    def plan(self, items: Iterable[Item], prune: bool = False) -> Intake:
        """What `learn` would change."""
        with self._reading():
            return plan_intake(self._knowledge, items, self.settings.languages, prune)

    def set_playbook(self, playbook: Playbook, note: str = "", author: str = "", wording_only: bool = False) -> None:
        self.apply(PlaybookVersion(playbook, note, author, wording_only))

    def change_teams(
        self, add: Iterable[str] = (), rename: Mapping[str, str] | None = None, remove: Iterable[str] = ()
    ) -> None:
        """Renaming a team to the name of another merges them. Adding a former team gives it its messages back."""
        with self._changing():
            add, remove = ([each] if isinstance(each, str) else each for each in (add, remove))
            playbook = changed_teams(self.playbook, set(self.teams), add, rename or {}, remove)
            if playbook != self.playbook:
                self.set_playbook(playbook, "change of teams")

    def with_present_team(self, example: Example) -> Example:
        """For scoring against labels that are older than a change of teams."""
        return replace(example, team=self.playbook.successor(example.team)) if example.team else example

    def prepare(self) -> None:
        """Do now the loading and fitting that the next decision would wait for."""
        model, _ = self._scorer.load()  # A download must not keep the desk locked.
        self._fit_check()
        with self._reading():
            self._staff.prepare()
            self._staff.screen.prepare(model)

    def apply(self, *events: Event) -> None:
        with self._lock:
            for event in events:
                self.edition += not isinstance(event, Arrival | Verdict)
                match event:
                    case PlaybookVersion():
                        if event.wording_only:
                            self._knowledge.note_rewording(event.playbook)
                        self._staff.adopt(event.playbook)
                        self._promise.set_scoring(self._staff.scoring)
                    case Example():
                        self._staff.take(event)
                    case Arrival():
                        self._promise.record(event.key, event.subjects, event.audit)
                        if event.audit:
                            self._audited_answers[event.key] = event.answers
                    case Verdict():
                        self._promise.resolve(event.key, event.right)
                    case Refit():
                        self._staff.refit()
                    case _:
                        assert_never(event)

    def _become(self, other: "Desk") -> None:
        """Take over all that it has been told. Other threads never see a desk that is half built."""
        self._staff, self._knowledge = other._staff, other._knowledge
        self._promise, self._audited_answers = other._promise, other._audited_answers
        self.edition += 1

    def _take_effect(self) -> None:
        """For a desk that holds its events back until they are committed."""

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock:
            yield

    @contextmanager
    def _reading_unless_busy(self, patience: float) -> Iterator[bool]:
        """It yields whether the desk could be had within so many seconds."""
        if not self._lock.acquire(timeout=patience):
            yield False
            return
        try:
            with self._reading():
                yield True
        finally:
            self._lock.release()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            yield

    def _read(self, message: Given) -> Message:
        if isinstance(message, bytes):
            message = read_mail(message, self.settings.forwarders)
        return read_text(message) if isinstance(message, str) else message.without_files()

    def _new_judge(self, draws_audits: bool) -> Judge:
        return Judge(self._knowledge, self.settings, self._promise, self._assume_approved, draws_audits)

    @property
    def _needs_fit(self) -> bool:
        return self.settings.checks_fit and bool(self._knowledge.checkable)

    def _fit_check(self, is_wanted: bool = True) -> Loaded[FitModel]:
        if not self._needs_fit:
            return Loaded(None)
        return self._fit_loader.get() if is_wanted else Loaded(None, _NOT_RUN)

    @contextmanager
    def _considering(
        self, messages: list[Message], screened: bool = True, fit: bool = True
    ) -> Iterator[list[Considered]]:
        """The desk is locked only once the screen has scored them, and the fit check is loaded."""
        self._fit_check(fit)
        with self._staff.reading_ahead(messages) if screened else nullcontext():
            scored = self._scorer.score(messages) if screened else []
            with self._reading():
                screenings = list(map(self._staff.screen.flag, scored)) or [_UNSCREENED] * len(messages)
                yield self._staff.consider(messages, screenings, self._fit_check(fit))

    def _judge(
        self, messages: list[Message], now: datetime | None, draws_audits: bool = True, **checks: bool
    ) -> list[tuple[Decision, Arrival]]:
        with self._considering(messages, **checks) as considered:
            judge, moment = self._new_judge(draws_audits), _moment(now)
            return [judge.decide(each, moment) for each in considered]


def _batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    batch, characters = [], 0
    for message in messages:
        batch.append(message)
        characters += len(message.body)
        if len(batch) == _MESSAGES_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _moment(now: datetime | None) -> datetime:
    return now.astimezone(UTC) if now else datetime.now(UTC)
