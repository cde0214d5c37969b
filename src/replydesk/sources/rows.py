"""Makes examples and FAQ entries of a table's rows."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from replydesk.errors import DeskError
from replydesk.mail import clean_text, parse_date, read_text
from replydesk.playbook.model import answer_id
from replydesk.records import NONE, Example, FaqEntry, Remark, answer_labels, digest
from replydesk.tables import Row
from replydesk.text.language import language_code
from replydesk.text.words import question_key, words

_WORDS_IN_AN_ID = 6
_YES_OR_NO = {"": None} | dict.fromkeys(("yes", "true", "1"), True) | dict.fromkeys(("no", "false", "0"), False)


def read_rows(
    rows: Iterable[Row | Remark], forgiving: bool, forwarders: Collection[str]
) -> Iterator[Example | FaqEntry | Remark]:
    dates_are_read = True
    for row in rows:
        if isinstance(row, Remark):
            yield row
            continue
        try:
            if row.problem and not forgiving:
                raise DeskError(f"{row.problem}.")
            items = list(_entries(row)) if row.is_faq else [_example(row, forwarders, with_labels=not forgiving)]
        except (DeskError, ValueError) as error:
            raise DeskError(f"{row.origin}: {error}") from None
        yield from items
        if dates_are_read and (date := row.cells.get("date")) and not parse_date(date):
            dates_are_read = False
            yield Remark(f'{row.origin}: dates such as "{date}" are left out. Write them as 2027-01-31 14:30.')


def _example(row: Row, forwarders: Collection[str], with_labels: bool) -> Example:
    def cell(role: str) -> str:
        return row.cells.get(role, "")

    message = read_text(
        cell("text"),
        id=cell("id"),
        subject=cell("subject"),
        sender=cell("from"),
        recipients=(cell("to"),) if cell("to") else (),
        date=parse_date(cell("date")),
        thread=cell("thread"),
        origin=row.origin,
        forwarders=forwarders,
    )
    if row.problem:
        message = replace(message, problem=row.problem)
    if not with_labels:
        return Example(message)
    team = None if cell("team").lower() in ("", NONE) else cell("team")
    answers, acts = answer_labels([cell("label")]), answer_labels(re.split("[,;]", cell("acts")))
    if (said := cell("needs person").lower()) not in _YES_OR_NO:
        raise DeskError(f'"needs person" is yes, no or empty, not "{said}".')
    return Example(message, answers, team, acts, clean_text(cell("reply")), _YES_OR_NO[said])


def _entries(row: Row) -> Iterator[FaqEntry | Remark]:
    """One entry for each language in which the row has something."""
    cells = {role: cell for role, cell in row.cells.items() if cell}
    endings = dict.fromkeys(role.partition(" ")[2] for role in cells if role.startswith(("question", "answer")))
    question = next((cell for role, cell in cells.items() if role.startswith("question")), "")
    if not endings or not (question or "id" in cells):
        yield Remark(f"skipped {row.origin}: it has no question.")
        return
    id_ = answer_id(cells.get("id") or _id_from(question))
    for ending in endings:
        language = ending or cells.get("language")
        question, answer = (cells.get(f"{part} {ending}".strip(), "") for part in ("question", "answer"))
        yield FaqEntry(id_, question, answer, language and language_code(language), cells.get("team"), row.origin)


def _id_from(question: str) -> str:
    """Readable, and the same for as long as the question is."""
    parts = words(question)
    signs = question_key(question).removeprefix("".join(parts))
    fits = 1 < len(parts) <= _WORDS_IN_AN_ID and not signs
    return "-".join(parts if fits else [*parts[:_WORDS_IN_AN_ID], digest(*parts, *signs)[:6]])
