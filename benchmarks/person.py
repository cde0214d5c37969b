"""A scripted person who builds a desk from unlabelled mail. docs/grouping.md states the rules."""

from collections import Counter

from replydesk import Desk, Example, Settings
from replydesk.discover.history.grouping import find_groups, split_group
from replydesk.discover.history.records import Exchange
from replydesk.discover.history.teaching import most_instructive
from replydesk.learn.models import ENGLISH

TYPICAL, LEAST_TYPICAL, AGREEING = 4, 3, 5 / 7
FEWEST_TO_SPLIT = 10
QUEUE = 20


class Person:
    """Knows the label of a message only while a page shows it."""

    def __init__(self, examples, cache, model=ENGLISH, seed=0):
        self._truth, self._messages = [each.answers for each in examples], [each.message for each in examples]
        self._exchanges = list(map(Exchange, self._messages))
        self._cache, self._model, self._seed = cache, model, seed
        self._names = {}
        self.desk, self.decisions = Desk(Settings(encoder=model), cache=cache), Counter()

    def work(self, budget):
        """The groups first, the largest on top. What is left of the budget goes to single messages."""
        groups, taught = find_groups(self._exchanges, self._model, self._cache, self._seed), []
        while groups and self.decisions.total() < budget:
            groups.sort(key=lambda each: len(each.members))
            taught += self._judge(groups.pop(), groups)
        self.desk.learn(taught)
        while (left := budget - self.decisions.total()) and (
            queue := most_instructive(self.desk, self._messages, min(left, QUEUE), self._cache)
        ):
            self.decisions["label"] += len(queue)
            for place in queue:
                self.desk.teach(Example(self._messages[place], self._named(self._truth[place])))

    def top_1(self, examples):
        decisions = self.desk.decide_all(each.message for each in examples)
        right = (
            decision.candidates[0].id in map(self._names.get, each.answers)
            for decision, each in zip(decisions, examples, strict=True)
        )
        return sum(right) / len(examples)

    def _judge(self, group, waiting):
        core = group.members[: group.core]
        shown = [self._truth[place] for place in (*core[:TYPICAL], *core[TYPICAL:][-LEAST_TYPICAL:])]
        ((labels, count),) = Counter(shown).most_common(1)
        if labels and count / len(shown) >= AGREEING:
            self.decisions["merge" if labels[0] in self._names else "accept"] += 1
            return [Example(self._messages[place], self._named(labels)) for place in core]
        if labels and count > 1 and len(group.members) >= FEWEST_TO_SPLIT:
            self.decisions["split"] += 1
            parts = split_group(self._exchanges, group, self._model, self._cache)
            waiting += parts if len(parts) > 1 else []
        else:
            self.decisions["reject"] += 1
        return []

    def _named(self, labels):
        """The desk learns from an answer's name, so these are mere numbers."""
        return tuple(self._names.setdefault(label, f"a{len(self._names)}") for label in labels)
