"""Spans that are marked bad: where they lie, and what is left between them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# An onset that is this share of a step from a sample is on it, but for rounding.
ROUNDING = 1e-3


def is_bad(annotations: pd.DataFrame) -> NDArray[np.bool_]:
    """MNE's convention: a label that begins with "bad", in any case."""
    labels = annotations["label"].tolist()
    return np.array([str(label).lower().startswith("bad") for label in labels], bool)


def marked_spans(
    annotations: pd.DataFrame | None, dt: float | None, length: int, times: Any = None
) -> NDArray[np.intp]:
    """Each marked span's first sample and the one after its last. An instant takes one sample."""
    if annotations is None or not (bad := is_bad(annotations)).any():
        return np.empty((0, 2), np.intp)
    onsets = annotations["onset"].to_numpy(np.float64)[bad]
    durations = annotations.get("duration", 0 * annotations["onset"]).to_numpy(np.float64)[bad]
    ends = onsets + np.nan_to_num(durations, posinf=np.inf)
    if np.isnan(onsets).any() or (ends < onsets).any():
        raise ValueError("A span that is marked bad needs an onset, and no negative duration.")
    if times is not None:
        starts, stops = np.searchsorted(times, onsets), np.searchsorted(times, ends, "right")
    else:
        starts = np.floor(onsets / (dt or 1) + ROUNDING)
        stops = np.maximum(np.ceil(ends / (dt or 1) - ROUNDING), starts + 1)
    spans = np.clip(np.column_stack([starts, stops]), 0, length).astype(np.intp)
    return spans[spans[:, 0] < spans[:, 1]]


def runs_of(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The first index of each run of True, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
