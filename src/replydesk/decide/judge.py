"""From a message, and what was understood of it, to a decision."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from replydesk.decide.events import Arrival
from replydesk.decide.guards import Case, explain_ruling, holds, is_held_only_for_credit
from replydesk.decide.inquiries import Understanding
from replydesk.decide.knowledge import Knowledge
from replydesk.decide.promise import Claim, Promise, Ruling
from replydesk.decide.settings import Settings
from replydesk.decide.staff import Considered
from replydesk.playbook import Playbook, Reply, compose
from replydesk.records import Action, Candidate, Decision, Flag, Inquiry, Message, NearQuestion, digest
from replydesk.text.duplicates import marks
from replydesk.text.words import question_key

_URGENT_ACTS = {"remind": "chasing", "complain": "complaint"}


class Judge(NamedTuple):
    knowledge: Knowledge
    settings: Settings
    promise: Promise
    assume_approved: bool
    """For replays: as if every answer were `earned`, with a text in every language."""
    draws_audits: bool

    @property
    def playbook(self) -> Playbook:
        return self.knowledge.playbook

    def decide(self, considered: Considered, now: datetime) -> tuple[Decision, Arrival]:
        message, screening, understood, teams = considered
        flags = [*screening.flags, *_pressing(message, understood, screening.flags)]
        case = self._case(considered, flags, now)
        judged = self._approved(case) if self.assume_approved else case
        reasons, claim, ruling = holds(judged), None, None
        if not reasons or (judged.unsettled and is_held_only_for_credit(judged)):
            claim = self._claim(judged, flags)
            ruling = self.promise.rule(message.key, claim, now, self.draws_audits)
            reasons += explain_ruling(claim, ruling)
        adapted = self.promise.recalibration
        decision = Decision(
            id=message.id,
            kind=message.kind,
            language=understood.language,
            text=message.text,
            action=_action(case, ruling),
            audit=bool(ruling and ruling.audit),
            answers=list(case.answers),
            reply=case.reply.text,
            candidates=[Candidate(c.id, adapted(c.score), c.evidence) for c in understood.candidates],
            inquiries=case.inquiries,
            team=teams[0].id if teams else None,
            teams=teams,
            needs_sorting=bool(teams) and teams[0].score < self.settings.sorting_threshold,
            priority="high" if _is_urgent(case) else "normal",
            flags=flags,
            acts=sorted(understood.tagging.acts),
            attachments=list(message.attachments),
            reasons=reasons,
        )
        subjects = claim.subjects if claim else ()
        return decision, Arrival(message.key, tuple(case.answers), subjects, ruling and ruling.audit)

    def _case(self, considered: Considered, flags: list[Flag], now: datetime) -> Case:
        message, screening, understood, _ = considered
        # Grave mail gets no standard draft either, which a hurried agent might send.
        is_person, named = message.kind == "person", self._named_answer(screening.flags)
        may_answer = is_person and not (understood.rejects_reply or named or any(each.goes_first for each in flags))
        chosen = [each.chosen if may_answer else [] for each in understood.matters]
        adapted = self.promise.recalibration
        inquiries = [
            Inquiry(matter.topic.text, matter.topic.trigger, [c.id for c in own], [adapted(c.score) for c in own])
            for matter, own in zip(understood.matters, chosen, strict=True)
        ]
        ids = [named] if named and is_person else [id_ for each in inquiries for id_ in each.answers]
        answers = {id_: self.playbook.answers[id_] for id_ in ids}
        reply = Reply(None, [], [])
        never, always_ask = understood.findings.never, understood.findings.always_ask
        if answers:
            written_in = understood.language or next(iter(self.knowledge.rules.languages), "en")
            reply = compose(self.playbook, list(answers), written_in, self.settings.placeholders)
            # The subject of a reply does not choose the answer, but it may well be a reason to hold it.
            text = f"{message.subject}\n\n{message.content}" if message.is_reply else message.content
            more_never, more_always_ask = self.knowledge.rules.bars(text, answers)
            never, always_ask = more_never | never, more_always_ask | always_ask
        twins = [id_ for own in chosen for used in own for id_ in self._twins(used)]
        expired = [id_ for id_, answer in answers.items() if answer.is_expired(now.date())]
        reply = reply._replace(text=None) if expired else reply
        return Case(
            message=message,
            understood=understood,
            unscreened=screening.problem,
            unsettled=[each for each in flags if not self._is_settled(each, answers, now)],
            language=understood.language,
            inquiries=inquiries,
            answers=answers,
            always_ask=always_ask,
            never=never,
            twins=twins,
            expired=expired,
            drafts_only=[id_ for id_, answer in answers.items() if answer.sending == "draft" or self._is_named(id_)],
            reply=reply,
        )

    def _named_answer(self, flags: Sequence[Flag]) -> str | None:
        """That of the gravest category alone: a bereavement procedure is no draft for a risk to life."""
        gravest = self.playbook.categories_of(flags[:1] if flags and flags[0].goes_first else flags)
        return next((each.answer for each in gravest if each.answer in self.playbook.answers), None)

    def _is_named(self, id_: str) -> bool:
        return id_ in self.playbook.category_answers

    def _is_settled(self, flag: Flag, answers: Collection[str], now: datetime) -> bool:
        lacking = (self.promise.lacking(subject, now) for subject in self._flagged(answers, [flag]))
        return flag.can_be_settled and bool(answers) and not any(lacking)

    def _flagged(self, answers: Collection[str], flags: list[Flag]) -> tuple[str, ...]:
        revision = self.knowledge.revision
        return tuple(
            f"answer {id_}@{revision(id_)} for the category {flag.category}" for id_ in answers for flag in flags
        )

    def _twins(self, candidate: Candidate) -> list[str]:
        """Answers with another text for the question that was found, unless both have examples to tell them apart."""
        sizes, id_ = self.knowledge.answer_sizes, candidate.id
        questions = (question_key(each.text) for each in candidate.evidence if isinstance(each, NearQuestion))
        others = dict.fromkeys(other for key in questions for other in self.knowledge.sharing.get(key, ()))
        return [each for each in others if self._texts(each) != self._texts(id_) and not (sizes[each] and sizes[id_])]

    def _texts(self, id_: str) -> set[str]:
        return {variant.text for variant in self.playbook.answers[id_].variants.values()}

    def _approved(self, case: Case) -> Case:
        answers = {id_: answer.model_copy(update={"sending": "earned"}) for id_, answer in case.answers.items()}
        named, reply = list(filter(self._is_named, answers)), case.reply._replace(lacking=[])
        return case._replace(language=case.language or "any", answers=answers, drafts_only=named, reply=reply)

    def _claim(self, case: Case, flags: list[Flag]) -> Claim:
        revisions = [f"{id_}@{self.knowledge.revision(id_)}" for id_ in case.answers]
        message, understood = case.message, case.understood
        claim = Claim(
            score=self.promise.recalibration(understood.certainty),
            raw_score=understood.certainty,
            subjects=(
                *(f"answer {each}" for each in revisions),
                f"language {understood.language or 'unclear'}",
                *["answering several inquiries"] * (len(case.inquiries) > 1),
            ),
            marks=(*marks(message.text), digest(message.thread or message.key)),
            already_learned=understood.whole.is_near_copy,
            flagged=self._flagged(case.answers, flags),
        )
        if all(answer.sending == "pattern" for answer in case.answers.values()):
            stated = tuple(answer.least_precision or 1 for answer in case.answers.values())
            return replace(claim, subjects=tuple(f"pattern {each}" for each in revisions), stated_precisions=stated)
        return claim


def _pressing(message: Message, understood: Understanding, found: Sequence[Flag]) -> list[Flag]:
    """The speech acts that give high priority hold a reply as their categories do."""
    utterances = understood.tagging.utterances if message.kind == "person" else []
    flags = {
        category: Flag(category, each.sentence.text)
        for each in reversed(utterances)
        for act, category in _URGENT_ACTS.items()
        if act in each.acts
    }
    return [flags[category] for category in sorted(flags.keys() - {each.category for each in found})]


def _is_urgent(case: Case) -> bool:
    understood = case.understood
    presses = understood.rejects_reply or _URGENT_ACTS.keys() & understood.tagging.acts or case.always_ask
    return (case.message.kind == "person" and bool(presses)) or any(each.goes_first for each in case.unsettled)


def _action(case: Case, ruling: Ruling | None) -> Action:
    if case.message.is_from_machine:
        return "ignore"
    if ruling and ruling.sends:
        return "send"
    return "draft" if case.answers else "route"
