"""Abbreviations and SMS spellings."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest

import replydesk.text
from replydesk.text.abbreviations import Shorthand
from replydesk.text.lexicon.profile import read_profile
from replydesk.text.words import words

FILES = sorted(Path(replydesk.text.__file__).parent.glob("languages/*/shorthand.toml"))


def read(text, language="en", own=None):
    return " ".join(Shorthand(language, own).expand_all(words(text)))


@pytest.mark.parametrize(
    ("language", "text", "meant"),
    [
        ("en", "Pls txt info abt d govt a/c", "please text information about the government account"),
        ("en", "idk, what's gr8 2day?", "i do not know what is great today"),
        ("en", "4get upd8 in4mation", "forget update information"),
        ("en", "pleeease, sooo goood, plzzz", "please so good please"),
        ("sv", "t.ex. ngn fr.o.m. maj", "till exempel någon från och med maj"),
        ("nl", "vgm idd z.s.m. w8en", "volgens mij inderdaad zo snel mogelijk wachten"),
        ("de", "vllt z.B. bitteee", "vielleicht zum beispiel bitte"),
        ("hr", "nzm, npr. 5ak", "ne znam na primjer petak"),
    ],
)
def test_shorthand_is_written_out(language, text, meant):
    assert read(text, language) == meant


@pytest.mark.parametrize(
    "word", ["2", "4", "ur", "4th", "2nd", "4g", "mp3", "b2b", "h1n1", "1000", "www", "iii", "see"]
)
def test_numbers_codes_and_doubtful_tokens_stay(word):
    assert Shorthand("en").expand(word) == (word,)


def test_three_letters_in_a_row_can_be_right():
    assert read("Schifffahrt", "de") == "schifffahrt"


def test_doubtful_tokens_have_guesses():
    assert Shorthand("en").guesses("2") == ("to", "too", "two")
    assert Shorthand("en").guesses("parcel") == ()


def test_own_entries_win():
    own = {"a/c": "Air conditioning", "d": "d", "ur": "unit rate", "p.o. box": "postbox", "&": "and"}
    assert read("a/c & vitamin D ur P.O. box a", own=own) == "air conditioning vitamin d unit rate postbox a"
    assert Shorthand("en", own).guesses("ur") == ()


@pytest.mark.parametrize("language", [None, "fi"])
def test_a_language_without_lists_has_the_own_entries(language):
    assert read("esim. u 2day", language, {"esim.": "esimerkiksi"}) == "esimerkiksi u 2day"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.parent.name)
def test_each_form_has_one_entry_and_is_no_stop_word(file):
    lists = tomllib.loads(file.read_text("utf-8"))
    forms = [form for forms in lists["short"].values() for form in forms.split()]
    counts = Counter(tuple(words(form)) for form in [*forms, *lists["guesses"]])
    assert [form for form, count in counts.items() if count > 1] == []
    assert {form for form in forms if len(form) > 2}.isdisjoint(read_profile(file.parent.name).stop_words)
