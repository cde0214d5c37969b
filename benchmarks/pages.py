"""Banking77's texts as 100,000 stored messages: the pages over HTTP, on loopback with waitress."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from threading import Thread

import httpx
from waitress.server import create_server

from benchmarks.timing import Row, median_milliseconds
from replydesk import Reader, Settings, create_desk
from replydesk.decide.events import Arrival, Verdict
from replydesk.decide.promise import Audit
from replydesk.live.office import open_office
from replydesk.records import digest

MESSAGES, BACKLOG, DAYS, MOST_MILLISECONDS = 100_000, 20_000, 90, 200
TEAMS = ("accounts", "cards", "payments", "security", "top-ups", "transfers")
_AT_ONCE, _ROUNDS = 5000, 15


def filled_office(folder, data, messages=MESSAGES):
    """A desk after 90 days, of which the last fifth is still open. Its users are "agent" and "admin".

    The decisions are the desk's own on Banking77's test texts, which repeat. What became of each message is drawn.
    """
    train, test = (list(Reader().examples(data / f"answers/banking77/{name}.csv")) for name in ("train", "test"))
    with create_desk(folder, settings=Settings(encoder="none")) as desk:
        desk.learn([replace(each, team=_team(each.answers[0])) for each in train[::4]])
        decisions = [json.loads(each.to_json()) for each in desk.decide_all(each.message for each in test)]
    from replydesk.live.users import add_user

    office = open_office(folder)
    office.client.set_mode("auto")
    add_user(office.client, "admin", "admin")
    flow = _Flow(office, add_user(office.client, "agent", "agent", "Agent", TEAMS[:2]), messages)
    cases = list(zip(decisions, (each.answers[0] for each in test), strict=True))
    for start in range(0, messages, _AT_ONCE):
        flow.store(range(start, min(start + _AT_ONCE, messages)), cases)
    return office


def _team(answer):
    return Random(answer).choice(TEAMS)


class _Flow:
    def __init__(self, office, agent, messages):
        self._office, self._agent, self._messages = office, agent, messages
        self._random, self._start = Random(0), datetime.now(UTC) - timedelta(days=DAYS)

    def store(self, numbers, cases):
        from replydesk.store.models import Item, Original, Reply

        office, database = self._office, self._office.desk.database
        items = [self._item(Item, number, *self._random.choice(cases)) for number in numbers]
        with office.transaction():
            Item.objects.using(database).bulk_create(items)
            originals = (Original(item=each, content=each.text.encode(), is_mail=False) for each in items)
            Original.objects.using(database).bulk_create(originals)
            Reply.objects.using(database).bulk_create(self._reply(Reply, each) for each in items if each.answered)
            office.desk.apply(*(event for each in items for event in _events(each, office.desk.scoring)))

    def _item(self, table, number, decision, right):
        chance, key = self._random.random, digest(str(number))
        received = self._start + timedelta(days=DAYS * number / self._messages)
        is_open = number >= self._messages * (1 - BACKLOG / MESSAGES)
        is_sure = bool(decision["answers"]) and decision["candidates"][0]["score"] > 0.8
        is_audit = is_sure and chance() < 0.1
        is_sent = is_sure and not is_audit and not is_open
        verdict = "due" if is_open else "right" if decision["answers"] == [right] else "wrong"
        is_labelled = not is_open and not is_sent
        return table(
            client=self._office.client,
            fingerprint=key,
            key=key,
            thread=key,
            channel="mailbox",
            medium="mail",
            reply_by="mail",
            message_id=f"{key}@example.org",
            sender=f"customer{number % 40_000}@example.org",
            sender_name=f"Customer {number % 40_000}",
            subject=" ".join(decision["text"].split()[:6]),
            text=f"Hello,\n\n{decision['text']}\n\nI have been with you for {number % 30} years. Thank you.",
            received=received,
            state="open" if is_open else "waiting" if chance() < 0.03 else "closed",
            problem="the reply bounced" if is_open and chance() < 0.01 else "",
            mode="auto",
            decision=decision | {"audit": is_audit} | ({"action": "send"} if is_sent else {}),
            action="send" if is_sent else decision["action"],
            language="en",
            priority="high" if chance() < 0.08 else "normal",
            answers=[right] if is_labelled else decision["answers"],
            is_labelled=is_labelled,
            team=_team(right) if is_labelled else decision["team"],
            is_routed_by_hand=is_labelled and _team(right) != decision["team"],
            assignee=self._agent if not is_sent and chance() < 0.1 else None,
            audit=verdict if is_audit else "",
            answered=None if is_open else received + timedelta(minutes=1 if is_sent else 600 * chance()),
        )

    def _reply(self, table, item):
        return table(
            client=item.client,
            item=item,
            origin="desk" if item.action == "send" else "person",
            author="" if item.action == "send" else "agent",
            way="mail",
            message_id=f"{item.key}@desk.example",
            parent=item.message_id,
            thread=item.thread,
            recipient=item.sender,
            correspondent=item.sender,
            subject=f"Re: {item.subject}",
            text="Thank you for your message. Here is what to do. " * 8,
            answers=item.answers,
            state="failed" if self._random.random() < 0.001 else "sent",
            moment=item.answered,
        )


def _events(item, scoring):
    answers = tuple(item.decision["answers"])
    subjects, audit = (*(f"answer {each}" for each in answers), "language en"), None
    if item.audit:
        chances = {"probability": 0.1, "least_probability": 0.1, "pooled": True, "first_of_its_group": True}
        score, due = item.decision["candidates"][0]["score"], item.received + timedelta(days=3)
        audit = Audit(score=score, scoring=scoring, marks=(item.key,), subjects=subjects, due=due, **chances)
    yield Arrival(item.key, answers, subjects, audit)
    if item.audit in ("right", "wrong"):
        yield Verdict(item.key, item.audit == "right")


@contextmanager
def browsing(office):
    """It gives a function that fetches a page as a user."""
    from replydesk.live.users import issue_pass
    from replydesk.web.app import application, waitress_options
    from replydesk.web.pages.visitor import COOKIE

    server = create_server(application([office]), host="127.0.0.1", port=0, **waitress_options())
    Thread(target=server.run, daemon=True).start()
    cookies = {user.login: f"{COOKIE}={issue_pass(user)}" for user in office.client.users.all()}
    with httpx.Client(base_url=f"http://127.0.0.1:{server.effective_port}", timeout=120) as client:
        yield lambda login, path: client.get(path, headers={"Cookie": cookies[login]}).raise_for_status()


def measure(office):
    with browsing(office) as fetch:
        from replydesk.web.pages.rendering import url

        newest = office.client.items.filter(team=TEAMS[0]).order_by("-id").values_list("id", flat=True)[:_ROUNDS]
        pages = {
            "Inbox": [url("inbox", page=page) for page in range(1, _ROUNDS + 1)],
            "A team's closed mail": [url("inbox", team=TEAMS[0], state="closed")] * _ROUNDS,
            "Audits": [url("inbox", view="audits")] * _ROUNDS,
            "Search": [url("inbox", q=each) for each in ("card", "top up failed", "customer77@example.org") * 5],
            "Search for a word that all have": [url("inbox", q="hello")] * _ROUNDS,
            "A message": [url("message", each) for each in newest],
        }
        cases = [(name, login, paths) for name, paths in pages.items() for login in ("agent", "admin")]
        for name, login, paths in [*cases, ("Dashboard", "admin", [url("dashboard")] * _ROUNDS)]:
            taken = median_milliseconds(lambda path, login=login: fetch(login, path), paths)
            yield Row(f"{name}, as {login}", taken, MOST_MILLISECONDS, "ms", target=1)


def run(data):
    with tempfile.TemporaryDirectory() as folder, filled_office(folder, data) as office:
        yield from measure(office)
