"""The theme matching scheme."""

import re
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest
import spacy
from pydantic import ValidationError
from theme_table import TABLE_II, relevance_score

from replydesk import DeskError
from replydesk.faq.protocol import Entry, Query
from replydesk.faq.theme import index
from replydesk.faq.theme.constants import ThemeConstants
from replydesk.faq.theme.retriever import ThemeMatcher
from replydesk.faq.theme.tagging import Part, load_tagger
from replydesk.records.decision import NearQuestion, Readings


def entry(id, *questions, language="en"):
    return Entry(id, language, questions, "")


FAQ = [
    entry("password", "How do I change my password?", "I forgot my password"),
    entry("cashless", "Which hospitals offer cashless treatment?"),
    entry("ticket", "Where can I find information about ticket prices?"),
    entry("pay", "How do I pay?"),
    entry("empty", "?"),
]
SWEDISH = entry("kort", "Hur spärrar jag kortet?", language="sv")


def matcher_for(entries, abbreviations=None):
    matcher = ThemeMatcher(ThemeConstants())
    matcher.update(entries, abbreviations or {})
    return matcher


def ask(matcher, text, language="en", best=10):
    return next(matcher.rank([Query(text, language)], best))


def ids(*arguments, **options):
    return [candidate.id for candidate in ask(*arguments, **options)]


@pytest.fixture
def models(monkeypatch, tmp_path):
    """The names of the installed spaCy models, which are folders here."""
    names = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy.util, "get_installed_models", lambda: names)
    yield names
    load_tagger.cache_clear()


@pytest.fixture
def swedish_model(models):
    pipeline = spacy.blank("sv")
    ruler = pipeline.add_pipe("attribute_ruler")
    for word, tag in {"spärrar": "VERB", "kortet": "NOUN"}.items():
        ruler.add([[{"LOWER": word}]], {"POS": tag})
    pipeline.to_disk("sv_tiny")
    models.append("sv_tiny")


@pytest.mark.parametrize("number", ["10", "11", "13a", "13b", "15"])
def test_the_papers_simple_fractions_come_out(number):
    row = TABLE_II[number]
    assert relevance_score(row["message"], row["question"]) == pytest.approx(float(row["score"]), abs=1e-5)


def test_the_papers_other_scores_are_near():
    errors = [relevance_score(row["message"], row["question"]) - float(row["score"]) for row in TABLE_II.values()]
    assert fmean(map(abs, errors)) < 0.125


@pytest.mark.parametrize(
    ("word", "term", "value"),
    [
        ("password", "password", 1),
        ("pass", "password", 0.5),  # Soundex is not asked.
        ("password", "word", 0.5),
        ("pasward", "password", 0.8),
        ("bassword", "password", 0.8 * 7 / 8),
        ("parcel", "password", 0),
        ("form16", "form17", 0),
        ("привет", "пока", 0),
    ],
)
def test_the_first_matcher_that_accepts_gives_the_value(word, term, value):
    assert relevance_score(word, term) == pytest.approx(value)


def test_words_count_by_their_part_of_speech():
    assert load_tagger("en")(["Can", "I", "book", "a", "cheap", "ticket"]) == [
        *(Part.OTHER, Part.OTHER, Part.VERB, Part.OTHER, Part.QUALITATIVE, Part.NOUN)
    ]
    assert relevance_score("book ticket", "Can I book a cheap ticket?") == pytest.approx(1.8 / 5.8)
    assert relevance_score("cheap ticket", "Can I book a cheap ticket?") == pytest.approx(1.5 / 5.5)
    assert relevance_score("cheap ticket", "Can I book a cheap ticket?", qualitative=1) == pytest.approx(2 / 6)


def test_a_word_of_the_message_is_used_once():
    assert relevance_score("card", "card to card") == pytest.approx(1 / 3)


@pytest.mark.parametrize("text", ["How do I change my address?", "", "🙂", "password " * 500])
def test_what_is_off_the_theme_or_too_long_finds_nothing(text):
    assert ids(matcher_for(FAQ), text) == []


def test_a_question_without_nouns_has_its_verbs_as_theme():
    assert ids(matcher_for(FAQ), "hw do i pay") == ["pay"]


def test_the_evidence_has_the_question_and_the_readings():
    [found] = ask(matcher_for(FAQ), "wer cn i find info abt tiket prices")
    assert found.evidence == [
        NearQuestion("Where can I find information about ticket prices?", found.score),
        Readings({"wer": "where", "cn": "can", "info": "information", "abt": "about", "tiket": "ticket"}),
    ]
    assert ask(matcher_for(FAQ), "I forgot my password")[0].evidence == [NearQuestion("I forgot my password", 1)]


def test_there_are_at_most_five_answers_each_once():
    matcher = matcher_for([entry(id, "Lost card", "My lost card") for id in "gfedcba"])
    assert ids(matcher, "lost card") == list("abcde")
    assert ids(matcher, "lost card", best=2) == list("ab")


def test_the_desks_abbreviations_are_expanded_on_both_sides():
    entries = [entry("short", "F.D. rates"), entry("long", "Fixed deposit rates")]
    matcher = matcher_for(entries)
    matcher.update(entries, {"en": {"f.d.": "fixed deposit"}})
    for text in ("f.d. rates", "fixed deposit rates"):
        assert [found.score for found in ask(matcher, text)] == [1, 1]


def test_an_update_reads_only_what_changed(monkeypatch):
    matcher, read, read_question = matcher_for(FAQ), [], index.read_question
    monkeypatch.setattr(index, "read_question", lambda id, *rest: read.append(id) or read_question(id, *rest))
    matcher.update([entry("password", "How do I reset my PIN?"), entry("lost-card"), *FAQ[2:]], {})
    assert sorted(read) == ["lost-card", "password"]
    assert ids(matcher, "hw do i reset my pin") == ["password"]
    assert ids(matcher, "lost crd") == ["lost-card"]
    assert ids(matcher, "I forgot my password") == ids(matcher, "which hospitals offer cashless treatment") == []
    matcher.update(FAQ, {})
    assert ids(matcher, "wich hosptals offer cash less treatmnt") == ["cashless"]


def test_other_languages_are_tagged_by_spacy(swedish_model):
    matcher = matcher_for([*FAQ, SWEDISH])
    assert ask(matcher, "spärrar kortet", "sv")[0].score == pytest.approx(1.8 / 3.8)
    assert [ids(matcher, "hur spärrar jg kortt", language) for language in ("en", "no", None)] == [[], *[["kort"]] * 2]


def test_a_missing_model_is_named_and_changes_nothing(models):
    matcher = matcher_for(FAQ)
    with pytest.raises(DeskError, match=r'"sv" needs a spaCy model.*spacy download'):
        matcher.update([SWEDISH], {})
    assert ids(matcher, "how do i pay") == ["pay"]


def test_a_broken_model_is_named(models):
    models.append("sv_broken")
    with pytest.raises(DeskError, match="sv_broken does not load"):
        matcher_for([SWEDISH])


def test_missing_spacy_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(DeskError, match=r"pip install 'replydesk\[spacy\]'"):
        matcher_for([SWEDISH])


def test_no_tagger_is_imported_before_it_is_needed():
    script = "import sys, replydesk.faq.theme.retriever; sys.exit(not {'spacy', 'textblob'}.isdisjoint(sys.modules))"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("constants", [{"threshold": 1.5}, {"noun": -1}, {"nouns": 1}])
def test_wrong_constants_are_refused(constants):
    with pytest.raises(ValidationError):
        ThemeConstants(**constants)


def test_the_constants_are_documented():
    page = (Path(__file__).parent.parent / "docs/theme-matching.md").read_text("utf-8")
    documented = {name: float(value) for name, value in re.findall(r"^\| `(\w+)` \|.*?\| ([\d.]+) \|", page, re.M)}
    assert documented == ThemeConstants().model_dump()
