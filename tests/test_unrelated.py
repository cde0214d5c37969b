"""Proposed templates hold up against mail on topics that the desk has no examples of."""

import pytest
from test_mining import answers_to, labelled, requests, rules_for
from test_proposals import exchanges
from test_repair import FORMS, repaired

from replydesk import read_text
from replydesk.discover.history.proposing import propose
from replydesk.discover.mining import mine
from replydesk.playbook import Answer, Playbook
from replydesk.records import Example


def asked(answer, *texts):
    """Each by six customers."""
    messages = (read_text(text, sender=f"c{number}@example.org") for text in texts for number in range(6))
    return [Example(each, (answer,) if answer else ()) for each in messages]


def mined(language, own, other):
    return mine(rules_for(language), asked("form", *own) + asked(None, other)).playbook


@pytest.mark.parametrize(
    ("language", "own", "other", "unrelated"),
    [
        ("en", ["I want a refund", "I want my money back"], "I want my parcel", ["Call me back", "My back hurts"]),
        ("en", ["What are the opening hours?", "When are you open?"], "When is it due?", ["The lid will not open"]),
        ("sv", ["Jag vill ha pengarna tillbaka", "Får jag beloppet tillbaka?"], "Var är paketet?", ["Kom tillbaka!"]),
        ("de", ["Ich will mein Geld zurück", "Kommt der Betrag zurück?"], "Wo ist das Paket?", ["Ich fahre zurück"]),
        ("nl", ["Ik wil mijn geld terug", "Komt het bedrag terug?"], "Waar is het pakket?", ["Ik rijd morgen terug"]),
        ("hr", ["Kada radite danas?", "Radite li subotom?"], "Gdje je paket?", ["Što radite s podacima?"]),
        ("fr", ["Quels sont vos horaires du jour?", "Quel jour ouvrez-vous?"], "Où est le colis?", ["Un autre jour"]),
    ],
)  # fmt: skip
def test_a_common_word_is_not_enough_though_no_other_example_has_it(language, own, other, unrelated):
    playbook = mined(language, own, other)
    assert all(answers_to(playbook, text) for text in own)
    assert not any(answers_to(playbook, text) for text in unrelated)


def test_a_word_that_is_common_only_in_mail_is_not_enough():
    playbook = mined("en", ["hello, is my voucher valid?", "hello, has my coupon expired?"], "Where is my parcel?")
    assert answers_to(playbook, "hello, is my voucher valid?") and not answers_to(playbook, "hello, I have moved")


@pytest.mark.parametrize(
    ("language", "own", "built_in"),
    [
        ("en", "Can I get a refund?", "I want a refund for my ticket."),
        ("en", "What are the opening hours today?", "What are your opening hours?"),
        ("en", "Please call me back today", "Please call me back."),
        ("nl", "Bel me alstublieft snel terug", "Bel me alstublieft terug."),
    ],
)
def test_a_built_in_mail_on_the_answers_topic_does_not_count(language, own, built_in):
    assert answers_to(mined(language, [own], "xyzzy"), own)
    assert answers_to(mined(language, [own, built_in], "xyzzy"), built_in)


def test_a_language_without_frequencies_or_built_in_mails_is_still_mined():
    assert answers_to(mined("sw", ["naomba fomu mpya"], "naomba bei mpya"), "naomba fomu mpya")


def test_repair_adds_no_common_word_that_would_be_enough():
    examples = labelled("form", (f"{who} need it back" for who in ("I", "We", "They")))
    assert not answers_to(repaired("it me; refund", examples).playbook, "Please call me back")


def test_a_broad_template_can_still_be_repaired():
    wrong = labelled(None, (f"{who} already sent the form" for who in ("I", "We", "They")))
    assert [each.change for each in repaired("form", FORMS + wrong).proposals] == ["forbid already"]
    assert repaired("me; form time", requests("form", ["send"], ["questionnaire"])).proposals


def test_a_proposal_holds_up_in_the_desks_other_languages():
    group, others = (
        exchanges(*[""] * 12, question="Where is my hat?"),
        exchanges(*[""] * 9, question="Where is my bag?"),
    )
    proposal = propose(group, others, ["en", "de"], {}, "none")
    playbook = Playbook(languages=["en", "de"], answers={"hat": Answer(templates=proposal.templates)})
    assert answers_to(playbook, "Where is my hat?") and not answers_to(playbook, "Wer hat das Paket angenommen?")
