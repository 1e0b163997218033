"""Rows that are copies of each other, which a split must not part."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.series import Indices

# Rows are told apart by their first samples where those differ, so that few are read whole.
FIRST_SAMPLES = 256
# Rows that hold fewer bits than this can be equal by chance, as flat lines and short tables are.
LEAST_BITS = 24


def find_copies(X: Any) -> Indices | None:
    """For each row, the first row that is identical to it. None if no row has a copy."""
    if issparse(X):
        return None
    rows = X.to_numpy() if hasattr(X, "columns") else X
    firsts = np.arange(len(rows))
    keys = [_key(row, FIRST_SAMPLES) for row in rows]
    for alike in _sharing(range(len(rows)), keys.__getitem__):
        for same in _sharing(alike, lambda row: _key(rows[row], None)):
            if _bits(_samples(rows[same[0]])) >= LEAST_BITS:
                firsts[same] = same[0]
    return firsts if (firsts != np.arange(len(firsts))).any() else None


def refuse_two_labels(copies: Indices, y: NDArray[Any], X: Any) -> None:
    for row in np.flatnonzero(y != y[copies])[:1]:
        pair = [copies[row], row]
        is_named = isinstance(X, list) and isinstance(X[0], Recording)
        first, second = (X[r].name(r) if is_named else f"Row {r}" for r in pair)
        raise ValueError(
            f"{first} and r{second[1:]} are identical, but have the labels {y[pair].tolist()}. One "
            "is a copy that is filed in the wrong place: remove it."
        )


def joined_by_copies(groups: NDArray[Any] | None, copies: Indices) -> NDArray[Any]:
    """The groups, with those that share a recording made one."""
    if groups is None:
        return copies
    codes, names = pd.factorize(groups)
    links = coo_array((np.ones(len(codes)), (codes, codes[copies])), shape=(len(names),) * 2)
    joined = connected_components(links, directed=False)[1]
    return names[np.unique(joined, return_index=True)[1][joined]][codes]


def _sharing(rows: Iterable[int], key: Callable[[int], Any]) -> list[list[int]]:
    found = defaultdict(list)
    for row in rows:
        found[key(row)].append(row)
    return [same for same in found.values() if len(same) > 1]


def _samples(row: Any) -> Any:
    return row.signal if isinstance(row, Recording) else np.atleast_1d(np.asarray(row))


def _key(row: Any, length: int | None) -> tuple[Any, ...]:
    samples = _samples(row)
    values = np.asarray(samples[:, :, :length] if samples.ndim == 3 else samples[..., :length])
    is_numeric = values.dtype.kind in "fiub"
    content = values.astype(np.float64).tobytes() if is_numeric else repr(values.tolist()).encode()
    return samples.shape, hashlib.sha256(content).digest()


def _bits(samples: Any) -> float:
    """A rough count of what the values hold: each change picks one of their levels."""
    levels = pd.factorize(np.ravel(samples), use_na_sentinel=False)[0]
    return np.count_nonzero(np.diff(levels)) * np.log2(levels.max() + 1)
