import json
import random
from dataclasses import replace

import flows
import pytest

from replydesk import Answer, Desk, DeskError, Example, Playbook, Reader, Settings, Variant, demo, read_text
from replydesk.evaluate.metrics import evaluate


def held_by(decision):
    return [reason.split(":")[0] for reason in decision.reasons]


def test_an_empty_desk_routes(empty_desk):
    decision = empty_desk.decide("Hello, where is my card?")
    assert (decision.action, decision.candidates, decision.reply, decision.team) == ("route", [], None, None)


def test_a_decision_has_the_documented_fields(desk):
    fields = "id kind language text action audit answers reply candidates inquiries team teams needs_sorting priority"
    assert list(json.loads(desk.decide("When do I get my money?").to_json())) == [
        *fields.split(),
        "flags",
        "acts",
        "attachments",
        "reasons",
    ]


def test_a_known_question_gets_a_draft_in_its_language_and_a_team(desk):
    decision = desk.decide("Hur många föräldradagar finns det kvar för min dotter?")
    assert (decision.action, decision.answers, decision.language) == ("draft", ["parental-days"], "sv")
    assert "Logga in på https://insurance.example/parents" in decision.reply
    assert (decision.team, decision.needs_sorting, len(decision.candidates)) == ("family", False, 5)


def test_an_unknown_question_is_routed_with_candidates(desk):
    decision = desk.decide("Which wine goes with fish?")
    assert (decision.action, decision.answers, decision.reply, len(decision.candidates)) == ("route", [], None, 5)
    assert decision.needs_sorting


def test_evidence_names_examples_by_id_alone(desk):
    secret = read_text("My name is Secret Person and I need a pension forecast", id="mail-7")
    desk.correct(secret, "pension-forecast")
    decision = desk.decide("I need a pension forecast")
    assert "mail-7" in [each.id for each in decision.candidates[0].evidence if each.kind == "example"]
    assert "pension" in decision.candidates[0].evidence[-1].words
    assert "secret" not in decision.to_json().lower()


def test_deciding_changes_nothing(desk):
    first = desk.decide("Can I get a pension forecast soon?")
    list(desk.decide_all(["Something else entirely", "Which day is the payment?"] * 20))
    assert desk.decide("Can I get a pension forecast soon?") == first
    assert desk.standing().open == 0


@pytest.mark.parametrize(("label", "answers"), [("appeal", ["appeal"]), ("brand-new", ["brand-new"]), ("none", [])])
def test_a_correction_counts_from_the_next_message(desk, label, answers):
    text = "Could I get a pension forecast?"
    assert desk.decide(text).answers == ["pension-forecast"]
    desk.correct(text, label)
    assert desk.decide(text).answers == answers


def test_a_correction_must_say_something(desk):
    with pytest.raises(DeskError, match="Name the right answers"):
        desk.correct("Hello")


def test_answers_go_and_come_back(desk):
    text, whole = "Can I get a pension forecast?", desk.playbook
    desk.set_playbook(whole.without("pension-forecast"))
    decision = desk.decide(text)
    assert decision.action == "route"
    assert "pension-forecast" not in [each.id for each in decision.candidates]
    desk.set_playbook(whole)
    assert desk.decide(text).answers == ["pension-forecast"]


def test_an_edited_question_leaves_no_trace(empty_desk):
    def playbook(question):
        return Playbook(answers={"a": Answer(variants={"en": Variant(questions=[question], text="Yes.")})})

    empty_desk.learn([playbook("Do you sell bicycles?")])
    empty_desk.learn([playbook("Is parking free?")])
    assert [empty_desk.decide(text).answers for text in ("Do you sell bicycles?", "Is parking free?")] == [[], ["a"]]


def test_the_model_is_the_same_whether_or_not_it_was_used_between_corrections():
    busy, idle = Desk(Settings(encoder="none")), Desk(Settings(encoder="none"))
    for example in flows.flow(80):
        busy.decide(example.message)
        busy.teach(example)
        idle.teach(example)
    assert busy.decide("card refund please") == idle.decide("card refund please")


def test_the_sample_desk_answers_its_inbox(multilingual):
    desk = Desk(demo.SETTINGS)
    desk.learn(Reader().read(demo.PLAYBOOK))
    assert evaluate(desk, list(Reader().examples(demo.INBOX))).top[1] >= 0.9


class TestOnceThePromiseIsEarned:
    @pytest.fixture
    def earned(self):
        return flows.earn(Desk(Settings(encoder="none", languages=["en"])))

    def actions(self, desk, change=lambda message: message):
        rng = random.Random(7)
        messages = [change(read_text(flows.text_about("card", rng))) for _ in range(20)]
        return {(each.action, held_by(each)[0]) for each in desk.decide_all(messages) if not each.audit}

    def edit_card(self, desk, wording_only=False, **changes):
        card = Answer(**dict(desk.playbook.answers["card"]) | changes)
        desk.set_playbook(desk.playbook.with_answers({"card": card}), wording_only=wording_only)

    def test_it_sends(self, earned):
        assert self.actions(earned) == {("send", "promise")}

    def test_an_answer_set_to_draft_is_not_sent(self, earned):
        self.edit_card(earned, sending="draft")
        assert self.actions(earned) == {("draft", "sending")}

    def test_an_unfilled_placeholder_bars_sending(self, earned):
        self.edit_card(earned, variants={"en": Variant(questions=["Card?"], text="Call {phone}.")})
        assert self.actions(earned) == {("draft", "placeholders")}

    def test_an_answer_without_the_language_is_not_sent(self, earned):
        self.edit_card(earned, variants={"sv": Variant(questions=["Kort?"], text="Om kortet.")})
        assert self.actions(earned) == {("draft", "text")}

    def test_a_new_text_needs_new_confirmations(self, earned):
        self.edit_card(earned, variants={"en": Variant(questions=[flows.TOPICS["card"]], text="Quite another thing.")})
        decision = earned.decide(flows.text_about("card", random.Random(7)))
        assert (decision.action, decision.audit) == ("draft", True)
        assert "confirmed: answer card needs 3 more right verdicts" in decision.reasons

    def test_a_rewording_keeps_its_confirmations_unless_it_changes_who_gets_the_answer(self, earned):
        for text in ("All about your cards.", "Everything about your card."):
            self.edit_card(earned, True, variants={"en": Variant(questions=[flows.TOPICS["card"]], text=text)})
            assert self.actions(earned) == {("send", "promise")}
        self.edit_card(earned, True, never="stolen")
        assert "send" not in dict(self.actions(earned))

    def test_a_reply_that_was_judged_wrong_is_not_sent_when_the_message_comes_again(self, earned):
        rng = random.Random(7)
        texts = (flows.text_about("card", rng) for _ in range(200))
        text = next(text for text in texts if earned.receive(text).audit)
        earned.give_verdict(text, right=True)
        earned.give_verdict(text, right=False)
        assert earned.examples[read_text(text).key].answers is None
        assert {earned.receive(read_text(text, id=id_)).action for id_ in ("", "a", "b", "c")} == {"draft"}

    def test_a_foreign_message_is_not_sent(self, earned):
        decision = earned.decide(
            "Bonjour, où est ma nouvelle carte bancaire ? card plastic chip contactless, s'il vous plaît"
        )
        assert decision.language == "fr"
        assert decision.action != "send"

    @pytest.mark.parametrize(
        ("change", "action", "guard"),
        [
            ({"kind": "bounce"}, "ignore", "person"),
            ({"kind": "bulk"}, "route", "person"),
            ({"problem": "cut"}, "draft", "readable"),
        ],
    )
    def test_doubtful_mail_is_not_sent(self, earned, change, action, guard):
        assert self.actions(earned, lambda message: replace(message, **change)) == {(action, guard)}


def test_corrections_and_examples_prove_nothing(empty_desk):
    empty_desk.learn([flows.playbook(), *flows.flow(500)])
    for example in flows.flow(300, seed=1):
        empty_desk.receive(example.message)
        empty_desk.teach(example)
    assert empty_desk.standing().threshold is None


def test_messages_that_are_already_examples_are_not_audited(empty_desk):
    examples = flows.flow(200)
    empty_desk.learn([flows.playbook(), *examples])
    assert not any(empty_desk.receive(read_text(each.message.text, id="other")).audit for each in examples)


def test_one_message_of_a_thread_or_of_near_duplicates_is_evidence(desk):
    letter = "Dear agency, I turn 65 next year and I would like to know how large my future pension will be. Yours, "
    assert desk.receive(read_text(letter + "Customer 1")).audit
    assert not desk.receive(read_text(letter + "Customer 2")).audit
    assert desk.receive(read_text("How many parental days are left for me?", thread="t")).audit
    assert not desk.receive(read_text("How many days of parental leave are left for my son?", thread="t")).audit


def test_a_right_verdict_teaches_and_only_audited_messages_take_one(desk):
    text = "How many parental days are left for me?"
    with pytest.raises(DeskError, match="not drawn for an audit"):
        desk.give_verdict(text, right=True)
    assert desk.receive(text).audit
    desk.give_verdict(text, right=True)
    assert desk.examples[read_text(text).key] == Example(read_text(text), ("parental-days",))
    assert desk.standing()[1:4] == (1, 0, 0)
