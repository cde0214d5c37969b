"""The answers that anybody may be shown while they type a question. Nothing here stores or learns."""

from collections.abc import Sequence
from typing import NamedTuple

from replydesk.live.office import Office
from replydesk.playbook import compose
from replydesk.playbook.reply import PLACEHOLDER

LIKELY_ENOUGH = 0.5
"""The lowest tenth at which three offers in four were right, on partly typed training questions of each benchmark."""
_LONGEST_QUESTION = 1000
"""Whoever writes more has a matter for a person, and would keep the desk busy."""
_FEWEST_WORDS, _WORDS_THAT_SHOW_A_LANGUAGE, _MOST_SHOWN = 2, 5, 3


class Suggestion(NamedTuple):
    answer: str
    language: str
    question: str
    """The one that replies show. It may be empty."""
    text: str


def suggest(office: Office, typed: str, languages: Sequence[str]) -> list[Suggestion]:
    """`languages` are those that the customer is known to read, best first."""
    if len(typed) > _LONGEST_QUESTION or len(typed.split()) < _FEWEST_WORDS:
        return []
    likely = [each.id for each in office.desk.glance(typed, screened=True) if each.score >= LIKELY_ENOUGH]
    readable = _readable(office, typed, languages)
    return [found for id_ in likely if (found := _shown(office, id_, readable))][:_MOST_SHOWN]


def _readable(office: Office, typed: str, languages: Sequence[str]) -> Sequence[str]:
    """A few words are easily taken for another language."""
    is_telling = len(typed.split()) >= _WORDS_THAT_SHOW_A_LANGUAGE
    written_in = office.desk.rules.language_of(typed) if is_telling else None
    return [written_in, *languages] if written_in else languages


def _shown(office: Office, id_: str, languages: Sequence[str]) -> Suggestion | None:
    playbook = office.desk.playbook
    answer = playbook.answers.get(id_)
    if not answer or not answer.public or answer.is_expired(office.now().date()):
        return None
    for language in (each for each in languages if each in answer.languages):
        reply = compose(playbook, [id_], language, office.desk.settings.placeholders, "draft")
        if reply.text and not reply.unfilled:
            question = next(iter(answer.variants[language].questions), "")
            return Suggestion(id_, language, "" if PLACEHOLDER.search(question) else question, reply.text)
    return None
