"""The fit check, with the real models."""

import pytest

from replydesk import Answer, Desk, DeskError, Playbook, Settings, Template, Variant, read_text
from replydesk.fit.model import Pair

SHEET = {
    "freeze": (
        "How do I freeze my season pass?",
        "Open My Pass in the app and choose Freeze. You can freeze it for one to three months, free of charge. "
        "Passes that your employer pays for cannot be frozen.",
    ),
    "lockers": (
        "Do you have lockers?",
        "There are lockers in both changing rooms. They take a one-pound coin, which you get back.",
    ),
    "parking": (
        "Where can I park?",
        "The car park behind the rink is free for three hours. Type your number plate into the machine at reception.",
    ),
    "skates": (
        "Can I hire skates?",
        "Skates in sizes 8 junior to 13 adult can be hired at the counter for four pounds a session.",
    ),
}
PLAIN = "I am going to be working abroad in May and June. Is there a way to put my pass on hold until I am back?"

OWN_CASE = "I froze my pass for April, yet you took 32 pounds on the 3rd. Could you check why?"
LEFT_OVER = f"{PLAIN} Could you also send me a receipt for last year?"


def rink(sheet=SHEET, settings=None, **answer):
    desk = Desk(Settings(languages=["en"], **settings or {}))
    variants = {id_: Variant(questions=[question], text=text) for id_, (question, text) in sheet.items()}
    desk.learn([Playbook(answers={id_: Answer(variants={"en": each}, **answer) for id_, each in variants.items()})])
    return desk


@pytest.fixture(scope="module")
def desk(english, transformer, fit_model):
    return rink(sending="earned")


def guards(decision):
    return {reason.partition(":")[0] for reason in decision.reasons}


def score(decision, id_):
    return next((each.score for each in decision.candidates if each.id == id_), 0)


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        (PLAIN, ["freeze"]),
        ("We are bringing the twins on Saturday for their birthday. Neither of them owns any skates.", ["skates"]),
        ("Can I rent skates from you and is there somewhere to park the car?", ["skates", "parking"]),
    ],
)
def test_what_the_answers_settle_passes(desk, text, answers):
    decision = desk.decide(text)
    assert decision.answers == answers
    assert guards(decision) <= {"promise", "confirmed", "audit"}


@pytest.mark.parametrize(
    "text",
    [
        "I froze my pass in March, but I am back early. How do I start it again?",
        OWN_CASE,
        "I chose Freeze under My Pass, and the app only shows an error. How do I freeze my pass?",
        LEFT_OVER,
    ],
)
def test_a_look_alike_scores_lower_than_the_question(desk, text):
    assert 0 < score(desk.decide(text), "freeze") < score(desk.decide(SHEET["freeze"][0]), "freeze")


@pytest.mark.parametrize("text", [OWN_CASE, LEFT_OVER])
def test_what_the_answer_leaves_open_is_held(desk, text):
    decision = desk.decide(text)
    assert guards(decision) & {"fit", "covered", "answer"} and score(decision, "freeze") < 0.5


@pytest.mark.parametrize("id_", SHEET)
@pytest.mark.parametrize(
    "around", ["{}", "Hello,\n\nWe have been coming for years, and love the place. {}\n\nThanks\nAnn"]
)
def test_an_answer_settles_its_own_question(desk, id_, around):
    decision = desk.decide(around.format(SHEET[id_][0]))
    assert decision.answers == [id_] and "fit" not in guards(decision)


def test_many_requests_are_held(desk):
    assert guards(desk.decide(" ".join(question for question, _ in SHEET.values()))) & {"fit", "covered"}


def test_a_removed_answers_mail_is_not_taken_over(english, transformer, fit_model):
    desk, text = rink(), "Is there somewhere to leave the car for free?"
    desk.correct(text, "parking")
    desk.set_playbook(desk.playbook.without("parking"))
    decision = desk.decide(text)
    assert not decision.answers and all(each.score < 0.1 for each in decision.candidates)


def test_a_label_does_not_stand_for_a_long_mail_that_ends_otherwise(english, transformer, fit_model):
    desk, story = rink(), "We drove along the coast for a week and the weather was fine. " * 25
    desk.correct(story + SHEET["freeze"][0], "freeze")
    decision = desk.decide(story + "Do you sell ice cream?")
    assert guards(decision) & {"fit", "covered", "answer"}


def test_a_label_on_the_very_text_stands(english, transformer, fit_model):
    desk, text = rink(), "I froze my pass in March, but I am back early. How do I start it again?"
    desk.correct(text, "freeze")
    decision = desk.decide(text)
    assert decision.answers == ["freeze"] and "fit" not in guards(decision)


def test_a_single_answer_is_not_given_to_other_topics(english, transformer, fit_model):
    desk = rink({"freeze": SHEET["freeze"]})
    others = [question for id_, (question, _) in SHEET.items() if id_ != "freeze"] + ["Please call me back."]
    assert desk.decide(PLAIN).answers == ["freeze"]
    assert all(not each.answers and score(each, "freeze") < 0.5 for each in desk.decide_all(others))


def test_a_decision_is_the_same_alone_and_in_bulk(desk):
    messages = [read_text(PLAIN, subject="Away"), read_text("Lockers?"), read_text("Thanks!"), read_text("")]
    together = list(desk.decide_all(messages))
    assert together == list(map(desk.decide, messages))


def test_a_long_mail_is_read_in_windows_and_a_very_long_one_is_held(desk, fit_model):
    story = "We drove along the coast for a week and the weather was fine. "
    long, endless = (fit_model.read(Pair((story * count, PLAIN), SHEET["freeze"][1])) for count in (40, 100))
    assert (long.is_cut, long.topic[-1], endless.is_cut) == (False, 1, True)
    assert guards(desk.decide(f"{PLAIN} {story * 100}")) & {"fit", "answer"}


def test_without_its_model_a_reply_by_pattern_is_only_drafted(tmp_path):
    answer = {"sending": "pattern", "least_precision": 0.9, "templates": [Template(required="lockers")]}
    sheet, question = {"lockers": SHEET["lockers"]}, SHEET["lockers"][0]
    broken, without = (rink(sheet, {"encoder": "none", "fit": fit}, **answer) for fit in (str(tmp_path), "none"))
    assert without.decide_unaudited(question).action == "send"
    decision = broken.decide_unaudited(question)
    assert (decision.action, guards(decision)) == ("draft", {"fit"})
    assert 'fit = "none"' in decision.reasons[0]
    with pytest.raises(DeskError, match="lacks config"):
        broken.check_fit()


def test_a_decision_without_it_never_sends(desk):
    (decision,) = desk.decide_all([PLAIN], fit=False)
    assert (decision.answers, decision.reasons) == (["freeze"], ["fit: it was not run"])
