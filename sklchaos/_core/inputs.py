"""The shape contract: check any accepted input, and bring it to one form and one description."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.context import Context
from sklchaos._core.descriptions.description import Description, is_named
from sklchaos._core.descriptions.matching import match_rows, trust_bare, with_missing_channels
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import (
    as_recording,
    as_samples,
    is_described,
    is_from_mne,
    mne_recordings,
    unpack,
)
from sklchaos._core.descriptions.time_index import as_times, on_grid, with_time_index
from sklchaos._core.finite import Marks, require_finite
from sklchaos._core.lazy import LazySignal
from sklchaos._core.series import Floats, channels_first, sole_recording
from sklchaos._core.subjects import subjects_and_files
from sklchaos._core.windows import LazyWindows, as_one_view, as_one_window

SHAPES = (
    "X is (recordings, time), (recordings, channels, time), (recordings, windows, channels, time) "
    "or a list with one such array per recording."
)


def check_batch(
    X: Any,
    allow_nan: bool = False,
    wanted: Description | None = None,
    coarsest_dt: float | None = None,
    marks: Marks = "refuse",
) -> Batch:
    """Check ``X`` against the shape contract, and copy only what must be converted.

    It is brought to the ``wanted`` description, or else to one that all its recordings share.
    Up to ``coarsest_dt``, a rate below the wanted one is raised and not refused. What is marked
    bad becomes NaN. Where NaN is not allowed, ``marks`` says whether to refuse such a recording,
    to keep its gaps all the same, or to take its longest clean stretch.
    """
    if isinstance(X, Batch):
        return X
    if hasattr(X, "y") and hasattr(X, "recordings"):
        raise ValueError("X is a whole Dataset. Pass data.recordings, and data.y as the labels.")
    if is_from_mne(X):
        X = mne_recordings(X)
    elif is_described(X) and not isinstance(X, list):  # cut beats are rows, and also one series
        X = [X]
    if isinstance(X, pd.DataFrame) and as_times(X.columns) is not None:
        X = _rows_of_dated_table(X)
    recordings = _from_list(X, wanted, coarsest_dt) if _is_ragged(X) else _from_array(X, wanted)
    if allow_nan:
        return recordings
    return require_finite(recordings.longest_clean() if marks == "longest" else recordings, marks)


def check_one(
    x: Any, description: Description | None = None, allow_nan: bool = False
) -> tuple[Floats, Description]:
    """One recording as ``(channels, time)``, brought to ``description``. Never write to it."""
    x = sole_recording(x)
    is_table = hasattr(x, "columns") or isinstance(x, pd.Series)
    if not (is_described(x) or is_table or with_time_index(x) is not None):
        x = channels_first(_numbers(x))
    recordings = check_batch([x], allow_nan, description)
    if recordings.windowed:
        raise ValueError("This recording is cut into windows. Pass it whole.")
    return np.require(recordings[0][0], np.float64, ["C", "W", "A"]), recordings.description


def _is_ragged(X: Any) -> bool:
    """Whether ``X`` holds one array per recording. Nested lists of one length are a table."""
    object_column = getattr(X, "ndim", None) == 1 and getattr(X, "dtype", None) == np.dtype(object)
    if not (object_column or isinstance(X, list | tuple)) or len(X) == 0:
        return False
    if isinstance(first := next(iter(X)), Recording) or with_time_index(first) is not None:
        return True
    if all(isinstance(item, list | tuple) for item in X):
        return object_column or len({np.shape(item) for item in X}) > 1
    return not any(np.isscalar(item) for item in X)


def _numbers(values: Any) -> Any:
    if type(values) in (np.ndarray, np.memmap) and values.dtype.kind in "fiu":
        return values
    if isinstance(values, LazyWindows | LazySignal):
        return values
    values = as_samples(values)
    values = check_array(
        values, ensure_2d=False, allow_nd=True, ensure_all_finite=False, ensure_min_samples=0
    )
    return values if values.dtype.kind in "fiu" else values.astype(np.float64)


def _check_rank(rank: int) -> None:
    if rank not in (2, 3, 4):
        raise ValueError(
            f"Got input with {rank} dimension(s). {SHAPES} Reshape your data: a single series x "
            "goes in as [x]."
        )


def _from_array(X: Any, wanted: Description | None) -> Batch:
    values = np.asarray(_numbers(X))
    _check_rank(values.ndim)
    if values.size == 0:
        what = "feature(s)" if len(values) else "sample(s)"
        raise ValueError(
            f"Found array with 0 {what} (shape={values.shape}) while a minimum of 1 is required."
        )
    if values.ndim == 2 and values.shape[1] == 1:
        raise ValueError(
            f"X has shape {values.shape}, which means {len(values)} recordings of one sample each "
            "(n_features = 1). A single series x goes in as [x]. In an sktime pipeline, wrap this "
            "step in sklchaos.sktime.SktimeTransformer."
        )
    groups, files = subjects_and_files(X)
    context = Context(trust_bare(wanted), groups, files=files)
    if groups is not None or files is not None:
        context = replace(context, is_described=True)
    return Batch(values[(slice(None), *[None] * (4 - values.ndim))], values.ndim, context)


def _rows_of_dated_table(X: pd.DataFrame) -> list[Any]:
    """Each row of a table whose columns are times, with its subject and file."""
    table, dt = on_grid(X.T.set_axis(as_times(X.columns)))
    groups, files = ([None] * len(X) if v is None else v for v in subjects_and_files(X))
    rows = zip(table.to_numpy(np.float64, na_value=np.nan).T, groups, files, strict=True)
    return [Recording(x, dt, group=group, file=file) for x, group, file in rows]


def _from_list(X: Any, wanted: Description | None, coarsest_dt: float | None) -> Batch:
    rows = [item if type(item) in (Recording, np.ndarray) else as_recording(item) for item in X]
    described = [isinstance(item, Recording) for item in rows]
    if any(described) and not all(described):
        raise ValueError(
            f"Recording {described.index(False)} is bare and others are described. Make each a "
            "Recording, with its dt and channel names."
        )
    if described[0]:
        rows = with_missing_channels(rows, wanted)
    samples, descriptions = _unpacked(rows, wanted is not None and is_named(wanted.channel_names))
    shapes = {values.shape for values in samples}
    _check_rank(rank := max(map(len, shapes)) + 1)
    if any(0 in shape or not shape or (len(shape) == 3) != (rank == 4) for shape in shapes):
        _refuse_odd_row(samples, rank)
    samples = [values[None] if values.ndim == 1 else values for values in samples]
    signals, description = match_rows(rows, samples, descriptions, wanted, coarsest_dt)
    counts = [signal.shape[-2] for signal in signals]
    if min(counts) != max(counts):
        index = next(row for row, count in enumerate(counts) if count != counts[0])
        raise ValueError(
            f"Recording {index} has {counts[index]} channel(s) but recording 0 has {counts[0]}. "
            "Keep the same channels in all. An array is (channels, time), a DataFrame "
            "(time, channels)."
        )
    items = signals if rank == 4 else list(map(as_one_window, signals))
    if not described[0]:
        says = any(d.dt or is_named(d.channel_names) for d in set(descriptions))
        return Batch(items, rank, Context(description, is_described=says))
    context = Context.of(rows, description)
    items = as_one_view(items) if rank == 4 and context.marked is None else items
    # One channel needs no axis, as in Dataset.X.
    is_flat = rank == 3 and counts[0] == 1 and not getattr(X, "channel_axis", False)
    return Batch(items, rank - is_flat, context)


def _unpacked(rows: Sequence[Any], picks_by_name: bool) -> tuple[list[Any], list[Description]]:
    samples, descriptions = [], []
    for row, item in enumerate(rows):
        try:
            values, description = unpack(item, picks_by_name)
        except ValueError as error:
            name = item.name(row) if isinstance(item, Recording) else f"Recording {row}"
            raise ValueError(f"{name}: {error}") from None
        samples.append(_numbers(values))
        descriptions.append(description)
    return samples, descriptions


def _refuse_odd_row(samples: Sequence[Any], rank: int) -> None:
    for index, values in enumerate(samples):
        if 0 in values.shape or values.ndim == 0:
            raise ValueError(f"Recording {index} is empty. Leave it out.")
        if (values.ndim == 3) != (rank == 4):
            raise ValueError(f"Recording {index} has no windows but others do. Segment them all.")
