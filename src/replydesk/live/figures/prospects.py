"""For each answer, its state and what it still needs before it may be sent."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from replydesk.decide.review import Review
from replydesk.live.office import Office
from replydesk.playbook import Playbook, compose
from replydesk.playbook.differences import language_name
from replydesk.store.models import Client, Mode
from replydesk.store.models.items import Way

State = Literal["Sending", "Ready", "Proving", "Held", "Incomplete", "Expired", "Draft only"]


class Prospect(NamedTuple):
    id: str
    question: str
    state: State
    needs: str


def ordered_answers(playbook: Playbook) -> list[str]:
    """Those that are meant to be sent come first."""
    return sorted(playbook.answers, key=lambda id_: (playbook.answers[id_].sending == "draft", id_.casefold()))


def prospects(office: Office, review: Review, ids: list[str]) -> Iterator[Prospect]:
    switches = office.switches
    for id_ in ids:
        if answer := review.playbook.answers.get(id_):
            yield Prospect(id_, next(iter(answer.questions), ""), *_judged(office, switches, review, id_))


def _judged(office: Office, switches: Client, review: Review, id_: str) -> tuple[State, str]:
    answer = review.playbook.answers[id_]
    if answer.is_expired(office.now().date()):
        return "Expired", f"It needs a new expiry date: its texts were good until {answer.expires}."
    if id_ in review.playbook.category_answers:
        return "Draft only", "It is the draft for one of the screen's categories, so it is never sent by itself."
    if answer.sending == "draft":
        return "Draft only", "It needs to be set to “Automatic once proved”. Until then, agents get it as a draft."
    gaps = {language: _gaps(office, review, id_, language) for language in review.languages}
    if not (written := [language for language, own in gaps.items() if not own]):
        return "Incomplete", f"It needs {_listed(next(iter(gaps.values()), ['a text']))}."
    if (shown := review.under_stated.get(id_)) is not None:
        return "Held", f"It needs audits of {answer.least_precision:.0%} or better, and its latest show {shown:.0%}."
    unconfirmed = [each for each in written if review.languages[each] and answer.sending == "earned"]
    if answer.sending == "earned" and (wanted := _proof(review, id_, unconfirmed if unconfirmed == written else [])):
        return "Proving", f"It needs {_listed(wanted)}.{' Shadow mode asks for none.' * (switches.mode == Mode.SHADOW)}"
    rest = [need for own in gaps.values() for need in own] + [_for_language(review, each) for each in unconfirmed]
    more = f" For the other languages it needs {_listed(rest)}." if rest else ""
    if steps := _switches(office, switches):
        return "Ready", f"It needs only {_listed(steps)}.{more}"
    when = "one of its templates accepts the message" if answer.sending == "pattern" else "the desk is sure enough"
    return "Sending", f"It is sent when {when}.{more}"


def _switches(office: Office, switches: Client) -> list[str]:
    steps = {
        "a channel to send by": not any(map(office.config.can_send, Way.values)),
        "the stop to be lifted": switches.is_stopped,
        "auto mode": switches.mode != Mode.AUTO,
    }
    return [step for step, is_left in steps.items() if is_left]


def _gaps(office: Office, review: Review, id_: str, language: str) -> list[str]:
    reply = compose(review.playbook, [id_], language, office.desk.settings.placeholders)
    parts = (each.removesuffix(f" in {language}").removesuffix(f" for {id_}") for each in reply.lacking)
    values = (f"a value for {{{name}}} in the settings" for name in reply.unfilled)
    return [*(f"{part} in {language_name(language)}" for part in parts), *values]


def _proof(review: Review, id_: str, languages: list[str]) -> list[str]:
    own = [f"{_verdicts(count)} of its own"] if (count := review.earned[id_]) else []
    pooled = ["enough verdicts on all answers to prove the promise"] if review.standing.threshold is None else []
    return [*own, *(_for_language(review, each) for each in languages[:1]), *pooled]


def _for_language(review: Review, language: str) -> str:
    return f"{_verdicts(review.languages[language])} on mail in {language_name(language)}"


def _verdicts(count: int) -> str:
    return f"{count} more right verdict{'s' * (count != 1)}"


def _listed(needs: list[str]) -> str:
    *first, last = dict.fromkeys(needs)
    return f"{', '.join(first)} and {last}" if first else last
