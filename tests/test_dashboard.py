"""Each figure against a flow that is small enough to count by hand."""

import io
import re
from datetime import UTC, date, datetime, timedelta
from threading import Event, Thread

import pytest
from browsing import assert_accessible
from live import QUESTIONS, TEXTS, let_pass, mail, make_office
from openpyxl import load_workbook
from scipy.stats import binomtest

from replydesk import Answer, Variant
from replydesk.decide.events import Arrival, Verdict
from replydesk.decide.promise import Audit
from replydesk.decide.promise.estimate import Check, estimate
from replydesk.live.arrivals import take_mail
from replydesk.live.couriers import NotSentError
from replydesk.live.feedback import correct, send_reply, set_state
from replydesk.live.figures import condition
from replydesk.live.figures.backlog import backlog
from replydesk.live.figures.flow import Flow, deflections, disagreements
from replydesk.live.figures.period import Period
from replydesk.live.figures.precision import audited
from replydesk.live.figures.prospects import ordered_answers, prospects
from replydesk.live.health import note_failure, note_success
from replydesk.live.outbox import send_due
from replydesk.live.sent_elsewhere import take_sent_text
from replydesk.live.triage import decide_item

NOON = datetime(2030, 3, 4, 12, tzinfo=UTC)
UNUSED_SMTP = {"host": "127.0.0.1", "security": "none"}  # These tests hand the outbox a courier of their own.
ODD = "My neighbour's tree fell on the car. Who pays?"


class Courier:
    def __init__(self, error=None):
        self.error = error

    def send(self, reply):
        if self.error:
            raise self.error


@pytest.fixture
def open_desk_at_noon(tmp_path):
    def open_(**options):
        office = make_office(tmp_path, smtp=UNUSED_SMTP, **options)
        office.now = lambda: NOON
        return office

    return open_


@pytest.fixture
def office(open_desk_at_noon):
    return open_desk_at_noon()


def arrive(office, text=QUESTIONS["hours"], is_early=False, **headers):
    content = mail(text, f"c{office.client.items.count()}@example.org", Date=None, **headers)
    item = take_mail(office, content, "smtp", is_early=is_early).item
    decide_item(office, item.id)
    item.refresh_from_db()
    return item


def deliver(office, error=None):
    send_due(office, {"mail": Courier(error)})


def answer(office, item):
    send_reply(office, item, "We will look into that for you.", "ann", answers=[])
    deliver(office)


def week(office):
    return Period.ending(office.now(), 7)


def flow(office):
    return Flow(office.client, week(office))


def add_audit(office, key, right, subjects=(), chance=1.0, score=0.99, pooled=True):
    chances = {"probability": chance, "least_probability": chance, "pooled": pooled, "first_of_its_group": True}
    due, scoring = office.now() + timedelta(days=3), office.desk.scoring
    audit = Audit(score=score, scoring=scoring, marks=(key,), subjects=subjects, due=due, **chances)
    office.desk.apply(Arrival(key, (), subjects, audit), *([] if right is None else [Verdict(key, right)]))


def states(office):
    ids = ordered_answers(office.desk.playbook)
    return {each.id: (each.state, each.needs) for each in prospects(office, office.desk.review(ids, office.now()), ids)}


def text_of(response):
    assert response.status_code == 200
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def test_automated_are_people_s_messages_whose_automatic_reply_has_left(office):
    arrive(office), deliver(office)
    let_pass(office, days=7)  # That one is now before the period.
    arrive(office), arrive(office, ODD), deliver(office)
    let_pass(office, days=1)
    failed = arrive(office)
    deliver(office, NotSentError("refused", is_final=True))
    answer(office, failed)
    arrive(office, "I am away.", Auto_Submitted="auto-replied"), arrive(office, is_early=True)
    arrive(office, QUESTIONS["invoice"])  # Still in the outbox.
    figures = flow(office)
    assert [figures.automated(day) for day in week(office).split(1)] == [(0, 0)] * 5 + [(1, 2), (0, 2)]
    assert figures.automated(week(office)) == (1, 4)
    assert figures.automated(week(office)).value is None
    assert condition.outbox(office, week(office)) == (1, 0, 1, 0)
    deliver(office, NotSentError("busy"))
    assert condition.outbox(office, week(office)) == (1, 1, 1, 0)


def test_response_time_counts_those_that_still_wait(office):
    office.client.set_mode("assist")
    items = [arrive(office, ODD) for _ in range(11)]
    set_state(office, items.pop(), "closed")
    for minutes in (5, 1, 54, 1):  # After 5, 6, 60 and 61 minutes.
        let_pass(office, minutes=minutes)
        answer(office, items.pop())
    assert (flow(office).waits(), flow(office).half_within()) == ([1, 2, 1, 0, 0, 0, 6], None)
    let_pass(office, hours=5)
    answer(office, items.pop())
    assert (flow(office).waits(), flow(office).half_within()) == ([1, 2, 1, 1, 0, 0, 5], timedelta(days=1))


def test_a_team_is_confirmed_only_by_a_person(office):
    arrive(office), deliver(office)
    office.client.set_mode("assist")
    moved, kept, answered, _untouched = (arrive(office, QUESTIONS["invoice"]) for _ in range(4))
    assert flow(office).routing() == (0, 0)
    correct(office, moved, team="accounts"), correct(office, kept, team="billing"), answer(office, answered)
    assert flow(office).routing() == (2, 3)


def test_shadow_mode_is_held_against_the_agents(open_desk_at_noon):
    office = open_desk_at_noon(mode="shadow")
    same, other, _unknown, odd = (arrive(office, each) for each in (*QUESTIONS.values(), ODD))
    held = arrive(office, Return_Path="<elsewhere@example.org>")
    with office.transaction():
        take_sent_text(office, same, TEXTS["hours"], "ann")
    correct(office, other, ["invoice"]), correct(office, odd, []), correct(office, held, ["hours"])
    office.client.set_mode("assist")
    correct(office, arrive(office), ["invoice"])
    assert flow(office).shadow() == {"send": (1, 1, 1), "draft": (1, 0, 0), "route": (1, 0, 0)}
    assert list(disagreements(office.client.items, week(office))) == [other]


def test_backlog_by_team_and_age(open_desk_at_noon):
    office = open_desk_at_noon(mode="assist")
    for id_, hours in (("hours", 50), ("invoice", 25), ("password", 4), ("hours", 1)):
        arrive(office, QUESTIONS[id_])
        let_pass(office, hours=hours)
    set_state(office, arrive(office), "waiting")
    office.desk.change_teams(rename={"accounts": "billing"})
    assert backlog(office) == [("service", [1, 0, 0, 1], NOON), ("billing", [0, 1, 1, 0], NOON + timedelta(hours=50))]


def test_deflections_of_the_period(office):
    for days, id_ in ((0, "hours"), (6, "hours"), (7, "hours"), (1, "invoice")):
        office.client.deflections.create(moment=NOON - timedelta(days), answer=id_, language="en")
    assert deflections(office.client, week(office)) == {"hours": 2, "invoice": 1}


def test_a_job_that_has_gone_silent_is_not_shown_as_working(office):
    note_success(office, "deciding", NOON), note_success(office, "erasing", NOON), note_failure(office, "smtp", "Down.")
    arrive(office)
    let_pass(office, hours=1)
    found = {each.name: each.state for each in condition.parts(office)}
    assert found == {"deciding": "stalled", "erasing": "working", "smtp": "failing"}
    assert condition.last_arrivals(office) == {"smtp": NOON}


@pytest.mark.parametrize("right", [0, 17, 20])
def test_with_equal_chances_the_interval_is_the_exact_one(right):
    found = estimate([Check(NOON, 10, at < right, False) for at in range(20)], 0.95)
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(right, 20).proportion_ci(0.95)))


def test_precision_is_weighted_and_an_overdue_audit_is_wrong(office):
    def precision():
        return audited(office.desk.review([], office.now()).checks, week(office), 0.95)

    assert precision() is None
    add_audit(office, "a", True), add_audit(office, "b", False), add_audit(office, "c", True, chance=0.125)
    add_audit(office, "unsure", False, score=0.6), add_audit(office, "apart", False, pooled=False)
    add_audit(office, "open", None, chance=0.5)
    assert precision()[:4] == (3, 2, 0, 9 / 10)
    assert precision().low < binomtest(9, 10).proportion_ci(0.95).low  # Three audits are not ten.
    let_pass(office, days=4)
    assert precision()[:4] == (4, 2, 1, 9 / 12)
    let_pass(office, days=3)
    assert precision() is None


def test_an_answer_is_said_to_be_sending_when_the_desk_sends_it(open_desk_at_noon):
    office = open_desk_at_noon(mode="assist", sending="earned", settings={"precision": 0.6, "confidence": 0.6})
    assert states(office)["hours"] == (
        "Proving",
        "It needs 3 more right verdicts of its own, 3 more right verdicts on mail in English "
        "and enough verdicts on all answers to prove the promise.",
    )
    subjects = (f"answer hours@{office.desk.playbook.revision('hours')}", "language en")
    for number in range(20):
        add_audit(office, str(number), True, subjects[number > 1 :])
    assert states(office)["hours"] == ("Proving", "It needs 1 more right verdict of its own.")
    assert office.desk.decide(QUESTIONS["hours"], NOON).action == "draft"
    add_audit(office, "last", True, subjects)
    office.client.stop()
    assert states(office)["hours"] == ("Ready", "It needs only the stop to be lifted and auto mode.")
    office.client.set_mode("auto")
    assert (states(office)["hours"][0], arrive(office).action) == ("Sending", "send")
    assert states(office)["invoice"][0] == "Proving"


def test_what_else_an_answer_can_need(office):
    def earned(text, **more):
        return Answer(sending="earned", variants={"en": Variant(questions=["Why?"], text=text)}, **more)

    playbook = office.desk.playbook
    more = {"a": Answer(), "old": earned("So.", expires=date(2030, 3, 3)), "bare": earned(""), "gap": earned("{phone}")}
    office.desk.set_playbook(playbook.model_copy(update={"answers": playbook.answers | more}))
    for number, right in enumerate((True, False)):
        add_audit(office, str(number), right, (f"pattern hours@{playbook.revision('hours')}",), pooled=False)
    found = states(office)
    assert found["hours"] == ("Held", "It needs audits of 90% or better, and its latest show 50%.")
    assert arrive(office).action == "draft"
    assert found["bare"] == ("Incomplete", "It needs a text in English.")
    assert found["gap"] == ("Incomplete", "It needs a value for {phone} in the settings.")
    assert [found[id_][0] for id_ in ("invoice", "old", "a")] == ["Sending", "Expired", "Draft only"]
    assert list(found)[-1] == "a"


def test_little_data_gives_counts_and_no_shares(site):
    client = site.client("editor")
    assert "Automated – No messages" in text_of(client.get("/dashboard"))
    site.arrive(), add_audit(site.office, "a", True)
    shown = text_of(client.get("/dashboard"))
    assert "Automated – 0 of 1 message" in shown
    assert "Audited precision – 1 of 1 audit right: too few to tell" in shown
    assert "Automated – No messages" in text_of(site.client("stranger").get("/dashboard"))
    for path in ("", "/answers", "/disagreements"):
        assert client.get(f"/dashboard{path}", params={"days": "9" * 30, "page": "-x"}).status_code == 200
    files = (io.BytesIO(client.get(f"/dashboard/{name}.xlsx?days=7").content) for name in ("days", "answers"))
    days, answers = (list(load_workbook(each).active.values) for each in files)
    assert (len(days), sum(row[1] for row in days[1:])) == (8, 1)
    assert answers[1][:3] == ("hours", QUESTIONS["hours"], "Proving")


def test_an_editor_stops_and_only_an_admin_who_knows_of_it_goes_on(site):
    editor, admin = site.client("editor"), site.client("admin")
    assert site.client("agent").post("/dashboard/stop").status_code == 403
    assert editor.post("/dashboard/stop").status_code == 302
    assert editor.post("/dashboard/mode", data={"mode": "auto", "lifts_stop": "on"}).status_code == 403
    assert admin.post("/dashboard/mode", data={"mode": "auto"}).status_code == 409
    assert admin.post("/dashboard/mode", data={"mode": "wild", "lifts_stop": "on"}).status_code == 422
    assert (site.office.switches.is_stopped, site.other.switches.is_stopped) == (True, False)
    assert list(site.office.client.changes.values_list("author", "what")) == [("editor", "Stopped all sending")]


def test_the_stop_switch_does_not_wait_for_a_busy_desk(site):
    client, is_busy, is_over = site.client("editor"), Event(), Event()

    def keep_busy():
        with site.office.desk._lock:
            is_busy.set()
            is_over.wait()

    Thread(target=keep_busy).start()
    is_busy.wait()
    try:
        client.post("/dashboard/stop")
        shown = text_of(client.get("/dashboard"))
    finally:
        is_over.set()
    assert "All sending is stopped" in shown
    assert "busy learning" in shown


def test_an_admin_reads_a_disagreement_stops_and_goes_on(open_site, visit):
    site = open_site(mode="shadow")
    for item in [site.arrive(f"<b>{number}</b> {QUESTIONS['hours']}") for number in range(6)]:
        correct(site.office, item, ["invoice"])
        add_audit(site.office, item.key, True)
    page = visit(site, "admin", "/dashboard")
    page.on("dialog", lambda asked: asked.accept())
    assert_accessible(page)
    page.get_by_role("link", name="All 6 disagreements").click()
    page.get_by_role("link", name="<b>0</b>").wait_for()
    assert_accessible(page)
    page.goto("/dashboard/answers")
    assert_accessible(page)
    page.goto("/dashboard")
    page.get_by_role("button", name="Stop all sending").click()
    page.get_by_role("button", name="Lift the stop").click()
    assert site.office.switches.is_stopped
    page.get_by_role("radio", name="Assist").check()
    page.get_by_role("button", name="Go on in this mode").click()
    page.get_by_text("Lifted the stop, in assist mode").wait_for()
    assert (site.office.switches.mode, site.office.switches.is_stopped) == ("assist", False)
