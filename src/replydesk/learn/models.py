"""Finds the files of a pretrained model: downloads and converts it once, then keeps it."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import SafetensorError

from replydesk.errors import DeskError
from replydesk.files import replacing
from replydesk.learn.protocol import Arrays
from replydesk.progress import working
from replydesk.records import digest

GRAPH, TOKENIZER, USAGE = "encoder.onnx", "tokenizer.json", "usage.json"
"""USAGE joins what a model's own files say of its pooling and its prompts."""

ENGLISH = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
FAST_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
FAST_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
REVISIONS = {
    ENGLISH: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL: "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    FAST_ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    FAST_MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    RERANKER: "1427fd652930e4ba29e8149678df786c240d8825",
}

_GRAPH_VERSION = "6"
_WEIGHTS, _CONFIG, _TABLE = "model.safetensors", "config.json", "embeddings.bin"
_USAGE_FILES = ("1_Pooling/config.json", "config_sentence_transformers.json")
_READY_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_INNER_DEPTH = 2 / 3

_Files = dict[str, bytes]
"""By name. GRAPH comes last, since it shows that the folder is whole."""


class ModelError(DeskError):
    """What is wrong with a model, as in "lacks config.json". Only the caller knows the setting that names it."""


def prepare(model: str) -> Path:
    """The folder that holds GRAPH, TOKENIZER and USAGE for an encoder's Hugging Face name or folder.

    Its name changes whenever the vectors might. The graph gives the last layer's states and, unless it came ready,
    those of a layer two thirds up.
    """
    with explained(
        f"The encoder {model}",
        'In the desk\'s settings, set encoder to a model folder, or encoder = "none" to work without one.',
    ):
        return _converted(model, "", lambda: _encoder_files(model))


def prepare_adapted(model: str, adapter: Path) -> Path:
    """The same for a BERT-style model with a LoRA merged in. The graph gives the last layer's states."""
    from safetensors.numpy import load_file

    variant = blake2b(adapter.read_bytes()).hexdigest()
    return _converted(model, variant, lambda: _graph_files(model, [1], load_file(adapter)))


@contextmanager
def explained(subject: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise DeskError(f"{subject} {error}. {remedy}") from error
    except Exception as error:  # onnxruntime and tokenizers have no common base for their errors.
        raise DeskError(f"{subject} could not be loaded ({type(error).__name__}: {error}). {remedy}") from error


def _converted(model: str, variant: str, build: Callable[[], _Files]) -> Path:
    given = Path(model).expanduser()
    files = sorted([*given.glob("*.*"), *given.glob("onnx/*"), *given.glob("1_Pooling/*")]) if given.is_dir() else []
    stamps = [f"{file.resolve()} {file.stat().st_mtime_ns}" for file in files]
    home = user_cache_path("replydesk") / digest(_GRAPH_VERSION, model, REVISIONS.get(model, ""), *stamps, variant)
    if not (home / GRAPH).exists():
        # Converting takes gigabytes, so processes that start together take turns.
        with working(f"Preparing {model}"), FileLock(home.with_suffix(".lock")):
            if not (home / GRAPH).exists():
                _convert(model, build, home)
    return home


def _convert(model: str, build: Callable[[], _Files], home: Path) -> None:
    _fetch_needed(model, _CONFIG)
    try:
        files = {TOKENIZER: _plain_tokenizer(model)} | build()
    except (ValueError, KeyError, SafetensorError) as error:
        raise ModelError(f"has a damaged file ({error})") from error
    for name, content in files.items():
        with replacing(home / name) as file:
            file.write(content)


def _plain_tokenizer(model: str) -> bytes:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(_fetch_needed(model, TOKENIZER)))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return str(tokenizer.to_str()).encode()


def _encoder_files(model: str) -> _Files:
    from replydesk.learn import bert

    stated = (json.loads(path.read_bytes()) for name in _USAGE_FILES if (path := _fetch(model, name)))
    usage = {USAGE: json.dumps({key: value for each in stated for key, value in each.items()}).encode()}
    if bert.is_supported(_config(model)) and _fetch(model, _WEIGHTS):
        return usage | _graph_files(model, [1, _INNER_DEPTH], {})
    if ready := next(filter(None, (_fetch(model, name) for name in _READY_GRAPHS)), None):
        return usage | {GRAPH: ready.read_bytes()}
    raise ModelError(f"has neither BERT-style {_WEIGHTS} nor an ONNX graph")


def _graph_files(model: str, depths: Sequence[float], adapter: Arrays) -> _Files:
    from safetensors.numpy import load_file

    from replydesk.learn import bert

    config, weights = _config(model), load_file(_fetch_needed(model, _WEIGHTS))
    layers = [round(config["num_hidden_layers"] * depth) for depth in depths]
    graph, table = bert.build_graph(config, weights, _TABLE, layers, adapter)
    return {_TABLE: table, GRAPH: graph}


def _config(model: str) -> Any:
    return json.loads(_fetch_needed(model, _CONFIG).read_bytes())


def _fetch_needed(model: str, name: str) -> Path:
    if not (path := _fetch(model, name)):
        raise ModelError(f"lacks {name}")
    return path


def _fetch(model: str, name: str) -> Path | None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    folder = Path(model).expanduser()
    try:
        if not folder.is_dir():
            with disable_progress_bars():
                folder = Path(snapshot_download(model, revision=REVISIONS.get(model), allow_patterns=name))
    except Exception as error:  # The hub's client has no common base for its errors and its transport's.
        raise ModelError("is no folder, and could not be downloaded") from error
    return folder / name if (folder / name).exists() else None
