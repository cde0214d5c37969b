"""Every desk that a release has saved opens, whole."""

import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from replydesk import DeskError, open_desk
from replydesk.live.arrivals import message_of
from replydesk.live.office import open_office
from replydesk.live.persons import find_person
from replydesk.live.users import has_password
from replydesk.store.search import search

DESKS = Path(__file__).parent / "desks"


def unpacked(name, folder):
    with ZipFile(DESKS / name) as archive:
        archive.extractall(folder)
    return folder


def content(folder, columns=None):
    """Of the tables and columns that are named, or of all."""
    with closing(sqlite3.connect(folder / "desk.sqlite3")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'store%'")
        columns = columns or {
            table: ", ".join(f'"{each[1]}"' for each in database.execute(f"PRAGMA table_info({table})"))
            for (table,) in tables.fetchall()
        }
        return columns, {
            t: database.execute(f"SELECT {own} FROM {t} ORDER BY 1").fetchall() for t, own in columns.items()
        }


@pytest.mark.parametrize("name", sorted(each.name for each in DESKS.glob("*.zip")))
def test_nothing_is_lost_and_the_desk_works(name, tmp_path):
    columns, before = content(unpacked(name, tmp_path))
    with open_desk(tmp_path) as desk:
        assert content(tmp_path, columns)[1] == before
        assert desk.decide("How many parental days are left for my son?").answers == ["parental-days"]
        assert desk.standing().right > 0
        desk.correct("Can I get an interpreter?", "interpreter")


def test_confirmations_of_the_first_format_still_count(tmp_path):
    with open_desk(unpacked("format-1.zip", tmp_path)) as desk:
        reasons = desk.decide("Which day is the next payment made?").reasons
    assert "confirmed: answer payment-date needs 2 more right verdicts" in reasons


def test_a_proof_for_earlier_scores_licenses_nothing(tmp_path):
    """Its release sent from a score of 0.5."""
    with open_desk(unpacked("format-2.zip", tmp_path)) as desk:
        reasons = desk.decide("Which day is the next payment made?").reasons
        assert (desk.standing().threshold, desk.standing().right) == (None, 84)
    assert "promise: the desk has not yet proved its precision on this flow" in reasons


def test_a_live_desk_keeps_its_mail_users_and_tombstones(tmp_path, run):
    run("restore", DESKS / "format-2.zip", "desk")
    with open_office("desk") as office:
        client = office.client
        assert has_password(client.users.get(login="admin"), "a password for the tests")
        assert all(message_of(office, each).text == each.text for each in client.items.all())
        item = search(client.items.all(), "parental").filter(medium="mail").first()
        assert item.id in find_person(office, item.sender).items and client.tombstones.exists()


def test_a_newer_desk_is_refused_and_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(unpacked("format-1.zip", tmp_path) / "desk.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('store', '9999_later', 0)")
    before = content(tmp_path)
    with pytest.raises(DeskError, match="a newer Replydesk"):
        open_desk(tmp_path)
    assert content(tmp_path) == before
