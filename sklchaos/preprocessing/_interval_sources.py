"""Beat intervals from whatever holds them: a list, timed events, cycles, beats or a wave."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.marks import with_gaps
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import as_recording, is_from_mne, mne_recordings
from sklchaos._core.descriptions.time_index import with_time_index
from sklchaos._core.descriptions.units import split_unit, unit_factor
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.series import Floats, one_recording
from sklchaos._core.windows import Spans
from sklchaos.measures._cycles import (
    BETWEEN_UNITS,
    LOCAL_INTERVALS,
    MAX_INTERVALS,
    MIN_PULSE_RATE,
    Cycles,
    ectopic_among,
    find_beats,
    names_wave,
)
from sklchaos.preprocessing._cut_beats import Beats

# Rows whose step is within this share of their usual value are a beat apart.
ONE_BEAT = 0.1
# A list whose rows are nearly all this many intervals apart has its times in another unit.
MAX_STEP = 20
# Intervals that vary by more than this share cannot come at even times.
RIGID = 0.02
# A coarse clock may hide where this share of the beats is missing.
MAX_HIDDEN = 0.02
# A name that counts the intervals in samples, or gives a rate in their place.
OTHER_UNITS = r"(?i)sampl(es|e\b)|ticks|bpm"
_RESAMPLED = (
    "Its rows come every {step:g} s, so they are not one for each beat. Variability needs the "
    "original intervals, and none that were resampled. If it is an ECG or a pulse wave, dt is the "
    "seconds between samples: 1 / 250 at 250 Hz. If each row is a beat, take away the rate: "
    "dataclasses.replace(recording, dt=None, times=None)."
)


class _Converted(Recording):
    """Intervals that are in the form which ``IntervalsMixin`` gives."""


class IntervalsMixin(RecordingsMixin):
    """Takes beat intervals from any source.

    In the batch that it gives, NaN is an interval that is missing or cannot be trusted, and one
    beside a beat that is known to be ectopic is negative. Zeros at the end only make windows
    equally long.
    """

    # Whether beats that a list of timed events leaves out become NaN.
    _shows_holes = False
    # What a wave with too few beats is lengthened to, so that it is not refused as short.
    _fewest_intervals = 1

    def _check(self, X: Any, reset: bool = True, allow_nan: bool = True) -> Batch:
        if isinstance(X, Batch) and (sources := X.context.sources):
            if all(isinstance(source, _Converted) for source in sources):
                return super()._check(X, reset, allow_nan=True)
            X = X.as_recordings()
        X = mne_recordings(X) if is_from_mne(X) else X
        X = [X] if isinstance(X, Recording | Cycles | Beats) else X
        are_found: Sequence[bool] = ()
        if isinstance(X, list | tuple) and len(X):
            given = [_described(item) for item in X]
            are_found = [_holds_cycles(item) for item in given]
            unit = self._unit_for(given, are_found, reset)
            X = [
                self._intervals_of(*row, unit)
                for row in zip(range(len(X)), given, are_found, strict=True)
            ]
        recordings = super()._check(X, reset, allow_nan=True)
        if recordings.n_channels != 1:
            raise ValueError(
                f"Beat intervals are one channel, and X has {recordings.n_channels}. Pick theirs, "
                'as read_recording(path, channels="rr") does.'
            )
        if (longest := recordings.shapes[:, 2].max()) > MAX_INTERVALS:
            raise ValueError(
                f"{type(self).__name__} takes at most {MAX_INTERVALS:,} intervals at a time, got "
                f"{longest:,}. Put a Segmenter before it."
            )
        for index, windows in enumerate(recordings):
            if not (are_found and are_found[index]):
                self._check_given(np.asarray(windows, np.float64), index, recordings)
        return recordings

    def _unit_for(self, given: list[Any], are_found: Sequence[bool], reset: bool) -> str | None:
        """The unit to state for intervals that are found. None leaves them in seconds, unstated."""
        if not reset and (fitted := getattr(getattr(self, "description_", None), "units", None)):
            return fitted[0]
        if getattr(self, "unit", "auto") in ("s", "ms"):
            return self.unit  # type: ignore[attr-defined]
        listed = (item for item, is_found in zip(given, are_found, strict=True) if not is_found)
        return "s" if any(getattr(item, "units", None) for item in listed) else None

    def _intervals_of(self, index: int, item: Any, is_found: bool, unit: str | None) -> Any:
        try:
            if is_found:
                return _found_intervals(
                    item, unit, self._fewest_intervals, getattr(self, "clean", True)
                )
            if not isinstance(item, Recording) or item.signal.shape[-2] > 1:
                return item
            is_bare = not (item.dt or item.units or unit) and item.times is None
            if is_bare and names_wave(name := item.channel_names[0]):
                raise ValueError(
                    f"Its channel {name!r} is named as a wave, and has no rate. Give it dt, such "
                    'as 1 / 250 for 250 Hz. If it holds intervals, give it units="ms" or "s".'
                )
            if is_bare and re.search(OTHER_UNITS, name := item.channel_names[0]):
                raise ValueError(
                    f"Its channel {name!r} is named as holding no times. Multiply samples by dt, "
                    'or divide 60 by a rate, and give the result units="s".'
                )
            return _listed_intervals(item, self._shows_holes)
        except ValueError as error:
            raise ValueError(f"Recording {index}: {error}") from None

    def _check_given(self, values: Floats, index: int, recordings: Batch) -> None:
        if np.any(values < 0):
            raise ValueError(
                f"Negative values in data: recording {index} is no series of beat intervals. Pass "
                "an ECG or a pulse wave as Recording(signal, dt)."
            )
        series = values.reshape(-1, values.shape[-1])[0]
        # No heart slows to a quarter of its rate without once speeding up.
        is_rising = len(series) > LOCAL_INTERVALS and np.all(np.diff(series) > 0)
        if is_rising and series[-1] > 4 * series[0]:
            raise ValueError(
                f"Recording {index} only rises, as the times of beats do. Pass the intervals "
                "between them: np.diff(times)."
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.positive_only = True
        return tags


def _described(item: Any) -> Any:
    """A table with a time index as a Recording: a wave if it is fast, and else events."""
    if isinstance(item, Beats | Cycles):
        return item.cycles if isinstance(item, Beats) else item
    if isinstance(item, list) and item and isinstance(item[0], Recording):
        raise ValueError(
            "A recording in X is itself a list of Recordings. If they are beats, pick them with a "
            'mask, which keeps their times: beats[labels == "N"].'
        )
    if (timed := with_time_index(item)) is None:
        return as_recording(item)
    table = pd.DataFrame(timed).sort_index(kind="stable")
    times = np.asarray((table.index - table.index[0]).total_seconds())
    if np.median(np.diff(times)) <= 1 / MIN_PULSE_RATE:
        return one_recording(item)
    units = [split_unit(str(name))[1] for name in table.columns]
    return Recording(table.to_numpy(np.float64, na_value=np.nan).T, units=units, times=times)


def _holds_cycles(item: Any) -> bool:
    if not isinstance(item, Recording):
        return isinstance(item, Cycles)
    return item.times is None and (item.dt or 1) <= 1 / MIN_PULSE_RATE and not _in_seconds(item)


def _in_seconds(recording: Recording) -> float | None:
    """What turns its values into seconds, if it states a unit of time."""
    unit = recording.units and recording.units[0]
    return unit_factor(unit, "s") if unit else None


def _found_intervals(
    item: Cycles | Recording, unit: str | None, fewest: int, clean: bool
) -> Recording:
    gain = (unit and unit_factor("s", unit)) or 1.0
    if isinstance(item, Recording) and item.spans is not None:
        windows = (replace(item, signal=x, spans=None, annotations=None) for x in item.signal)
        rows = [gain * _signed(_heartbeats(window), clean) for window in windows]
        return _with_intervals(item, _padded(rows, fewest), units=unit)
    cycles = item if isinstance(item, Cycles) else _heartbeats(item)
    if cycles.dt is None:
        raise ValueError("These cycles are timed in samples. Give find_cycles the dt.")
    intervals, ends = gain * _signed(cycles, clean), cycles.times[1:]
    (signal,) = _padded([intervals], fewest)
    times = np.r_[ends, np.full(signal.shape[1] - len(ends), ends.max(initial=0))]
    return _with_intervals(cycles.to_recording(), signal, units=unit, times=times)


def _heartbeats(wave: Recording) -> Cycles:
    cycles = find_beats(wave)
    if not len(cycles):
        warnings.warn(
            "No heartbeats or pulses stand out in some recordings or windows of "
            f"{wave.signal.shape[-1] * (wave.dt or 1):.3g} s. A Segmenter's window is in samples. "
            "Look at find_cycles(x).plot(), and check dt and the channel.",
            stacklevel=1,
        )
    return cycles


def _signed(cycles: Cycles, clean: bool) -> Floats:
    """Without cleaning, only the beats that the user has taken out are not normal."""
    is_ectopic, intervals = np.isin(cycles.times, cycles._excluded), cycles.intervals
    is_odd = cycles.usable & ~cycles.typical & clean
    is_ectopic |= ectopic_among(cycles.times, intervals, is_odd)
    plain = np.where(is_odd[:-1] | is_odd[1:], np.nan, intervals)
    return np.where(is_ectopic[:-1] | is_ectopic[1:], -intervals, plain)


def _padded(rows: list[Floats], fewest: int = 1) -> Floats:
    length = max(fewest, *map(len, rows))
    return np.array([np.pad(row, (0, length - len(row))) for row in rows])[:, None]


def _with_intervals(source: Recording, signal: Any, **changes: Any) -> Recording:
    plain: dict[str, Any] = {
        "dt": None,
        "channel_names": None,
        "annotations": None,
        "bad_channels": (),
        "missing_channels": (),
    }
    converted = replace(source, signal=signal, **plain | changes)
    return _Converted(**{field.name: getattr(converted, field.name) for field in fields(converted)})


def _listed_intervals(recording: Recording, shows_holes: bool) -> Recording:
    """Intervals that are given, as a series of events. What is no such series is refused."""
    if recording.times is None and recording.dt is None and recording.is_marked:
        unmarked = _listed_intervals(replace(recording, annotations=None, bad_channels=()), False)
        recording = replace(recording, times=unmarked.times)  # bad spans are given in seconds
    values = np.asarray(with_gaps(recording).signal, np.float64)
    usual = np.median(values[values > 0]) if (values > 0).any() else np.nan
    gain = _in_seconds(recording) or (1.0 if usual < BETWEEN_UNITS else 1e-3)
    times, spans = recording.times, recording.spans
    if times is None:
        if recording.dt and abs(recording.dt / (gain * usual) - 1) > ONE_BEAT:
            raise ValueError(_RESAMPLED.format(step=recording.dt))
        seconds = np.nan_to_num(gain * np.where(values > 0, values, usual), posinf=0)
        times, spans = _own_times(seconds, spans)
    elif np.sum(values > 0) > LOCAL_INTERVALS and len(times) > 1:
        _check_times(np.diff(times), gain * values[values > 0])
    if not shows_holes:
        return replace(recording, dt=None, times=times, spans=spans)
    is_placed = recording.spans is None or np.isfinite(recording.spans.starts).all()
    if recording.times is None or not is_placed:
        return _with_intervals(recording, values, times=times, spans=spans)
    if recording.spans is None:
        places = _places(gain * values[0], times)
        spread = np.interp(np.arange(places[-1] + 1), places, times)
        return _with_intervals(recording, _spread(values[0], places), times=spread)
    rows = [
        _spread(window, _places(gain * window, times[start : start + len(window)]))
        for (window,), start in zip(values, recording.spans.starts, strict=True)
    ]
    return _with_intervals(recording, _padded(rows))


def _check_times(steps: Floats, seconds: Floats) -> None:
    usual = np.median(seconds)
    spread = np.ptp(seconds) / usual
    if spread > RIGID and np.ptp(steps) < steps.mean() * spread / 10:
        raise ValueError(_RESAMPLED.format(step=steps.mean()))
    if steps.mean() < usual / 1.5 or np.quantile(steps, 0.1) > MAX_STEP * usual:
        raise ValueError(
            f"Its times advance by about {np.median(steps):.3g} a row, and its intervals last "
            f"{usual:.3g} s. Give the times in seconds, with one row for each beat."
        )


def _own_times(seconds: Floats, spans: Spans | None) -> tuple[Floats, Spans | None]:
    """When each interval ends. Windows after intervals that none holds lose their place in time."""
    if spans is None:
        return np.cumsum(seconds[0]), None
    starts, length = np.asarray(spans.starts), seconds.shape[2]
    is_placed = np.logical_and.accumulate(starts <= np.r_[0, starts[:-1] + length])
    if not is_placed.any():
        return np.zeros(1), Spans.unknown(len(starts))
    placed = starts[is_placed].astype(np.intp)
    joined = np.empty(placed.max() + length)
    joined[placed[:, None] + np.arange(length)] = seconds[is_placed, 0]
    starts = np.where(is_placed, starts, np.nan)
    return np.cumsum(joined), spans if is_placed.all() else Spans(starts, starts + length, None)


def _places(seconds: Floats, times: Floats) -> Any:
    """The number that each beat would have if the list left none out."""
    if not (seconds > 0).any() or len(seconds) < 2:
        return np.arange(len(seconds))
    # A time may be that of its interval's end, or of its start.
    excess = min(
        (np.nan_to_num(np.diff(times) - lasted) for lasted in (seconds[1:], seconds[:-1])),
        key=lambda excess: np.quantile(np.abs(excess), 0.25),
    )
    usual = np.median(seconds[seconds > 0])
    # No beat comes before its interval is over, so what seems to shows how coarse the clock is.
    is_hole = excess > max(usual / 2, -1.5 * np.quantile(excess, 0.05))
    if (
        excess[~is_hole].sum() > usual * (2 + MAX_HIDDEN * len(seconds))
        and excess.min() < -usual / 4
    ):
        raise ValueError(
            "It leaves out beats, and its times are too coarse to show where. Variability needs "
            "times to a tenth of a second or better."
        )
    missing = np.minimum(
        np.rint(excess / usual) * is_hole, MAX_INTERVALS / 2 / max(1, is_hole.sum())
    )
    return np.r_[0, np.cumsum(1 + missing.astype(np.intp))]


def _spread(values: Floats, places: Any) -> Floats:
    series = np.full(places[-1] + 1, np.nan)
    series[places] = values
    return series
