import pytest
from mails import mail, multipart

from replydesk import Desk, Settings, read_mail, read_text

GROUP = "List-Id: <help.desk.example>\nList-Post: <mailto:help@desk.example>\nPrecedence: list"


@pytest.mark.parametrize(
    ("parts", "kind", "reason"),
    [
        ({"headers": "Return-Path: <>"}, "bounce", "null"),
        ({"headers": "Content-Type: multipart/report; report-type=delivery-status"}, "bounce", "multipart/report"),
        (
            {"headers": 'Content-Type: multipart/report; report-type="disposition-notification"'},
            "report",
            "disposition",
        ),
        ({"headers": "X-Failed-Recipients: a@example.org"}, "bounce", "X-Failed-Recipients"),
        ({"sender": "Mail Delivery System <MAILER-DAEMON@example.org>"}, "bounce", "mailer-daemon@example.org"),
        ({"sender": "postmaster@example.org", "subject": "Undeliverable: Hi"}, "bounce", "postmaster"),
        ({"subject": "Returned mail", "body": "550 5.1.1 No such user"}, "bounce", "returned mail"),
        ({"headers": "Auto-Submitted: auto-replied"}, "auto-reply", "Auto-Submitted: auto-replied"),
        ({"headers": "Precedence: auto_reply"}, "auto-reply", "Precedence"),
        ({"subject": "Automatic reply: Where is my card?"}, "auto-reply", "automatic reply"),
        ({"subject": "Autosvar: Kort"}, "auto-reply", "autosvar"),
        ({"headers": "Auto-Submitted: auto-generated"}, "bulk", "Auto-Submitted"),
        ({"headers": "Precedence: bulk"}, "bulk", "Precedence: bulk"),
        ({"headers": "List-Unsubscribe: <mailto:stop@shop.example>"}, "bulk", "List-Unsubscribe"),
        ({"headers": "X-Auto-Response-Suppress: All"}, "bulk", "X-Auto-Response-Suppress"),
        ({"sender": "Shop <do-not-reply@shop.example>"}, "bulk", "do-not-reply@shop.example"),
        ({"headers": "X-Spam-Flag: YES"}, "spam", "X-Spam-Flag"),
        ({"headers": "X-Forefront-Antispam-Report: CTRY:US;SCL:5;SFV:SPM"}, "spam", "SCL:5"),
    ],
)
def test_machines_are_known_and_the_reason_is_given(parts, kind, reason):
    message = read_mail(mail(**parts))
    assert message.kind == kind
    assert reason in message.kind_reason


@pytest.mark.parametrize(
    "text",
    [
        "I am out of the office until 9 January. For urgent matters, please contact Bo.",
        "I am out of the office until Monday. Please expect a delay in my response.",
        "Jag är på semester och är tillbaka den 9 januari.",
        "Ik ben afwezig tot en met 9 januari.",
        "Ich bin bis zum 9. Januar nicht im Büro. In dringenden Fällen hilft Bo.",
        "Trenutno sam izvan ureda. Vraćam se 9. siječnja.",
        "Jeg holder ferie og er tilbage den 9. januar.",
        "Je suis absente jusqu'au 9 janvier.",
        "Estaré fuera de la oficina hasta el 9 de enero.",
    ],
)
def test_an_absence_notice_needs_no_header(text):
    assert read_mail(mail(text, subject="Re: Your card")).kind == read_text(text).kind == "auto-reply"


@pytest.mark.parametrize(
    "parts",
    [
        {"headers": "Auto-Submitted: no\nX-Spam-Status: No, score=1\nX-MS-Exchange-Organization-SCL: -1"},
        {"headers": "X-Auto-Response-Suppress: DR, RN, NRN"},
        {"subject": "Mail delivery failed", "body": "I got this when I wrote to you:\n550 5.1.1 User unknown"},
        {"subject": "Fwd: Undeliverable: Card", "body": "Why?"},
        {"subject": "Delivery failed", "body": "The courier never rang the bell."},
        {"subject": "Out of office hours", "body": "The phone line is closed too early."},
        {"body": "I will be on holiday until 9 January. Can you hold the delivery?"},
        {"body": "Please stop.\n\nOn 4 Jan 2027 09:15, bo@example.org wrote:\n> I am out of the office until Monday."},
        {"sender": "Noreen Replyson <noreen.reply@example.org>"},
    ],
)
def test_people_are_people(parts):
    assert read_mail(mail(**parts)).kind == "person"


def test_a_customer_who_attaches_a_bounce_is_a_person():
    bounce = "\n\n".join(
        multipart("report", ("Content-Type: message/delivery-status", "Status: 5.1.1"), boundary="inner")
    )
    header, body = multipart(
        "mixed", ("", "My mail came back. What is your address?"), ("Content-Type: message/rfc822", bounce)
    )
    assert read_mail(mail(body.replace("--cut\n\n\n", "--cut\n\n"), header)).kind == "person"


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        (GROUP, "person"),
        ("Resent-From: help@desk.example\nAuto-Submitted: auto-generated\nX-Auto-Response-Suppress: All", "person"),
        (f"{GROUP}\nAuto-Submitted: auto-replied", "auto-reply"),
        ("Resent-From: help@desk.example\nList-Id: <news.shop.example>", "bulk"),
        ("List-Id: <selfhelp.desk.example>", "bulk"),
        ("Precedence: bulk", "bulk"),
    ],
)
def test_only_the_desks_own_forwarders_are_excused(headers, kind):
    assert read_mail(mail(headers=headers)).kind != "person"
    assert Desk(Settings(forwarders=["Help@desk.example"])).decide(mail(headers=headers)).kind == kind


def test_a_group_that_rewrites_the_sender_names_the_customer_in_a_header():
    raw = mail(headers=f"{GROUP}\nX-Original-Sender: ann@example.org", sender="'Ann' via Help <help@desk.example>")
    assert read_mail(raw, ["help@desk.example"]).sender == "ann@example.org"


def test_certain_machines_are_ignored_and_doubtful_ones_routed(desk):
    certain, doubtful = mail(headers="Auto-Submitted: auto-replied"), mail("I am out of the office until Monday.")
    assert [(each.action, each.reply) for each in desk.decide_all([certain, doubtful])] == [
        ("ignore", None),
        ("route", None),
    ]
    assert desk.decide(certain).reasons[0] == "person: auto-reply, because it has Auto-Submitted: auto-replied"


@pytest.mark.parametrize(
    "parts",
    [
        {"sender": "postmaster@example.org", "subject": "Delivery problem"},
        {"headers": "Return-Path: <>", "body": "I am on holiday next week, can you hold my parcel?"},
    ],
)
def test_a_question_is_never_ignored_on_slight_grounds(empty_desk, parts):
    assert empty_desk.decide(mail(**parts)).action == "route"
