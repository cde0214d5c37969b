"""Works out from a header what each column holds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from replydesk.errors import DeskError
from replydesk.text.language import language_code
from replydesk.text.words import words

_SHARED = {"id": "id, message id, ticket id", "team": "team, queue, department"}
_OF_MESSAGES = _SHARED | {
    "text": "text, body, message, content, utterance, query, question, message body, message text, email body",
    "label": "label, labels, category, intent, answer id, class",
    "subject": "subject",
    "from": "from, sender",
    "to": "to, recipient, recipients",
    "date": "date, received, created, created at, timestamp",
    "thread": "thread, thread id, conversation id",
    "acts": "acts",
    "needs person": "needs person",
    "reply": "reply, response, reply text, agent reply, agent response",
}
_OF_FAQS = _SHARED | {
    "id": "id, answer id, question id, faq id",
    "question": "question, questions",
    "answer": "answer, answers, answer text, response",
    "language": "language, lang, locale",
}
_OF_CUSTOMERS = ("ticket", "ticket id", "message id", "thread id", "conversation id", "from", "sender", "customer")
ROLES = tuple(_OF_MESSAGES | _OF_FAQS)
_IN_A_LANGUAGE = re.compile(r"(question|answer) (.+)|(.+) (question|answer)")


class NoHeaderError(DeskError):
    pass


class Layout(NamedTuple):
    columns: dict[str, int]
    """By role. In an FAQ sheet, a role can name a language, as in "answer sv"."""
    unused: list[str]
    is_faq: bool
    problem: str

    @property
    def is_whole(self) -> bool:
        return self.is_faq or "text" in self.columns


def _plain(name: str) -> str:
    return " ".join(words(name)) or name.strip()


def lay_out(header: Sequence[str], chosen: Mapping[str, str]) -> Layout:
    """`chosen` maps a role to the user's own name for its column, and overrides all guessing."""
    names = [_plain(name) for name in header]
    picked = {_plain(role): names.index(_plain(name)) for role, name in chosen.items() if _plain(name) in names}
    free = {column: name for column, name in enumerate(names) if column not in picked.values()}
    faq_roles = _roles(free, _OF_FAQS) | _language_roles(free) | {role: [column] for role, column in picked.items()}
    parts = {role.split()[0] for role in faq_roles}
    is_faq = {"question", "answer"} <= parts and "text" not in picked
    roles = faq_roles if is_faq else _roles(free, _OF_MESSAGES) | {role: [column] for role, column in picked.items()}
    problem = ""
    if is_faq and "text" in free.values() and not picked.keys() & {"question", "answer"}:
        problem = "it has both text and question columns. Choose with --column text=text or --column question=question"
    private = next((name for name in free.values() if name in _OF_CUSTOMERS), None)
    if is_faq and private and not picked.keys() & {"question", "answer"}:
        problem = (
            f'with a "{private}" column, its answers may be replies to single customers. '
            "Give --column reply=NAME to read it as messages, or --column answer=NAME if the texts are approved for all"
        )
    if missing := [name for name in chosen.values() if _plain(name) not in names]:
        problem = f'there is no column "{missing[0]}". Check --column, and import other tables apart'
    for role, (first, *others) in roles.items():
        if others:
            one, other = header[first].strip(), header[others[0]].strip()
            problem = f'both "{one}" and "{other}" could be the {role} column. Rename one'
            problem += f', or choose with --column "{role}={one}"' if names[first] != names[others[0]] else ""
    columns = {role: found[0] for role, found in roles.items()}
    unused = [name.strip() for column, name in enumerate(header) if name.strip() and column not in columns.values()]
    return Layout(columns, unused, is_faq, problem)


def _roles(names: Mapping[int, str], synonyms: Mapping[str, str]) -> dict[str, list[int]]:
    """A column with a role's own name wins over its synonyms."""
    roles = {}
    for role, accepted in synonyms.items():
        exact = [column for column, name in names.items() if name == role]
        if found := exact or [column for column, name in names.items() if name in accepted.split(", ")]:
            roles[role] = found
    return roles


def _language_roles(names: Mapping[int, str]) -> dict[str, list[int]]:
    roles = defaultdict(list)
    for column, name in names.items():
        if found := _IN_A_LANGUAGE.fullmatch(name):
            part, language = found[1] or found[4], found[2] or found[3]
            with suppress(ValueError):
                roles[f"{part} {language_code(language.replace(' ', '-'))}"].append(column)
    # "answer id" is not Indonesian, and "answer no" beside "answer" is a number.
    words_too = {"id", "to", "no"} if "answer" in names.values() else {"id"}
    languages = {role.split()[1] for role in roles if role.startswith("answer")} - words_too
    return {role: found for role, found in roles.items() if role.split()[1] in languages}
