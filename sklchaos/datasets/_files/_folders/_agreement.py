"""Bringing the files of a folder to the same channels and units, or saying how they differ."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from sklchaos._core.descriptions.recording import default_names
from sklchaos._core.descriptions.units import unit_factor
from sklchaos.datasets._files._folders._facts import Row
from sklchaos.datasets._files._options import Channels, ReadOptions
from sklchaos.datasets._files._read import in_units, units_of, warn_of_times
from sklchaos.datasets._files._reading import listed, naming
from sklchaos.datasets._files._signals import with_channels

# Sampling intervals within this share of each other are one rate, read with rounding.
SAME_RATE = 0.01


def align_channels(rows: list[Row], channels: Channels) -> tuple[list[str] | None, Any]:
    """Give the channels one order, spelling and unit. The names are None if the files' differ."""
    named = [row for row in rows if row.reading.all_channels[0] != "ch0"]
    first = min(named or rows, key=lambda row: len(row.recording.missing_channels))
    expected = [*first.recording.channel_names, *first.recording.missing_channels]
    wanted, has_one_name = _folded(expected), True
    is_by_position = not all(isinstance(channel, str) for channel in listed(channels))
    for row in rows:
        recording = row.recording
        if recording.channel_names == expected:
            continue
        folded, bad = _folded(recording.channel_names), _folded(recording.missing_channels)
        elsewhere = {name for name, found in zip(wanted, folded, strict=False) if name != found}
        # A position that means another channel here must not be mended in silence.
        if sorted(folded + bad) == sorted(set(wanted)) and (
            bad or not (is_by_position and elsewhere)
        ):
            places = [wanted.index(name) for name in folded]
            spelt = [expected[place] for place in sorted(places)]
            row.recording = with_channels(
                recording, np.argsort(places).tolist(), channel_names=spelt
            )
        elif len(expected) == 1 and row.reading.all_channels == ["ch0"]:
            row.recording = replace(recording, channel_names=expected)
        elif is_by_position and elsewhere.isdisjoint(_folded(row.reading.all_channels)):
            has_one_name = False
        else:
            raise ValueError(
                f"{first.file} has the channels {list(first.reading.all_channels)}, but {row.file} "
                f"has {list(row.reading.all_channels)}. Choose those that all files have with "
                "channels=[...], by name, or by position if only the names differ. Or make each "
                'channel a row with channels="separate". If each file is one channel of a '
                "recording, name that part of its path, as in pattern='*_{channel}'. If one "
                "is no recording, choose the others with files=."
            )
    for row in [] if has_one_name else rows:
        row.recording = replace(row.recording, channel_names=default_names(len(expected)))
    names = list(dict.fromkeys(name for row in rows for name in row.recording.channel_names))
    names = sorted(names, key=expected.index) if has_one_name else names
    if channels is None:
        _check_no_hidden_label(rows)
    return names if has_one_name else None, _align_units(rows, names)


def _folded(names: Any) -> list[str]:
    return [name.casefold() for name in names]


def _check_no_hidden_label(rows: list[Row]) -> None:
    """Refuse a channel that only ever repeats one number for its file: it gives the file away."""

    def constants(row: Row) -> dict[str, float]:
        signal = row.recording.signal
        values = signal if isinstance(signal, np.ndarray) else signal[:, : 2**16]
        is_flat = (values == values[:, :1]).all(axis=1)
        flat = np.flatnonzero(is_flat & ~is_flat.all())
        return {row.recording.channel_names[place]: values[place, 0] for place in flat}

    seen = {name: set[float]() for name in constants(rows[0])}
    for row in rows:
        own = constants(row) if seen else {}
        seen = {name: values | {own[name]} for name, values in seen.items() if name in own}
    if hidden := [name for name, values in seen.items() if len(values) > 1]:
        raise ValueError(
            f"The column {hidden[0]!r} is constant in every file, so it is a label or a setting, "
            "and no signal. Choose the signals with channels=[...]."
        )


def _align_units(rows: list[Row], names: list[str]) -> list[str | None] | None:
    """Convert each channel to the unit that the first file has for it."""
    stated = [
        dict(zip(r.recording.channel_names, units_of(r.recording), strict=True)) for r in rows
    ]
    units = {name: next(filter(None, (own.get(name) for own in stated)), None) for name in names}
    for row, own in zip(rows, stated, strict=True):
        if wrong := [name for name in row.recording.channel_names if own.get(name) != units[name]]:
            if bare := [name for name in wrong if not own.get(name)]:
                raise ValueError(
                    f"{row.file} states no unit for {bare[0]!r}, and other files have it in "
                    f"{units[bare[0]]}. Pass units= with the unit of the files that state none."
                )
            with naming(f"{row.file} beside the other files"):
                row.recording = in_units(row.recording, [units[name] for name in own])
    return list(units.values()) if any(units.values()) else None


def separate_channels(rows: list[Row]) -> tuple[list[Row], list[str | None] | None]:
    """A row for each channel. Units of one kind become the first of that kind."""
    separate = []
    kinds: list[str | None] = []
    for row in rows:
        for place, unit in enumerate(units_of(row.recording)):
            kind = unit and next((k for k in kinds if k and unit_factor(unit, k)), unit)
            kinds += [kind] * (kind not in kinds)
            single = with_channels(row.recording, [place], channel_names=None, missing_channels=())
            separate.append(replace(row, recording=in_units(single, [kind])))
    units = kinds if len(kinds) == 1 and kinds[0] else None
    for row in [] if units else separate:
        row.recording = replace(row.recording, units=None)
    return separate, units


def settle_sampling(rows: list[Row], options: ReadOptions) -> tuple[Any, Any]:
    """One ``dt`` for all rows or one for each, and whether it is a rate."""
    has_rate = np.array([row.recording.dt is not None for row in rows])
    is_bare = [row.recording.dt is None and row.reading.bare_step not in (None, 1) for row in rows]
    steps = np.array([row.recording.dt or row.reading.bare_step or 1.0 for row in rows])
    is_one_rate = np.ptp(steps) <= SAME_RATE * steps.min() and has_rate.all() == has_rate.any()
    uneven = [row for row in rows if row.recording.times is not None and options.dt is None]
    fast, slow = rows[steps.argmin()], rows[len(rows) - 1 - steps[::-1].argmax()]
    if any(is_bare) and not is_one_rate and not uneven:
        raise ValueError(
            f"The times in {fast.file} advance by {steps.min():g} and those in {slow.file} by "
            f"{steps.max():g}, and not all have a unit. Pass time_unit=, such as 'ms', and "
            "resample_to= to bring them to one rate."
        )
    if odd := uneven or [row for row, bare in zip(rows, is_bare, strict=True) if bare]:
        files = f"{len({row.file for row in odd})} file(s), first {odd[0].file},"
        warn_of_times(odd[0].reading, files, options)
    elif not is_one_rate:
        warnings.warn(
            f"The files differ in sampling: {fast.file} has dt={fast.recording.dt} and {slow.file} "
            f"has dt={slow.recording.dt}. Use data.recordings, which an estimator brings to one "
            "rate. data.X needs resample_to=.",
            stacklevel=4,
        )
    if any(is_bare) and not has_rate.any():
        return None, False
    if not is_one_rate and not uneven:
        return steps, has_rate
    # The usual step between events is a subject's pace, and no rate to resample by.
    dt = float(np.median(steps)) if is_one_rate else None
    for row in rows:
        if row.recording.dt not in (None, dt):
            row.recording = replace(row.recording, dt=dt)
    return (dt, bool(has_rate[0])) if is_one_rate else (steps, False)
