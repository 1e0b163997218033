"""Samples and their description, out of a Recording, a DataFrame or one of MNE's containers."""

import os
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.marks import with_gaps
from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos._core.descriptions.time_index import (
    on_grid,
    refuse_broken_count,
    refuse_clock_column,
    with_time_index,
)
from sklchaos._core.descriptions.units import split_unit

# The codes of the FIFF format for the units in which MNE holds its samples.
MNE_UNITS = {107: "V", 112: "T", 201: "T/m"}
_UNKNOWN = Description()


def is_from_mne(x: Any) -> bool:
    return hasattr(x, "get_channel_types") and hasattr(x, "get_data")


def is_described(x: Any) -> bool:
    return isinstance(x, Recording) or is_from_mne(x) or hasattr(type(x), "to_recording")


def mne_recordings(source: Any) -> list[Recording]:
    """One recording of a ``Raw``, and one for each of ``Epochs``."""
    info = source.info
    # A trigger channel holds the labels.
    signals = [c for c, kind in enumerate(source.get_channel_types()) if kind != "stim"]
    picks = [channel for channel in signals if source.ch_names[channel] not in info["bads"]]
    names = [source.ch_names[channel] for channel in picks]
    known: dict[str, Any] = {
        "units": [MNE_UNITS.get(int(info["chs"][channel]["unit"])) for channel in picks],
        "missing_channels": [source.ch_names[c] for c in signals if c not in picks],
    }
    samples, dt = source.get_data(picks=picks), 1 / info["sfreq"]
    if samples.ndim == 3:
        # Epochs keep the marks of their Raw, unless they were dropped for them.
        events: list[Any] = [
            _annotations(each, source.tmin, dt) if each else None
            for each in source.get_annotations_per_epoch()
        ]
        pairs = zip(samples, events, strict=True)
        return [Recording(x, dt, names, annotations=each, **known) for x, each in pairs]
    if marks := getattr(source, "annotations", None):
        events = list(zip(marks.onset, marks.duration, marks.description, strict=True))
        known["annotations"] = _annotations(events, source.first_time, dt)
    return [Recording(samples, dt, names, **known)]


def _annotations(events: Any, start: float, dt: float) -> Any:
    """MNE's annotations as a Recording's, which count from its first sample at ``start``."""
    times, durations, labels = zip(*events, strict=True)
    onsets = np.asarray(times) - start
    samples = np.rint(onsets / dt).astype(np.intp)
    columns = {"onset": onsets, "duration": list(durations), "sample": samples}
    return pd.DataFrame(columns | {"label": list(map(str, labels)), "note": ""})


def as_recording(item: Any) -> Any:
    """One of MNE's containers, or found cycles, as a Recording. Anything else stays as it is."""
    if hasattr(type(item), "to_recording"):  # as the cycles of a signal have
        return item.to_recording()
    if not is_from_mne(item):
        return item
    recordings = mne_recordings(item)
    if len(recordings) != 1:
        raise ValueError(
            f"Expected one recording, got Epochs that hold {len(recordings)}. Pass the Epochs "
            "themselves and not in a list. mne.concatenate_epochs joins several, but forgets their "
            "annotations, so drop the bad epochs first."
        )
    return recordings[0]


def unpack(item: Any, picks_by_name: bool = False) -> tuple[Any, Description]:
    """The samples of one recording with time last, and what it says of them.

    A time index is sorted. Its holes, and the spans that are marked bad, are NaN. A clock among
    the columns is refused, unless the caller ``picks_by_name``, and so leaves it out.
    """
    if isinstance(item, Recording):
        return with_gaps(item).signal, describe(item)
    if type(item) is np.ndarray:
        return item, _UNKNOWN
    if not picks_by_name:
        refuse_clock_column(item)
    dt = None
    if (timed := with_time_index(item)) is not None:
        item, dt = on_grid(timed)
    elif isinstance(item, pd.Series | pd.DataFrame):
        refuse_broken_count(item.index)
    if isinstance(item, pd.Series):
        return _samples(item), Description(dt=dt)
    if not hasattr(item, "columns"):
        return item, _UNKNOWN
    names, units = _names_and_units(item.columns)
    return _samples(item).T, Description(names, dt, units if any(units) else None)


def as_samples(x: Any) -> Any:
    """What is about to become an array of numbers, with NaN for what a mask hides."""
    first = x[0] if isinstance(x, list | tuple) and x else x
    is_name = isinstance(first, str) and os.path.splitext(first)[1][1:2].isalpha()
    if is_name or isinstance(first, os.PathLike):
        raise ValueError(
            f"{os.fspath(first)!r} is the name of a file, and this takes samples. Pass "
            "read_recording(path), or for a folder ChaosDatasetLoader(folder).load().recordings."
        )
    return x.astype(np.float64).filled(np.nan) if np.ma.is_masked(x) else x


def describe(recording: Recording) -> Description:
    """A series of events has no rate, whatever its usual step."""
    are_events, units = recording.times is not None, tuple(recording.units or ()) or None
    return _description(tuple(recording.channel_names), recording.dt, units, are_events)


@lru_cache(maxsize=64)  # the rows of a batch share a few
def _description(names: Any, dt: float | None, units: Any, are_events: bool) -> Description:
    return Description(names, None if are_events else dt, units, events=are_events)


def _samples(table: Any) -> Any:
    values = np.asarray(table)
    if values.dtype == object and isinstance(table, pd.DataFrame | pd.Series):
        return np.where(table.isna(), np.nan, values)  # pandas' own NA is no float
    return values


def _names_and_units(columns: Any) -> tuple[tuple[str, ...], tuple[str | None, ...]]:
    counted = dict(enumerate(default_names(len(columns))))
    headers = tuple(counted.get(column, str(column)) for column in columns)
    split = [split_unit(header) for header in headers]
    if len({name for name, _ in split}) < len(headers):
        return headers, ()
    return tuple(name for name, _ in split), tuple(unit for _, unit in split)
