"""From a message and its ranked answers to a decision."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from replydesk.decide.events import Arrival
from replydesk.decide.evidence import Gathered
from replydesk.decide.guards import Case, explain_ruling, holds
from replydesk.decide.knowledge import Knowledge
from replydesk.decide.promise import Claim, Promise, Ruling
from replydesk.decide.settings import Settings
from replydesk.playbook import Playbook, Reply, compose
from replydesk.records import (
    Action,
    Candidate,
    Decision,
    Inquiry,
    Message,
    NearExample,
    NearQuestion,
    TeamGuess,
    digest,
)
from replydesk.text.duplicates import marks
from replydesk.text.words import question_key

# A person reads a draft, so the best answer is offered even when it is less likely than not.
_WORTH_A_DRAFT = 0.3
_LIKELY = 0.5
_SAME_TEXT = 0.98
_MACHINES = ("bounce", "auto-reply", "report")


class Judge(NamedTuple):
    knowledge: Knowledge
    settings: Settings
    promise: Promise
    assume_approved: bool
    """For replays: as if every answer were `earned`, with a text in every language."""

    @property
    def playbook(self) -> Playbook:
        return self.knowledge.playbook

    def decide(self, message: Message, evidence: Gathered, now: datetime) -> tuple[Decision, Arrival]:
        candidates, language = evidence.candidates, evidence.language
        used = _choose(candidates) if message.kind == "person" and message.content else []
        case = self._case(message, evidence, used)
        judged = self._approved(case) if self.assume_approved else case
        reasons, claim, ruling = holds(judged), None, None
        if not reasons:
            claim = self._claim(judged._replace(language=language), candidates)
            ruling = self.promise.rule(message.key, claim, now)
            reasons = explain_ruling(claim, ruling)
        teams, sure_of_team = self._teams(candidates, used)
        decision = Decision(
            id=message.id,
            kind=message.kind,
            language=language,
            text=message.text,
            action=_action(case, ruling),
            audit=bool(ruling and ruling.audit),
            answers=used,
            reply=case.reply.text,
            candidates=candidates,
            inquiries=[Inquiry(message.text, used)],
            team=teams[0].id if teams else None,
            teams=teams,
            needs_sorting=bool(teams) and not sure_of_team,
            attachments=list(message.attachments),
            reasons=reasons,
        )
        return decision, Arrival(message.key, tuple(used), claim.subjects if claim else (), ruling and ruling.audit)

    def _case(self, message: Message, evidence: Gathered, used: list[str]) -> Case:
        reply = Reply(None, [], [])
        if used:
            reply_language = evidence.language or next(iter(self.knowledge.rules.languages), "en")
            reply = compose(self.playbook, used, reply_language, self.settings.placeholders)
        answers = {id_: self.playbook.answers[id_] for id_ in used}
        return Case(
            message, evidence.language, evidence.findings, answers, self._twins(evidence.candidates, used), reply
        )

    def _twins(self, candidates: list[Candidate], used: list[str]) -> list[str]:
        """Answers with another text for the question that was found, while no example tells them apart."""
        untaught = [each for each in candidates[: len(used)] if not self.knowledge.answer_sizes[each.id]]
        return [
            other.id
            for each in untaught
            for other in candidates[len(used) :]
            if _questions(each) & _questions(other) and self._texts(each.id) != self._texts(other.id)
        ]

    def _texts(self, id_: str) -> set[str]:
        return {variant.text for variant in self.playbook.answers[id_].variants.values()}

    @staticmethod
    def _approved(case: Case) -> Case:
        answers = {id_: answer.model_copy(update={"sending": "earned"}) for id_, answer in case.answers.items()}
        return case._replace(language=case.language or "any", answers=answers, reply=case.reply._replace(lacking=[]))

    def _teams(self, candidates: list[Candidate], used: list[str]) -> tuple[list[TeamGuess], bool]:
        """The teams of the answers used; failing that, as a mere guess, the largest teams."""
        scores: dict[str, float] = {}
        for candidate in candidates[: len(used)]:
            if team := self.playbook.answers[candidate.id].team:
                scores.setdefault(team, candidate.score)
        if scores:
            return [TeamGuess(*each) for each in scores.items()], True
        sizes = self.knowledge.team_sizes
        return [TeamGuess(team, round(size / sizes.total(), 6)) for team, size in sizes.most_common(5)], False

    def _claim(self, case: Case, candidates: list[Candidate]) -> Claim:
        """The reply is right only if each answer used is right and none is missing."""
        used, unused = candidates[: len(case.answers)], candidates[len(case.answers) :]
        revisions = [f"{id_}@{self.playbook.revision(id_)}" for id_ in case.answers]
        message = case.message
        claim = Claim(
            score=min([used[-1].score, *(1 - each.score for each in unused)]),
            subjects=(*(f"answer {each}" for each in revisions), f"language {case.language or 'unclear'}"),
            marks=(*marks(message.text), digest(message.thread or message.key)),
            already_learned=any(map(_is_learned, used)),
        )
        if all(answer.sending == "pattern" for answer in case.answers.values()):
            stated = tuple(answer.least_precision or 1 for answer in case.answers.values())
            return replace(claim, subjects=tuple(f"pattern {each}" for each in revisions), stated_precisions=stated)
        return claim


def _choose(candidates: list[Candidate]) -> list[str]:
    return [each.id for rank, each in enumerate(candidates) if each.score >= (_LIKELY if rank else _WORTH_A_DRAFT)]


def _questions(candidate: Candidate) -> set[str]:
    return {question_key(each.text) for each in candidate.evidence if isinstance(each, NearQuestion)}


def _is_learned(candidate: Candidate) -> bool:
    return any(isinstance(each, NearExample) and each.similarity >= _SAME_TEXT for each in candidate.evidence)


def _action(case: Case, ruling: Ruling | None) -> Action:
    if case.message.kind in _MACHINES and not case.message.kind_is_doubtful:
        return "ignore"
    if ruling and ruling.sends:
        return "send"
    return "draft" if case.answers else "route"
