"""Which changes of the playbook take an admin: those that bear on what is sent without proof."""

from collections.abc import Iterator

from replydesk.playbook.model import Playbook


def admin_matters(before: Playbook, after: Playbook) -> Iterator[str]:
    """Each is what the change would do, as in "change the answer hours, which is sent by pattern"."""
    concepts = {name for name, text in before.concepts.items() if after.concepts.get(name) != text}
    for id_, answer in after.answers.items():
        former = before.answers.get(id_)
        if answer.sending == "pattern" and not (former and former.sending == "pattern"):
            yield f"have {id_} sent by pattern"
    for id_, answer in before.answers.items():
        if answer.sending == "pattern":
            if after.answers.get(id_) != answer:
                yield f"change {id_}, which is sent by pattern"
            for name in sorted(concepts & before.linker.concepts_in(answer.patterns)):
                yield f"change ${name}, since {id_} uses it and is sent by pattern"
    if before.always_ask_in_force != after.always_ask_in_force or before.screen != after.screen:
        yield "change what always goes to a person"
    for name in sorted(concepts & before.linker.concepts_in(filter(None, before.always_ask_in_force.values()))):
        yield f"change ${name}, since it tells what always goes to a person"
