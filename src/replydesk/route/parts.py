"""Cuts a long or mixed-language message into parts, which then vote."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from replydesk.records import Message
from replydesk.route.cues import MOST_CHARACTERS
from replydesk.text.language import detect

_MOST_PARTS = 4
_MOST_PARAGRAPHS = 12
# A shorter paragraph, such as a greeting, shows neither its language nor a team.
_SHORTEST_PARAGRAPH = 60
_BLANK_LINE = re.compile(r"\n\s*\n")


def parts(message: Message, languages: Sequence[str]) -> list[Message]:
    """Each keeps the message's headers. A short message in one language has none."""
    texts = [piece for text in _by_language(message.text, languages) for piece in _pieces(text)]
    return [replace(message, body=text, text=text) for text in texts[:_MOST_PARTS]] if len(texts) > 1 else []


def _by_language(text: str, languages: Sequence[str]) -> list[str]:
    if len(languages) < 2:
        return [text]
    paragraphs = _BLANK_LINE.split(text[: _MOST_PARTS * MOST_CHARACTERS])
    telling = [each for each in paragraphs if len(each) >= _SHORTEST_PARAGRAPH][:_MOST_PARAGRAPHS]
    grouped = defaultdict(list)
    for paragraph in telling if len(telling) > 1 else ():
        if language := detect(paragraph, languages):
            grouped[language].append(paragraph)
    return ["\n\n".join(group) for group in grouped.values()] if len(grouped) > 1 else [text]


def _pieces(text: str) -> list[str]:
    """Of equal length, and spread over the whole text where they cannot cover it."""
    count = min(len(text) // MOST_CHARACTERS + 1, _MOST_PARTS)
    step = len(text) // count
    return [text[n * step :][: min(step, MOST_CHARACTERS)] for n in range(count)]
