import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replydesk.text.lexicon import automaton
from replydesk.text.lexicon.profile import read_profile
from replydesk.text.vocabulary import Vocabulary

LANGUAGES = ("en", "sv", "nl", "hr", "de")
vocabulary = cache(Vocabulary)


def cases(**by_language):
    """From "a:b c:d", the cases (language, "a", "b") and (language, "c", "d")."""
    return [(language, *case.split(":")) for language, text in by_language.items() for case in text.split()]


@pytest.mark.parametrize(
    ("language", "word", "stem"),
    cases(
        en="paid:pay children:child cancelled:cancel paypal:paypal blorfling:blorfl",
        sv="bostadsbidraget:bostadsbidrag kibbutzbarnen:kibbutzbarn gick:gå",
        nl="rekeningen:rekening zorgtoeslagen:zorgtoeslag kaart:kaart",
        hr="karticom:kartica će:htjeti",
        de="rechnungen:rechnung ging:gehen paketboxverträgen:paketboxvertrag",
    ),
)
def test_stems(language, word, stem):
    assert vocabulary(language).stem(word) == stem


@pytest.mark.parametrize(
    ("language", "word", "stem"),
    cases(
        en="connections:connect",
        sv="bilarna:bil",
        nl="afwachting:afwacht heten:heet uitgelaten:uitlaat open:oop",
        hr="karticom:kartic računa:račun rok:rok",
        de="häusern:haus",
    ),
)
def test_rule_stems(language, word, stem):
    assert vocabulary(language).rule_stem(word) == stem


def test_own_stems_win_also_in_compounds():
    own = Vocabulary("sv", own_stems={"bidraget": "stöd"})
    assert (own.stem("bidraget"), own.stem("kibbutzbidraget")) == ("stöd", "kibbutzstöd")
    assert own.families("bidraget") == {"bidraget", "stöd"}


@pytest.mark.parametrize(
    ("language", "one", "other"),
    cases(
        en="paid:pays closing:closed shipping:ship cancelled:canceled chargebacks:chargeback blorfed:blorfing",
        sv="bidraget:bidrag kibbutzbarnen:kibbutzbarnens blorfen:blorfarna",
        nl="betaald:betalen zorgtoeslagen:zorgtoeslag",
        hr="karticom:kartice kriptomatom:kriptomat eurozoni:eurozona",
        de="zahlen:zahl zahlen:gezahlt lieferadressen:lieferadresse",
    ),
)
def test_inflections_meet(language, one, other):
    assert vocabulary(language).families(one) & vocabulary(language).families(other)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    cases(
        en="university:universe news:new evening:even united:units revolut:revolution regards:regarding a1s:a1",
        sv="vara:varelser bil:bild",
        nl="geweld:wel waarheid:waarde",
        hr="kartica:karta rok:red",
        de="wetter:wette kunde:kündigung",
    ),
)
def test_unrelated_words_do_not_meet(language, one, other):
    assert not vocabulary(language).families(one) & vocabulary(language).families(other)


@pytest.mark.parametrize(
    ("language", "word", "parts"),
    cases(
        en="password:password",
        sv="bostadsbidraget:bostad+bidraget flickskola:flicka+skola kulturens:kulturens förklarade:förklarade",
        nl="kinderopvangtoeslag:kinderen+opvang+toeslag verzekering:verzekering overheid:overheid",
        de="kündigungsfrist:kündigung+frist schulbuch:schule+buch verstanden:verstanden",
    ),
)
def test_parts(language, word, parts):
    assert vocabulary(language).parts(word) == parts.split("+")


def test_own_words_are_parts():
    assert Vocabulary("sv", ["zorbix"]).parts("zorbixkortet") == ["zorbix", "kortet"]


@pytest.mark.parametrize(
    ("language", "written", "meant"),
    cases(
        en="recieve:receive definately:definitely adress:address paymnet:payment refnd:refund tommorow:tomorrow",
        sv="foraldrapenning:föräldrapenning hjalp:hjälp bostadsbidrgaet:bostadsbidraget",
        nl="abonement:abonnement rekenign:rekening",
        hr="placanje:plaćanje dodjem:dođem takoder:također",
        de="fuer:für fur:für Kuendigung:kündigung Rechnugn:rechnung Gruesse:grüße",
    ),
)
def test_corrections(language, written, meant):
    assert vocabulary(language).correct(written) == meant


@pytest.mark.parametrize(
    ("language", "word"),
    cases(
        en="form colour Recieve PAYMNET payMnet paymnet2 1234 revolut iban café xqzzyv",
        sv="har kibbutzbidraget",
        nl="een zorgtoeslagen",
        hr="sto",
        de="Schmitz musste neue RECHNUGN Paketboxschlüssel",
    ),
)
def test_left_alone(language, word):
    assert vocabulary(language).correct(word) == word.lower()


def test_own_words_are_kept_and_preferred():
    own = Vocabulary("en", ["recieve", "zorbix", "cord"])
    assert [own.correct(word) for word in ("recieve", "zorbxi", "cordd")] == ["recieve", "zorbix", "cord"]
    assert vocabulary("en").correct("zorbxi") == "zorbxi"


@pytest.mark.parametrize(
    ("language", "word"),
    cases(
        en="not no t never how when why help bill",
        sv="inte ej ingen hur när var vad",
        nl="niet geen hoe wat waar",
        hr="ne nije kako što kada",
        de="nicht kein wie was wann",
    ),
)
def test_words_that_matter_are_no_stop_words(language, word):
    assert word not in vocabulary(language).stop_words


@pytest.mark.parametrize("language", LANGUAGES)
def test_stop_words_are_spelt_right(language):
    stop_words = vocabulary(language).stop_words
    assert stop_words and set(map(vocabulary(language).correct, stop_words)) == stop_words


@pytest.mark.parametrize("language", [None, "fi", "../en"])
def test_other_languages_have_plain_tokens(language):
    plain = Vocabulary(language, own_stems={"talot": "talo"})
    assert (plain.correct("Recieve"), plain.stem("paid"), plain.rule_stem("pays")) == ("recieve", "paid", "pays")
    assert (plain.families("talot"), plain.parts("schulbuch")) == ({"talot", "talo"}, ["schulbuch"])
    assert not plain.stop_words


@settings(deadline=None)
@given(st.sampled_from(LANGUAGES), st.from_regex(r"[^\W_]{1,40}|(?:e|s|en|bil|haus|ß|đ){1,12}", fullmatch=True))
def test_any_token_will_do(language, token):
    words, word = vocabulary(language), token.lower()
    assert words.correct(token)
    assert {word, words.stem(word)} <= words.families(word)
    assert word.endswith(words.parts(word)[-1])


def test_a_later_process_only_maps_the_automaton():
    vocabulary("en").stem("paid")
    script = "import sys; from replydesk.text.vocabulary import Vocabulary; print(Vocabulary('en').stem('paid'))\n"
    script += "assert not {'simplemma', 'wordfreq'} & set(sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "pay"


@pytest.fixture
def load_from(monkeypatch):
    """Loads an automaton of one word, with this as the user's cache folder."""
    key = automaton.entry_key("paid", automaton.Entry(5, ("pay",)))
    monkeypatch.setattr("replydesk.text.lexicon.building.Sources.__init__", lambda *_: None)
    monkeypatch.setattr("replydesk.text.lexicon.building.Sources.keys", lambda _: [key])

    def load(folder):
        monkeypatch.setattr(automaton, "user_cache_path", lambda _: folder)
        return automaton.load_lexicon.__wrapped__(read_profile("en"))

    return load


def test_a_cache_that_cannot_be_written_only_costs_time(load_from, tmp_path):
    (tmp_path / "file").touch()
    assert load_from(tmp_path / "file")["paid"].stems == ("pay",)


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_automaton_is_built_again(load_from, tmp_path, kept):
    load_from(tmp_path)
    (file,) = tmp_path.rglob("*.marisa")
    whole = file.read_bytes()
    file.write_bytes(whole[:kept])
    assert load_from(tmp_path)["paid"].stems == ("pay",)
    assert file.read_bytes() == whole
