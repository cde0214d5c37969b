import re
from pathlib import Path

import pytest

from replydesk.acts.automaton import Automaton
from replydesk.acts.lessons import MOST_SENTENCES, examples_of
from replydesk.acts.model import ActModel
from replydesk.acts.tagger import ACTS, ActTagger
from replydesk.learn.cache import Cache
from replydesk.learn.learner import KernelLearner
from replydesk.learn.models import ENGLISH
from replydesk.learn.protocol import Lesson
from replydesk.text.sentences import paragraphs

THINGS = ["card", "parcel", "invoice", "form", "refund", "order", "plan", "ticket", "contract", "receipt"]
# In the order of ACTS.
ONE_OF_EACH = {
    "sv": "Jag menade tisdag|Förlåt|Jag lovar att betala|Alltså var det kabeln|Jag bifogar kvittot|Hej|"
    "Det kommer troligen i morgon|Jag vägrar|Jag väntar fortfarande|nar kommer pengarna|Jag föreslår ett möte|Tack|"
    "Annars anmäler jag er|Jag är besviken",
    "nl": "Ik bedoelde dinsdag|Sorry|Ik zal betalen|Kortom, de kabel|Zie bijlage|Hoi|Het komt waarschijnlijk morgen|"
    "Ik weiger|Ik wacht al weken|leveren jullie ook thuis|Ik stel een gesprek voor|Bedankt|Ik neem een advocaat|"
    "Ik ben teleurgesteld",
    "de": "Ich meinte Dienstag|Entschuldigung|Ich werde zahlen|Das heißt, es war das Kabel|Anbei der Beleg|Hallo|"
    "Es kommt voraussichtlich morgen|Ich lehne das ab|Ich warte seit Wochen|ich moechte mein geld|"
    "Ich schlage ein Gespräch vor|Danke|Andernfalls klage ich|Ich bin enttäuscht",
    "hr": "Ispravak: utorak|Oprostite|Platit ću sutra|Dakle, kabel|Račun je u prilogu|Bok|Vjerojatno stiže sutra|"
    "Odbijam to|jos uvijek cekam|moze li dostava sutra|Predlažem sastanak|Hvala|U protivnom idem na sud|Razočaran sam",
}


def tag(text, language="en", tagger=None, model="none"):
    return (tagger or ActTagger(Cache())).tag([text], [paragraphs(text)], [language], model)[0]


def matter(text, language="en"):
    return [each.sentence.text for each in tag(text, language).utterances if not each.is_courtesy]


def taught(rows, cache=None, make_learner=None):
    tagger = ActTagger(cache or Cache(), make_learner)
    for text, *acts in rows:
        tagger.teach(text, text, tuple(acts), text)
    return tagger


def house_style():
    """A desk where what is missing is requested, and where "please click" requests nothing."""
    requests = [(f"The {thing} is missing.", "Request") for thing in THINGS]
    return requests + [(f"Please click here to see the {thing}.",) for thing in THINGS]


def test_the_documented_examples_have_their_acts():
    page = (Path(__file__).parent.parent / "docs/acts.md").read_text("utf-8")
    examples = dict(re.findall(r"(?m)^\| `(\w+)` \| .+ \| (.+) \|$", page))
    assert [act for act in ACTS if act not in tag(examples[act]).acts] == []


@pytest.mark.parametrize("language", ONE_OF_EACH)
def test_each_language_has_every_act(language):
    pairs = zip(ACTS, ONE_OF_EACH[language].split("|"), strict=True)
    assert [act for act, text in pairs if act not in tag(text, language).acts] == []


@pytest.mark.parametrize(
    ("text", "language", "acts"),
    [
        ("hi can i pay later", "en", {"greet", "request"}),
        ("my card is lost, what do i do", "en", {"request"}),
        ("When I log in, the screen goes blank.", "en", set()),
        ("I was charged twice", "en", set()),
        ("I am not unhappy.", "en", set()),
        ("How are you?", "en", {"greet"}),
        ("Please find attached the form.", "en", {"deliver"}),
        ("Thanks for nothing.", "en", {"complain"}),
        ("See https://example.org/a?b=1", "en", set()),
        ("Wo finde ich die Rechnung", None, {"request"}),
        ("Où est mon colis ?", "fr", {"request"}),
        ("我的包裹在哪里？", "zh", {"request"}),
        ("???", None, {"request"}),
        ("", None, set()),
    ],
)
def test_acts_of_a_message(text, language, acts):
    assert tag(text, language).acts == acts


def test_acts_by_sentence_and_paragraph():
    tagging = tag("Hello,\n\nThis is ridiculous. Where is my refund?\n\nIt was blue.")
    assert [each.acts for each in tagging.utterances] == [{"greet"}, {"complain"}, {"request"}, set()]
    assert tagging.paragraph_acts() == [{"greet"}, {"complain", "request"}, set()]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Hi John, how are you? I hope you are well.", "en"),
        ("ok, great. Thanks for the quick reply!\nAnn", "en"),
        ("Tack för hjälpen, trevlig helg!", "sv"),
        ("Alvast bedankt.\nMet vriendelijke groet,\nSanne", "nl"),
        ("Sehr geehrte Frau Weber, vielen Dank!", "de"),
        ("hvala puno", None),
    ],
)
def test_courtesy_carries_no_matter(text, language):
    assert matter(text, language) == []


@pytest.mark.parametrize(
    "last", ["card fee", "Card Fee", "thanks but it is blocked", "hello?", "Yes", "MY CARD IS STILL BLOCKED"]
)
def test_matter_after_a_greeting_is_no_courtesy(last):
    assert matter(f"Hello!\n{last}") == [last]


def test_a_signature_is_told_by_its_place():
    assert matter("It broke.\n\nKind regards,\nAnn Lee\nACME Ltd.\n+44 20 7946 0000") == ["It broke."]
    assert matter("It broke.\nAnn Lee") == ["It broke."]
    assert matter("It broke.\nThanks.\nThe screen is cracked") == ["It broke.", "The screen is cracked"]
    assert matter("Send me this:\nBlue Shirt") == ["Send me this:", "Blue Shirt"]


@pytest.mark.parametrize(
    ("language", "rejection", "first_report"),
    [
        ("en", "thanks but that didnt help", "my card doesn't work"),
        ("en", "That's not what I asked.", "It did not work at the shop."),
        ("sv", "Det hjälpte inte.", "Kortet fungerar inte."),
        ("nl", "Dat heeft niet geholpen.", "Mijn pas werkt niet."),
        ("de", "Das hat leider nicht geholfen.", "Leider funktioniert das nicht."),
        ("hr", "To nije pomoglo.", "Kartica ne radi."),
    ],
)
def test_a_rejected_reply_is_told_from_a_first_report(language, rejection, first_report):
    assert [tag(text, language).utterances[0].rejects_reply for text in (rejection, first_report)] == [True, False]


@pytest.mark.parametrize(
    ("cue", "fitting", "other"),
    [
        ("a [b] [c] d", "a c d", "a c b d"),
        ("a {b|$more} d", "a b c b d", "a e d"),
        ("a ... d", "a e , d", "d e a"),
        ("a _ d", "a e d", "a , d"),
        ("a @", "a Lee", "a A"),
        ("pre* *fix", "prepay suffix", "pay fix"),
        ("grün", "gruen", "grun"),
    ],
)
def test_the_notation_of_cues(cue, fitting, other):
    automaton = Automaton({"act": cue}, {"more": "c"}, {"ü": "ue"})
    assert (automaton.labels(fitting.split()), automaton.labels(other.split())) == ({"act"}, set())


@pytest.mark.parametrize("make_learner", [None, KernelLearner])
def test_examples_overrule_the_cues_of_their_acts_only(make_learner):
    tagger = taught(house_style(), make_learner=make_learner)
    assert tag("Sorry, the voucher is missing.", tagger=tagger).acts == {"apologize", "request"}
    assert tag("Please click here to see the voucher.", tagger=tagger).acts == set()


def test_a_few_examples_leave_other_sentences_to_the_cues():
    tagger = taught([(f"Your {thing} was a letdown.", "complain") for thing in THINGS])
    texts = ["Your voucher was a letdown.", "This is unacceptable.", "Your voucher came today."]
    assert [tag(text, tagger=tagger).acts for text in texts] == [{"complain"}, {"complain"}, set()]


def test_an_own_act_is_learned_from_whole_mails():
    leaving = [(f"Hello. The {thing} came. I am moving to a rival. Thanks.", "churn") for thing in THINGS]
    staying = [(f"Hello. The {thing} came. It looks nice. Thanks.", "none") for thing in THINGS]
    tagging = tag("Hello. The voucher came. I am moving to a rival soon.", tagger=taught(leaving + staying))
    assert [each.acts for each in tagging.utterances] == [{"greet"}, set(), {"churn"}]


def test_the_encoder_is_used(english):
    tagger = taught(house_style())
    assert tag("The voucher is missing.", tagger=tagger, model=ENGLISH).acts == {"request"}


def test_a_key_taught_again_leaves_no_trace():
    tagger = taught([("The sky is green.", "odd")])
    assert tag("The sky is green.", tagger=tagger).acts == {"odd"}
    tagger.teach("The sky is green.", "The sky is green.", (), "1")
    assert tag("The sky is green.", tagger=tagger).acts == set()


def test_the_cache_serves_the_same_rows_in_any_order_and_no_others(tmp_path, monkeypatch):
    taught(house_style(), Cache(tmp_path)).prepare("none")
    with monkeypatch.context() as patch:
        patch.delattr(ActModel, "fit")
        assert tag("The key is missing.", tagger=taught(house_style()[::-1], Cache(tmp_path))).acts == {"request"}
    assert tag("The key is missing.", tagger=taught([("Do it.", "request")], Cache(tmp_path))).acts == set()


def test_a_long_message_keeps_its_cues_to_the_end():
    tagging = tag("It rained. " * MOST_SENTENCES + "Can you help?", tagger=taught([*house_style(), ("...", "odd")]))
    assert (len(tagging.utterances), tagging.acts) == (MOST_SENTENCES + 1, {"request"})


def test_rare_acts_outlast_the_capacity():
    rows = [Lesson(str(n), f"Line {n}", ("rare",) if n < 3 else ()) for n in range(300)]
    assert sum(bool(each.lesson.labels) for each in examples_of(rows, capacity=20)) == 3
