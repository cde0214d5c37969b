"""Saved arrays that can always be computed again. They are never pickles."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from replydesk.files import replacing
from replydesk.learn.protocol import Arrays


class Cache(NamedTuple):
    """A missing, damaged or read-only cache only costs time. Without a folder, nothing is kept."""

    folder: Path | None = None

    def read(self, name: str) -> Arrays:
        if self.folder:
            with (
                suppress(OSError, ValueError, EOFError, BadZipFile),
                (self.folder / f"{name}.npz").open("rb") as file,
            ):
                return dict(np.load(file, allow_pickle=False))
        return {}

    def write(self, name: str, arrays: Arrays) -> None:
        if self.folder:
            with suppress(OSError), replacing(self.folder / f"{name}.npz") as file:
                np.savez(file, allow_pickle=False, **arrays)
