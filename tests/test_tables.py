from datetime import UTC, datetime

import openpyxl
import pytest

from replydesk import DeskError, Example, Reader
from replydesk.records import FaqEntry, Remark

ROWS = [("När får jag lön, tack?", ("lön",)), ('Rad ett\n"två"', ())]
CSV = 'text,label\n"När får jag lön, tack?",lön\n"Rad ett\n""två""",none\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **columns):
        if isinstance(content, openpyxl.Workbook):
            content.save(tmp_path / (name := "book.xlsx"))
        else:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(Reader(columns).read(tmp_path / name))

    return read


def examples(items):
    return [(each.message.text, each.answers) for each in items if isinstance(each, Example)]


def entries(items):
    return [(each.id, each.language, each.question, each.answer) for each in items if isinstance(each, FaqEntry)]


def remarks(items):
    return " ".join(each.text for each in items if isinstance(each, Remark))


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.encode("cp1252"),
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        'Text;Label\nNär får jag lön, tack?;lön\n"Rad ett\n""två""";NONE',
        'sep=;\nIntent;Message\nlön;När får jag lön, tack?\nnone;"Rad ett\n""två"""',
        ' BODY \tCategory\nNär får jag lön, tack?\tlön\n"Rad ett\n""två"""\tnone',
        "Questions, January,\n,\n\n" + CSV.replace("lön\n", "lön\n,\n\ntext,label\n") + ",\n",
        '{"Body": "När får jag lön, tack?", "label": ["lön"]}\n\n{"text": "Rad ett\\n\\"två\\"", "label": []}',
    ],
    ids=range(11),
)
def test_a_table_is_read_however_it_was_saved(read, content):
    assert examples(read(content)) == ROWS


def test_a_table_of_one_column_keeps_its_commas_and_blank_messages(read):
    assert examples(read('text\nHello, you; there\n""\n\nBye')) == [
        ("Hello, you; there", None),
        ("", None),
        ("Bye", None),
    ]


def test_other_columns_are_named_with_column(read):
    items = read(",#,Fråga,Text\n0,7,Hej,Other", id="#", text="fråga")
    assert [(each.message.id, each.message.text) for each in items if isinstance(each, Example)] == [("7", "Hej")]
    assert "columns not used: Text" in remarks(items)


def test_an_ambiguous_date_is_left_out_with_a_remark(read):
    items = read("text,date\na,2027-01-02 10:00+01:00\nb,01/02/2027\nc,0001-01-01T00:00+05:00")
    assert [each.message.date for each in items if isinstance(each, Example)] == [
        datetime(2027, 1, 2, 9, tzinfo=UTC),
        None,
        None,
    ]
    assert 'row 3: dates such as "01/02/2027"' in remarks(items)


@pytest.mark.parametrize("date", ["13.01.2027", "13/01/2027", "1/13/2027", "2027/01/13", "13 Jan 2027"])
def test_a_date_that_names_one_day_is_read(read, date):
    assert read(f"text,date\na,{date}")[0].message.date == datetime(2027, 1, 13, tzinfo=UTC)


@pytest.mark.parametrize("date", ["Jan 5, 2027 2:30 PM", "2027-01-05 15:30 CET", "Tue, 5 Jan 2027 09:30:00 EST"])
def test_times_and_zones(read, date):
    assert read(f'text,date\na,"{date}"')[0].message.date == datetime(2027, 1, 5, 14, 30, tzinfo=UTC)


def test_tab_separated_text_need_not_be_quoted(read):
    assert examples(read('text\tlabel\n"Blue" is wrong\tx')) == [('"Blue" is wrong', ("x",))]


def test_a_workbook(read):
    book = openpyxl.Workbook()
    for row in (
        ["Our FAQ"],
        [],
        [None, "ID", "Question", "Answer"],
        [None, 12, "Open?", "At nine."],
        [None, None, "Hours?"],
    ):
        book.active.append(row)
    book.active.merge_cells("B4:B5")
    book.active.merge_cells("D4:D5")
    book.create_sheet("Notes").append(["Ask Bo"])
    old = book.create_sheet("Old")
    old.sheet_state = "hidden"
    old.append(["question", "answer"])
    old.append(["Open?", "At ten."])
    items = read(book)
    assert entries(items) == [("12", None, "Open?", "At nine."), ("12", None, "Hours?", "At nine.")]
    assert "sheet Notes" in remarks(items)
    assert "sheet Old: it is hidden" in remarks(items)


@pytest.mark.parametrize(
    "content",
    [
        "id,language,question,answer\nopen,English,Open?,Nine.\nopen,sv-SE,Öppet?,Nio.",
        "id,question_en,answer_en,Question (sv),Swedish answer\nopen,Open?,Nine.,Öppet?,Nio.",
    ],
)
def test_languages_as_rows_or_columns(read, content):
    assert entries(read(content)) == [("open", "en", "Open?", "Nine."), ("open", "sv", "Öppet?", "Nio.")]


def test_words_beside_answer_are_not_languages(read):
    items = read("Question no,Question,Answer no,Answer,Old answer,Answer by\n1,Are you open?,1,Yes.,No.,Bo")
    assert entries(items) == [("are-you-open", None, "Are you open?", "Yes.")]


def test_the_language_of_a_sheet_is_detected(read, empty_desk):
    rows = "id,question,answer\nopen,When are you open?,We open at nine.\nopen,När har ni öppet?,Vi öppnar klockan nio."
    empty_desk.learn(read(rows))
    assert {name: each.text[:2] for name, each in empty_desk.playbook.answers["open"].variants.items()} == {
        "en": "We",
        "sv": "Vi",
    }


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("body,message\na,b", 'both "body" and "message" could be the text column'),
        ("text,Text\na,b", "could be the text column. Rename one."),
        ("text,question,answer\na,b,c", "both text and question columns"),
        ("ticket id,question,response\n1,Paid?,Dear Ann: yes.", "replies to single customers"),
        ("text,label,\nHello, where is it,card", "row 2: it has more cells"),
        ("fråga,typ\nHej,question\nHå,other", 'row 1: there is no "text" column'),
        ("question;answer\nKada će biti isplata?;Isplata će biti u četvrtak.".encode("cp1250"), "CSV UTF-8"),
        ("text\nPå måndag\n".encode() + "På tisdag".encode("cp1252"), "CSV UTF-8"),
    ],
    ids=range(8),
)
def test_an_ambiguous_table_is_not_guessed_at(read, content, says):
    with pytest.raises(DeskError, match=says):
        read(content)
