"""Finds the files of a pretrained model: downloads and converts it once, then keeps it."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import SafetensorError

from replydesk.errors import DeskError
from replydesk.files import replacing
from replydesk.progress import working
from replydesk.records import digest

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"

_GRAPH_VERSION = "4"
_WEIGHTS, _CONFIG, _TABLE = "model.safetensors", "config.json", "embeddings.bin"
_READY_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

_Build = Callable[[], dict[str, bytes]]
"""Gives files by name. GRAPH comes last, since it shows that the folder is whole."""


class ModelError(DeskError):
    """What is wrong with a model, as in "lacks config.json". Only the caller knows the setting that names it."""


def prepare(model: str) -> Path:
    """The folder that holds GRAPH and TOKENIZER for an encoder's Hugging Face name or folder.

    Its name changes whenever the vectors might.
    """
    with explained(
        f"The encoder {model}",
        'In the desk\'s settings, set encoder to a model folder, or encoder = "none" to work without one.',
    ):
        return _converted(model, None, [], lambda: {GRAPH: _encoder_graph(model)})


def prepare_adapted(model: str, revision: str, adapter: Path) -> Path:
    """The same for a BERT-style model with a LoRA merged in."""

    def build() -> dict[str, bytes]:
        from safetensors.numpy import load_file

        from replydesk.learn import bert

        config = json.loads(_fetch_needed(model, revision, _CONFIG).read_bytes())
        weights = load_file(_fetch_needed(model, revision, _WEIGHTS))
        graph, table = bert.build_adapted_graph(config, weights, load_file(adapter), _TABLE)
        return {_TABLE: table, GRAPH: graph}

    return _converted(model, revision, [revision, blake2b(adapter.read_bytes()).hexdigest()], build)


@contextmanager
def explained(subject: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise DeskError(f"{subject} {error}. {remedy}") from error


def _converted(model: str, revision: str | None, variant: list[str], build: _Build) -> Path:
    given = Path(model).expanduser()
    files = sorted([*given.glob("*.*"), *given.glob("onnx/*")]) if given.is_dir() else []
    stamps = [f"{file.resolve()} {file.stat().st_mtime_ns}" for file in files]
    home = user_cache_path("replydesk") / digest(_GRAPH_VERSION, model, *stamps, *variant)
    if not (home / GRAPH).exists():
        # Converting takes gigabytes, so processes that start together take turns.
        with working(f"Preparing {model}"), FileLock(home.with_suffix(".lock")):
            if not (home / GRAPH).exists():
                _convert(model, revision, build, home)
    return home


def _convert(model: str, revision: str | None, build: _Build, home: Path) -> None:
    _fetch_needed(model, revision, _CONFIG)
    with _fetch_needed(model, revision, TOKENIZER).open("rb") as original, replacing(home / TOKENIZER) as copy:
        shutil.copyfileobj(original, copy)
    try:
        files = build()
    except (ValueError, KeyError, SafetensorError) as error:
        raise ModelError(f"has a damaged file ({error})") from error
    for name, content in files.items():
        with replacing(home / name) as file:
            file.write(content)


def _encoder_graph(model: str) -> bytes:
    from safetensors.numpy import load_file

    from replydesk.learn import bert

    config = json.loads(_fetch_needed(model, None, _CONFIG).read_bytes())
    if bert.is_supported(config) and (weights := _fetch(model, None, _WEIGHTS)):
        return bert.build_graph(config, load_file(weights))
    if ready := next(filter(None, (_fetch(model, None, name) for name in _READY_GRAPHS)), None):
        return ready.read_bytes()
    raise ModelError(f"has neither BERT-style {_WEIGHTS} nor an ONNX graph")


def _fetch_needed(model: str, revision: str | None, name: str) -> Path:
    if not (path := _fetch(model, revision, name)):
        raise ModelError(f"lacks {name}")
    return path


def _fetch(model: str, revision: str | None, name: str) -> Path | None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    folder = Path(model).expanduser()
    try:
        if not folder.is_dir():
            with disable_progress_bars():
                folder = Path(snapshot_download(model, revision=revision, allow_patterns=name))
    except Exception as error:  # The hub's client has no common base for its errors and its transport's.
        raise ModelError("is no folder, and could not be downloaded") from error
    return folder / name if (folder / name).exists() else None
