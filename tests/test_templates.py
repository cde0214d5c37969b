"""Templates in a desk's decisions."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from flows import TOPICS, earn, flow, playbook, text_about
from pydantic import ValidationError

from replydesk import Answer, Desk, DeskError, Playbook, Settings, Template, Variant, create_desk, open_desk
from replydesk.records import TemplateMatch

NOW = datetime(2027, 1, 4, tzinfo=UTC)
ASKED = "Could you please send me a brochure?"


def answer(*required, forbidden="", **settings):
    variants = {"en": Variant(questions=["Question?"], text="Text.")}
    templates = [Template(required=each, forbidden=forbidden) for each in required]
    return Answer(variants=variants, templates=templates, **settings)


def desk_with(desk=None, **answers):
    desk = desk or Desk(Settings(encoder="none", languages=["en"]))
    desk.set_playbook(desk.playbook.with_answers(answers))
    return desk


@pytest.fixture
def by_pattern():
    return desk_with(brochure=answer("[send :: brochure]", sending="pattern", least_precision=0.9))


def requests(count, seed=0):
    rng = random.Random(seed)
    return [f"{text_about(None, rng)}, so send me a brochure" for _ in range(count)]


def test_templates_work_without_examples_and_give_several_answers():
    desk = desk_with(a=answer("zebra", "[send :: brochure]"), b=answer("price; [how; much]"), c=answer("refund"))
    decision = desk.decide("Sending the brochures would help.\n\nHow much is it? I see no prices.")
    assert (decision.action, sorted(decision.answers)) == ("draft", ["a", "b"])
    assert {each.id: each.evidence[0] for each in decision.candidates[:2]} == {
        "a": TemplateMatch(2, ["sending", "brochures"]),
        "b": TemplateMatch(1, ["how", "much", "prices"]),
    }
    assert desk.decide("What a lovely day it is").action == "route"


def test_a_forbidden_pattern_counts_in_any_paragraph():
    desk = desk_with(a=answer("[send :: brochure]", forbidden="[not :: post]"))
    assert desk.decide(ASKED).answers == ["a"]
    assert desk.decide(f"{ASKED}\n\nBut don't use the post.").answers == []


def test_a_new_answer_wins_by_its_template_on_a_desk_with_many_examples(empty_desk):
    empty_desk.learn([playbook(), *flow(400)])
    desk = desk_with(empty_desk, brochure=answer("[send :: brochure]"))
    assert desk.decide(requests(1)[0]).answers == ["brochure"]


def test_a_correction_overrules_a_template():
    desk = desk_with(a=answer("[send :: brochure]"))
    desk.correct(ASKED, "none")
    assert desk.decide(ASKED).answers == []
    assert desk.decide("Send the brochure to my office").answers == ["a"]


def test_many_examples_overrule_a_template_that_is_too_wide(empty_desk):
    empty_desk.learn([playbook(), *flow(1000)])
    card = empty_desk.playbook.answers["card"].model_copy(update={"templates": (Template(required="refund"),)})
    assert desk_with(empty_desk, card=card).decide(f"hello {TOPICS['refund']} please").answers == ["refund"]


def test_never_and_always_ask_bar_a_proved_answer(empty_desk):
    desk = earn(empty_desk)
    card = desk.playbook.answers["card"]
    text = "please could you tell me about the plastic chip contactless card wallet that"
    assert desk.decide(f"{text} was stolen").reasons[0].startswith("promise")
    desk.learn(
        [Playbook(always_ask={"theft": "steal"}, answers={"card": card.model_copy(update={"never": "business"})})]
    )
    stolen, business = desk.decide(f"{text} was stolen"), desk.decide(f"{text} my business has")
    assert (stolen.action, stolen.reasons) == ("draft", ["always-ask: it says “stolen” (theft)"])
    assert (business.action, business.reasons) == ("draft", ["never: it says “business” (card)"])


def test_a_built_in_always_ask_can_be_turned_off_and_on(by_pattern):
    threat, built_in = f"{ASKED} Or my lawyer will take legal action.", by_pattern.playbook.always_ask_in_force
    for entries, is_held in (({}, True), ({"legal-threat": ""}, False), ({}, False), (built_in, True)):
        by_pattern.learn([Playbook(always_ask=entries)])
        assert any(each.startswith("always-ask") for each in by_pattern.decide(threat).reasons) == is_held
    assert by_pattern.playbook.always_ask == {}


def test_the_desks_own_stems_and_words():
    desk = desk_with(a=answer("[top; up] zumbl"))
    assert desk.decide("I have zumbelled twice").answers == []
    desk.learn([Playbook(stems={"en": {"Zumbelled": "zumbl"}})])
    assert desk.decide("I have zumbelled twice").answers == ["a"]


def test_a_changed_template_or_concept_needs_new_confirmations():
    def revision(required, **concepts):
        return Playbook(concepts={"other": "x"} | concepts, answers={"a": answer(required)}).revision("a")

    assert revision("a $b", b="b") == revision("a\n $b", b="b", other="y")
    assert len({revision("a $b", b="b"), revision("a $b", b="c"), revision("c $b", b="b")}) == 3


def test_sending_by_pattern_needs_no_proof_and_is_audited(by_pattern):
    decisions = []
    for text in requests(300):
        decisions.append(by_pattern.receive(text, NOW))
        if decisions[-1].audit:
            by_pattern.give_verdict(text, right=True)
    assert all((each.action == "send") != each.audit for each in decisions if not each.flags)
    assert "send" in [each.action for each in decisions[:4]]
    assert 0.05 < sum(each.audit for each in decisions) / 300 < 0.2
    assert by_pattern.standing(NOW).threshold is None


def test_it_is_held_under_its_least_precision_and_can_recover(by_pattern):
    def play(texts, right):
        for text in texts:
            if (decision := by_pattern.receive(text, NOW)).audit:
                by_pattern.give_verdict(text, right)
            yield decision

    bad = list(play(requests(40), right=False))
    assert sum(each.action == "send" for each in bad) < 12
    assert bad[-1].reasons[0] == "pattern: audits show 0% for brochure, under its least_precision"
    assert [each.action for each in play(requests(90, seed=1), right=True)][-20:].count("send") > 10


def test_it_is_held_when_nobody_audits(by_pattern):
    for text in requests(30):
        by_pattern.receive(text, NOW)
    assert not any(by_pattern.decide(text, NOW + timedelta(days=4)).action == "send" for text in requests(10, seed=1))


def test_it_is_not_sent_on_the_learners_word(by_pattern):
    by_pattern.correct("I would like to have your brochure", "brochure")
    decision = by_pattern.decide("I would like to have your brochure")
    assert (decision.action, decision.reasons) == (
        "draft",
        ["template: no template accepts the whole message for brochure"],
    )


def test_it_needs_a_stated_precision():
    with pytest.raises(ValidationError, match="least_precision"):
        answer("a", sending="pattern")


def test_a_bad_pattern_leaves_the_desk_unchanged(by_pattern):
    with pytest.raises(DeskError, match=r"line 1, column 3: there is no concept \$b"):
        desk_with(by_pattern, x=answer("a $b"))
    assert list(by_pattern.playbook.answers) == ["brochure"]


def test_patterns_are_stored(tmp_path):
    given = Playbook(concepts={"leaflet": "brochure"}, answers={"a": answer("send; $leaflet", never="x")})
    with create_desk(tmp_path, settings=Settings(encoder="none")) as desk:
        desk.learn([given])
    with open_desk(tmp_path) as desk:
        assert (desk.playbook, desk.decide(ASKED).answers) == (given.changed(languages=["en"]), ["a"])
