"""A reply's label is right, or there is none."""

from datetime import date

import pytest

from replydesk import demo
from replydesk.discover.recognition import Recogniser
from replydesk.learn.models import MULTILINGUAL
from replydesk.playbook import Answer, Playbook, Variant, compose
from replydesk.playbook.folder import read_playbook

SAMPLE = read_playbook(demo.PLAYBOOK / "playbook.toml")
HOUSING = "When will you decide my housing allowance?"
PARKING = "Is there parking at your office?"
CAR_PARK = (
    "There is a car park behind the building with two spaces for disabled visitors. Parking is free for one hour."
)
RETURN = "You can return {} within 30 days if you bring the receipt to any of our shops."


def draft(*ids, language="en", form="draft"):
    return compose(SAMPLE, ids, language, demo.SETTINGS.placeholders, form).text


def letter(text):
    return f"Dear Ms Berg,\n\nThank you for your message.\n\n{text}\n\nKind regards,\nAlex Lund\nCustomer Service"


def recognise(reply, question="", playbook=SAMPLE, model="none"):
    return Recogniser(playbook, model).answers_in(reply, question)


def answer(text="", question="", sms="", **fields):
    return Answer(variants={"en": Variant(text=text, sms=sms, questions=(question,) if question else ())}, **fields)


def shop(**answers):
    return Playbook(languages=("en",), answers=answers)


@pytest.mark.parametrize("language", ["en", "sv"])
def test_every_draft_is_recognised_whatever_was_asked(language):
    recogniser = Recogniser(SAMPLE, "none")
    for id_ in SAMPLE.answers:
        assert recogniser.answers_in(draft(id_, language=language), PARKING) == (id_,)


def test_courtesies_and_small_edits_do_not_matter():
    text = draft("housing-decision").replace("follow", "also track").replace("write to", "contact")
    assert recognise(letter(f"{text} Do not hesitate to call.")) == ("housing-decision",)


def test_two_answers():
    assert recognise(letter(draft("form", "appeal"))) == ("appeal", "form")


def test_the_sms_variant_and_an_expired_text():
    sms = "Returns: 30 days, with receipt, in any shop."
    playbook = shop(returns=answer(RETURN.format("goods"), sms=sms, expires=date(2001, 1, 1)))
    assert recognise(sms, playbook=playbook) == ("returns",)


def test_a_part_counts_if_the_question_agrees():
    part = "We decide most applications for housing allowance within 30 days of having all the papers."
    assert recognise(part, HOUSING) == ("housing-decision",)
    assert recognise(part, PARKING) is None


@pytest.mark.parametrize(("old", "new"), [("We decide", "We do not decide"), ("30", "90"), ("housing", "car")])
def test_an_edit_that_changes_the_meaning_teaches_nothing(old, new):
    assert recognise(draft("housing-decision").replace(old, new), HOUSING) is None


@pytest.mark.parametrize(
    "more",
    [CAR_PARK + " Bicycles go in the yard.", "This does not apply to you.", "Order the health card, it is free."],
)
def test_a_text_that_is_not_the_whole_answer_teaches_nothing(more):
    assert recognise(f"{draft('housing-decision')}\n\n{more}", HOUSING) is None


@pytest.mark.parametrize(("goods", "found"), [("shoes", ("shoes",)), ("books", ("books",)), ("lamps", None)])
def test_near_identical_answers_are_told_apart_by_their_own_words(goods, found):
    playbook = shop(shoes=answer(RETURN.format("shoes")), books=answer(RETURN.format("books")))
    assert recognise(letter(RETURN.format(goods)), "Can I return shoes?", playbook) == found


def test_the_question_does_not_choose_between_identical_texts():
    text = RETURN.format("goods")
    playbook = shop(shoes=answer(text, "Can I return shoes?"), books=answer(text, "Can I return books?"))
    assert recognise(text, "Can I return shoes?", playbook) is None


@pytest.mark.parametrize("more", ["Sale goods too.", "Goods that were bought in a sale are exchanged for a voucher."])
def test_one_text_within_another(more):
    short = RETURN.format("goods")
    playbook = shop(short=answer(short), long=answer(f"{short} {more}"))
    assert recognise(letter(short), playbook=playbook) == ("short",)
    assert recognise(letter(f"{short} {more}"), playbook=playbook) == ("long",)


def test_a_very_short_text_must_stand_alone_and_suit_the_question():
    playbook = shop(shipping=answer("It is free.", "What does shipping cost?"))
    assert recognise(letter("It is free."), "How much is shipping?", playbook) == ("shipping",)
    assert recognise("It is free.", PARKING, playbook) is None
    assert recognise("It is free for members only.", "How much is shipping?", playbook) is None


@pytest.mark.parametrize("reply", ["The fee for a new card is 80", "Not always the fee for a new card is 50"])
def test_edits_at_the_ends_count_too(reply):
    assert recognise(reply, playbook=shop(fee=answer("The fee for a new card is 50"))) is None


def test_own_words():
    reply = "A housing allowance application normally takes up to 30 days once all papers are in."
    assert recognise(letter(reply), HOUSING) == ("housing-decision",)
    assert recognise(letter(reply.replace("30", "75")), HOUSING) is None


@pytest.mark.usefixtures("multilingual")
def test_an_encoder_recognises_looser_words():
    reply = "First make sure your electronic ID has not expired and have another go. Ring us if the problem remains."
    assert recognise(reply, "I cannot sign in.") is None
    assert recognise(reply, "I cannot sign in.", model=MULTILINGUAL) == ("sign-in",)


@pytest.mark.parametrize(
    "reply",
    [
        "We are looking into your housing allowance application and will get back to you.",
        "Which office do you mean, and on what day do you want parking for your vehicle?",
        "Parking is a matter for the landlord, so expect an answer early next week.",
        "Your housing allowance was granted yesterday.",
        "Vi undersöker saken och återkommer så snart vi kan.",
        "Nous examinons votre demande de parking et reviendrons vers vous dans les meilleurs délais.",
        "Thanks!",
        "",
    ],
)
@pytest.mark.parametrize("question", [HOUSING, PARKING])
def test_holding_replies_and_the_question_alone_teach_nothing(reply, question):
    assert recognise(reply, question) is None


def test_an_answer_of_the_agents_own_shows_that_none_fits():
    assert recognise(letter(CAR_PARK), PARKING) == ()


@pytest.mark.parametrize("playbook", [SAMPLE.with_answers({"c17": Answer()}), shop(c17=Answer()), shop()])
def test_any_reply_might_give_an_answer_that_has_no_text_yet(playbook):
    assert recognise(letter(CAR_PARK), PARKING, playbook) is None
