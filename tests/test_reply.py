import pytest

from replydesk import Answer, Playbook, Variant, Wording
from replydesk.playbook import compose


def playbook(text="Call {phone}.", **more):
    answers = {
        "call": Answer(variants={"en": Variant(questions=["How do I call?", "Phone?"], text=text)}),
        "open": Answer(variants={"en": Variant(questions=["When are you open?"], text="At nine.")}),
    }
    return Playbook(answers=answers, **more)


def test_several_answers_make_one_reply():
    assert compose(playbook(), ["call", "open"], "en", {"phone": "123"}) == (
        "This is an automatic reply.\n\n"
        "We understood your question as:\nHow do I call?\n\nCall 123.\n\n"
        "We understood your question as:\nWhen are you open?\n\nAt nine.\n\n"
        "If this does not answer your question, reply to this message and a person will help you.",
        [],
        [],
    )


def test_the_wording_is_editable_and_takes_placeholders():
    reply = compose(playbook(wording={"en": Wording(contact="Or ring {phone}.")}), ["open"], "en", {"phone": "123"})
    assert reply.text.startswith("This is an automatic reply.")
    assert reply.text.endswith("Or ring 123.")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("{phone}", "phone"),
        ("{{ amount | money }}", "amount | money"),
        ("{{ name }}", "name"),
        ("{phone.__class__}", "phone.__class__"),
        ("{First name}", "First name"),
    ],
)
def test_an_unfilled_placeholder_is_reported_and_left_as_it_is(text, name):
    reply = compose(playbook(text), ["call"], "en", {"phone": " "})
    assert reply.unfilled == [name]
    assert text in reply.text


def test_values_and_other_braces_are_plain_text():
    reply = compose(playbook("{phone} {} 100%s"), ["call"], "en", {"phone": r"{other} \1", "other": "no"})
    assert r"{other} \1 {} 100%s" in reply.text


def test_a_lacking_language_is_reported_but_still_gives_a_draft():
    reply = compose(playbook(), ["open"], "fi", {})
    assert reply.lacking == ["the reply's wording in fi", "a text for open in fi"]
    assert "At nine." in reply.text


def test_an_answer_without_text_gives_no_reply():
    assert compose(Playbook(answers={"a": Answer()}), ["a"], "en", {}) == (None, ["a text for a in en"], [])
