"""Finds each inquiry in a message, and the answers to it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from replydesk.acts.tagger import Tagging
from replydesk.decide.evidence import CANDIDATES, Gathered, Witnesses
from replydesk.decide.features import Features, Part
from replydesk.decide.knowledge import Knowledge
from replydesk.decide.selection import CHECKED, LIKELY, Request, Selection
from replydesk.decide.topics import Topic, is_matter, joined, topics_of
from replydesk.faq.protocol import Query
from replydesk.fit.model import FitModel, Pair
from replydesk.learn.loading import Loaded
from replydesk.playbook.rules import Findings
from replydesk.records import Candidate, Evidence
from replydesk.text.sentences import sentences_of
from replydesk.text.words import words

# One question that is so like an example, and so sure, has no room for a second. Dividing it would only cost time.
_MUCH_THE_SAME, _SURE = 0.75, 0.95


class Letter(NamedTuple):
    query: Query
    """Without courtesies."""
    findings: Findings
    """In all that the sender wrote."""
    heading: str
    """The mail's subject, with which the query begins."""
    tagging: Tagging
    is_grave: bool


class Matter(NamedTuple):
    """An inquiry: a response trigger with its context."""

    topic: Topic
    chosen: list[Candidate]


class Understanding(NamedTuple):
    language: str | None
    tagging: Tagging
    whole: Gathered
    matters: list[Matter]
    """Empty for a message that is all courtesy."""
    candidates: list[Candidate]
    asked: dict[str, float]
    """By answer, best first: the probability that the message asks about it, whether or not it settles it."""
    clarity: float = 1
    """The probability that the chosen answers are the ones that are asked about."""
    overlooked: float = 0
    """The probability of a further inquiry."""
    settles: float | None = None
    """The probability that the answers then leave nothing open, if the fit check was run."""
    unsettled: Topic | None = None
    """What the fit check finds that they do not settle."""
    unchecked: str = ""
    """Why the fit check may have missed something."""

    @property
    def findings(self) -> Findings:
        return self.whole.findings

    @property
    def rejects_reply(self) -> bool:
        return any(each.rejects_reply for each in self.tagging.utterances)

    @property
    def certainty(self) -> float:
        """The probability that the reply is right."""
        return self.clarity * (1 - self.overlooked if self.settles is None else self.settles)


def understand(letters: Sequence[Letter], witnesses: Witnesses, fit: Loaded[FitModel]) -> list[Understanding]:
    """In three rounds, each for all messages at once: the wholes, their topics, and the fit of the best answers."""
    unchecked = select(letters, witnesses)
    checked = check(letters, unchecked, witnesses.knowledge, fit.model) if fit.model else unchecked
    return [_understanding(*each, fit.failure) for each in zip(letters, unchecked, checked, strict=True)]


def select(letters: Sequence[Letter], witnesses: Witnesses) -> list[Selection]:
    findings = [_within(each.findings, each.query.text) for each in letters]
    wholes = witnesses.hear([each.query for each in letters], findings)
    topics = [_topics(letter, whole, witnesses) for letter, whole in zip(letters, wholes, strict=True)]
    wanted = [
        (Query(topic.text, letter.query.language), _within(letter.findings, topic.text))
        for letter, own in zip(letters, topics, strict=True)
        if len(own) > 1
        for topic in own
    ]
    heard = iter(witnesses.hear(*zip(*wanted, strict=True)) if wanted else [])
    return [
        Selection(Features(whole, _parts(letter, own, whole, heard), {}, letter.is_grave))
        for letter, whole, own in zip(letters, wholes, topics, strict=True)
    ]


def check(
    letters: Sequence[Letter], unchecked: Sequence[Selection], knowledge: Knowledge, fit: FitModel
) -> list[Selection]:
    pairs = [_pairs(each, letter.query.language, knowledge) for letter, each in zip(letters, unchecked, strict=True)]
    fits = iter(fit.read_all([pair for own in pairs for pair in own.values()]))
    return [
        Selection(Features(old.whole, old.parts, dict(zip(own, fits, strict=False)), old.is_grave)) if own else each
        for each, own in zip(unchecked, pairs, strict=True)
        for old in [each.features]
    ]


def _within(findings: Findings, text: str) -> Findings:
    """With only those templates that matched in this part of the message."""
    if not findings.accepted:
        return findings
    said, sentences = set(words(text)), [each.text for each in sentences_of(text)]
    return findings._replace(
        accepted={
            id_: match
            for id_, match in findings.accepted.items()
            if any(own in each for own in sentences for each in findings.sentences[id_]) and said & {*match.words}
        }
    )


def _topics(letter: Letter, whole: Gathered, witnesses: Witnesses) -> list[Topic]:
    matter, language = list(filter(is_matter, letter.tagging.utterances)), letter.query.language
    is_routine = whole.nearest_example >= _MUCH_THE_SAME and any(each.score >= _SURE for each in whole.candidates)
    is_plain = not letter.heading and sum(each.is_trigger for each in matter) <= 1
    if whole.is_learned or (is_plain and is_routine and not whole.is_near_copy) or not (whole.candidates and matter):
        return [Topic(tuple(matter), frozenset())]
    rules = witnesses.knowledge.rules
    return topics_of(matter, language or next(iter(rules.languages), "en"), rules.vocabulary(language).stop_words)


def _parts(letter: Letter, topics: list[Topic], whole: Gathered, heard: Iterator[Gathered]) -> list[Part]:
    if len(topics) == 1:
        return [Part(topics[0], whole)]
    heading = frozenset(each.text for each in sentences_of(letter.heading))
    return [Part(*each, each[0].has_any(heading)) for each in zip(topics, islice(heard, len(topics)), strict=True)]


def _pairs(selection: Selection, language: str | None, knowledge: Knowledge) -> dict[str, Pair]:
    """None where a person has labelled this very text, or where no chosen answer can be checked."""
    topics = tuple(each.topic.text for each in selection.features.parts)
    if (
        selection.features.whole.is_learned
        or not any(topics)
        or knowledge.checkable.isdisjoint(selection.division.answers)
    ):
        return {}
    variants = {id_: knowledge.playbook.answers[id_].variant_for(language) for id_ in selection.shortlist()}
    return {id_: Pair(topics, " ".join([*each.questions[:1], each.text])) for id_, each in variants.items()}


def _understanding(letter: Letter, unchecked: Selection, selection: Selection, failure: str) -> Understanding:
    features, division = selection.features, selection.division
    asked = selection.asked | {each.answer: each.probability for each in division.requests if each.answer}
    scores = {id_: chance * selection.settles.get(id_, 1) for id_, chance in asked.items()}
    # The fit check passed over the others, so they stay behind those that it read.
    last = min(scores.values(), default=0)
    scores |= {id_: min(chance, last) for id_, chance in unchecked.asked.items() if id_ not in scores}
    homes = {each.answer: features.parts[each.topic].evidence for each in division.requests[1:]}
    sources = (features.whole, *(each.evidence for each in features.parts))
    candidates = {
        id_: Candidate(id_, round(scores[id_], 6), _evidence(id_, homes.get(id_, features.whole), *sources))
        for id_ in sorted(scores, key=lambda id_: -scores[id_])
    }
    requests = [each if selection.is_worth_a_draft(each) else each._replace(answer=None) for each in division.requests]
    settles = min((selection.settles[id_] for id_ in division.answers if id_ in selection.settles), default=None)
    return Understanding(
        language=letter.query.language,
        tagging=letter.tagging,
        whole=features.whole,
        matters=_matters(features.parts, requests, candidates),
        candidates=list(candidates.values())[:CANDIDATES],
        asked=asked,
        clarity=selection.clarity,
        overlooked=division.overlooked,
        settles=settles,
        unsettled=features.least_settled(division.answers) if settles is not None and settles < LIKELY else None,
        unchecked=_beyond_checking(selection) or failure,
    )


def _beyond_checking(selection: Selection) -> str:
    """Among many requests, one without an answer goes unnoticed."""
    fits = selection.features.fits
    if any(each.is_cut for each in fits.values()):
        return "the message is too long to check"
    return "the message asks too much to check" if fits and len(selection.division.answers) > CHECKED else ""


def _evidence(id_: str, *sources: Gathered) -> list[Evidence]:
    return next((each.evidence for source in sources for each in source.candidates if each.id == id_), [])


def _matters(parts: Sequence[Part], requests: list[Request], candidates: dict[str, Candidate]) -> list[Matter]:
    """A topic that is only context goes with the answer that it supports most."""
    if not any(each.answer for each in requests):
        return [Matter(joined(each.topic for each in parts), [])] if parts[0].topic.utterances else []
    homes = sorted({each.topic for each in requests})

    def home_of(number: int) -> int:
        supports = [parts[number].evidence.score(each.answer or "") for each in requests]
        return number if number in homes else requests[supports.index(max(supports))].topic

    return [
        Matter(
            joined(each.topic for number, each in enumerate(parts) if home_of(number) == home),
            [candidates[each.answer] for each in requests if each.topic == home and each.answer],
        )
        for home in homes
        if parts[home].topic.utterances
    ]
