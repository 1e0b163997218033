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
from sklchaos._core.series import Floats, Indices

# Rows are told apart by their first samples where those differ, so that few are read whole.
FIRST_SAMPLES = 32
MOST_ALIKE = 20
# Twice the rounding of single precision.
ROUNDING = 2**-23
# Rows that hold fewer bits than this can be equal by chance, as flat lines and short tables are.
LEAST_BITS = 24


def find_copies(X: Any) -> Indices | None:
    """For each row, the first row that it is a copy of. None if no row has a copy.

    A copy may be rounded, as by a change of unit or precision, or marked elsewhere.
    """
    if issparse(X):
        return None
    rows = [_samples(row) for row in (X.to_numpy() if hasattr(X, "columns") else X)]
    firsts = np.arange(len(rows))
    for alike in _sharing(range(len(rows)), lambda row: _key(rows[row], FIRST_SAMPLES)):
        # Many rows can begin alike, as padded ones do, and their pairs would be too many.
        is_crowd = len(alike) > MOST_ALIKE
        for some in _sharing(alike, lambda row: _key(rows[row], None)) if is_crowd else [alike]:
            originals: list[int] = []
            for row in some:
                firsts[row] = next((o for o in originals if _is_copy(rows[o], rows[row])), row)
                if firsts[row] == row and len(originals) < MOST_ALIKE:
                    originals.append(row)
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
    """A row's numbers with time last. Words count by their hashes."""
    if isinstance(row, Recording):
        return row.signal
    values = np.atleast_1d(np.asarray(row).T) if hasattr(row, "columns") else np.atleast_1d(row)
    if values.dtype.kind in "fiub":
        return values
    return pd.util.hash_array(values.ravel().astype(str).astype(object)).reshape(values.shape)


def _first(samples: Any, length: int | None) -> Floats:
    some = samples[:, :, :length] if samples.ndim == 3 else samples[..., :length]
    return np.asarray(some, np.float64)


def _key(samples: Any, length: int | None) -> tuple[Any, bytes]:
    """The shape, and a digest of each value's leading 8 bits."""
    # The factor moves round numbers off the edges at which those bits change.
    values = (np.pi * _first(samples, length) + 0.0).view(np.uint64)
    return samples.shape, hashlib.sha256((values >> np.uint64(44)).tobytes()).digest()


def _is_copy(first: Any, second: Any) -> bool:
    a, b = _first(first, None), _first(second, None)
    known = ~(np.isnan(a) | np.isnan(b))
    return np.allclose(a[known], b[known], ROUNDING, 0) and _bits(a[known]) >= LEAST_BITS


def _bits(values: Floats) -> float:
    """A rough count of what the values hold: each change picks one of their levels."""
    return np.count_nonzero(values[1:] != values[:-1]) * np.log2(len(np.unique(values)) or 1)
