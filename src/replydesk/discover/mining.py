"""Proposes new templates for the examples that an answer's templates do not accept."""

from collections.abc import Collection, Iterator, Sequence

from replydesk.discover.concepts import lift, written
from replydesk.discover.proposals import Proposal, Proposals, Revision, applied
from replydesk.discover.sample import Sample, chosen_answers
from replydesk.discover.search import Draft, Search
from replydesk.discover.terms import common_terms
from replydesk.errors import DeskError
from replydesk.playbook.model import Template
from replydesk.playbook.rules import Rules
from replydesk.progress import track
from replydesk.records import Example

_MOST_TEMPLATES = 4
_LEAST_SHARE = 0.03
"""Of the answer's examples. A template that adds fewer is not worth reading."""


def mine(
    rules: Rules, examples: Sequence[Example], answers: Collection[str] = (), precision: float = 0.95
) -> Proposals:
    """Of the examples that a new template adds, at least the share `precision` are right."""
    if not 0 < precision <= 1:
        raise DeskError(f"A precision of {precision} cannot be asked for. Give one above 0 and up to 1, such as 0.95.")
    ids, sample = chosen_answers(rules, answers), Sample(rules, examples)
    # What a template of such an answer accepts is sent at once, so it gets new ones only when named.
    ids = [id_ for id_ in ids if answers or rules.playbook.answers[id_].sending != "pattern"]
    common = common_terms(sample)
    revisions = (Revision(sample, id_) for id_ in track(ids, "Mining templates"))
    found = [each for revision in revisions for each in _cover(revision, Search(revision, precision, common))]
    texts, concepts = lift([choice for draft, _ in found for choice in draft.choices], rules.playbook.concepts)
    proposals = [_reworded(proposal, "; ".join(texts[each] for each in draft.choices)) for draft, proposal in found]
    return applied(rules.playbook.changed(concepts=concepts), proposals)


def _cover(revision: Revision, search: Search) -> Iterator[tuple[Draft, Proposal]]:
    for _ in range(_MOST_TEMPLATES):
        if not (draft := search.best()):
            return
        proposal = revision.apply(len(revision.templates) + 1, _template(revision, draft), "new template")
        if len(proposal.gained) < _LEAST_SHARE * revision.right.sum():
            return
        yield draft, proposal


def _template(revision: Revision, draft: Draft) -> Template:
    """Its test is one of the answer's own questions, so that no customer's message enters the playbook."""
    template = Template(required=draft.required, forbidden=written(draft.forbidden))
    answer = revision.sample.rules.playbook.answers[revision.answer]
    questions = (text for text in answer.questions if revision.sample.accepts(template, text))
    return template.model_copy(update={"should_match": tuple(sorted(questions, key=len)[:1])})


def _reworded(proposal: Proposal, required: str) -> Proposal:
    return proposal._replace(template=proposal.template.model_copy(update={"required": required}))
