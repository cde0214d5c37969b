"""Proposes new templates for the examples that an answer's templates do not accept."""

from collections.abc import Callable, Collection, Iterator, Sequence

from replydesk.discover.choices import Alternatives
from replydesk.discover.concepts import lift, written
from replydesk.discover.proposals import Proposal, Proposals, Revision, applied
from replydesk.discover.sample import Sample, chosen_answers
from replydesk.discover.search import Draft, Search
from replydesk.errors import DeskError
from replydesk.playbook.model import Template
from replydesk.playbook.rules import Rules
from replydesk.progress import track
from replydesk.records import Example

_MOST_TEMPLATES = 4
_LEAST_SHARE = 0.03


def mine(
    rules: Rules, examples: Sequence[Example], answers: Collection[str] = (), precision: float = 0.95
) -> Proposals:
    """Of the examples that a new template adds, at least the share `precision` are right."""
    if not 0 < precision <= 1:
        raise DeskError(f"A precision of {precision} cannot be asked for. Give one above 0 and up to 1, such as 0.95.")
    ids, sample = chosen_answers(rules, answers), Sample(rules, examples)
    found = [each for id_ in track(ids, "Mining templates") for each in _cover(Revision(sample, id_), precision)]
    texts, concepts = lift([choice for draft, _ in found for choice in draft.choices], rules.playbook.concepts)
    proposals = [
        proposal._replace(
            template=proposal.template.model_copy(update={"required": _required(draft, texts.__getitem__)})
        )
        for draft, proposal in found
    ]
    return applied(rules.playbook.changed(concepts=concepts), proposals)


def _cover(revision: Revision, precision: float) -> Iterator[tuple[Draft, Proposal]]:
    search = Search(revision, precision)
    for _ in range(_MOST_TEMPLATES):
        if not (draft := search.best()):
            return
        template = Template(required=_required(draft, written), forbidden=written(draft.forbidden))
        variants = revision.sample.rules.playbook.answers[revision.answer].variants.values()
        questions = (text for each in variants for text in each.questions if revision.sample.accepts(template, text))
        template = template.model_copy(update={"should_match": tuple(sorted(questions, key=len)[:1])})
        proposal = revision.apply(len(revision.templates) + 1, template, "new template")
        if len(proposal.gained) < _LEAST_SHARE * revision.right.sum():
            return
        yield draft, proposal


def _required(draft: Draft, write: Callable[[Alternatives], str]) -> str:
    return "; ".join(map(write, draft.choices))
