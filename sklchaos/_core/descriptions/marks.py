"""Spans that are marked bad: where they lie, and what is left between them."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.lazy import map_samples
from sklchaos._core.parallel import slices

# An onset that is this share of a step from a sample is on it, but for rounding.
ROUNDING = 1e-3
PIECE_SAMPLES = 2**22
# MNE's convention, but for words such as "badminton".
_BAD = re.compile(r"(?i:bad)(?![a-z])")


def checked_annotations(table: Any) -> pd.DataFrame:
    """Annotations with ``onset`` and ``label``, in seconds. A mark must never go unseen."""
    if not isinstance(table, pd.DataFrame):
        raise ValueError(
            "annotations must be a DataFrame with the columns onset, duration and label, got "
            f"{type(table).__name__}. For MNE's, pass the Raw itself in place of a Recording."
        )
    if "onset" not in table or "label" not in table:
        table = table.rename(columns=lambda name: str(name).lower())
        table = table if "label" in table else table.rename(columns={"description": "label"})
    for name in ("onset", "duration"):
        if name in table and table[name].dtype.kind == "m":
            table = table.assign(**{name: table[name].dt.total_seconds()})
    if "onset" not in table or "label" not in table or table["onset"].dtype.kind == "M":
        raise ValueError(
            "annotations need the columns label and onset, in seconds from the first sample, got "
            f"{list(table)}. Rename the columns, and subtract the start from any dates."
        )
    return table


def is_bad(annotations: pd.DataFrame) -> NDArray[np.bool_]:
    """Which labels begin with "bad", in any case."""
    labels = annotations["label"].tolist()
    marks = {label for label in set(labels) if _BAD.match(str(label))}
    return np.array([label in marks for label in labels] if marks else [False] * len(labels), bool)


def marked_spans(
    annotations: pd.DataFrame | None, dt: float | None, length: int, times: Any = None
) -> NDArray[np.intp]:
    """Each marked span's first sample and the one after its last. An instant takes one sample."""
    if annotations is None or not (bad := is_bad(annotations)).any():
        return np.empty((0, 2), np.intp)
    onsets = annotations["onset"].to_numpy(np.float64)[bad]
    ends = onsets + np.asarray(annotations.get("duration", np.full(len(bad), np.nan)), float)[bad]
    if not np.all(ends >= onsets) or (dt is None and times is None):
        raise ValueError(
            "A span that is marked bad needs an onset and a duration of 0 or more, both in "
            "seconds, and its Recording needs dt."
        )
    if times is not None:
        starts, stops = np.searchsorted(times, onsets), np.searchsorted(times, ends, "right")
    else:
        starts = np.floor(onsets / dt + ROUNDING)
        stops = np.maximum(np.ceil(ends / dt - ROUNDING), starts + 1)
    if starts.max() > 2 * length:
        warnings.warn(
            f"A span that is marked bad begins at {onsets.max():g}, long after the recording ends. "
            "Onsets are seconds from its first sample.",
            stacklevel=2,
        )
    spans = np.clip(np.column_stack([starts, stops]), 0, length).astype(np.intp)
    return spans[spans[:, 0] < spans[:, 1]]


def runs_of(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The first index of each run of True, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def with_gaps(recording: Any) -> Any:
    """The Recording with NaN wherever it is marked bad. Samples on disk stay there."""
    if recording.spans is not None or not recording.is_marked:
        return recording
    channels = [c for c, n in enumerate(recording.channel_names) if n in recording.bad_channels]
    if not len(spans := recording.bad_spans) and not channels:
        return recording
    blank = partial(_blanked, spans=spans, channels=channels)
    return replace(recording, signal=map_samples(recording.signal, blank, len(recording.signal)))


def _blanked(values: Any, start: int, spans: NDArray[np.intp], channels: list[int]) -> Any:
    spans = np.clip(spans - start, 0, values.shape[1])
    spans = spans[spans[:, 0] < spans[:, 1]]
    if not channels and not len(spans):
        return values
    values = np.ma.filled(values.astype(np.float64), np.nan)
    values[channels] = np.nan
    for first, stop in spans:
        values[:, first:stop] = np.nan
    return values


def without_marks(annotations: pd.DataFrame | None) -> pd.DataFrame | None:
    """The annotations once the marked spans are filled: they stay on record, and mark nothing."""
    if annotations is None:
        return None
    labels = annotations["label"].astype(object)
    return annotations.assign(label=labels.mask(is_bad(annotations), "filled " + labels.map(str)))


def clean_runs(signal: Any, skip_missing: bool = True) -> NDArray[np.intp]:
    """The stretches of ``(channels, time)`` without a gap, as first samples and those after.

    With ``skip_missing``, a channel that has no sample at all makes no gap.
    """
    pieces = (signal[:, part] for part in slices(signal.shape[1], PIECE_SAMPLES // len(signal)))
    absent = np.concatenate([(~np.isfinite(x)).sum(axis=0, dtype=np.uint16) for x in pieces])
    return runs_of(absent <= (min(absent.min(), len(signal) - 1) if skip_missing else 0))


def longest(runs: NDArray[np.intp]) -> tuple[int, int]:
    """The longest of the runs, which is empty if there is none."""
    return tuple(runs[np.argmax(runs[:, 1] - runs[:, 0])].tolist()) if len(runs) else (0, 0)


def across_gaps(function: Callable[[Any], Any], values: NDArray[np.float64]) -> Any:
    """Apply a filter or a resampler along the last axis, with the gaps neither read nor widened.

    Straight lines bridge the gaps while it runs, so nothing rings at their edges.
    """
    gaps, bridged, times = ~np.isfinite(values), values.copy(), np.arange(values.shape[-1])
    for row in np.ndindex(values.shape[:-1]):
        known = ~gaps[row]
        bridged[row] = np.interp(times, times[known], values[row][known]) if known.any() else 0
    output = np.array(function(bridged))
    places = np.arange(output.shape[-1]) * (len(times) / output.shape[-1])
    for nearest in np.floor(places), np.ceil(places).clip(max=times[-1]):
        output[gaps[..., nearest.astype(np.intp)]] = np.nan
    return output
