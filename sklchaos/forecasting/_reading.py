"""The forecaster's way in and out: runs, their inputs, their gaps and their dates."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklchaos._core.checks import check_length
from sklchaos._core.descriptions.description import FAITHFUL_FILTER, Description, same_rate
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import (
    as_recording,
    is_described,
    is_from_mne,
    mne_recordings,
)
from sklchaos._core.descriptions.time_index import (
    DAY,
    as_numbers,
    on_grid,
    times_after,
    with_time_index,
)
from sklchaos._core.inputs import check_batch, check_one
from sklchaos._core.resampling import resample, resampling_ratio
from sklchaos._core.series import Floats
from sklchaos.forecasting._gaps import LONGEST_GAP, fill_channels
from sklchaos.forecasting._linear import MIN_LENGTH, fit_linear
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._scale import Scale, scale_of

MAX_LENGTH = 100_000
# A series with a larger share of its moments missing would be mostly our own estimates.
MOST_MISSING = 0.5
# Times that are floats are equal if so many of their decimals are.
DECIMALS = 6


class Dates(NamedTuple):
    """The even time index of a dated series, and the name or the columns of its table."""

    times: Any
    name: Any = None
    columns: Any = None  # None for a Series

    def after(self, count: int) -> Any:
        if self.times.dtype.kind not in "iuf":
            return times_after(self.times, count)
        # The last step alone may be rounded, as those of decimal years are.
        step = (self.times[-1] - self.times[0]) / (len(self.times) - 1)
        leads = step * np.arange(1, count + 1)
        leads = leads if self.times.dtype.kind == "f" else leads.round().astype(np.int64)
        return pd.Index(self.times[-1] + leads, name=self.times.name)

    def like(self, fitted: "Dates | None", names: Any) -> "Dates":
        """The dates of a history, with the labels of the fitted channels."""
        if fitted is None:
            return (
                self
                if self.columns is None or not names
                else self._replace(columns=pd.Index(names))
            )
        return fitted._replace(times=self.times)

    def label(self, values: Floats) -> Any:
        """The ``(channels, time)`` values that follow the series, in a table like its own."""
        index = self.after(values.shape[1])
        if self.columns is None:
            return pd.Series(values[0], index, name=self.name)
        return pd.DataFrame(values.T, index, self.columns)


class Stretch(NamedTuple):
    """A standardised run up to its last known sample, and what lies before a forecast."""

    run: Runs
    overdue: Floats  # the inputs of the missing samples at its end, as (inputs, samples)
    dates: Dates | None


def dates_of(x: Any) -> Dates | None:
    if (table := _timed(x)) is None or len(table) < 2:
        return None
    if isinstance(table, pd.Series):
        return Dates(table.index, table.name)
    return Dates(table.index, columns=table.columns)


def _timed(x: Any) -> Any:
    """``x`` on its grid of dates, or of numbers such as years. None if it only counts rows."""
    if (timed := with_time_index(x)) is not None:
        return on_grid(timed).values
    if not isinstance(x, pd.Series | pd.DataFrame) or (numbers := as_numbers(x.index)) is None:
        return None
    if not (numbers.is_monotonic_increasing and numbers.is_unique):
        return None
    # A slice of a frame keeps its row numbers, and its forecast must keep the shape of the whole's.
    is_slice = x.ndim == 2 and isinstance(x.index, pd.RangeIndex) and x.index.name is None
    return None if numbers[0] == 0 or is_slice else x.set_axis(numbers)


def check_same_rows(series: Any, inputs: Any) -> None:
    """Tables that are not both dated meet row by row, so their indexes must not say otherwise."""
    if all(isinstance(x, pd.Series | pd.DataFrame) for x in (series, inputs)):
        is_dated = any(with_time_index(x) is not None for x in (series, inputs))
        is_dated |= all(_timed(x) is not None for x in (series, inputs))
        if not is_dated and not inputs.index[: len(series)].equals(series.index):
            raise ValueError(
                "The series and its inputs have different indexes, so they could be paired by "
                "index or row by row. Select the same rows of both, or pass .to_numpy()."
            )


def split_runs(X: Any, inputs: Any) -> tuple[list[Any], list[Any]]:
    """The runs in ``X``, and the inputs of each. A list of equal rows of numbers is one run."""
    X = mne_recordings(X) if is_from_mne(X) else list(X) if getattr(X, "ndim", 0) == 3 else X
    if not isinstance(X, list | tuple) or not len(X) or np.isscalar(X[0]):
        return [X], [inputs]
    if not any(is_described(x) or np.ndim(x) > 1 for x in X) and len({len(x) for x in X}) == 1:
        indexes = [x.index for x in X if isinstance(x, pd.Series)]
        if not indexes:
            return [X], [inputs]
        if len(X) > 1 and all(index.equals(indexes[0]) for index in indexes):
            raise ValueError(
                "These Series have one index, so they could be channels or runs. Pass "
                "pandas.concat(X, axis=1) for channels, or [x.to_frame('x') for x in X] for runs."
            )
    if inputs is None or (len(X) == 1 and not isinstance(inputs, list)):
        return list(X), [inputs] * len(X)
    if not isinstance(inputs, list | tuple) or len(inputs) != len(X):
        raise ValueError(f"For {len(X)} runs, inputs must be a list with those of each run.")
    return list(X), list(inputs)


def read_runs(runs: list[Any]) -> tuple[list[Floats], Description]:
    """Each run as ``(channels, time)``, with NaN in its gaps."""
    if len(runs) == 1:
        series, description = check_one(runs[0], allow_nan=True)
        return [series], description
    for run in runs:
        if isinstance(run, np.ndarray):
            check_one(run, allow_nan=True)
    batch = check_batch(runs, allow_nan=True)
    if batch.windowed:
        raise ValueError("These recordings are cut into windows. Pass them whole.")
    return [np.array(windows[0], np.float64) for windows in batch], batch.description


def read_history(history: Any, fitted: Description, channels: int) -> tuple[Floats, Dates | None]:
    """A history in the fitted channels, units and rate, and its dates at that rate."""
    own = check_one(history, allow_nan=True)[1].dt
    series, _ = check_one(history, fitted, allow_nan=True)
    if len(series) != channels:
        raise ValueError(
            f"history has {len(series)} channel(s), but the forecaster was fitted on "
            f"{channels}. Pass the same channels as in fit."
        )
    dates = dates_of(history)
    if fitted.dt is None or own is None or same_rate(fitted.dt, own):
        return series, dates
    series, _ = check_one(history, replace(fitted, dt=own))
    if dates is not None:
        if any(dt > DAY and dt % DAY for dt in (own, fitted.dt)):
            raise ValueError(
                "history has another step than the fitted series, and months or working days "
                "differ in length. Bring it to the fitted step with .resample()."
            )
        step, last = pd.Timedelta(seconds=fitted.dt), dates.times[-1]
        dates = dates._replace(times=pd.Index([last - step, last]))
    return _resampled_to_the_end(series, own, fitted.dt), dates


def read_inputs(
    inputs: Any, times: Any, length: int, dt: float | None, fitted: Description | None, what: str
) -> tuple[Floats, Description]:
    """``(inputs, length)`` values. Dated ones are picked at ``times``, if there are any."""
    inputs = as_recording(inputs)
    if (timed := _timed(inputs)) is not None:
        inputs = (timed if times is None else _at_times(timed, times, what)).reset_index(drop=True)
    if isinstance(inputs, Recording):
        if dt and inputs.dt and not same_rate(dt, inputs.dt):
            raise ValueError(
                f"The inputs are sampled every {inputs.dt:g} seconds, and the series every {dt:g}. "
                "Bring them to one rate with Resampler."
            )
        inputs = replace(
            inputs, signal=check_one(inputs, allow_nan=True)[0], dt=None, annotations=None
        )
    if fitted is not None and not (is_described(inputs) or hasattr(inputs, "columns")):
        # A short horizon may have fewer samples than there are inputs.
        values, description = np.array(inputs, np.float64, ndmin=2), fitted
        values = values.T if values.shape == (length, 1) else values
    else:
        values, description = check_one(inputs, fitted, allow_nan=True)
    if values.ndim != 2 or values.shape[1] != length:
        raise ValueError(
            f"inputs must hold {length:,} samples, {what}, got the shape {values.shape}. An array "
            "is (inputs, time), and a DataFrame (time, inputs). Dated tables meet by their times."
        )
    if np.isinf(values).any():
        raise ValueError("inputs holds infinity. Set such samples to NaN.")
    return values, description


def _at_times(table: Any, times: Any, what: str) -> Any:
    if table.index.dtype.kind == times.dtype.kind == "f":  # such as years with decimals
        table, times = table.set_axis(np.round(table.index, DECIMALS)), np.round(times, DECIMALS)
    places = table.index.get_indexer(times)
    if (places < 0).any():
        raise ValueError(
            f"inputs must have a row at each time, {what}, but lacks {times[places < 0][0]}. "
            "Give it the same kind of index and time zone as the series, and extend it with "
            ".reindex(): a NaN stands for a value that is not known."
        )
    if (np.diff(places) != 1).any():
        raise ValueError(
            "inputs has rows between the times of the series. Bring it to their rate with "
            ".resample(), as a mean or a sum."
        )
    return table.iloc[places]


def check_gaps(series: Floats, subject: str, least: int) -> None:
    if np.isinf(series).any():
        raise ValueError(f"{subject} holds infinity. Set such samples to NaN, for a gap.")
    known = np.isnan(series).sum(axis=0) == 0
    span = np.ptp(np.flatnonzero(known)) + 1 if known.any() else len(known)
    if known.sum() < (1 - MOST_MISSING) * span:
        raise ValueError(
            f"{subject} is NaN, or absent from its time index, at more than half of its moments. "
            "Leave out empty channels, resample it to a coarser step, or pass its stretches "
            "without gaps to fit as a list of runs."
        )
    check_length(int(known.sum()), least, "a forecast", subject)


def as_stretch(
    series: Floats,
    inputs: Floats,
    scales: tuple[Scale, Scale],
    dates: Dates | None,
    limit: int = MAX_LENGTH,
) -> Stretch:
    """Standardise a run, cut the gaps off its ends, and fill the others."""
    seen = np.flatnonzero(~np.isnan(series).all(axis=0))
    stop = seen[-1] + 1
    start = max(seen[0], stop - limit)
    values, driving = scales[0].apply(series[:, start:stop]), scales[1].apply(inputs[:, start:])
    known = np.isnan(np.vstack([values, driving[:, : stop - start]])).sum(axis=0) == 0
    values, driving = (_filled(part) for part in (values, driving))
    run = Runs(values, driving[:, : stop - start], known, np.arange(stop - start))
    return Stretch(run, driving[:, stop - start :], dates)


def _filled(values: Floats) -> Floats:
    return fill_channels(values, LONGEST_GAP) if np.isnan(values).any() else values


def _resampled_to_the_end(series: Floats, dt: float, new_dt: float) -> Floats:
    """Resample so that the last sample keeps its time and its value.

    A filter needs samples from both sides, so a linear forecast supplies those after the end.
    """
    check_length(series.shape[1], MIN_LENGTH, "resampling", "history")
    series = series[:, -MAX_LENGTH:]
    scale = scale_of(series)
    ratio = resampling_ratio(dt, new_dt)
    # After this many periods of the two grids, the filter no longer reaches the series.
    periods = FAITHFUL_FILTER // ratio.numerator + 1
    extended = [
        np.append(
            channel, fit_linear(channel)[0].forecast(channel[None], periods * ratio.denominator)
        )
        for channel in scale.apply(series)
    ]
    backwards = resample(np.array(extended)[:, ::-1], dt, new_dt, FAITHFUL_FILTER)
    return scale.undo(backwards[:, periods * ratio.numerator :][:, ::-1])
