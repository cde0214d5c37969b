"""The vectors of a long history, saved in steps so that an interrupted run goes on where it was."""

from collections.abc import Sequence
from itertools import count, takewhile

import numpy as np

from replydesk.learn.cache import Cache
from replydesk.learn.encoder import load_fast_encoder
from replydesk.learn.protocol import Floats
from replydesk.progress import track
from replydesk.records import digest

_STEP = 2000


def vectors_of(texts: Sequence[str], model: str, cache: Cache) -> Floats:
    """Unit vectors, or rows of no width without an encoder. Only what the cache lacks is encoded."""
    encoder = load_fast_encoder(model)
    if not encoder:
        return np.empty((len(texts), 0), np.float16)
    name = f"history-vectors-{digest(encoder.version)}"
    steps = list(takewhile(bool, (cache.read(f"{name}-{number}") for number in count())))
    known = {key: row for step in steps for key, row in zip(step["keys"].tolist(), step["vectors"], strict=True)}
    keys = [digest(text).encode() for text in texts]
    new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}

    # The last step is filled up first, so that many short runs do not leave many files.
    number, step = max(len(steps) - 1, 0), steps[-1]["keys"].tolist() if steps else []
    encoded = track(encoder.encode_all(list(new.values())), "Encoding messages", len(new))
    for done, (key, vector) in enumerate(zip(new, encoded, strict=True), 1):
        if len(step) >= _STEP:
            number, step = number + 1, []
        known[key] = vector
        step.append(key)
        if len(step) == _STEP or done == len(new):
            cache.write(f"{name}-{number}", {"keys": np.array(step), "vectors": np.array([known[k] for k in step])})
    return np.array([known[key] for key in keys], np.float16).reshape(len(keys), encoder.width)
