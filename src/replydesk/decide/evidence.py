"""Gathers what the learner, the retriever and the patterns say of each message."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from replydesk.decide.knowledge import Knowledge
from replydesk.decide.weighing import Scales
from replydesk.faq.protocol import Query, Retriever
from replydesk.learn.protocol import Learner
from replydesk.playbook.rules import Findings
from replydesk.records import NONE, Candidate

CANDIDATES = 5


class Gathered(NamedTuple):
    language: str | None
    findings: Findings
    candidates: list[Candidate]


def gather(
    texts: Sequence[str], knowledge: Knowledge, learner: Callable[[], Learner], retriever: Callable[[], Retriever]
) -> Iterator[Gathered]:
    """The learner and the retriever are only fetched if they have a say."""
    rules, retrieves = knowledge.rules, knowledge.needs_retrieval()
    languages = list(map(rules.language_of, texts))
    learned: Iterable[list[Candidate]] = ([] for _ in texts)
    retrieved: Iterable[list[Candidate]] = ([] for _ in texts)
    if retrieves:
        retrieved = list(retriever().rank(list(map(Query, texts, languages)), CANDIDATES))
    if knowledge.lessons_taken and knowledge.playbook.answers:
        # `none` is a rival only to other evidence.
        rival = [NONE] if retrieves or rules.has_templates else []
        labels = {
            *rival,
            *(id_ for id_, size in knowledge.answer_sizes.items() if size and id_ in rules.playbook.answers),
        }
        learned = learner().rank(texts, labels, CANDIDATES + len(rival))
    for text, language, by_learner, by_retriever in zip(texts, languages, learned, retrieved, strict=True):
        findings = rules.find(text, language)
        ranking = Scales(knowledge, by_learner).weigh(by_retriever if retrieves else None, findings.accepted)
        yield Gathered(language, findings, [each for each in ranking if each.id != NONE][:CANDIDATES])
