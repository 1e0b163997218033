"""Recordings that are stored as arrays: NumPy, MATLAB and HDF5 files."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.descriptions.units import unit_factor
from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._formats._cases import numbered_case
from sklchaos.datasets._files._formats._containers import (
    Arrays,
    hdf5_arrays,
    npy_arrays,
    npz_arrays,
)
from sklchaos.datasets._files._formats._content import format_of, unpacked
from sklchaos.datasets._files._formats._frames import frame_table
from sklchaos.datasets._files._formats._matlab import mat_arrays
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import Reading, first_few, listed
from sklchaos.datasets._files._tables import Column, Table, number_text, table_readings

ARRAY_READERS = {
    ".npy": npy_arrays,
    ".npz": npz_arrays,
    ".mat": mat_arrays,
    ".h5": hdf5_arrays,
    ".hdf5": hdf5_arrays,
}
CHANNEL_NAMES = re.compile(
    r"(?i)(ch|chan|channel|lead|electrode|sig|signal)s?_?(names?|labels?)?|names|labels|columns"
)


def read_arrays(path: Path, options: ReadOptions) -> list[Reading]:
    """Read the one signal among a file's arrays, with the times, rate and names beside it."""
    arrays = ARRAY_READERS[format_of(path)](unpacked(path, options.max_bytes), options.max_bytes)
    if options.key is None and _is_data_set(arrays, options):
        return _cases(arrays, options)
    series = {name: a for name, a in arrays.items() if _is_series(a) and "@" not in name}
    clocks = [name for name in series if _is_clock(name, series[name], options)]
    if len(clocks) == len(series):
        clocks = []
    chosen = _choose({k: a for k, a in series.items() if k not in clocks}, arrays, options)
    # What describes an array is stored with it, in its group, or further up.
    place = next(iter(chosen.values()))
    near = {
        _leaf(name): values
        for name, values in sorted(arrays.items(), key=lambda item: item[0].count("/"))
        if f"{place}/".startswith(name[: name.rfind("/") + 1])
    }
    for name, values in arrays.items():
        owner, _, attribute = name.rpartition("/@")
        if attribute in ("unit", "units") and near.get(_leaf(owner)) is arrays.get(owner):
            near[f"{_leaf(owner)}_unit"] = values
        # An array's own rate, as in fs_acc, outranks the file's.
        own = re.sub(rf"^{re.escape(_leaf(place))}_|_{re.escape(_leaf(place))}$", "", _leaf(name))
        if own != _leaf(name) and headers.is_rate_name(own):
            near = {key: v for key, v in near.items() if key != own} | {own: values}
    if len(chosen) == 1 and series[place].dtype.names:
        columns = frame_table(pd.DataFrame(series[place].ravel())).columns
        return table_readings(
            Table(columns, range(1, series[place].size + 1), _rate(near)), options
        )
    times = [near[_leaf(name)].ravel() for name in clocks if near.get(_leaf(name)) is series[name]]
    titles = [_leaf(name) for name in clocks if near.get(_leaf(name)) is series[name]]
    columns = []
    for key, name in chosen.items():
        rows = _channels(series[name], len(times[0]) if times else None, options.time_axis)
        names = _channel_names(near, len(rows), key if len(chosen) > 1 else "")
        unit = _text(arrays.get(f"{name}/@units", near.get("units", near.get("unit"))))
        columns += [
            Column(header, row, unit=unit or "") for header, row in zip(names, rows, strict=True)
        ]
    if len({len(column.values) for column in columns}) > 1:
        raise ValueError(
            f"the arrays {list(chosen.values())} differ in length. Choose one with key=."
        )
    length = len(columns[0].values)
    timed = [(title, t) for title, t in zip(titles, times, strict=True) if len(t) == length]
    if timed and options.time_column is not None:
        title, values = timed[0]
        stated = _text(arrays.get(f"{clocks[0]}/@units")) or _unit_of(near, title, "time", "t")
        columns.insert(0, Column(title, values.astype(np.float64), unit=stated or ""))
        options = replace(options, time_column=0)
    table = Table(columns, range(1, length + 1), _rate(near))
    readings = table_readings(table, replace(options, time_axis=0, target=None, groups=None))
    label_name, label = _described(near, options.target, headers.LABEL, options)
    subject_name, subject = _described(near, options.groups, headers.SUBJECT, options)
    return [
        reading._replace(
            recording=replace(reading.recording, group=subject or reading.recording.group),
            label=label or reading.label,
            label_column=label_name or reading.label_column,
            subject_column=subject_name or reading.subject_column,
        )
        for reading in readings
    ]


def _is_data_set(arrays: Arrays, options: ReadOptions) -> bool:
    """Whether the file holds scikit-learn's ``X`` and ``y``, with a recording in each row."""
    X, y = arrays.get("X"), arrays.get("y")
    if X is None or y is None or X.ndim < 2 or not 1 < y.size == len(X) or options.time_axis == 0:
        return False
    if X.ndim == 2 and len(X) > X.shape[1] and options.time_axis is None:
        raise ValueError(
            f"the rows of X, of shape {X.shape}, may be recordings or samples. Pass time_axis=1 "
            "for recordings, or key='X' for the samples of one."
        )
    return True


def _cases(arrays: Arrays, options: ReadOptions) -> list[Reading]:
    X, rate = arrays["X"], _rate(arrays)
    names = headers.SUBJECT | {"group"}
    keys = listed(options.groups) or [name for name in arrays if headers.means(name, names)]
    key = next((key for key in keys if np.size(arrays.get(key, ())) == len(X)), "")
    cases = []
    for number, (row, label) in enumerate(zip(X, arrays["y"].ravel(), strict=True)):
        case = numbered_case(_channels(row, None, None), _text(label), number, options)
        group = _text(arrays[key].ravel()[number]) if key else None
        recording = replace(case.recording, dt=rate and 1 / rate, group=group)
        timing = "the file's rate" * bool(rate)
        cases.append(case._replace(recording=recording, timing=timing, subject_column=key))
    return cases


def _leaf(name: str) -> str:
    return name.rpartition("/")[2].lstrip("@")


def _is_series(array: NDArray[Any]) -> bool:
    return array.size > 1 and (array.dtype.kind in "biufc" or array.dtype.names is not None)


def _is_clock(name: str, array: NDArray[Any], options: ReadOptions) -> bool:
    if array.dtype.kind not in "iuf" or array.size != max(array.shape):
        return False
    if options.time_column not in ("auto", None):
        return options.time_column in (name, _leaf(name))
    leaf, values = _leaf(name), array.ravel()
    is_hinted = leaf != "T" and headers.hints_at_time(leaf) and (values[1:] > values[:-1]).all()
    return headers.is_time_name(leaf) or bool(is_hinted)


def _choose(series: Arrays, arrays: Arrays, options: ReadOptions) -> dict[str, str]:
    """The name in the file of each array that is asked for."""
    keys = listed(options.key)
    if not keys and len(series) == 1:
        return {name: name for name in series}
    if not keys and all(
        isinstance(name, str) and name in series for name in listed(options.channels)
    ):
        keys = listed(options.channels)
    matches = {
        key: [name for name in series if key == name or fnmatchcase(name, str(key))]
        or [name for name in series if _leaf(name) == key]
        for key in keys
    }
    if keys and all(len(names) == 1 for names in matches.values()):
        return {key: names[0] for key, names in matches.items()}
    shown = series or {name: array for name, array in arrays.items() if "@" not in name}
    held = first_few((f"{name!r} ({a.dtype}, shape {a.shape})" for name, a in shown.items()), 30)
    if not series:
        raise ValueError(f"it has no array of samples. It holds {held or 'nothing'}.")
    raise ValueError(
        f"it holds the arrays {held}. Choose one with key=, or several as channels with key=[...]."
    )


def _channels(array: NDArray[Any], length: int | None, time_axis: int | None) -> NDArray[Any]:
    """The array as ``(channels, time)``."""
    values = array if array.ndim <= 2 else array.squeeze()
    if array.dtype.kind not in "biuf" or values.ndim > 2:
        raise ValueError(
            f"it holds {array.dtype} of shape {array.shape}, and a recording is real numbers with "
            "one or two axes. Pass an array of many recordings to an estimator as it is."
        )
    with np.errstate(invalid="ignore"):
        values = values.astype(np.float64)
    if values.ndim == 1:
        return values[None]
    if time_axis is None and values.shape[0] == values.shape[1]:
        raise ValueError("its array is square. Say which axis is time with time_axis=0 or 1.")
    if time_axis is None:
        time_axis = values.shape.index(length if length in values.shape else max(values.shape))
    return values if time_axis == 1 else values.T


def _channel_names(near: Arrays, count: int, key: str) -> list[str]:
    if key:
        return [key] if count == 1 else [f"{key} {number}" for number in range(count)]
    for name, values in near.items():
        is_named = CHANNEL_NAMES.fullmatch(name)
        if is_named and values.dtype.kind in "USO" and values.size == count:
            return [_text(item) or "" for item in values.ravel()]
    return [""] * count


def _text(value: Any) -> str | None:
    """One string or number as text; None for anything else."""
    if value is None or np.size(value) != 1:
        return None
    item = np.asarray(value).ravel().tolist()[0]
    if isinstance(item, int | float):
        return number_text(item) or None
    text = item.decode(errors="replace") if isinstance(item, bytes) else item
    return text.strip() or None if isinstance(text, str) else None


def _described(
    near: Arrays, wanted: str | None, vocabulary: frozenset[str], options: ReadOptions
) -> tuple[str, str | None]:
    """The name and the text of the single value that is wanted, or that has a name of its kind."""
    if wanted is not None and _text(near.get(wanted)) is None and options.needs_columns:
        raise ValueError(f"it has no single value named {wanted!r}. It holds {list(near)}.")
    names = [wanted] if wanted else [name for name in near if headers.means(name, vocabulary)]
    return next(((name, text) for name in names if (text := _text(near.get(name)))), ("", None))


def _rate(near: Arrays) -> float | None:
    for name, values in reversed(near.items()):
        if values.size == 1 and values.dtype.kind in "iuf" and 1e-300 < values.item() < np.inf:
            number = float(values.item())
            if headers.is_rate_name(name) or name.lower() == "rate":
                return number * (unit_factor(_unit_of(near, name) or "Hz", "Hz") or 0) or None
            if name.lower() in ("dt", "isi") and (unit := _unit_of(near, name, "time", "t")):
                seconds = headers.seconds_per_unit(f"({unit})")
                return 1 / (number * seconds) if seconds else None
            if name.lower() == "dt" and number < 1:  # a step of 4 may be in any unit
                return 1 / number
    return None


def _unit_of(near: Arrays, *names: str) -> str | None:
    """The text of a variable such as ``fs_unit`` or ``timeUnits``."""
    form = re.compile(rf"(?i)({'|'.join(map(re.escape, names))})_?units?")
    return next((_text(values) for name, values in near.items() if form.fullmatch(name)), None)
