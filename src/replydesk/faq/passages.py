"""The parts of a message that are looked up: the whole, and each sentence that may be the question."""

from typing import NamedTuple

from replydesk.faq.overlap import Reading
from replydesk.faq.reading import Decoder
from replydesk.text.phrases import cues
from replydesk.text.sentences import Sentence, paragraphs

_MOST_SENTENCES, _MOST_WORDS = 10, 250
_NOISE_WORTH_ENCODING = 0.08


class Passage(NamedTuple):
    reading: Reading
    texts: tuple[str, ...]
    """For the encoder: as it was written and, if it is noisy, as it was read."""


def passages_of(text: str, decoder: Decoder) -> list[Passage]:
    """The whole comes first."""
    sentences = [sentence for paragraph in paragraphs(text) for sentence in paragraph]
    if not sentences:
        return []
    whole = Sentence(text, [word for sentence in sentences for word in sentence.words])
    likeliest = sorted(sentences, key=_asking, reverse=True)[:_MOST_SENTENCES] if len(sentences) > 1 else []
    return [_passage(each, decoder) for each in (whole, *likeliest)]


def _asking(sentence: Sentence) -> tuple[bool, bool, bool]:
    return len(sentence.words) > 1, "?" in sentence.text, bool(cues("triggers", sentence.words))


def _passage(sentence: Sentence, decoder: Decoder) -> Passage:
    reading = Reading(decoder.read([word.lower() for word in sentence.words[:_MOST_WORDS]]))
    if sum(token.written != token.meant for token in reading.tokens) <= _NOISE_WORTH_ENCODING * len(reading.tokens):
        return Passage(reading, (sentence.text,))
    return Passage(reading, (sentence.text, " ".join(reading.words) + "?" * ("?" in sentence.text)))
