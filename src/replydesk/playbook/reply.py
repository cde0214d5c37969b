"""Composes one reply from one or more answers."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from replydesk.files import read_toml
from replydesk.playbook.model import Playbook, Wording

# Anything in braces counts, so that a text written for another system is not sent with them showing.
PLACEHOLDER = re.compile(r"\{\{?[ \t]*([^{}\s][^{}\n]*?)[ \t]*\}\}?")

Form = Literal["automatic", "automatic sms", "draft", "draft sms"]
"""A draft is for a person to send, so it holds the answers' texts alone."""


class Reply(NamedTuple):
    text: str | None
    lacking: list[str]
    """What the playbook lacks for this reply to be whole."""
    unfilled: list[str]
    """Placeholders that have no value, and still stand in the text."""


@cache
def built_in_wording() -> dict[str, Wording]:
    return Playbook(wording=read_toml(Path(__file__).with_name("wording.toml"))).wording


def compose(
    playbook: Playbook, answers: Sequence[str], language: str, values: Mapping[str, str], form: Form = "automatic"
) -> Reply:
    """Answers that lack the language come in another, as something for a person to start from."""
    automatic, understood, contact = wording = wording_in(playbook, language)
    lacking = [] if all(wording) else [f"the reply's wording in {language}"]
    sections = []
    for id_ in answers:
        variant = playbook.answers[id_].variant_for(language)
        if language not in playbook.answers[id_].languages:
            lacking.append(f"a text for {id_} in {language}")
        elif not variant.questions:
            lacking.append(f"a question for {id_} in {language}")
        if variant.text and form == "automatic":
            sections += [*(f"{understood}\n{question}" for question in variant.questions[:1]), variant.text]
        elif variant.text:
            sections.append(variant.sms if form.endswith("sms") and variant.sms else variant.text)
    if not sections:
        return Reply(None, lacking, [])
    parts = [automatic * form.startswith("automatic"), *sections, contact * (form == "automatic")]
    text = ("\n" if form.endswith("sms") else "\n\n").join(filter(None, parts)).strip()
    unfilled = [name for name in dict.fromkeys(PLACEHOLDER.findall(text)) if not values.get(name, "").strip()]
    return Reply(PLACEHOLDER.sub(lambda found: values.get(found[1], "").strip() or found[0], text), lacking, unfilled)


def wording_in(playbook: Playbook, language: str) -> list[str]:
    """The parts of `Wording`, in their order."""
    own, built_in = playbook.wording.get(language), built_in_wording().get(language)
    return [getattr(own, part, "") or getattr(built_in, part, "") for part in Wording.model_fields]
