"""Finds the sender's name and signature. They look like keyword queries, so only their place tells them apart."""

from collections.abc import Sequence

from replydesk.acts.utterances import Utterance
from replydesk.text.sentences import Sentence

_LONGEST_LINE, _LONGEST_NAME, _LONGEST_ABBREVIATION = 8, 3, 4


def signature_start(utterances: Sequence[Utterance], closes: Sequence[bool]) -> int:
    """Where the signature begins, or else the length. `closes` marks the thanks and farewells."""
    tail = len(utterances)
    while tail > 1 and (utterances[tail - 1].is_courtesy or _may_sign(utterances[tail - 1])):
        tail -= 1
    has_matter = not all(each.is_courtesy for each in utterances[:tail])
    for n in range(tail, len(utterances)):
        before, sentence = utterances[n - 1], utterances[n].sentence
        if before.is_courtesy and closes[n - 1] and (has_matter or _is_name(sentence)):
            return n
        if has_matter and n == len(utterances) - 1 and before.sentence.text[-1] in ".?!" and _is_name(sentence):
            return n
    return len(utterances)


def _may_sign(utterance: Utterance) -> bool:
    text = utterance.sentence.text
    written = text.split()
    lower_case = sum(word.isalpha() and word.islower() for word in written)
    is_prose = lower_case > len(written) // 4 or (text.isupper() and len(written) > _LONGEST_NAME)
    is_sentence = text[-1] in ".!" and len(written[-1]) > _LONGEST_ABBREVIATION + 1
    return not (utterance.acts or utterance.rejects_reply or is_prose or is_sentence or len(written) > _LONGEST_LINE)


def _is_name(sentence: Sentence) -> bool:
    is_short = len(sentence.words) <= _LONGEST_NAME and all(map(str.isalpha, sentence.words))
    return is_short and sentence.text.istitle() and sentence.text[-1].isalpha()
