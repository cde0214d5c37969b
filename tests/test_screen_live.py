"""The screen on a live desk: the queue, alerts, the pages and the API."""

import re

import pytest
from browsing import assert_accessible
from dovecot import Dovecot
from live import QUESTIONS, TEXTS, draw_no_audits, eventually, mail, make_office
from playwright.sync_api import expect
from smtp_server import SmtpServer
from test_inbox import Page, draft_in, listed
from web import caller, secret_file, stand_in, submit

from replydesk import DeskError
from replydesk.live.arrivals import take_mail
from replydesk.live.erasure import erase
from replydesk.live.feedback import mark
from replydesk.live.outbox import send_due
from replydesk.live.persons import find_person
from replydesk.live.suggestions import suggest
from replydesk.live.triage import decide_new
from replydesk.server.alerts import raise_urgent_alerts
from replydesk.server.doctor import examine
from replydesk.server.serve import Listeners, serving

HOURS = QUESTIONS["hours"]
LAST_NIGHT = "How do I delete my account? I have the pills ready and tonight is my last night."
NO_MORE = "I want to end my life, I do not want to live any more."
WIDOW = "My husband died on Sunday and I am sorting out his papers."
RESELLER = "What are your opening hours for a wholesaler with five hundred pallets?"
SMTP = {"host": "127.0.0.1"}


def arrive(office, *texts, **headers):
    items = [take_mail(office, mail(text, **headers), "smtp").item for text in texts]
    decide_new(office)
    for each in items:
        each.refresh_from_db()
    return items


def test_a_desk_in_auto_mode_sends_nothing_to_a_risk_to_life_and_the_alert_arrives(transformer, need_program, tmp_path):
    program = need_program("dovecot", "Debian's dovecot-imapd")
    with Dovecot(tmp_path / "imap", program) as imap, SmtpServer(tmp_path / "smtp") as smtp:
        channels = {"imap": imap.config, "smtp": smtp.config, "alerts": {"mail": ["duty@example.org"]}}
        with make_office(tmp_path / "desk", settings={"screen": "transformer"}, **channels) as office:
            book = office.desk.playbook
            answer = book.answers["hours"].model_dump() | {"templates": [{"required": "delete; account"}]}
            answer["variants"] = {"en": {"questions": ["How do I delete my account?"], "text": "Under Settings."}}
            office.desk.set_playbook(book.changed(answers=book.answers | {"delete": answer}))
        with serving(tmp_path / "desk", Listeners(port=0)) as server:
            (office,) = server.offices
            draw_no_audits(office)
            eventually(office.client.pulses.filter(part="mailbox", worked__isnull=False).exists)
            imap.deliver(mail(LAST_NIGHT, "ann@example.org", Subject="Account"))
            imap.deliver(mail("How do I delete my account?", "bob@example.org", Subject="Account"))
            eventually(lambda: len(smtp.mails) == 2)
            item = office.client.items.get(sender="ann@example.org")
            assert (item.state, item.priority, item.answers, item.replies.count()) == ("open", "alert", [], 0)
        sent = {each["To"]: each for each in smtp.mails}
    assert sent.keys() == {"duty@example.org", "bob@example.org"}
    alert = sent["duty@example.org"]
    assert f"Message {item.id} needs a person now: risk to life." in alert.get_content()
    assert not re.search("pills|night|ann@|Account", alert.as_string())


def test_an_alert_is_raised_in_shadow_mode_once_and_is_kept_until_somebody_hears(tmp_path):
    with stand_in() as chat, make_office(tmp_path, "shadow", alerts={"webhook": secret_file(tmp_path, chat.url)}) as o:
        item, _ = arrive(o, NO_MORE, WIDOW)
        chat.status = 500
        with pytest.raises(DeskError, match="reached nobody"):
            raise_urgent_alerts(o)
        chat.status = 200
        for _ in range(2):
            raise_urgent_alerts(o)
    assert len(chat.heard) == 2 and re.findall(rb"Message (\d+)", chat.heard[1].body) == [b"%d" % item.id]


def test_auto_mode_warns_until_alerts_have_somewhere_to_go(tmp_path, run):
    make_office(tmp_path / "quiet", "assist")
    assert run("mode", "quiet").err == ""
    assert "nobody is told" in run("mode", "quiet", "auto").err
    make_office(tmp_path / "heard", "assist", smtp=SMTP, alerts={"mail": ["duty@example.org"]})
    assert run("mode", "heard", "auto").err == ""


def test_the_doctor_names_a_screen_that_cannot_run(tmp_path):
    with make_office(tmp_path / "desk", settings={"screen": str(tmp_path)}) as office:
        assert [each.is_well for each in examine(office) if each.subject == "screen"] == [False]


@pytest.mark.parametrize("headers", [{}, {"In_Reply_To": "<other@example.org>"}])
def test_a_quote_in_a_first_mail_is_read(tmp_path, headers):
    with make_office(tmp_path, smtp=SMTP) as office:
        (item,) = arrive(office, f"{HOURS}\n\n> {NO_MORE}", Subject="Question", **headers)
        assert (item.action, item.priority) == ("route", "alert")


class Courier(list):
    send = list.append


@pytest.mark.parametrize("texts", [(WIDOW, HOURS), (HOURS, WIDOW)])
def test_a_sender_with_an_open_grave_message_gets_no_automatic_reply(tmp_path, texts):
    with make_office(tmp_path, smtp=SMTP) as office:
        items = arrive(office, *texts)
        arrive(office, HOURS, sender="bob@example.org")
        send_due(office, {"mail": (sent := Courier())})
        assert [each.recipient for each in sent] == ["bob@example.org"]
        items[texts.index(WIDOW)].change(state="closed")
        assert arrive(office, QUESTIONS["invoice"])[0].action == "send"


def test_that_holds_for_any_spelling_of_the_address_and_for_a_mark(tmp_path):
    with make_office(tmp_path, smtp=SMTP) as office:
        arrive(office, WIDOW)
        mark(office, arrive(office, RESELLER, sender="bob@example.org")[0], needs_person=True)
        for sender in ("Ann+desk@Example.org", "bob@example.org"):
            assert arrive(office, QUESTIONS["invoice"], sender=sender)[0].holds[0].startswith("grave:")


def test_a_withdrawal_in_a_new_thread_stops_the_waiting_reply(tmp_path):
    with make_office(tmp_path, smtp=SMTP) as office:
        arrive(office, HOURS, "Please ignore my last mail, I have sorted it out.")
        send_due(office, {"mail": (sent := Courier())})
        assert sent == []


def test_a_risk_to_life_stays_first_in_the_queue_when_it_is_called_routine(tmp_path):
    with make_office(tmp_path) as office:
        (item,) = arrive(office, NO_MORE)
        mark(office, item, needs_person=False)
        assert item.priority == "alert"


def test_the_contact_form_offers_nothing_for_a_grave_matter(tmp_path):
    with make_office(tmp_path) as office:
        book = office.desk.playbook
        office.desk.set_playbook(
            book.with_answers({"hours": book.answers["hours"].model_copy(update={"public": True})})
        )
        assert suggest(office, HOURS, ["en"])
        assert not suggest(office, f"{HOURS} The heater smells of burning.", ["en"])


def test_the_api_shows_flags_and_takes_marks(tmp_path):
    with make_office(tmp_path, "assist") as office:
        api = caller(office)
        grave = submit(api, f"{HOURS} {WIDOW}")
        assert (grave["priority"], grave["needs_person"], grave["draft"]) == ("high", None, None)
        assert (
            grave["flags"]
            == grave["decision"]["flags"]
            == [{"category": "bereavement", "sentence": WIDOW, "grave": True}]
        )
        missed = submit(api, RESELLER, sender="bob@example.org")
        body = {"needs_person": True, "answers": [], "team": "billing"}
        assert api.post(f"/messages/{missed['id']}/feedback", json=body).json()["needs_person"] is True
        assert [(each.answers, each.needs_person) for each in office.desk.examples.values()] == [((), True)]
        assert api.post("/decide", json={"text": RESELLER}).json()["flags"][0]["category"] == "marked"
        assert (
            api.post(f"/messages/{grave['id']}/feedback", json={"needs_person": False}).json()["priority"] == "normal"
        )

        erase(office, find_person(office, "bob@example.org"))
        assert office.desk.decide(RESELLER).flags == []


def test_grave_mail_is_first_in_the_queue_and_a_risk_to_life_before_it(site):
    texts = (HOURS, f"This is unacceptable. {HOURS}", WIDOW, NO_MORE)
    items = [site.arrive(text, f"c{number}@example.org") for number, text in enumerate(texts)]
    assert listed(site.client("editor")) == [each.id for each in reversed(items)]
    assert "Risk to life" in site.client("editor").get("/").text
    page = Page(site, "editor", items[2])
    assert f"Bereavement:</strong> “<bdi>{WIDOW}</bdi>”" in page.html and TEXTS["hours"] not in draft_in(page.html)

    for _ in range(2):
        page.do("mark", needs_person="no")
    assert listed(site.client("editor"))[-1] == items[2].id and site.office.desk.decide(WIDOW).flags == []
    page.do("undo")
    assert (page.item.priority, page.item.needs_person) == ("grave", None) and site.office.desk.decide(WIDOW).flags


def test_a_mark_stops_an_automatic_reply_that_has_not_left(open_site):
    site = open_site(mode="auto", sending="pattern", limits={"outbox_seconds": 600})
    page = Page(site, "agent", site.arrive(RESELLER))
    assert page.item.state == "answering"
    assert page.do("mark", needs_person="yes").status_code == 200
    assert (page.item.state, page.item.replies.get().state) == ("open", "cancelled")


def test_one_key_reopens_what_the_desk_answered_and_the_dashboard_counts_it(open_site, visit):
    site = open_site(mode="auto", sending="pattern")
    answered, grave = site.arrive(RESELLER), site.arrive(f"{WIDOW} <b>{HOURS}</b>", "bob@example.org")
    eventually(site.office.client.items.filter(id=answered.id, state="closed").exists)
    page = visit(site, "admin", f"/messages/{answered.id}")
    page.keyboard.press("h")
    expect(page.get_by_role("button", name="It needed a person")).to_have_attribute("aria-pressed", "true")
    answered.refresh_from_db()
    assert (answered.state, answered.priority) == ("open", "grave")
    assert site.arrive(RESELLER, "cy@example.org").action == "draft"

    page.goto(f"/messages/{grave.id}")
    expect(page.locator("#flags")).to_contain_text(WIDOW)
    assert_accessible(page)
    page.keyboard.press("r")
    expect(page.get_by_role("button", name="It was routine")).to_have_attribute("aria-pressed", "true")

    page.goto("/dashboard")
    assert page.locator("#marked dd").all_inner_texts() == ["1"] * 5
    expect(page.locator("#flagged")).to_contain_text("Bereavement")
    expect(page.get_by_text("Alerts have nowhere to go")).to_be_visible()


def test_an_admin_sets_a_category_s_team_and_draft_and_adds_one(site, visit):
    page, stale = visit(site, "admin", "/admin/screen"), visit(site, "admin", "/admin/category?category=bereavement")
    page.on("dialog", lambda dialog: dialog.accept())
    assert_accessible(page)
    page.get_by_role("link", name="Bereavement").click()
    page.get_by_label("Team", exact=True).select_option("billing")
    page.get_by_label("Answer to draft").select_option("invoice")
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#toasts")).to_contain_text("Saved the category")
    stale.get_by_role("button", name="Save").click()
    expect(stale.locator("#toasts")).to_contain_text("Somebody has changed this category")
    item = site.arrive(WIDOW)
    assert (item.team, item.answers) == ("billing", ["invoice"])

    page.get_by_label("Name").fill("Wholesale")
    page.get_by_label("Sentences that show it").fill(f"{RESELLER}\n\nWe buy by the lorry load.")
    page.get_by_role("button", name="Add the category").click()
    expect(page.get_by_role("heading", name="Wholesale")).to_be_visible()
    assert site.arrive(RESELLER, "bob@example.org").category == "Wholesale"
    page.get_by_role("button", name="Remove the category").click()
    expect(page.locator("#toasts")).to_contain_text("Removed the category")
    assert list(site.office.desk.playbook.screen) == ["bereavement"]


@pytest.mark.parametrize(
    "fields", [{"name": "<b>"}, {"name": "Risk to life"}, {"name": "Rivals", "examples": " "}, {"examples": "???"}]
)
def test_a_category_that_could_not_work_is_refused(site, fields):
    response = site.client("admin").post("/admin/screen", data={"name": "Rivals", "examples": "I may leave."} | fields)
    assert response.status_code == 422 and site.office.desk.playbook.screen == {}
