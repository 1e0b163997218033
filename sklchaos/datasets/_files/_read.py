"""One entry point for every file format."""

import pickle
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.time_index import refuse_broken_count
from sklchaos._core.descriptions.units import unit_factor
from sklchaos._core.resampling import resampling_ratio
from sklchaos.datasets._files import _bids as bids
from sklchaos.datasets._files._formats import check_unpacked_size, read_source
from sklchaos.datasets._files._options import CLOCK_ERROR, MAX_BYTES, Channels, ReadOptions
from sklchaos.datasets._files._reading import Reading, first_few, naming
from sklchaos.datasets._files._signals import FileSignal, mixed, resampled


def read_recording(
    path: str | PathLike[str] | pd.DataFrame,
    *,
    channels: Channels = None,
    dt: float | None = None,
    resample_to: float | None = None,
    units: str | Sequence[str | None] | None = None,
    time_column: int | str | None = "auto",
    time_unit: str | None = None,
    time_axis: int | None = None,
    channel_column: int | str | None = "auto",
    target: str | None = None,
    key: str | Sequence[str] | None = None,
    skip_rows: int | None = None,
    skip_last: int = 0,
    header_lines: int | Sequence[int] | None = None,
    unit_line: int | None = None,
    missing: float | str | Sequence[float | str] | None = None,
    decimal: str | None = None,
    blank_lines: str | None = None,
    encoding: str | None = None,
    annotator: str = "atr",
    max_bytes: int = MAX_BYTES,
) -> Recording:
    """Read one recording from a file or a DataFrame.

    The layout, the time column and the units are found from the content. What can be read in two
    ways is refused, with the option that settles it. An empty cell is NaN.
    :doc:`/guide/file_formats` has the formats; :class:`ChaosDatasetLoader` reads many files.

    Parameters
    ----------
    path : str, path or DataFrame
        The file. A WFDB record is named by any of its files, or without a suffix.
    channels : str, int or list of them, optional
        The channels to keep, by name or by position. By default all but triggers.
    dt : float, optional
        Seconds between the file's samples. It replaces what the file states.
    resample_to : float, optional
        Resample every channel to this time between samples.
    units : str or list of str, optional
        The unit of all kept channels or of each. One that the file states is converted to it.
    time_column : "auto", str, int or None, default="auto"
        The name or position of the time column. None takes it for a signal.
    time_unit : {"ns", "us", "ms", "s", "min", "h", "d"}, optional
        The unit of the time column, or of the last field of readings such as ``08:30``.
    time_axis : {0, 1}, optional
        0 if each row of the table or array is a sample, 1 if each row is a channel.
    channel_column : "auto", str, int or None, default="auto"
        In a long table such as ``time, sensor, value``, the column that names the channels.
    target : str, optional
        The column of labels, which become ``annotations``. By default it is found by its name.
    key : str or list of str, optional
        The sheet, variable or data set in a file that holds several. ``*`` stands for any
        characters in the name of an array, and a list makes several arrays the channels.
    skip_rows : int, optional
        Lines above the first row of values, the header included.
    skip_last : int, default=0
        Lines below the last row of values.
    header_lines : int or list of int, optional
        The line with the columns' names, counted from 1. The cells of several are joined.
    unit_line : int, optional
        The line with the columns' units, counted from 1.
    missing : number, str or list of them, optional
        What stands for a missing sample. By default a number such as -9999 does if it lies far
        from all others. ``[]`` keeps every number.
    decimal : {".", ","}, optional
        The decimal mark.
    blank_lines : {"skip", "gap"}, optional
        Whether a blank line inside a single column is spacing or a missing sample.
    encoding : str, optional
        Encoding of a text file that is not in UTF-8, UTF-16 or Windows-1252.
    annotator : str, default="atr"
        Suffix of a WFDB record's annotation file.
    max_bytes : int, default=2 GiB
        A file that unpacks to more is refused.

    Returns
    -------
    Recording
        With ``signal`` of shape ``(channels, time)``, ``dt`` in seconds or None,
        ``channel_names``, ``units`` and ``annotations``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklchaos.datasets import read_recording
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "pulse.csv")
    ...     _ = path.write_text("Trial 1\\ntime (ms);pulse (mV)\\n0;0,5\\n4;\\n8;0,7\\n")
    ...     recording = read_recording(path)
    >>> recording.signal, recording.dt, recording.channel_names, recording.units
    (array([[0.5, nan, 0.7]]), 0.004, ['pulse'], ['mV'])
    """
    options = ReadOptions(**{name: value for name, value in locals().items() if name != "path"})
    source = as_source(path)
    name = source if isinstance(source, Path) else "the DataFrame"
    with naming(name):
        if isinstance(source, Path) and (source.is_dir() or source.suffix.lower() == ".zip"):
            raise ValueError("it is a folder or a zip. Use ChaosDatasetLoader(path).load().")
        readings = read_all(source, options)
        if len(readings) > 1:
            raise ValueError(
                f"it is a data set of {len(readings)} series, not one recording "
                f"({first_few((reading.part for reading in readings), 3)}). Use "
                "ChaosDatasetLoader(path).load(), or channel_column= if they are channels."
            )
        recording = in_memory(readings[0].recording, options)
        if recording.missing_channels and not recording.channel_names:
            raise ValueError(f"its channels {recording.missing_channels} are all marked bad.")
    warn_of_times(readings[0], str(name), options)
    return replace(recording, file=str(source)) if isinstance(source, Path) else recording


def as_source(path: Any) -> Any:
    """A DataFrame or a Series as it is, and anything else as a path."""
    if isinstance(path, pd.Series) or hasattr(path, "columns"):
        return path
    if not isinstance(path, str | PathLike):
        raise ValueError(f"Expected a path or a DataFrame, got {type(path).__name__}.")
    return Path(path).expanduser()


def read_all(source: Any, options: ReadOptions) -> list[Reading]:
    """The recordings in a file, at the rate and in the units that the options ask for."""
    channels, events = (bids.sidecar(source, kind, options) for kind in ("channels", "events"))
    names = events.header if events and {"onset", "duration"} <= set(events.header) else []
    column = next((name for name in (options.target, "trial_type", "value") if name in names), None)
    readings = read_source(source, replace(options, needs_columns=False) if column else options)
    first = readings[0].recording
    is_table = isinstance(source, pd.Series | pd.DataFrame)
    if is_table and not readings[0].timing and first.signal.shape[-1] == len(source):
        refuse_broken_count(source.index)  # nothing else would show the rows that were dropped
    if channels is not None:
        first = bids.without_bad_channels(first, channels, options.channels is not None)
    if events is not None and events.rows and column:
        first = bids.with_events(first, events, column)
        readings[0] = readings[0]._replace(event_column=column)
    readings[0] = readings[0]._replace(recording=first)
    return [_settle(reading, options) for reading in readings]


def in_memory(recording: Recording, options: ReadOptions) -> Recording:
    """The recording with its samples read."""
    if isinstance(recording.signal, np.ndarray):
        return recording
    check_unpacked_size(2 * prod(recording.signal.shape), options.max_bytes)
    return replace(recording, signal=np.asarray(recording.signal))


def on_disk(recording: Recording, path: Path, part: str | None, options: ReadOptions) -> Recording:
    """The recording without its samples, which are parsed again when they are used."""
    if not isinstance(signal := recording.signal, np.ndarray):
        return recording
    # The options and the time of the file are the key of a cache, so they must be hashable.
    key = path.absolute(), pickle.dumps(options), path.stat().st_mtime_ns
    fetch, has_gaps = partial(_read_again, key, part), bool(np.isnan(signal).any())
    return replace(recording, signal=FileSignal([path], signal.shape, fetch, has_gaps))


def _read_again(key: tuple[Path, bytes, int], part: str | None, start: int, stop: int) -> Any:
    return _signals_of(*key)[part][:, start:stop].copy()


@lru_cache(4)
def _signals_of(path: Path, options: bytes, modified: int) -> dict[str | None, Any]:
    """The last few files are kept, so that each is parsed once for all its epochs."""
    return {one.part: one.recording.signal for one in read_all(path, pickle.loads(options))}


def warn_of_times(reading: Reading, files: str, options: ReadOptions) -> None:
    """Say that a time column could not give the rate of an even grid."""
    if options.dt is None and reading.recording.times is not None:
        warnings.warn(
            f"The time steps in {files} are uneven, so the rows are kept as a series of events, "
            "with their times and without a rate. For events, such as strides, dt=1 keeps them so "
            "and ends this warning. For a sampled wave, resample_to= with a step in seconds "
            "interpolates it onto an even grid.",
            stacklevel=3,
        )
    elif reading.recording.dt is None and reading.bare_step not in (None, 1):
        warnings.warn(
            f"The rate of {files} is unknown: {reading.timing}. Pass time_unit=, such as 'ms'.",
            stacklevel=3,
        )


def units_of(recording: Recording) -> list[str | None]:
    """The unit of each channel, or None for one that states none."""
    return recording.units or [None] * len(recording.channel_names)


def in_units(recording: Recording, units: Any) -> Recording:
    """Convert each channel to its unit. A channel that states none is taken to be in it."""
    wanted, stated = units_of(replace(recording, units=units)), units_of(recording)
    factors = []
    for name, unit, new_unit in zip(recording.channel_names, stated, wanted, strict=True):
        factors.append(unit_factor(unit, new_unit) if unit and new_unit else 1.0)
        if factors[-1] is None:
            raise ValueError(f"its {name!r} is in {unit}, which is no multiple of {new_unit}.")
    kept = [new_unit or unit for unit, new_unit in zip(stated, wanted, strict=True)]
    return replace(recording, signal=mixed([recording.signal], factors=factors), units=kept)


def _settle(reading: Reading, options: ReadOptions) -> Reading:
    """Apply ``dt``, ``resample_to`` and ``units``, and place the annotations on the samples."""
    recording = reading.recording
    dt, events = options.dt or recording.dt, recording.annotations
    if options.is_listed and dt and recording.dt and abs(dt / recording.dt - 1) > CLOCK_ERROR:
        raise ValueError(
            f"the table of labels gives it {1 / dt:g} Hz, and {reading.timing} "
            f"{1 / recording.dt:g} Hz. Mend or rename the table's column, or pass dt=."
        )
    timing = "the table" if options.is_listed else "dt=" if options.dt else reading.timing
    reading = reading._replace(file_dt=dt, timing=timing)
    if options.units is not None:
        recording = in_units(recording, options.units)
    if events is not None:
        scale = dt / recording.dt if dt and recording.dt else 1.0
        onsets, step = events["onset"] * scale, options.resample_to or dt or 1.0
        places = np.rint(onsets / step).astype(np.intp)
        events = events.assign(onset=onsets, duration=events["duration"] * scale, sample=places)
    if options.resample_to is not None and recording.channel_names:
        if dt is None:
            raise ValueError(
                f"it states no rate to resample from ({reading.timing or 'no times'}). "
                "Pass dt= too, or time_unit= for a time column."
            )
        signal = _resampled(recording, dt, options.resample_to, options)
        recording, dt = replace(recording, signal=signal, times=None), options.resample_to
    elif options.dt not in (None, 1) and not options.is_listed:
        recording = replace(recording, times=None)  # rows with a stated rate are no events
    if dt != recording.dt or events is not None:
        recording = replace(recording, dt=dt, annotations=events)
    return reading._replace(recording=recording)


def _resampled(recording: Recording, dt: float, new_dt: float, options: ReadOptions) -> Any:
    signal, times = recording.signal, recording.times
    if times is not None and options.dt is None:
        if times[-1] - times[0] > 100 * dt * len(times):
            raise ValueError("its pauses are 100 times longer than its samples. Split it at them.")
        # Straight lines between the samples put them on an even grid.
        grid = np.arange(times[0], times[-1], dt)
        signal = np.stack([np.interp(grid, times, channel) for channel in signal])
    if (ratio := resampling_ratio(dt, new_dt)) > 1 and isinstance(signal, np.ndarray):
        check_unpacked_size(int(signal.nbytes * ratio), options.max_bytes)
    return resampled(signal, dt, new_dt)
