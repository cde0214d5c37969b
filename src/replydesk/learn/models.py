"""Finds the files of an encoder: downloads and converts a model once, then keeps it."""

import json
import shutil
from pathlib import Path

from platformdirs import user_cache_path
from safetensors import SafetensorError

from replydesk.errors import DeskError
from replydesk.files import replacing
from replydesk.progress import working
from replydesk.records import digest

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"
REMEDY = 'In the desk\'s settings, set encoder to a model folder, or encoder = "none" to work without one.'

_GRAPH_VERSION = "4"
_WEIGHTS, _CONFIG = "model.safetensors", "config.json"
_READY_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def prepare(model: str) -> Path:
    """The folder that holds GRAPH and TOKENIZER for a Hugging Face name or a model folder.

    Its name changes whenever the vectors might.
    """
    given = Path(model).expanduser()
    files = sorted([*given.glob("*.*"), *given.glob("onnx/*")]) if given.is_dir() else []
    stamps = [f"{file.resolve()} {file.stat().st_mtime_ns}" for file in files]
    home = user_cache_path("replydesk") / digest(_GRAPH_VERSION, model, *stamps)
    if not (home / GRAPH).exists():
        with working(f"Preparing {model}"):
            try:
                _convert(model, home)
            except (ValueError, KeyError, SafetensorError) as error:
                raise DeskError(f"The encoder {model} has a damaged file ({error}). {REMEDY}") from error
    return home


def _convert(model: str, home: Path) -> None:
    from safetensors.numpy import load_file

    from replydesk.learn import bert

    config, tokenizer = _fetch(model, _CONFIG), _fetch(model, TOKENIZER)
    if not (config and tokenizer):
        raise DeskError(f"The encoder {model} lacks {_CONFIG} or {TOKENIZER}. {REMEDY}")
    architecture = json.loads(config.read_bytes())
    if bert.is_supported(architecture) and (weights := _fetch(model, _WEIGHTS)):
        graph = bert.build_graph(architecture, load_file(weights))
    elif ready := next(filter(None, (_fetch(model, name) for name in _READY_GRAPHS)), None):
        graph = ready.read_bytes()
    else:
        raise DeskError(f"The encoder {model} has neither BERT-style {_WEIGHTS} nor an ONNX graph. {REMEDY}")
    with replacing(home / TOKENIZER) as copy, tokenizer.open("rb") as original:
        shutil.copyfileobj(original, copy)
    with replacing(home / GRAPH) as file:
        file.write(graph)


def _fetch(model: str, name: str) -> Path | None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    folder = Path(model).expanduser()
    try:
        if not folder.is_dir():
            with disable_progress_bars():
                folder = Path(snapshot_download(model, allow_patterns=name))
    except Exception as error:  # The hub's client has no common base for its errors and its transport's.
        raise DeskError(f"The encoder {model} is no folder, and could not be downloaded. {REMEDY}") from error
    return folder / name if (folder / name).exists() else None
