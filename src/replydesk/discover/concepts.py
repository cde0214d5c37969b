"""Lifts alternatives that several choices share into named concepts."""

from collections.abc import Mapping, Sequence
from itertools import combinations, count

from replydesk.discover.choices import Alternatives
from replydesk.discover.terms import Term


def written(alternatives: Alternatives) -> str:
    return " ".join(map(str, alternatives))


def lift(choices: Sequence[Alternatives], own: Mapping[str, str]) -> tuple[dict[Alternatives, str], dict[str, str]]:
    """How to write each choice, and the playbook's `own` concepts with the new ones."""
    concepts, rests = dict(own), list(choices)
    while shared := _most_shared(rests):
        name = _name(shared, concepts)
        concepts.setdefault(name, written(shared))
        use = Term((f"${name}",))
        rests = [(use, *(t for t in rest if t not in shared)) if set(shared) <= set(rest) else rest for rest in rests]
    return dict(zip(choices, map(written, rests), strict=True)), concepts


def _most_shared(choices: Sequence[Alternatives]) -> Alternatives:
    """The set whose name would save the most terms. Concepts are not nested, so each can be read alone."""
    sets = [{term for term in choice if not str(term).startswith("$")} for choice in choices]
    several = [(choice, terms) for choice, terms in zip(choices, sets, strict=True) if len(terms) > 1]
    overlaps = ((choice, one & other) for (choice, one), (_, other) in combinations(several, 2))
    common = dict.fromkeys(tuple(filter(both.__contains__, choice)) for choice, both in overlaps if len(both) > 1)
    return max(common, key=lambda shared: (len(shared) - 1) * sum(map(set(shared).issubset, sets)), default=())


def _name(shared: Alternatives, concepts: Mapping[str, str]) -> str:
    """That of a concept that says the same, or else a free one."""
    same = (name for name, text in concepts.items() if set(text.split()) == set(map(str, shared)))
    plain = ["-".join(term.words) for term in shared]
    names = (f"{plain[0]}-{number}" for number in count(2))
    return next(same, "") or next(name for each in (plain, names) for name in each if name not in concepts)
