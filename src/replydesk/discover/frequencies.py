"""How likely a mail is to contain a word, to go by the word's frequency in the language."""

from functools import cache
from math import expm1

from wordfreq import available_languages, get_frequency_dict

from replydesk.text.lexicon.profile import read_profile
from replydesk.text.vocabulary import Vocabulary

_WORDS_IN_A_MAIL = 50
"""A few sentences. The choices of a pattern must match within one paragraph."""
_RAREST = 1e-6
"""Where wordfreq's small lists end."""
_LISTED_AS = {"no": "nb", "nn": "nb", "sr": "sh", "bs": "sh"}
"""wordfreq has other codes for these."""


def chance_in_a_mail(word: str, language: str | None, vocabulary: Vocabulary) -> float:
    """By the commoner of the word and its stem, since a pattern's word matches both."""
    frequencies = _frequencies(language)
    frequency = max(frequencies.get(form.casefold(), _RAREST) for form in vocabulary.families(word))
    return -expm1(-_WORDS_IN_A_MAIL * frequency)


@cache
def _frequencies(language: str | None) -> dict[str, float]:
    """wordfreq covers some forty languages, far more than have a dictionary here."""
    code = profile.frequencies if (profile := read_profile(language)) else _LISTED_AS.get(language or "", language)
    return get_frequency_dict(code, "small") if code in available_languages("small") else {}
