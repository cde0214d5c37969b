"""Mail formats, mailboxes and limits."""

import base64
import io
import sys
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mails import mail, multipart, outlook_file

from replydesk import Reader, open_desk, read_mail
from replydesk.mail import limits, split_mailbox

PLAIN, HTML = "Content-Type: text/plain", "Content-Type: text/html"
PDF = "Content-Type: application/pdf; name*=utf-8''l%C3%B6n.pdf\nContent-Transfer-Encoding: base64", "JVBERg=="
SEPARATOR = b"From ann@example.org Mon Jan  4 09:15:00 2027\n"


def read_parts(*arguments):
    header, body = multipart(*arguments)
    return read_mail(mail(body, header))


def test_headers():
    headers = "Cc: Team: a@example.org, B <b@example.org>;\nDate: Mon, 4 Jan 2027 09:15 +0100\nMessage-ID: <2@x>\nReferences: <0@x>\n <1@x>"
    subject = "Re: =?utf-8?q?L=C3?=\n =?utf-8?q?=B6n?= och =?iso-8859-1?b?c2thdHQg5Q==?= på =?broken?"
    message = read_mail(
        mail(headers=headers, subject=subject, sender='"Berg, <boss@bank.example>" <ann@example.org> (x@y)')
    )
    assert (message.id, message.thread, message.subject) == ("2@x", "0@x", "Re: Lön och skatt å på =?broken?")
    assert (message.sender, message.date) == ("ann@example.org", datetime(2027, 1, 4, 8, 15, tzinfo=UTC))
    assert message.recipients == ("help@desk.example", "a@example.org", "b@example.org")


@pytest.mark.parametrize("date", ["soon", "Mon, 44 Jan 2027 09:15", "1 Jan 9999 23:59 -2359", "4 Jan 2027 09:15 +9999"])
@pytest.mark.parametrize("sender", ["", "<<>", "Ann (((", "@"])
def test_malformed_dates_and_addresses_cost_no_text(date, sender):
    message = read_mail(mail(headers=f"Date: {date}", sender=sender))
    assert (message.text, message.date, message.sender, message.problem) == ("Where is my card?", None, "", "")


def test_a_mail_without_an_id_always_gets_the_same_one():
    assert (
        read_mail(mail()).key == read_mail(mail().replace(b"\n", b"\r\n") + b"\r\n").key != read_mail(mail("Other")).key
    )


@pytest.mark.parametrize(
    ("text", "encoding", "stated"),
    [
        ("Hur gör jag? 5 €", "utf-8", "iso-8859-1"),
        ("Hur gör jag? 5 €", "utf-8", "us-ascii"),
        ("Hur gör jag? 5 €", "cp1252", "utf-8"),
        ("Hur gör jag? 5 €", "cp1252", "iso-8859-1"),
        ("Hur gör jag? 5 €", "cp1252", "x-unknown"),
        ("Hur gör jag? 5 €", "utf-16", "utf-16"),
        ("Hur gör jag? 5 €", "utf-7", "unicode-1-1-utf-7"),
        ("Kada će stići?", "cp1250", "x-cp1250"),
        ("カードはどこ", "iso-2022-jp", '"ISO-2022-JP"'),
        ("카드", "cp949", "ks_c_5601-1987"),
        (r"C:\new", "ascii", "unicode_escape"),
    ],
)
def test_charsets(text, encoding, stated):
    headers = f"{PLAIN}; charset={stated}\nContent-Transfer-Encoding: Base64 "
    assert read_mail(mail(base64.b64encode(text.encode(encoding)), headers)).text == text


def test_flowed_text():
    body = "Where is my ca \nrd?\n From me\n\n> An old \n> question\n-- \nAnn"
    assert read_mail(mail(body, f"{PLAIN}; format=flowed; delsp=yes")).text == "Where is my card?\nFrom me"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<style>p{}</style><p>A &amp; <b>B</b>&nbsp;C</p><div hidden style='display:none'>no</div>D<br>E",
            "A & B C\n\nD\nE",
        ),
        ("New<div>On 4 Jan 2027, Bo wrote:</div><blockquote type=cite>Old<p>Older</blockquote>More", "New\n\nMore"),
        ("New<hr><b>From:</b> Bo<br><b>Sent:</b> 09:15<br><b>To:</b> Ann<br><b>Subject:</b> Old<p>Old", "New"),
        ("<blockquote style='border:none'>Indented</blockquote>", "Indented"),
        ("<table><tr><td>Order<td>12<tr><td>Day<td>Monday</table></body></html>After", "Order 12\nDay Monday\n\nAfter"),
        ("<div>" * 5000 + "Deep", "Deep"),
    ],
    ids=range(6),
)
def test_html(html, text):
    assert read_mail(mail(html, HTML)).text == text


def test_plain_text_is_preferred_unless_it_is_blank():
    assert read_parts("alternative", (HTML, "Rich"), (PLAIN, "Plain")).text == "Plain"
    assert read_parts("alternative", (PLAIN, " "), (HTML, "Rich")).text == "Rich"


def test_attachments_are_kept_and_listed_but_not_read(desk):
    notes = f"{PLAIN}\nContent-Disposition: attachment; filename=notes.txt", "Secret"
    message = read_parts("mixed", (PLAIN, "Before"), PDF, (PLAIN, "After"), notes)
    assert message.text == "Before\n\nAfter"
    assert [(each.name, each.content) for each in message.attachments] == [
        ("lön.pdf", b"%PDF"),
        ("notes.txt", b"Secret"),
    ]
    assert '[{"name": "l\\u00f6n.pdf", "type": "application/pdf", "size": 4}, ' in desk.decide(message).to_json()


def test_an_attached_mail_is_a_forward_and_is_never_sent_to(desk):
    inner = mail("Can I get a pension forecast? Tack så mycket.", sender="other@example.org").decode()
    message = read_parts("mixed", (PLAIN, "See this"), ("Content-Type: message/rfc822", inner))
    decision = desk.decide(message)
    assert (message.sender, decision.text, decision.answers) == ("ann@example.org", "See this", ["pension-forecast"])
    assert decision.reasons[0].startswith("forward:")


def nested(depth):
    return mail(
        "".join(f"--{n}\nContent-Type: multipart/mixed; boundary={n + 1}\n\n" for n in range(depth)),
        "Content-Type: multipart/mixed; boundary=0",
    )


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: mail("-----BEGIN PGP MESSAGE-----\n\nhQEMA"), "encrypted"),
        (lambda: mail("MIAG", "Content-Type: application/pkcs7-mime"), "encrypted"),
        (lambda: mail(bytes(range(1, 256))), "garbled"),
        (lambda: mail("NÃ¤r fÃ¥r jag mina pengar?"), "garbled"),
        (lambda: mail(base64.encodebytes(b"Where is my card? " * 20)), "garbled"),
        (lambda: mail("Hello", "Content-Type: multipart/mixed; boundary=absent"), "broken"),
        (lambda: b"\x89PNG\r\n", "no mail header"),
        (lambda: outlook_file({0x37: "Hi"})[:700], "damaged"),
        (lambda: nested(5000), "nested more than"),
        (lambda: mail(*reversed(multipart("mixed", *[(PLAIN, "a")] * 5000))), "parts"),
        (lambda: mail("<b>" * (limits.MOST_TAGS + 1), HTML), "tags"),
        (lambda: mail(b"\n" * limits.MOST_LINES), "larger than"),
        (lambda: mail("word " * 5000), "20,000 characters"),
        (lambda: mail("Hi\n" + "> old\n" * 200_000), "1,000,000 characters"),
    ],
)
def test_what_cannot_be_read_goes_to_a_person(empty_desk, make, problem):
    decision = empty_desk.decide(make())
    assert decision.action == "route"
    assert problem in decision.reasons[0]


def test_a_mail_past_a_limit_keeps_its_header():
    assert read_mail(nested(100)).sender == "ann@example.org"


def test_an_outlook_file():
    properties = {0x37: "Lön", 0x1000: "När kommer den?\r\n\r\n> Gammalt", 0x5D01: "ann@example.org", 0x1035: "<1@x>"}
    message = read_mail(outlook_file(properties))
    assert (message.id, message.subject, message.sender, message.text) == (
        "1@x",
        "Lön",
        "ann@example.org",
        "När kommer den?",
    )
    assert read_mail(outlook_file({0x1013: "<p>Rich</p>", 0x7D: "Precedence: bulk\r\n"})).kind == "bulk"
    assert read_mail(outlook_file({0x1A: "REPORT.IPM.Note.NDR"})).kind == "bounce"


def test_an_mbox_is_split_only_at_true_separators():
    body = "Hello\n\nFrom Stockholm\nTo: Oslo\n>From May.\n\nFrom Ann Mon Jan 4 09:15 2027\nand on"
    mbox = io.BytesIO(SEPARATOR + mail(body) + b"\n" + SEPARATOR + mail("Second") + b"\n\nFrom -\n" + mail("Third"))
    assert [read_mail(raw).body for raw in split_mailbox(mbox)] == [body.replace(">", ""), "Second", "Third"]


@pytest.mark.parametrize("separator", [b"From a@example.org Mon, 4 Jan 2027 10:00:00 +0000\r\n", b"From \n"])
def test_other_separators(separator):
    assert len(list(split_mailbox(io.BytesIO((separator + mail() + b"\n\n") * 3)))) == 3


def test_a_damaged_attached_mail_costs_no_text():
    inner = "Content-Type: multipart/mixed; boundary=absent\n\nTack så mycket"
    assert read_parts("mixed", (PLAIN, "Mine"), ("Content-Type: message/rfc822", inner)).text == "Mine"


def test_an_mbox_is_streamed():
    stream = io.BytesIO((SEPARATOR + mail() + b"\n\n") * 1000)
    next(split_mailbox(stream))
    assert stream.tell() < 1000


def test_folders_and_maildirs(tmp_path):
    files = {
        "a.EML": mail("eml"),
        "b.msg": outlook_file({0x1000: "msg", 0x5D01: "a@example.org"}),
        "box/.Sub/cur/1:2,S": mail("subfolder"),
        "box/archive.eml": mail("beside"),
        "box/cur/2:2,S": mail("cur"),
        "box/dovecot-uidlist": b"3 V1",
        "box/new/3": mail("new"),
        "box/tmp/4": mail("unfinished"),
        "c": SEPARATOR + mail("mbox"),
        "notes.txt": b"Not mail",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert [each.text for each in Reader().messages(tmp_path)] == [
        "eml",
        "msg",
        "subfolder",
        "beside",
        "cur",
        "new",
        "mbox",
    ]


def test_one_bad_mail_has_its_line_and_stops_nothing(run, monkeypatch, tmp_path):
    header, body = multipart("mixed", (PLAIN, "Third"), PDF)
    mbox = b"\n\n".join(SEPARATOR + raw for raw in (mail("First"), nested(100), mail(body, header)))
    run("init", "desk", "--encoder", "none")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(mbox)))
    assert [line["text"] for line in run("answer", "desk", "-", "--json").lines] == ["First", "", "Third"]

    (tmp_path / "in.mbox").write_bytes(mbox)
    out = run("import", "desk", "in.mbox").out
    assert "in.mbox, mail 2: the mail was not read" in out
    assert [each.name for example in open_desk("desk").examples.values() for each in example.message.attachments] == [
        "lön.pdf"
    ]


WORDS = st.lists(
    st.sampled_from(["card", "lön", "Größe", "će", "€5", "a=b", "&lt;", "卡"]), min_size=1, max_size=40
).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(WORDS, WORDS, st.sampled_from(["8bit", "base64", "quoted-printable"]), st.binary(max_size=99), st.booleans())
def test_what_a_mail_program_writes_is_read_back(text, subject, encoding, file, with_html):
    written = EmailMessage(SMTP)
    written["From"], written["Subject"] = "Åsa <asa@example.org>", subject
    written.set_content(text, cte=encoding)
    if with_html:
        written.add_alternative("<p>Rich</p>", subtype="html")
    written.add_attachment(file, "application", "octet-stream", filename="fil å.bin")
    message = read_mail(written.as_bytes())
    assert (message.text, message.sender, message.problem) == (text, "asa@example.org", "")
    assert message.subject.replace(" ", "") == subject.replace(" ", "")
    assert [(each.name, each.content) for each in message.attachments] == [("fil å.bin", file)]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 600), st.integers(0, 20), st.binary(max_size=6)), max_size=6))
def test_damage_never_raises_and_leaves_storable_text(edits):
    header, body = multipart(
        "mixed", (f"{PLAIN}; charset=utf-8; format=flowed", "Hej å \nså"), (HTML, "<p>Hi</p>"), PDF
    )
    raw = bytearray(mail(body, f"Message-ID: <1@x>\nDate: 4 Jan 2027 09:15\n{header}", subject="=?utf-8?q?L=C3=B6n?="))
    for start, length, junk in edits:
        raw[start : start + length] = junk
    message = read_mail(bytes(raw))
    texts = [message.id, message.subject, message.sender, message.text, *(each.name for each in message.attachments)]
    assert b"\0" not in "".join(texts).encode()
    assert message.text or message.attachments or message.problem
