"""Feature rows on disk, one file per recording, so that searches do not repeat work.

A row is found by a digest of everything that decides it: the transformer's code, parameters and
fitted state, and the recording. So a stale row is never found.
"""

import hashlib
import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.series import Floats
from sklchaos._core.storage.digest import NO_DIGEST, digest
from sklchaos._core.storage.disk import read_entry, store_folder, write_entry

# These change how a row is computed, checked or returned, never its value.
_IRRELEVANT = {
    "n_jobs", "verbose", "memory", "too_short", "n_features_in_", "_table_columns",
    "_shortest_trained", "_subjects_in_fit", "_numbers_channels",
    "_sklearn_output_config", "_metadata_request", "_parent_callback_ctx",
}  # fmt: skip


def cache_folder(transformer: Any) -> Path | None:
    """Where a fitted transformer keeps its rows. None if it has no memory, or no sure digest."""
    if getattr(transformer.memory, "location", transformer.memory) is None:
        return None
    state = sorted(item for item in vars(transformer).items() if item[0] not in _IRRELEVANT)
    key = digest(type(transformer), state)
    name = type(transformer).__name__
    if key is None:
        warnings.warn(f"{name} keeps no rows in its memory: {NO_DIGEST}.", stacklevel=5)
        return None
    return store_folder(transformer.memory, f"{name}-{key[:32]}")


def row_path(folder: Path, recording: Any) -> Path:
    hashed = hashlib.sha256(f"{recording.shape}{recording.dtype.str}".encode())
    for piece in Batch([recording], rank=4).pieces():
        hashed.update(np.ascontiguousarray(piece.values).data)
    return folder / f"{hashed.hexdigest()}.npy"


def load_row(path: Path) -> Floats | None:
    content = read_entry(path)
    return None if content is None else np.load(io.BytesIO(content))


def store_row(path: Path, row: Floats) -> None:
    content = io.BytesIO()
    np.save(content, row)
    write_entry(path, content.getvalue())
