import io
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import flows
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replydesk import Answer, Playbook, Variant, demo, open_desk
from replydesk.playbook.folder import read_playbook, write_playbook


@pytest.fixture
def sample(run):
    run("init", "desk", "--encoder", "none")
    run("import", "desk", demo.PLAYBOOK)


def stored():
    with closing(sqlite3.connect("desk/desk.sqlite3")) as database:
        return list(database.iterdump())


def test_import_reports_what_it_took_and_picks_the_encoder(run, table, multilingual):
    run("init", "desk")
    rows = [["När får jag mina pengar?", "pengar", ""], ["Hur byter jag mitt bankkonto?", "", ""], ["", "pengar", ""]]
    out = run("import", "desk", table("a.csv", ["text", "label", "mood"], *rows)).out
    for line in (
        "1 without a text yet",
        "2 new",
        "1 of the new ones",
        "Languages: sv",
        "multilingual",
        "row 4: it has no text",
    ):
        assert line in out
    assert "columns not used: mood" in out


def test_importing_twice_adds_nothing(run, sample, table):
    clash = table("clash.csv", ["text", "label"], ["Same words", "form"], ["Same words", "appeal"])
    faq = table("faq.csv", ["question", "answer"], ["Is parking free?", "Yes, all day long."])
    run("import", "desk", clash, faq)
    before = stored()
    (report,) = run("import", "desk", demo.PLAYBOOK, clash, faq, "--json").lines
    assert (report["new_examples"], report["changed_examples"], report["new_answers"]) == (0, 0, [])
    assert stored() == before


def test_a_new_label_replaces_the_old_but_an_empty_cell_does_not(run, sample, table):
    for label in ("form", "appeal", ""):
        run("import", "desk", table("a.csv", ["text", "label"], ["Zebra crossing", label]))
    assert run("answer", "desk", "--text", "Zebra crossing", "--json").lines[0]["answers"] == ["appeal"]


def test_two_tables_may_use_the_same_ids(run, sample, table):
    tables = [table(f"{text}.csv", ["id", "text", "label"], ["1", text, "form"]) for text in ("one", "two")]
    assert run("import", "desk", *tables, "--json").lines[0]["new_examples"] == 2


def test_a_sheet_updates_a_text_and_keeps_the_rest_of_the_answer(run, sample, table):
    run("import", "desk", table("faq.csv", ["id", "language", "question", "answer"], ["form", "en", "", "Ask us."]))
    form = open_desk("desk").playbook.answers["form"]
    assert form.variants["en"] == Variant(questions=["Please send me a form."], text="Ask us.")
    assert (form.sending, form.team, "sv" in form.variants) == ("earned", "service", True)


def test_import_removes_answers_only_when_told_to(run, sample, table):
    faq = table("faq.csv", ["id", "question", "answer"], ["parking", "Is parking free?", "Yes."])
    assert run("import", "desk", faq, "--json").lines[0]["removed_answers"] == []
    assert len(run("import", "desk", faq, "--prune", "--json").lines[0]["removed_answers"]) == 15


def test_pruning_spares_the_rest_of_an_answer_and_survives_an_export(run, sample, table):
    assert "define no answer" in run("import", "desk", demo.INBOX, "--prune", fails=True).err
    run(
        "import",
        "desk",
        table("faq.csv", ["id", "language", "question", "answer"], ["form", "en", "Form?", "Ask."]),
        "--prune",
    )
    run("export", "desk", "out")
    run("init", "copy", "--encoder", "none")
    run("import", "copy", "out")
    copy = open_desk("copy")
    assert [(id_, each.sending, list(each.variants)) for id_, each in copy.playbook.answers.items()] == [
        ("form", "earned", ["en", "sv"])
    ]
    copy.correct("I can't log in to my pages.", "sign-in")
    assert "sign-in" in copy.playbook.answers


def test_an_export_makes_the_same_desk_again(run, sample, table):
    header = ["text", "label", "team", "subject", "from", "to", "date", "acts", "thread"]
    row = [
        '=HYPERLINK("x")\nNext\u2028line',
        "a/b|form",
        "t",
        "S",
        "a@example.org",
        "b, c",
        "2027-01-02T03:04+01:00",
        "none",
        "7",
    ]
    run("import", "desk", table("more.csv", header, row, ["Unlabelled"]))
    run("export", "desk", "out")
    run("init", "copy", "--encoder", "none")
    run("import", "copy", "out")
    original, copy = open_desk("desk"), open_desk("copy")
    assert (copy.playbook, copy.examples) == (original.playbook, original.examples)
    before = stored()
    run("import", "desk", "out")
    assert stored() == before
    assert "--overwrite" in run("export", "desk", "out", fails=True).err


@settings(derandomize=True, max_examples=60, deadline=None)
@given(id_=st.text("aZ./\"' =é", min_size=1).map("x{}x".format), text=st.text("a\n\r\t\"'\\\0\x1b\x7f é#="))
def test_any_text_survives_the_playbook_file(tmp_path_factory, id_, text):
    folder = tmp_path_factory.mktemp("playbook")
    playbook = Playbook(answers={id_: Answer(variants={"en": Variant(questions=[text], text=text)}), "bare": Answer()})
    write_playbook(playbook, folder / "playbook.toml")
    assert Playbook().merge(read_playbook(folder / "playbook.toml")) == playbook


def test_answer_prints_a_line_for_every_message_and_stores_nothing(run, sample, tmp_path):
    texts = ["When do I get my money?", "", "When do I get my money?", "\ud800 \0"]
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts) + "broken\n")
    before = {path: path.read_bytes() for path in Path("desk").rglob("*.*")}
    result = run("answer", "desk", "in.jsonl", "--text", "Is the office open on Saturdays?", "--json")
    assert [line["answers"] for line in result.lines] == [
        ["payment-date"],
        [],
        ["payment-date"],
        [],
        [],
        ["opening-hours"],
    ]
    assert "not a JSON object" in result.lines[4]["reasons"][0]
    assert {path: path.read_bytes() for path in Path("desk").rglob("*.*")} == before


@pytest.mark.parametrize(
    "content",
    [
        "When do I get my money?\n",
        "text\nWhen do I get my money?\n",
        "Ann\nMessage\nWhen do I get my money?\nAnn",
        '{"text": "When do I get my money?"}',
    ],
)
def test_answer_reads_standard_input(run, sample, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [line["answers"] for line in run("answer", "desk", "-", "--json").lines] == [["payment-date"]]


def test_people_see_reasons_and_evidence_and_text_stays_text(run, sample):
    out = run("answer", "desk", "--text", "[bold]Can I get a pension forecast?[/oops] \x1b[2J :smile:").out
    assert "[bold]Can I get a pension forecast?[/oops] \ufffd[2J :smile:" in out
    assert "like “Can I get a pension forecast?”" in out
    assert "placeholders: the settings give no value for site, phone" in out


def test_evaluate(run, sample, table):
    (figures,) = run("evaluate", "desk", demo.INBOX, "--json").lines
    assert (figures["messages"], figures["answers"]["none"]["relevant"], figures["learned"]) == (32, 3, 0)
    assert figures["top"]["1"] <= figures["top"]["3"] <= figures["top"]["5"]
    out = run("evaluate", "desk", table("a.csv", ["text", "label"], ["Hi", "<script>"]), "--report", "report.html").out
    assert "Top-1" in out
    assert "&lt;script&gt;" in Path("report.html").read_text()


def test_replay(run, sample, table):
    path = table(
        "flow.csv",
        ["text", "label"],
        *([each.message.text, "|".join(each.answers) or "none"] for each in flows.flow(40)),
    )
    before = stored()
    assert len(run("replay", path, "--encoder", "none", "--json").lines) == 40
    assert "Nothing was sent" in run("replay", path, "--from", "desk").out
    assert stored() == before


def test_demo(run, multilingual):
    out = run("demo", "--no-serve").out
    assert "model-written" in out
    assert "draft · housing-decision · team housing · en" in out
    assert "draft · book-interpreter" in out


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("missing.csv", None, "missing.csv: No such file or directory. Check"),
        ("a.csv", b"words,label\nHi,a\n", 'a.csv, row 1: there is no "text" column'),
        ("a.csv", b"", "a.csv, row 1: there is no header"),
        ("a.csv", b'text,label\nFine,a\n"Open,b\nMore,c\n', "a.csv, row 3: a quoted cell does not end"),
        ("a.csv", b"text,label\nFine,a\nHi, you,b\n", "a.csv, row 3: it has more cells than the header"),
        ("a.csv", b"text,label\nHi,none|a\n", 'a.csv, row 2: "none" says that nothing applies'),
        (
            "a.csv",
            b"id,question,answer\nx,Why?,So.\nx,Why not?,Because.\n",
            "a.csv, row 3: x already has another answer",
        ),
        ("a.csv", b"question,answer,language\nWhy?,So.,Elvish\n", 'a.csv, row 2: "Elvish" is not a language'),
        ("a.csv", bytes(range(256)) * 9, "a.csv"),
        ("a.jsonl", b'{"text": "Hi"}\n{"text": \n', "a.jsonl, row 2: this is not a JSON object"),
        ("a.xlsx", b"PK\3\4 broken", "a.xlsx: this workbook cannot be read"),
        ("playbook.toml", b"[answers.a]\nsendng = 1\n", "playbook.toml: answers.a.sendng is not a known key"),
        ("playbook.toml", b"[answers\n", "line 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gives_one_line_and_an_unchanged_desk(run, sample, table, name, content, says):
    if content is not None:
        Path(name).write_bytes(content)
    good, before = table("good.csv", ["text", "label"], ["A new message", "new"]), stored()
    result = run("import", "desk", good, name, fails=True)
    assert says in result.err
    assert (result.out, result.err.count("\n"), stored()) == ("", 1, before)


@pytest.mark.parametrize(
    ("command", "says"),
    [
        (["answer", "nowhere", "--text", "Hi"], "replydesk init nowhere"),
        (["answer", "desk"], "no message"),
        (["answer", "desk", "--text", "Hi", "--client", "other"], 'no client "other"'),
        (["answer", "desk", demo.PLAYBOOK], "holds answers, not messages"),
        (["init", "desk"], "there is a desk here already"),
        (["init", "desk", "--client", "../up"], "cannot name a client"),
        (["import", "desk", demo.INBOX, "--column", "txet=a"], "write ROLE=NAME"),
        (["import", "desk", demo.INBOX, "--column", "label=Kategori"], 'no column "Kategori"'),
        (["evaluate", "desk", "plain.csv"], "no message has a label"),
        (["replay", "plain.csv"], "no message has a label"),
    ],
)
def test_a_wrong_command_gives_one_line(run, sample, table, command, says):
    table("plain.csv", ["text"], ["Hi"])
    result = run(*command, fails=True)
    assert says in result.err
    assert result.err.count("\n") == 1


def test_a_wrong_setting_is_named(run, sample):
    Path("desk/settings.toml").write_text("precision = 95")
    assert (
        "settings.toml: precision: Input should be less than 1" in run("answer", "desk", "--text", "Hi", fails=True).err
    )
