"""The parts of a message that are looked up: the whole, and each sentence that may be the question."""

from typing import NamedTuple

from replydesk.faq.overlap import Reading
from replydesk.faq.reading import Decoder
from replydesk.text.phrases import cues
from replydesk.text.sentences import Sentence, sentences_of

_MOST_SENTENCES, _MOST_WORDS = 10, 250
_NOISE_WORTH_ENCODING, _UTTER_NOISE = 0.08, 0.33
_BEST_ENCODED = "en"


class Passage(NamedTuple):
    reading: Reading
    texts: tuple[str, ...]
    """For the encoder: as it was written and, if it is noisy, as it was read."""
    obscurity: float
    """From 0 for clean English, which encoders know best, to 1 for a noisy text or another language."""


def passages_of(text: str, decoder: Decoder) -> list[Passage]:
    """The whole comes first."""
    sentences = sentences_of(text)
    if not sentences:
        return []
    whole = Sentence(text, [word for sentence in sentences for word in sentence.words])
    likeliest = sorted(sentences, key=_asking, reverse=True)[:_MOST_SENTENCES] if len(sentences) > 1 else []
    return [_passage(each, decoder) for each in (whole, *likeliest)]


def _asking(sentence: Sentence) -> tuple[bool, bool, bool]:
    return len(sentence.words) > 1, "?" in sentence.text, bool(cues("triggers", sentence.words))


def _passage(sentence: Sentence, decoder: Decoder) -> Passage:
    reading = Reading(decoder.read([word.lower() for word in sentence.words[:_MOST_WORDS]]))
    noise = sum(token.written != token.meant for token in reading.tokens) / max(len(reading.tokens), 1)
    obscurity = min(noise / _UTTER_NOISE, 1) if decoder.language == _BEST_ENCODED else 1
    as_read = [" ".join(reading.words) + "?" * ("?" in sentence.text)] if noise > _NOISE_WORTH_ENCODING else []
    return Passage(reading, (sentence.text, *as_read), obscurity)
