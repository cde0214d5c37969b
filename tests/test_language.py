import pytest

from replydesk import Reader, demo
from replydesk.text.language import detect, infer_languages, language_code


@pytest.mark.parametrize(
    ("text", "known", "language"),
    [
        ("När får jag mina pengar?", ["en", "sv"], "sv"),
        ("When do I get my money?", ["sv", "en"], "en"),
        ("pension", ["en", "sv"], None),
        ("pension", ["sv"], "sv"),
        ("Bonjour, où est ma carte bancaire ?", ["en"], "fr"),
        ("12345", [], None),
    ],
)
def test_detection(text, known, language):
    assert detect(text, known) == language


def test_languages_are_inferred_but_a_stray_mail_adds_none():
    texts = [message.text for message in Reader().messages(demo.PLAYBOOK / "examples.csv")]
    assert set(infer_languages([*texts, "Bonjour, où est ma carte bancaire ?"])) == {"en", "sv"}


@pytest.mark.parametrize("written", ["sv", "SV", "sv-SE", "sv_FI", "Swedish", " svenska "])
def test_language_codes(written):
    assert language_code(written) == "sv"
