"""Mines templates for a group, from words that are nobody's details."""

import re
from collections.abc import Callable, Sequence
from contextvars import Context
from dataclasses import replace

from replydesk.discover.history.records import Exchange
from replydesk.discover.mining import mine
from replydesk.playbook import Answer, Playbook, Template, Variant
from replydesk.playbook.rules import Rules
from replydesk.records import Example

_MOST_CHARACTERS = 400
_LEAST_EXCHANGES = 3
_ID = "proposal"


def mined_templates(
    group: Sequence[Exchange],
    others: Sequence[Exchange],
    variants: dict[str, Variant],
    languages: Sequence[str],
    is_plain: Callable[[str], bool],
) -> tuple[Template, ...]:
    """With nothing to tell the group from, any word would do, so there are none."""
    if min(len(group), len(others)) < _LEAST_EXCHANGES or not variants:
        return ()

    def example(exchange: Exchange, *answers: str) -> Example:
        text = exchange.message.content[:_MOST_CHARACTERS]
        masked = re.sub(r"\w+(?:'t\b)?", lambda word: word[0] if is_plain(word[0].lower()) else "0", text)
        return Example(replace(exchange.message, subject="", forwarded="", text=masked), answers)

    examples = [example(each, _ID) for each in group] + [example(each) for each in others]
    # A template meets the mail of all the desk's languages, not only of the group's.
    spoken = tuple(dict.fromkeys([*variants, *languages]))
    rules = Rules(Playbook(languages=spoken, answers={_ID: Answer(variants=variants)}))
    # In a context of its own, it draws no progress bar for each group.
    playbook = Context().run(mine, rules, examples).playbook
    return tuple(_spelled_out(each, playbook) for each in playbook.answers[_ID].templates)


def _spelled_out(template: Template, playbook: Playbook) -> Template:
    """A proposal brings no concepts along."""
    required = re.sub(r"\$([\w-]+)", lambda name: playbook.concepts[name[1]], template.required)
    return template.model_copy(update={"required": required})
