"""Respells a text as in an SMS."""

import random
import re

_SHORT_FORMS = {"you": "u", "your": "ur", "are": "r", "to": "2", "for": "4", "the": "d", "what": "wat", "and": "n"}


def as_sms(text: str, chance: random.Random) -> str:
    """Each text has its own level of noise."""
    level = chance.uniform(0.2, 0.9)
    words = (_respelt(word, chance) if chance.random() < level else word for word in re.findall(r"\w+", text.lower()))
    return " ".join(filter(None, words)) + "?" * (chance.random() < 0.5)


def shortened(text: str, chance: random.Random, least: float = 0.6) -> str:
    """As somebody would ask who half remembers the question."""
    share = chance.uniform(least, 1)
    return " ".join(word for word in text.split() if chance.random() < share) or text


def _respelt(word: str, chance: random.Random) -> str:
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word]
    if len(word) < 3:
        return word * (chance.random() < 0.7)
    place = chance.randrange(1, len(word))
    without_vowels = word[0] + re.sub("[aeiou]", "", word[1:])
    without_some = word[0] + re.sub("[aeiou]", lambda vowel: vowel[0] * (chance.random() < 0.4), word[1:])
    return chance.choice([without_vowels, without_some, word[: max(place, 4)], word[:place] + word[place + 1 :]])
