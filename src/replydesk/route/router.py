"""The default model: gathers the evidence for each team, blends it, and learns from each lesson in turn."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from replydesk.learn.encoder import Encoder
from replydesk.learn.protocol import Arrays, Floats, Integers
from replydesk.records import Message
from replydesk.route.blend import Blend
from replydesk.route.cues import Cues, Rarity
from replydesk.route.ledger import NO_TEAM, Ledger, Routed
from replydesk.route.meanings import Meanings
from replydesk.route.profiles import Profiles

_ENCODED_CHARACTERS = 600
# Encoding takes ten times as long as all the rest, so a large desk encodes only a sample of its large teams' lessons.
_LARGE_DESK, _LARGE_TEAM, _ONE_IN = 4000, 30, 16


class _Case(NamedTuple):
    message: Message
    cues: Cues
    vector: Floats | None
    columns: Integers
    """`NO_TEAM`, and the teams that have lessons."""
    evidence: Floats


class Router:
    def __init__(self, encoder: Encoder | None) -> None:
        self._encoder, self._ledger = encoder, Ledger()
        self._rarity, self._profiles = Rarity(), Profiles()
        self._meanings = Meanings(encoder.width if encoder else 0)
        self._blends = Blend(with_meaning=False), Blend(with_meaning=True)
        self._last: _Case | None = None
        """A lesson is mostly on the message that was just judged, which then need not be examined again."""

    def __len__(self) -> int:
        return len(self._ledger)

    def judge(self, message: Message, parts: Iterable[Message]) -> dict[str, float]:
        """The probability of each team. The whole message and each of its parts have one vote."""
        case = self._last = self._examine(message, may_encode=True)
        voters = [case, *(self._examine(part, may_encode=False) for part in parts)]
        chances = np.add.reduce([self._chances(each) for each in voters]) / len(voters)
        names = list(self._ledger.columns)
        return {names[n - 1]: chance for n, chance in zip(case.columns.tolist(), chances.tolist(), strict=True) if n}

    def learn(self, message: Message, team: str) -> None:
        number, column = len(self), self._ledger.columns.get(team, NO_TEAM)
        may_encode = number < _LARGE_DESK or self._ledger.sizes[column] < _LARGE_TEAM or number % _ONE_IN == 0
        case, self._last = self._last, None
        if not (case and case.message == message and (may_encode or case.vector is None)):
            case = self._examine(message, may_encode)
        if (earlier := self._ledger.numbers.get(message.key)) is not None:
            self._profiles.remove(case.cues, self._ledger.teams[earlier])
        else:  # The evidence on a corrected message is no fair trial.
            self._blends[case.vector is not None].learn(case.evidence, int((case.columns == column).argmax()))
            self._rarity.add(case.cues)
        self._profiles.add(case.cues, self._ledger.add(message, team))
        if case.vector is not None:
            self._meanings.add(case.vector, number)

    def dump(self) -> Arrays:
        return {f"{n}.{name}": array for n, part in enumerate(self._parts()) for name, array in vars(part).items()}

    def load(self, arrays: Arrays, lessons: Iterable[Routed]) -> None:
        """Carry on from a dump that was made after these lessons."""
        for n, part in enumerate(self._parts()):
            vars(part).update({name: arrays[f"{n}.{name}"] for name in vars(part)})
        for lesson in lessons:
            self._ledger.add(*lesson)

    def _parts(self) -> tuple[object, ...]:
        """Their attributes are all arrays."""
        return self._rarity, self._profiles, self._meanings, *self._blends

    def _chances(self, case: _Case) -> Floats:
        return self._blends[case.vector is not None].chances(case.evidence)

    def _examine(self, message: Message, may_encode: bool) -> _Case:
        """The rows of evidence are in the order of the blend's weights."""
        teams, width = self._ledger.teams, len(self._ledger.sizes)
        cues, vector = self._rarity.cues(message, len(teams)), self._encode(message) if may_encode else None
        blank = np.zeros((2, width))
        by_meaning = blank if vector is None else self._meanings.evidence(vector, teams, width)
        rows = *self._profiles.evidence(cues, width), *self._ledger.evidence(message), *by_meaning, *blank
        evidence = np.array(rows)
        evidence[:, NO_TEAM] = 0
        evidence[-2:, NO_TEAM] = 1, np.log(width / (len(teams) + 1)) / 5
        in_use = self._ledger.sizes > 0
        in_use[NO_TEAM] = True
        return _Case(message, cues, vector, np.flatnonzero(in_use), evidence[:, in_use])

    def _encode(self, message: Message) -> Floats | None:
        """The encoder pays only where there is little but the text to go by, and not among regular correspondents."""
        if self._encoder is None or (message.sender and not self._ledger.is_mostly_strangers):
            return None
        return self._encoder.encode(message.content[:_ENCODED_CHARACTERS]).astype(np.float32)
