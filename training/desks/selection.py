"""Fits the weights that join the evidence and choose a message's answers. Each model builds on those before it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from replydesk.decide.inquiries import check
from replydesk.decide.selection import Request, Selection
from replydesk.fit.model import load_fit
from replydesk.learn.weights import tables
from training.desks.corpus import Mail, letters
from training.desks.regression import Row, logistic
from training.desks.scenarios import Scenario


class Case(NamedTuple):
    mail: Mail
    selection: Selection
    weight: float

    def afresh(self) -> "Case":
        """By the weights as they are now."""
        return self._replace(selection=Selection(self.selection.features))

    @property
    def topics(self) -> set[str]:
        return {each.topic for each in self.mail.requests}

    def topics_in(self, number: int) -> set[str]:
        """Of the requests that make up half of this part of the mail, or that have half of themselves in it."""
        found, utterances = set(), self.selection.features.parts[number].topic.utterances
        for own in (letters(each.sentence.text) for each in utterances):
            start = self.mail.letters.rfind(own)
            for request in self.mail.requests if start >= 0 else ():
                if 2 * (min(request.end, start + len(own)) - max(request.start, start)) > min(
                    len(own), request.end - request.start
                ):
                    found.add(request.topic)
        return found

    def steps(self) -> Iterator[list[Request]]:
        """What has been chosen before each search for a further request, if the best answer is right."""
        selection = self.selection
        if (first := next(iter(selection.asked), None)) in self.topics:
            requests = [Request(selection.features.home_of(first), first, 1)]
            yield requests
            for id_ in sorted(self.topics.intersection(selection.asked) - {first}):
                homes = [n for n in selection.apartness(requests) if id_ in self.topics_in(n)]
                yield from ([*requests, Request(home, id_, 1)] for home in homes[:1])


def joint_rows(scenario: Scenario) -> Iterator[Row]:
    sizes = scenario.staff.knowledge.answer_sizes
    for mail, selection in zip(scenario.desk.mails, scenario.selections()[1], strict=True):
        fusion = selection.features.whole.fusion
        for id_, share in fusion.shares.items() if mail.kind in ("plain", "other") else ():
            if sizes[id_]:
                yield Row(fusion.features(id_), id_ in mail.settling, 1 - share)


def asked_rows(case: Case) -> Iterator[Row]:
    features = case.selection.features
    for id_ in case.selection.asked if features.fits or len(features.parts) > 1 else ():
        yield Row(features.asked(id_), id_ in case.topics, case.weight * (1 - features.whole.experience(id_)))


def apart_rows(case: Case) -> Iterator[Row]:
    for requests in case.steps():
        chosen = [each.answer for each in requests]
        for number in case.selection.apartness(requests):
            features = case.selection.features.apart(number, requests[0].topic, chosen)
            yield Row(features, not case.topics_in(number).issubset(chosen), case.weight)


def further_rows(case: Case) -> Iterator[Row]:
    for requests in case.steps():
        chosen = [each.answer for each in requests]
        for number in case.selection.apartness(requests):
            if left := case.topics_in(number).difference(chosen):
                for _, id_ in case.selection.further(number, requests):
                    yield Row(case.selection.features.further(id_, number, chosen), id_ in left, case.weight)


def settles_rows(case: Case) -> Iterator[Row]:
    selection, needed = case.selection, set(case.mail.example.answers)
    for id_ in sorted(case.topics.intersection(selection.asked)):
        features = selection.features.settles(id_, selection.beside(id_), selection.division.unanswered)
        yield Row(features, id_ in needed and needed <= {id_, *selection.beside(id_)}, case.weight)


def fit_in_turn(cases: Sequence[Case], models: dict[str, Callable[[Case], Iterator[Row]]]) -> None:
    for name, rows in models.items():
        tables()[name] = logistic([row for case in cases for row in rows(case.afresh())])


def fit_selection(with_encoder: Sequence[Scenario], with_words: Sequence[Scenario]) -> None:
    every = [*with_encoder, *with_words]
    tables()["joint"] = logistic([row for each in every if each.staff.knowledge.examples for row in joint_rows(each)])

    selected = [(each, *each.selections()) for each in every]
    cases = [Case(*pair, each.weight) for each, _, own in selected for pair in zip(each.desk.mails, own, strict=True)]
    fit_in_turn(cases, {"asked": asked_rows, "apart": apart_rows, "further": further_rows})

    cases = []
    for scenario, said, own in selected[: len(with_encoder)]:
        checked = check(said, [Selection(each.features) for each in own], scenario.staff.knowledge, load_fit())
        cases += [Case(*pair, scenario.weight) for pair in zip(scenario.desk.mails, checked, strict=True)]
    models = {"asked-with-fit": asked_rows, "apart-with-fit": apart_rows, "further-with-fit": further_rows}
    fit_in_turn([each for each in cases if each.selection.features.fits], models | {"settles": settles_rows})
