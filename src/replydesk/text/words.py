"""Splitting text into words."""

import re
import unicodedata
from functools import cache

from replydesk.text.phrases import listed

# Chinese and Japanese have no spaces, so each character is a word. Other endless runs are cut into pieces.
_IDEOGRAPHS = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
# Accents and vowel signs, which `re` does not count as letters.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e"
_WORD = re.compile(f"[^\\W_{_IDEOGRAPHS}](?:[^\\W_{_IDEOGRAPHS}]|[{_MARKS}]){{0,39}}(?:'[tT]\\b)?|[{_IDEOGRAPHS}]")
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]{1,40}(?:'[tT]\b)?")
_TELLING_SIGNS = re.compile(r"(?<=\w)[+#]+|\d[.,]\d|[$€£%]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_APOSTROPHE = re.compile("[’´`]")


def normalise(text: str) -> str:
    """One spelling for what looks the same."""
    if text.isascii():
        return text.replace("`", "'")
    return unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", _INVISIBLE.sub("", text)))


def without_accents(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))


def tokens(normalised: str) -> list[str]:
    """The words and numbers as they are written, with "haven't" as "have" and "not"."""
    found = (_ASCII_WORD if normalised.isascii() else _WORD).findall(normalised)
    contractions = _contractions()
    if contractions.keys().isdisjoint(found):
        return found
    return [word for token in found for word in contractions.get(token, (token,))]


def words(text: str) -> list[str]:
    """The lower-case words and numbers of a text, in order."""
    return tokens(normalise(text).lower())


def question_key(question: str) -> str:
    """The same for questions that differ only in case, spacing and punctuation. C++ and C# differ in more."""
    return "".join([*words(question), *_TELLING_SIGNS.findall(question)])


@cache
def _contractions() -> dict[str, list[str]]:
    pairs = (entry.split("=") for entry in listed("sentences", "contractions"))
    cases = (str.lower, str.capitalize, str.upper)
    return {case(form): full.split() for forms, full in pairs for form in forms.split() for case in cases}
