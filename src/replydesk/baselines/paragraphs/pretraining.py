"""Vectors that are trained beforehand, in a folder that several clients may share. Only `pretrain` writes to it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from replydesk.baselines.options import Options
from replydesk.baselines.paragraphs.vectors import ParagraphVectors, load_doc2vec
from replydesk.baselines.terms import terms
from replydesk.errors import DeskError
from replydesk.files import replacing
from replydesk.mail.html import html_text
from replydesk.text.language import detect, infer_languages

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*[\s/>]")


def without_html(text: str) -> str:
    return html_text(text) if _TAG.search(text) else text


def pretrain(texts: Iterable[str], folder: Path, languages: Sequence[str] = ()) -> dict[str, int]:
    """Write a model for each language, in place of any that is there, and tell how many texts each learned from.

    Texts in other `languages` than those given are left out. If none are given, they are inferred.
    """
    load_doc2vec()
    options = Options().for_method("paragraph-vectors")
    plain = [without_html(text) for text in texts]
    languages = languages or infer_languages(plain)
    by_language = defaultdict(list)
    for text in plain:
        language = detect(text, languages)
        if language and language in languages and (words := terms(text, language, options)):
            by_language[language].append(words)
    for language, own in by_language.items():
        vectors = starting_vectors(language, options, seed=0)
        vectors.train(own)
        _write(vectors, folder / f"{language}.npz")
    return {language: len(own) for language, own in by_language.items()}


def starting_vectors(language: str | None, options: Options, seed: int) -> ParagraphVectors:
    """A private copy of the language's pre-trained model, or an untrained one if there is none."""
    assert options.dimensions and options.epochs
    if not options.vectors or not (path := options.vectors / f"{language}.npz").exists():
        return ParagraphVectors.untrained(options.dimensions, options.epochs, seed)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            counts, weights = Counter(json.loads(saved["counts"].tobytes())), saved["weights"]
        return ParagraphVectors(counts, weights.reshape(len(counts), weights.shape[1]), options.epochs, seed)
    except (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile):
        raise DeskError(f"{path} cannot be read as paragraph vectors; pre-train them again") from None


def _write(vectors: ParagraphVectors, path: Path) -> None:
    """The words go as JSON into the file of the weights, so that no reader finds one without the other."""
    counts = np.frombuffer(json.dumps(vectors.counts).encode(), np.uint8)
    try:
        with replacing(path) as file:
            np.savez(file, allow_pickle=False, counts=counts, weights=vectors.weights)
    except OSError as error:
        raise DeskError(f"{path} cannot be written ({error.strerror}); choose another folder") from None
