import pytest

from replydesk.text.sentences import paragraphs


@pytest.mark.parametrize(
    "marked",
    [
        "I applied in May. |When do I hear? |Thanks!",
        "i sent it. |when do i get it",
        "I sent it.|When do I get it?",
        "See example.org or write to ann.Lee@example.org about the 3.50 fee.",
        "Ask Mr. Lee, e.g. on Monday, or J. Smith.",
        "See Art. 15 of the rules. |30 days have passed.",
        "So do I. |What now?",
        "I paid 30. |When is the rest due?",
        "Ich habe am 3. Mai z.B. bzw. danach gezahlt. |Danke.",
        "Platio sam 3. svibnja, npr. karticom.",
        "Jag får t.ex. bidrag fr.o.m. maj. |När?",
        "Hi\n|Where is\nmy card",
        'He said "no." |Why... |Well?!',
    ],
)
def test_sentences(marked):
    (found,) = paragraphs(marked.replace("|", ""))
    assert [each.text for each in found] == [part.strip() for part in marked.split("|")]


def test_blank_lines_part_paragraphs():
    found = paragraphs("Dear Ann\r\n\r\nI haven't.\n \n\n...\n\n")
    assert [[each.words for each in paragraph] for paragraph in found] == [[["dear", "Ann"]], [["i", "have", "not"]]]
