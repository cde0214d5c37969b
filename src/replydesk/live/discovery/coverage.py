"""Tells which groups have an answer already.

The desk's score cannot tell alone: with few answers, it gives a new question to the nearest one, and is sure of it.
So labelled mail is grouped along with the rest, and shows where each answer belongs.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from replydesk.decide.desk import Desk
from replydesk.discover.history.records import Exchange
from replydesk.records import Decision, NearExample, TemplateMatch

_MARKERS_PER_ANSWER, _SHARE_AT_HOME = 30, 0.2
_TRIED = 15  # For so many decisions the desk is locked.
_SURE, _MUCH_THE_SAME = 0.8, 0.75


class Coverage:
    def __init__(self, desk: Desk, exchanges: Iterable[Exchange]) -> None:
        self._desk = desk
        self.labels = {key: each.answers for key, each in list(desk.examples.items()) if each.answers}
        self._taught = {id_ for answers in self.labels.values() for id_ in answers}
        self._marked: Counter[str] = Counter()
        self.markers: list[Exchange] = []
        """Some labelled mail of each answer, to be grouped with the rest."""
        for each in sorted(exchanges, key=lambda each: each.message.key):
            answers = self.labels.get(each.message.key, ())
            if any(self._marked[id_] < _MARKERS_PER_ANSWER for id_ in answers):
                self._marked.update(answers)
                self.markers.append(each)

    def covers(self, group: Sequence[Exchange]) -> bool:
        """Whether most of its unlabelled mail gets an answer that belongs there."""
        unlabelled = [each.message for each in group if each.message.key not in self.labels]
        if 2 * len(unlabelled) <= len(group):
            return True
        if not self._desk.playbook.answers:
            return False
        found = Counter(id_ for each in group for id_ in self.labels.get(each.message.key, ()))
        at_home = {id_ for id_, count in found.items() if count >= _SHARE_AT_HOME * self._marked[id_]}
        decisions = list(self._desk.decide_all(unlabelled[:: len(unlabelled) // _TRIED + 1], screened=False, fit=False))
        fitting = sum(not at_home.isdisjoint(each.answers) or self._is_beyond_doubt(each) for each in decisions)
        return 2 * fitting > len(decisions)

    def _is_beyond_doubt(self, decision: Decision) -> bool:
        """It rests on more than the learner's guess."""
        if not decision.answers or (best := decision.candidates[0]).score < _SURE:
            return False
        return best.id not in self._taught or any(
            isinstance(each, TemplateMatch) or (isinstance(each, NearExample) and each.similarity >= _MUCH_THE_SAME)
            for each in best.evidence
        )
