"""Sorting words into the scheme's four sets by their parts of speech."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache, partial
from typing import TYPE_CHECKING

from replydesk.errors import DeskError

if TYPE_CHECKING:
    from spacy.language import Language


class Part(IntEnum):
    """In the order in which they are matched."""

    NOUN = 0
    VERB = 1
    QUALITATIVE = 2
    OTHER = 3


Tagger = Callable[[Sequence[str]], list[Part]]

_BY_PENN_START = {
    **dict.fromkeys(("NN", "CD", "FW"), Part.NOUN),
    "VB": Part.VERB,
    **dict.fromkeys(("JJ", "RB"), Part.QUALITATIVE),
}
_BY_UNIVERSAL_TAG = {
    **dict.fromkeys(("NOUN", "PROPN", "NUM", "X"), Part.NOUN),
    "VERB": Part.VERB,
    **dict.fromkeys(("ADJ", "ADV"), Part.QUALITATIVE),
}
# Penn's tags count these as verbs. They carry no theme, and the other languages' universal tags set them apart.
_AUXILIARIES = frozenset({"be", "am", "is", "are", "was", "were", "been", "do", "does", "did", "have", "has", "had"})
_BEFORE_VERBS = frozenset({"PRP", "MD"})


@cache
def load_tagger(language: str) -> Tagger:
    return _tag_english if language == "en" else partial(_tag_with_spacy, _load_pipeline(language))


def _tag_english(words: Sequence[str]) -> list[Part]:
    from textblob.en import lexicon, parser

    # A heading's capitals would make a name of every word.
    tagged = parser.find_tags([word.lower() if word.lower() in lexicon else word for word in words])
    tags = [tag for _, tag in tagged]
    # The lexicon has one tag a word, and "book" is a noun. Its context rules find the verb in "can I book", but
    # elsewhere they spoil as much as they mend.
    doubtful = [at for at in range(1, len(tags)) if tags[at] == "NN" and tags[at - 1] in _BEFORE_VERBS]
    in_context = lexicon.context.apply(tagged) if doubtful else []
    for at in doubtful:
        tags[at] = in_context[at][1]
    return [
        Part.OTHER if word.lower() in _AUXILIARIES else _BY_PENN_START.get(tag[:2], Part.OTHER)
        for word, tag in zip(words, tags, strict=True)
    ]


def _tag_with_spacy(pipeline: "Language", words: Sequence[str]) -> list[Part]:
    from spacy.tokens import Doc

    return [_BY_UNIVERSAL_TAG.get(token.pos_, Part.OTHER) for token in pipeline(Doc(pipeline.vocab, list(words)))]


def _load_pipeline(language: str) -> "Language":
    needs = f'Theme matching in "{language}" needs a spaCy model for that language (see spacy.io/models)'
    try:
        import spacy
    except ImportError:
        raise DeskError(f"{needs}: run pip install 'replydesk[spacy]', then python -m spacy download MODEL") from None
    models = sorted(name for name in spacy.util.get_installed_models() if name.startswith(f"{language}_"))
    if not models:
        raise DeskError(f"{needs}: run python -m spacy download MODEL")
    try:
        return spacy.load(models[0], exclude=["parser", "ner", "lemmatizer"])
    except (OSError, ValueError) as error:
        raise DeskError(f"{needs}, and {models[0]} does not load: run python -m spacy download {models[0]}") from error
