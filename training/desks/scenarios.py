"""Sets an organisation up as the desks that users have: with many answers or a few, with examples or none."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from replydesk import Desk, Example, Settings, Variant
from replydesk.decide.inquiries import Letter, select
from replydesk.decide.selection import Selection
from replydesk.decide.staff import Staff
from replydesk.learn.cache import Cache
from training.desks.corpus import OTHER_MAIL, Mail, Organisation

MAILS_PER_DESK = 90
LARGE_SHEET = 300
"""Entries of other organisations, on a sheet that has questions alone."""


class Scenario(NamedTuple):
    desk: Organisation
    """With the answers that it has, and the mails that it has not learned."""
    staff: Staff
    weight: float

    def selections(self) -> tuple[list[Letter], list[Selection]]:
        messages = [each.message for each in self.desk.mails]
        with self.staff.reading(messages, screening_desk().screen(messages)) as letters:
            return letters, select(letters, self.staff.witnesses)


@cache
def screening_desk() -> Desk:
    return Desk()


def scenarios(
    desk: Organisation, others: Sequence[Organisation], encoder: str, chance: random.Random
) -> Iterator[Scenario]:
    def some(count: int) -> dict[str, Variant]:
        return {id_: desk.answers[id_] for id_ in chance.sample(list(desk.answers), count)}

    def scenario(answers: dict[str, Variant], examples: int, share: float, in_pairs: bool = False) -> Scenario:
        taught, rest = _examples(desk, examples, chance)
        if in_pairs:
            rest = [*list(_pairs(rest, chance))[::3], *rest[::2], *map(_in_paragraphs, rest[1::2])]
        if len(answers) == 1:
            rest = [each for each in rest if each.requests[0].topic in answers or chance.random() < OTHER_MAIL]
        own = desk._replace(answers=answers, mails=rest[: round(MAILS_PER_DESK * share)])
        staff = Staff(Settings(encoder=encoder, languages=[desk.language]), Cache())
        staff.adopt(own.playbook)
        for example in taught:
            staff.take(example)
        staff.refit()
        return Scenario(own, staff, 0.5 if desk.is_chat or encoder == "none" else 1)

    everything = len(desk.answers)
    yield scenario(some(everything), 0, 1)
    yield scenario(some(everything // 2), 0, 0.3)
    yield scenario(some(1), 0, 1)
    yield scenario(some(1), 0, 1)
    for most in (2, 6, 14) if desk.is_chat else (2,):
        yield scenario(some(everything), most, 1)
    foreign = {
        f"other-{number}-{id_}": variant
        for number, other in enumerate(others)
        if other.language == desk.language
        for id_, variant in other.answers.items()
    }
    large = some(everything * 2 // 3) | dict(chance.sample(list(foreign.items()), min(len(foreign), LARGE_SHEET)))
    yield scenario({id_: Variant(questions=each.questions) for id_, each in large.items()}, 0, 0.5)
    for most in (8, 14, 20) if desk.is_chat else ():
        yield scenario(dict.fromkeys(desk.answers, Variant()), most, 2, in_pairs=True)


def _in_paragraphs(mail: Mail) -> Mail:
    """Or only pairs would have a paragraph break."""
    return mail._replace(written=re.sub(r"(?<=[.?!]) ", "\n\n", mail.written))


def _pairs(mails: Sequence[Mail], chance: random.Random) -> Iterator[Mail]:
    """Two messages as one, with no "also" between them."""
    single = [each for each in mails if each.kind in ("plain", "other") and not each.message.subject]
    for _ in range(MAILS_PER_DESK):
        pair = chance.sample(single, 2)
        if pair[0].settling != pair[1].settling:
            first, second = (each.written + "." * each.message.text[-1].isalnum() for each in pair)
            kind = "two" if all(each.settling for each in pair) else "partial"
            yield Mail(kind, first + chance.choice([" ", "\n\n"]) + second)


def _examples(desk: Organisation, most: int, chance: random.Random) -> tuple[list[Example], list[Mail]]:
    """Up to so many for each answer. Half of the desks have some that no answer fits.

    What is left over has the kinds of mail in their first proportions.
    """
    room = Counter({(id_,): chance.randint(most // 3, most) for id_ in desk.answers})
    room[()] = 3 * most * chance.randrange(2)
    taught, rest = [], []
    for mail in chance.sample(desk.mails, len(desk.mails)):
        example = mail.example
        room[example.answers] -= 1
        (taught.append(example) if room[example.answers] >= 0 else rest.append(mail))
    share = sum(each.kind == "plain" for each in rest) / sum(each.kind == "plain" for each in desk.mails)
    return taught, [each for each in rest if each.kind == "plain" or chance.random() < share]
