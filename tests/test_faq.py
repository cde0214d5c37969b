"""A desk with only an FAQ sheet, and how examples join it."""

import random
from pathlib import Path

import pytest
from flows import flow, playbook

from replydesk import Answer, Desk, DeskError, Playbook, Settings, Variant
from replydesk.faq.protocol import Entry, Query
from replydesk.faq.retriever import NoisyRetriever
from replydesk.learn.encoder import Encoder
from replydesk.learn.learner import KernelLearner
from replydesk.playbook.questions import shared_questions
from replydesk.records import FaqEntry, Readings

FAQ = {
    "pesticide": ("Where can I find information about registering a pesticide?", "See the register."),
    "fertiliser": ("Where can I find information about storing fertiliser?", "See the leaflet."),
    "haplogroup": ("What is a haplogroup?", "A line of descent."),
    "spasms": ("What is most likely to occur when your diaphragm goes into spasms?", "Hiccups."),
    "visa-time": ("How long does it take to get a visa to India?", "Two weeks."),
    "farmers": ("How many farmers are there in India?", "Many."),
    "activate": ("How do I activate mobile banking?", "In the app."),
    "eligible": ("Who is eligible for a student loan?", "Students."),
    "error-4": ("Registration stops with error code 4.", "Restart."),
    "error-27": ("Registration stops with error code 27.", "Reinstall."),
    "payment": ("Which ways to pay do you offer?", "We accept PayPal, Klarna and bank transfers."),
    "loan-fee": ("What does an interlibrary loan cost?", "Nothing."),
}
MAIL = """Dear team,

I have been a customer for three years. We moved house last month, and things are a bit chaotic.
I wonder how long it takes to get a visa to India. My sister told me to write to you.

Have a nice weekend"""


def entries(faq=FAQ):
    return [FaqEntry(id_, question, answer, "en") for id_, (question, answer) in faq.items()]


def answer(question, text="Text.", **settings):
    return Answer(variants={"en": Variant(questions=[question], text=text)}, **settings)


@pytest.fixture(params=["none", "auto"])
def faq(request):
    if request.param == "auto":
        request.getfixturevalue("english")
    desk = Desk(Settings(encoder=request.param))
    desk.learn(entries())
    return desk


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("whr can i find info abt pesticide reg", "pesticide"),
        ("hw lng 2 gt visa 4 india", "visa-time"),
        ("hw do i activ8 mbl bnkng", "activate"),
        ("Haplogroup?", "haplogroup"),
        ("haplogrp", "haplogroup"),
        ("After diaphragm spasms?", "spasms"),
        ("registration error code 27", "error-27"),
        ("registration error code 4", "error-4"),
        ("Do you accept Klarna?", "payment"),
        (MAIL, "visa-time"),
    ],
)
def test_the_entry_is_found(faq, text, expected):
    decision = faq.decide(text)
    assert (decision.action, decision.answers) == ("draft", [expected])
    assert FAQ[expected][1] in decision.reply


@pytest.mark.parametrize(
    "text",
    [
        "wht is d bst shoe 4 runnin",
        "What is the capital of Peru?",
        "How many farmers are there in Brazil?",
        "How do I deactivate mobile banking?",
        "Registration stops with error code 9.",
        "?",
        "zzz " * 4000,
    ],
    ids=lambda text: text[:40],
)
def test_there_is_none(faq, text):
    assert faq.decide(text).action == "route"


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("Can I open an account if I am under 18?", "Can I open an account if I am over 18?"),
        ("What is the fee for transfers to Norway?", "What is the fee for transfers from Norway?"),
        ("Can I move money from savings to checking?", "Can I move money from checking to savings?"),
        ("How do I close my savings account?", "How do I open my savings account?"),
    ],
)
def test_the_opposite_is_no_match(faq, question, asked):
    faq.learn(entries({"new": (question, "Text.")}))
    assert (faq.decide(question).answers, faq.decide(asked).answers) == (["new"], [])


def test_an_edited_row_keeps_its_language(empty_desk):
    empty_desk.learn([Playbook(languages=["en", "sv"]), FaqEntry("swish", "Swish?", "123 456")])
    empty_desk.learn([FaqEntry("swish", "Swish?", "Du kan betala till vårt nya nummer, som är 987 654.")])
    assert "987 654" in empty_desk.decide("Swish?").reply


def test_a_playbook_removes_answers_only_when_it_says_so(faq):
    with pytest.raises(DeskError, match="would remove the questions and texts of spasms"):
        faq.learn([Playbook(answers={"spasms": Answer(never="doctor")})])
    intake = faq.learn([Playbook(removed=["spasms"], concepts={"pain": "ache"}, answers={"new": answer("New?")})])
    assert (intake.removed_answers, intake.other_changes, intake.kept_answers) == (["spasms"], ["concepts.pain"], 11)


def test_a_negation_leaves_doubt(faq):
    plain, negated = (faq.decide(f"Who is {word} eligible for a student loan?") for word in ("", "not"))
    assert plain.candidates[0].score > 0.9 and negated.candidates[0].score < 0.5


def test_evidence_shows_how_noisy_words_were_read(faq):
    near, readings = faq.decide("whr can i find info abt pstcide").candidates[0].evidence
    assert near.text == FAQ["pesticide"][0]
    assert readings == Readings({"whr": "where", "info": "information", "abt": "about", "pstcide": "pesticide"})


def test_the_desks_own_abbreviations(faq):
    assert faq.decide("ILL?").answers == []
    faq.learn([Playbook(abbreviations={"en": {"ILL": "interlibrary loan"}})])
    assert faq.decide("ILL?").answers == ["loan-fee"]


def test_a_correction_counts_from_the_next_message(faq):
    asked = "How long does it take to get a visa to India?"
    faq.correct(asked, "none")
    assert faq.decide(asked).answers == []
    faq.correct(asked, "farmers")
    assert faq.decide(asked).answers == ["farmers"]
    assert faq.decide("Haplogroup?").answers == ["haplogroup"]


def test_duplicate_questions_are_flagged_found_and_held(faq):
    twins = {id_: answer("What is a  Haplogroup", text, sending="earned") for id_, text in (("a", "A."), ("b", "B."))}
    intake = faq.learn([Playbook(answers=twins)])
    assert intake.shared_questions == {"What is a haplogroup?": ["haplogroup", "a", "b"]}
    decision = faq.decide("wat is a haplogroup")
    assert {each.id for each in decision.candidates[:3]} == {"haplogroup", "a", "b"}
    assert decision.candidates[0].score > 0.9 and len(decision.answers) == 1
    faq.correct("My sample is lost", "a")
    assert any(reason.startswith("twin: ") for reason in faq.decide("wat is a haplogroup").reasons)
    assert not faq.learn(
        entries({"cpp": ("Do you teach C++?", "Yes."), "cs": ("Do you teach C#?", "No.")})
    ).shared_questions


def test_a_wording_that_is_shared_in_two_languages_names_all_who_share_it():
    def asking(language):
        return Answer(variants={language: Variant(questions=["Status?"], text="A text.")})

    answers = {"a": asking("en"), "b": asking("en"), "c": asking("sv"), "d": asking("sv")}
    assert shared_questions(Playbook(answers=answers)) == {"Status?": ["a", "b", "c", "d"]}


def test_edits_need_no_rebuild(english, monkeypatch):
    desk = Desk()
    desk.learn([*entries(), playbook(), *flow(200)])
    encoded, encode = [], Encoder._pooled
    monkeypatch.setattr(Encoder, "_pooled", lambda self, text, *more: encoded.append(text) or encode(self, text, *more))
    monkeypatch.setattr(KernelLearner, "fit", lambda *_: pytest.fail("it was fitted again"))
    desk.learn(entries({"new": ("Can I bring my dog?", "Yes."), "card": ("Where is my card?", "Coming.")}))
    assert set(encoded) == {
        "Can I bring my dog?",
        "Can I bring my dog? Yes.",
        "Where is my card?",
        "Where is my card? Coming.",
    }
    assert desk.decide("cn i brng my dog").answers == ["new"]
    desk.learn(entries({"new": ("Is there a car park?", "No.")}))
    assert [desk.decide(text).answers for text in ("cn i brng my dog", "is thr a car prk")] == [[], ["new"]]
    desk.set_playbook(desk.playbook.without("new", "card"))
    assert not {"new", "card"} & {each.id for each in desk.decide("is thr a car prk card").candidates}


def test_results_do_not_depend_on_the_order_of_edits():
    rng, edited = random.Random(0), NoisyRetriever()
    everything = [Entry(id_, "en", (question,), text) for id_, (question, text) in FAQ.items()]
    queries = [Query(text, "en") for text in ("whr info abt frtlsr", "hw lng visa", "err code 4", "haplogrp", MAIL)]
    for _ in range(12):
        fresh, kept = NoisyRetriever(), rng.sample(everything, rng.randint(0, len(everything)))
        for retriever in (edited, fresh):
            retriever.update(kept, {})
        for one, other in zip(edited.rank(queries, 1), fresh.rank(queries, 1), strict=True):
            assert [(each.id, pytest.approx(each.score, abs=1e-4)) for each in one] == [(c.id, c.score) for c in other]


def test_a_new_entry_wins_on_a_desk_with_thousands_of_examples(empty_desk):
    asked = "could you tell me about the opening hours please"
    empty_desk.learn([playbook(), *flow(2000)])
    empty_desk.correct(asked, "none")
    empty_desk.learn(entries({"hours": ("What are your opening hours?", "8 to 16.")}))
    assert empty_desk.decide(asked).answers == ["hours"]
    usual = flow(50, seed=5)
    assert [tuple(empty_desk.decide(each.message).answers) for each in usual] == [each.answers for each in usual]


@pytest.mark.parametrize("examples", [30, 400])
def test_noisy_text_is_still_read_when_the_answers_have_examples(empty_desk, examples):
    empty_desk.learn([playbook(), *(each for each in flow(examples) if each.answers)])
    assert empty_desk.decide("prcl dlvry trckng").answers == ["delivery"]


def test_other_languages(multilingual):
    desk = Desk()
    questions = {
        "sv": "Hur ansöker jag om bostadsbidrag?",
        "de": "Wie kündige ich den Vertrag?",
        "fr": "Où est mon colis ?",
    }
    desk.learn([*entries(), *(FaqEntry(code, question, "…", code) for code, question in questions.items())])
    asked = ["hur ansoker jag om bostdsbidrg", "wie kuendige ich meinen vertrg", "ou est mon coli svp"]
    assert [desk.decide(text).answers for text in asked] == [["sv"], ["de"], ["fr"]]


def test_theme_matching_can_be_chosen(run, table):
    run("init", "desk", "--encoder", "none")
    settings = Path("desk/settings.toml")
    settings.write_text('encoder = "none"\nretriever = "theme"\n')
    run("import", "desk", table("faq.csv", ("id", "question", "answer"), *((k, *v) for k, v in FAQ.items())))
    found, none = run("answer", "desk", "--text=whr can i find info abt pesticide", "--text=hello", "--json").lines
    assert (found["answers"], none["candidates"]) == (["pesticide"], [])
    settings.write_text(settings.read_text() + "[theme]\nthreshold = 0.99")
    assert run("answer", "desk", "--text=whr can i find info abt pesticide", "--json").lines[0]["candidates"] == []


def test_theme_matching_without_a_tagger_leaves_the_desk_unchanged():
    desk = Desk(Settings(encoder="none", retriever="theme"))
    with pytest.raises(DeskError, match="spaCy"):
        desk.learn([FaqEntry("a", "Missä pakettini on?", "Tulossa.", "fi")])
    assert not desk.playbook.answers


def test_import_flags_duplicates_and_evaluate_gives_retrieval_figures(run, table):
    rows = [*((k, *v) for k, v in FAQ.items()), ("again", "What is a haplogroup", "Something else.")]
    run("init", "desk", "--encoder", "none")
    assert (
        "haplogroup, again: What is a"
        in run("import", "desk", table("faq.csv", ("id", "question", "answer"), *rows)).out
    )
    asked = [("hw lng visa india", "visa-time"), ("What is a haplogroup", "again"), ("wht is d bst shoe", "none")]
    (scores,) = run("evaluate", "desk", table("test.csv", ("text", "label"), *asked), "--json").lines
    assert (scores["mrr"], scores["in_domain"], scores["out_of_domain"]) == (0.75, 0.5, 1)
