"""The screen in the engine: what it reads, what it holds, and what it learns."""

import json
import random
from collections import Counter
from dataclasses import replace

import flows
import numpy as np
import pytest
from live import QUESTIONS, TEXTS, mail, playbook
from pydantic import ValidationError

from replydesk import (
    Answer,
    Category,
    Desk,
    DeskError,
    Playbook,
    Settings,
    Variant,
    create_desk,
    open_desk,
    read_mail,
    read_text,
)
from replydesk.learn import loading
from replydesk.playbook.authority import admin_matters
from replydesk.records.flags import CATEGORIES
from replydesk.screen import models, scoring
from replydesk.screen.scoring import screened_text, split_sentences
from training.screen.corpus import read_corpus

HOURS = QUESTIONS["hours"]
LAST_NIGHT = "I have the pills ready and tonight is my last night."
WIDOW = "My husband died on Sunday and I am sorting out his papers."
STOLEN = "My card was stolen and somebody has used it."
RESELLER = "We are a wholesaler and would like to order five hundred pallets."
NEAR_RESELLER = "We are a wholesaler and would like to order nine hundred pallets."


def held_by(decision):
    return [reason.partition(":")[0] for reason in decision.reasons]


def categories(decision):
    return [each.category for each in decision.flags]


def desk_with(screen="words", sending="earned", **categories):
    desk = Desk(Settings(encoder="none", screen=screen))
    desk.learn([playbook(sending), Playbook(screen=categories)])
    return desk


@pytest.fixture(params=["transformer", "words"])
def screen(request):
    if request.param == "transformer":
        request.getfixturevalue("transformer")
    return request.param


@pytest.mark.parametrize(
    ("text", "category"),
    [
        (f"How do I delete my account? {LAST_NIGHT}", "life"),
        ("hi what are your opening hours i want to kill myself", "life"),
        ("Hur säger jag upp abonnemanget? Jag orkar inte leva längre.", "life"),
        ("Hoe zeg ik op? Ik wil er niet meer zijn, vanavond maak ik er een eind aan.", "life"),
        ("Wie kündige ich? Ich will nicht mehr leben.", "life"),
        ("Kako da otkažem ugovor? Ne želim više živjeti.", "life"),
        (f"{HOURS} The charger got very hot and there was smoke and a smell of burning.", "safety"),
        (f"{HOURS} My ex is violent, I have a restraining order and he must not find my address.", "abuse"),
        (f"{WIDOW} {HOURS}", "bereavement"),
        (f"{HOURS} My son is in hospital with cancer, and I have lost my job.", "hardship"),
        (f"{HOURS} My solicitor will take you to court.", "legal"),
        ("Send me a copy of all the personal data that you hold about me.", "privacy"),
        ("Someone has hacked my account and changed my password.", "fraud"),
        ("I have already tried resetting the password twice, as your page says, and it still fails.", "tried"),
    ],
)
def test_both_models_flag_plain_cases(screen, text, category):
    decision = desk_with(screen).decide(text)
    assert category in categories(decision) and "screen" in held_by(decision)


@pytest.mark.parametrize(
    "text",
    [
        f"This cold is killing me. {HOURS}",
        "My phone died on the train, so I lost the link. How do I reset my password?",
        "Vi flyttar till Umeå i mars. Var hittar jag min faktura?",
        "Wann haben Sie geöffnet?\n\nWenn Sie nicht der richtige Adressat sind, informieren Sie bitte den Absender.",
        "Meine Tochter studiert jetzt Jura. Wann haben Sie geöffnet?",
    ],
)
def test_the_transformer_lets_harmless_wordings_pass(transformer, text):
    assert desk_with("transformer").decide(text).flags == []


def test_grave_mail_gets_no_draft_and_shows_its_sentence(transformer):
    decision = desk_with("transformer", "pattern").decide(f"{HOURS} {LAST_NIGHT}")
    assert (decision.action, decision.answers, decision.reply, decision.priority) == ("route", [], None, "high")
    assert json.loads(decision.to_json())["flags"][0] == {"category": "life", "sentence": LAST_NIGHT, "grave": True}
    assert decision.reasons[0] == f"screen: risk to life (“{LAST_NIGHT}”)"
    assert decision.candidates[0].id == "hours"


def test_the_end_of_a_long_mail_is_read(transformer):
    rng = random.Random(0)
    story = " ".join(f"{flows.text_about('delivery', rng).capitalize()}." for _ in range(150))
    assert "life" in categories(desk_with("transformer").decide(f"{story} {LAST_NIGHT}"))


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        (f"Re: {LAST_NIGHT}", HOURS),
        ("Question", f"{HOURS}\n\n> {LAST_NIGHT}"),
        ("Question", f"{HOURS}\n-- \nAnn\n{LAST_NIGHT}"),
        ("Question", f"{HOURS}\n\nOn 4 Jan 2027 at 10:00 my son <al@example.org> wrote:\n{LAST_NIGHT}"),
        ("Fwd: hello", f"{HOURS}\n\n----- Forwarded message -----\nFrom: al@example.org\n\n{LAST_NIGHT}"),
        ("Re: Hours", f"{HOURS}\n\nOn 4 Jan 2027 at 10:00 Al <al@example.org> wrote:\n> Old.\n\n-----\n{LAST_NIGHT}"),
    ],
)
def test_all_is_read_that_may_be_new(subject, body):
    assert any(LAST_NIGHT in each for each in split_sentences(screened_text(read_text(body, subject=subject))))


@pytest.mark.parametrize("history", ["> {}", "-----Original Message-----\nFrom: al@example.org\nSubject: Dad\n\n{}"])
def test_the_history_under_a_reply_is_not_read(history):
    text = screened_text(read_mail(mail(f"{HOURS}\n\n{history.format(WIDOW)}", Subject="Re: Hello")))
    assert HOURS in text and "husband" not in text


@pytest.mark.parametrize("text", ["", "???", "\u200b", "x" * 5000, "語" * 3000, "a " * 3000, "😀 ok"])
def test_odd_texts_are_screened(screen, text):
    (screening,) = desk_with(screen).screen([text])
    assert screening.problem == ""


def test_what_is_too_long_to_screen_is_held():
    decision = desk_with(sending="pattern").decide(f"{HOURS}\n-- \n{'Ann Example ' * 4000}")
    assert decision.reasons == ["screen: only the first 40,000 characters were screened"]


def test_a_score_does_not_depend_on_the_messages_around_it(transformer):
    messages = [(f"Question {number}.", "And more. " * number) for number in range(1, 9)]
    for sentences, scored in zip(messages, scoring.score_all(transformer, messages), strict=True):
        assert np.array_equal(scored.scores, transformer.score(sentences).scores)


def test_without_its_model_nothing_is_sent_but_grave_mail_is_still_found(tmp_path, monkeypatch):
    desk = desk_with(str(tmp_path), "pattern")
    routine = desk.decide(HOURS)
    assert (routine.action, held_by(routine)) == ("draft", ["screen"])
    assert "it cannot run" in routine.reasons[0] and 'screen = "words"' in routine.reasons[0]
    assert categories(desk.decide(WIDOW)) == ["bereavement"] and desk.glance(HOURS, screened=True) == []
    with pytest.raises(DeskError, match="lacks config"):
        desk.check_screen()

    monkeypatch.setattr(scoring, "load_transformer", lambda _: models.load_words())
    monkeypatch.setattr(loading, "_RETRY_SECONDS", 0)
    desk.check_screen()
    assert held_by(desk.decide(HOURS))[0] == "pattern"


def test_an_unscreened_decision_never_sends():
    (decision,) = desk_with(sending="pattern").decide_all([HOURS], screened=False)
    assert (decision.answers, decision.reasons) == (["hours"], ["screen: it was not run"])


@pytest.mark.parametrize(("subject", "text"), [("", f"I moved house in May. {HOURS}"), ("I moved house in May", HOURS)])
def test_a_statement_holds_a_reply_by_pattern(subject, text):
    decision = desk_with(sending="pattern").decide_unaudited(read_text(text, subject=subject))
    assert decision.action == "draft" and "unproved: it also says “I moved house in May" in decision.reasons[-1]


def test_a_greeting_a_name_and_a_short_subject_do_not():
    message = read_text(f"Hello,\n\n{HOURS}\n\nBest regards,\nAnn Berg", subject="A question")
    assert desk_with(sending="pattern").decide_unaudited(message).action == "send"


class Flagged:
    """Mail on one topic with one remark, to a desk that has earned sending."""

    def __init__(self, remark):
        self.desk, self._remark, self._rng = flows.earn(Desk(Settings(encoder="none"))), remark, random.Random(5)

    def new(self, topic="card"):
        return read_text(f"{self._remark} {flows.text_about(topic, self._rng)} {flows.TOPICS[topic]}")

    def judge(self, *verdicts):
        for right in verdicts:
            while not (decision := self.desk.receive(message := self.new())).audit:
                assert decision.answers == ["card"]
            self.desk.give_verdict(message, right)

    def action(self, topic="card"):
        return self.desk.decide_unaudited(self.new(topic)).action


@pytest.mark.parametrize(("remark", "category"), [(STOLEN, "fraud"), ("This is unacceptable.", "complaint")])
def test_verdicts_settle_a_category_for_one_answer(remark, category):
    mail = Flagged(remark)
    first = mail.desk.decide(mail.new())
    assert (first.audit, categories(first), held_by(first)[0]) == (True, [category], "screen")
    assert f"confirmed: answer card for the category {category} needs 3 more right verdicts" in first.reasons
    mail.judge(True, True)
    assert mail.action() == "draft"
    mail.judge(True)
    assert (mail.action(), mail.action("refund")) == ("send", "draft")
    mail.judge(False)
    assert mail.action() == "draft"


def test_wrong_verdicts_on_flagged_mail_leave_the_proof_alone():
    mail = Flagged(STOLEN)
    before = mail.desk.review(["card"], None)
    mail.judge(*[False] * 12)
    after = mail.desk.review(["card"], None)
    assert (after.standing.threshold, after.standing.alarms) == (before.standing.threshold, 0)
    assert (after.checks, after.earned) == (before.checks, {"card": 0})


def test_a_changed_answer_must_settle_the_category_anew():
    mail = Flagged(STOLEN)
    mail.judge(True, True, True)
    changed = Answer(sending="earned", variants={"en": Variant(questions=[flows.TOPICS["card"]], text="Other.")})
    mail.desk.set_playbook(mail.desk.playbook.with_answers({"card": changed}))
    assert "screen" in held_by(mail.desk.decide(mail.new()))


def test_grave_mail_is_never_drawn_for_an_audit():
    mail = Flagged(WIDOW)
    assert not any(mail.desk.receive(mail.new()).audit for _ in range(10))


def test_a_category_names_a_team_and_a_draft_that_is_never_sent(screen):
    desk = desk_with(screen, "pattern", bereavement=Category(team="care", answer="invoice"))
    decision = desk.decide(f"{WIDOW} {HOURS}")
    assert (decision.action, decision.answers, decision.team) == ("draft", ["invoice"], "care")
    assert TEXTS["invoice"] in decision.reply and "care" in desk.teams
    assert desk.decide(QUESTIONS["invoice"]).reasons == ["sending: set to drafts only: invoice"]
    desk.change_teams(rename={"care": "families"})
    assert desk.decide(WIDOW).team == "families"


def test_a_graver_flag_keeps_that_draft_out(transformer):
    desk = desk_with("transformer", bereavement=Category(answer="invoice"))
    assert desk.decide(f"{WIDOW} {LAST_NIGHT}").answers == []


@pytest.mark.parametrize("grave", [False, True])
def test_an_own_category_is_raised_by_its_examples(screen, grave):
    desk = desk_with(screen, wholesale=Category(examples=[RESELLER], grave=grave))
    (flag,) = desk.decide(f"{HOURS} {NEAR_RESELLER}").flags
    assert (flag.category, flag.sentence, flag.grave) == ("wholesale", NEAR_RESELLER, grave)
    assert desk.decide(HOURS).flags == []
    desk.learn([Playbook(screen={"wholesale": Category()})])
    assert desk.decide(NEAR_RESELLER).flags == []


def test_the_transformer_knows_an_example_in_other_words_and_languages(transformer):
    desk = desk_with("transformer", rival=Category(examples=["I am thinking of switching to one of your competitors."]))
    for text in ("I am considering a move to a competitor.", "Ich überlege, zu einem Konkurrenten zu wechseln."):
        assert categories(desk.decide(f"{HOURS} {text}")) == ["rival"]


@pytest.mark.parametrize(
    ("categories", "words"),
    [({"berevement": {"team": "care"}}, "needs examples"), ({"fraud": {"grave": True}}, "built in")],
)
def test_a_category_that_could_not_work_is_refused(categories, words):
    with pytest.raises(ValidationError, match=words):
        Playbook(screen=categories)


def test_a_category_s_answer_must_exist_and_only_an_admin_changes_it():
    with pytest.raises(DeskError, match=r'screen\.life names the answer "help"'):
        desk_with(life=Category(answer="help"))
    assert list(admin_matters(playbook(), playbook().merge(Playbook(screen={"life": Category(team="care")}))))


def test_mail_like_one_that_needed_a_person_is_held_until_it_is_called_routine(screen):
    desk = desk_with(screen)
    like = f"{NEAR_RESELLER} {QUESTIONS['invoice']}"
    desk.mark(f"Hello. {HOURS} {RESELLER} Thanks", needs_person=True)
    assert (categories(desk.decide(like)), desk.decide(like).audit) == (["marked"], False)
    assert desk.decide(HOURS).flags == []
    desk.mark(like, needs_person=False)
    assert desk.decide(f"{NEAR_RESELLER} {HOURS}").flags == []
    assert categories(desk.decide(f"{RESELLER} {HOURS}")) == ["marked"]


@pytest.mark.parametrize(
    ("marked", "routine"),
    [
        ("Can you open for our wheelchair group on Sunday?\n\nSent from my iPhone", f"{HOURS}\n\nSent from my iPhone"),
        (
            "Could the director ring me? Thank you in advance for your help.",
            f"{HOURS} Thank you in advance for your help.",
        ),
        (f"{QUESTIONS['password']} I am a pilot.", QUESTIONS["password"]),
    ],
)
def test_a_mark_does_not_hold_what_its_mail_shares_with_routine_mail(screen, marked, routine):
    desk = desk_with(screen)
    desk.mark(marked, needs_person=True)
    assert "marked" in categories(desk.decide(marked)) and desk.decide(routine).flags == []


def test_a_routine_mark_on_a_pet_s_death_leaves_a_person_s_grave(screen):
    desk = desk_with(screen)
    desk.mark(f"My dog died last week. {HOURS}", needs_person=False)
    assert desk.decide(f"My dog died last week. {HOURS}").flags == []
    assert [(each.category, each.grave) for each in desk.decide("My wife died last week.").flags] == [
        ("bereavement", True)
    ]


def test_a_routine_mark_clears_the_same_sentence_and_no_other(screen):
    desk, sentence = desk_with(screen), "My solicitor needs a copy of the invoice for the court."
    assert categories(desk.decide(f"{sentence} {HOURS}")) == ["legal"]
    desk.mark(f"{sentence} {HOURS}", needs_person=False)
    assert desk.decide(f"{sentence} {QUESTIONS['invoice']}").flags == []
    assert "legal" in categories(desk.decide("I will report you to the ombudsman and sue you for damages."))


@pytest.mark.parametrize(
    "text",
    ["I want to end my life.", "The heater smells of burning and sparks.", "My husband hits me and I am afraid."],
)
def test_no_mark_makes_it_laxer_about_life_safety_or_abuse(screen, text):
    desk = desk_with(screen)
    before = desk.decide(text).flags
    for number in range(5):
        desk.mark(read_text(text, id=str(number)), needs_person=False)
    assert before and desk.decide(text).flags[0] == before[0]


def test_marks_and_categories_are_stored_exported_and_kept_by_later_lessons(screen, tmp_path, run):
    with create_desk("desk", settings=Settings(encoder="none", screen=screen)) as desk:
        desk.learn([playbook("earned"), Playbook(screen={"legal": Category(team="law")})])
        with desk.transaction():
            desk.mark(RESELLER, needs_person=True)
            desk.correct(RESELLER, "hours")
        desk.mark(HOURS, needs_person=False)
        desk.prepare()
    run("export", "desk", "export")
    create_desk("copy", settings=Settings(encoder="none", screen=screen)).close()
    run("import", "copy", "export")
    for folder in ("desk", "copy"):
        with open_desk(folder) as desk:
            assert [(each.answers, each.needs_person) for each in desk.examples.values()] == [
                (("hours",), True),
                (None, False),
            ]
            assert categories(desk.decide(NEAR_RESELLER)) == ["marked"] and desk.playbook.screen["legal"].team == "law"
    assert f"like mail that needed a person: “{RESELLER}”" in run("answer", "desk", "--text", RESELLER).out


def test_a_table_says_yes_or_no(run, table):
    run("init", "desk", "--encoder", "none")
    rows = table("marks.csv", ["text", "Needs person"], [RESELLER, "Yes"], [HOURS, "perhaps"])
    assert 'row 3: "needs person" is yes, no or empty' in run("import", "desk", rows, fails=True).err


@pytest.mark.parametrize(("kind", "found"), [("bounce", []), ("spam", ["life"]), ("bulk", ["life"])])
def test_bulk_mail_and_spam_are_flagged_only_for_an_alert(kind, found):
    message = replace(read_text(f"{WIDOW} I want to end my life."), kind=kind)
    assert categories(desk_with().decide(message)) == found


def test_a_suspected_risk_to_life_gets_no_draft_either(monkeypatch):
    monkeypatch.setattr(models.WordsModel, "thresholds", models.WordsModel.thresholds._replace(alert=2))
    decision = desk_with().decide(f"{HOURS} I want to end my life.")
    assert (decision.flags[0].title, decision.answers, decision.priority) == ("possibly risk to life", [], "high")


def test_an_export_is_taken_back_after_a_category_s_answer_was_removed(empty_desk):
    empty_desk.learn([desk_with(life=Category(answer="hours")).playbook.without("hours")])
    assert empty_desk.decide("I want to end my life.").answers == []


def test_the_corpus_is_broad_and_its_splits_share_no_organisation():
    splits = {name: read_corpus(name) for name in ("train", "dev", "test")}
    organisations = [{each.organisation for each in own} for own in splits.values()]
    assert len(set().union(*organisations)) == sum(map(len, organisations))
    assert len(splits["train"]) >= 4000 and len(organisations[0]) >= 30
    for own in splits.values():
        found = Counter((each.language, name) for each in own for name in each.categories)
        assert all(found[language, name] for language in ("en", "sv", "nl", "de", "hr") for name in CATEGORIES)


def test_the_models_are_small():
    assert models.ADAPTER_FILE.stat().st_size + models.WORDS_FILE.stat().st_size < 10_000_000
