"""Composes one reply from one or more answers."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from replydesk.files import read_toml
from replydesk.playbook.model import Playbook, Variant, Wording

# Anything in braces counts, so that a text written for another system is not sent with them showing.
_PLACEHOLDER = re.compile(r"\{\{?[ \t]*([^{}\s][^{}\n]*?)[ \t]*\}\}?")


class Reply(NamedTuple):
    text: str | None
    lacking: list[str]
    """What the playbook lacks for this reply to be whole."""
    unfilled: list[str]
    """Placeholders that have no value, and still stand in the text."""


@cache
def built_in_wording() -> dict[str, Wording]:
    return Playbook(wording=read_toml(Path(__file__).with_name("wording.toml"))).wording


def compose(playbook: Playbook, answers: Sequence[str], language: str, values: Mapping[str, str]) -> Reply:
    """Answers that lack the language come in another, as something for a person to start from."""
    own, built_in = playbook.wording.get(language), built_in_wording().get(language)
    automatic, understood, contact = wording = [
        getattr(own, part, "") or getattr(built_in, part, "") for part in Wording.model_fields
    ]
    lacking = [] if all(wording) else [f"the reply's wording in {language}"]
    sections = []
    for id_ in answers:
        written = {name: each for name, each in playbook.answers[id_].variants.items() if each.text}
        variant = written.get(language) or next(iter(written.values()), Variant())
        if language not in written:
            lacking.append(f"a text for {id_} in {language}")
        elif not variant.questions:
            lacking.append(f"a question for {id_} in {language}")
        if variant.text:
            sections += [*(f"{understood}\n{question}" for question in variant.questions[:1]), variant.text]
    if not sections:
        return Reply(None, lacking, [])
    text = "\n\n".join(filter(None, [automatic, *sections, contact])).strip()
    unfilled = [name for name in dict.fromkeys(_PLACEHOLDER.findall(text)) if not values.get(name, "").strip()]
    return Reply(_PLACEHOLDER.sub(lambda found: values.get(found[1], "").strip() or found[0], text), lacking, unfilled)
