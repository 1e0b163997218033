"""The time index of a pandas object: sorted, on an even grid, with NaN in its holes."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.descriptions.grid import fit_grid

DAY = 86_400.0
# These differ in length, and count as their mean.
MONTH, WORKING_DAY = 365.25 * DAY / 12, 7 * DAY / 5
# No month has fewer days, and a monthly stamp stays this many days from its usual place.
SHORTEST_MONTH, MONTH_SLACK = 28, 3
# A grid with more holes than this for each row is no grid that the times were taken on.
MAX_HOLES_PER_ROW = 3

CLOCK_NAME = re.compile(
    r"(?i)(.*[\W_])?(time(stamps?)?|seconds|elapsed)([\W_].*)?|(t|sample|index|unnamed)([\W_].*)?"
)

Slots = NDArray[np.intp]


class OnGrid(NamedTuple):
    values: Any  # a Series or a DataFrame
    dt: float | None


def with_time_index(x: Any) -> Any:
    """``x`` as a Series or a ``(time, channels)`` frame with a time index. None if it has no times.

    The times may be the index, one of its levels, a column or the names of the columns. A list of
    such series is one recording, whose channels meet by their times.
    """
    if isinstance(x, list | tuple):
        timed = [with_time_index(part) for part in x] if x and hasattr(x[0], "iloc") else [None]
        if any(part is None or part.ndim > 1 for part in timed):
            return None
        return pd.concat(
            [on_grid(part).values for part in timed], axis=1, ignore_index=True, sort=True
        )
    if hasattr(x, "schema") and hasattr(x, "columns"):  # polars has no index
        if not any(getattr(kind, "is_temporal", bool)() for kind in getattr(x, "dtypes", ())):
            return None
        x = pd.DataFrame({name: x[name].to_numpy() for name in x.columns})
    if not isinstance(x, pd.Series | pd.DataFrame):
        return None
    if (times := as_times(x.index)) is not None:
        return x if times is x.index else x.set_axis(times)
    if x.ndim == 1 or x.shape[1] == 1:
        return None
    if (times := as_times(x.columns)) is not None:
        return x.T.set_axis(times)
    clocks = {
        name: as_times(pd.Index(x[name])) for name, kind in x.dtypes.items() if kind.kind in "mMO"
    }
    found = [name for name, times in clocks.items() if times is not None]
    return x.drop(columns=found).set_axis(clocks[found[0]]) if len(found) == 1 else None


def as_times(index: pd.Index) -> Any:
    """The index as one of pandas' three kinds of time index, or None if it holds no times."""
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex | pd.PeriodIndex):
        return index
    if isinstance(index, pd.MultiIndex):
        return _time_level(index)
    if index.dtype.kind not in "mMOU" or len(index) == 0:
        return None
    if index.dtype.kind == "m":
        return pd.to_timedelta(index.astype(object))
    first = str(index[0])
    if re.match(r"\d\d?:\d\d:\d\d", first):
        return pd.to_timedelta(index.astype(str))
    if re.match(r"\d{4}-\d\d(-\d\d\b|$)", first):
        # Offsets from UTC change with daylight saving.
        has_offset = index.dtype.kind != "M" and bool(re.search(r":.*(Z|[+-][\d:]+)$", first))
        return pd.to_datetime(index.astype(object), format="ISO8601", utc=has_offset)
    if re.match(r"\d{1,4}([./-])\w{1,3}\1\d{1,4}\b|\d\d?:\d\d$", first):
        raise ValueError(
            f"The index holds times as text, such as {first!r}, which can be read in several ways. "
            "Convert it with pd.to_datetime(index, format=...)."
        )
    return None


def _time_level(index: pd.MultiIndex) -> Any:
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    times = as_times(levels[-1])
    if times is not None and any(level.nunique() > 1 for level in levels[:-1]):
        raise ValueError(
            "The index holds several recordings, each with its own times. Pass a list with one "
            "frame for each: [frame for _, frame in x.groupby(level=0)]."
        )
    return times


def on_grid(x: Any) -> OnGrid:
    """Sort an object that has a time index, and add a row of NaN for each time that it lacks."""
    if x.index.hasnans:
        raise ValueError("The time index has missing values. Drop those rows, or date them.")
    x = x if x.index.is_monotonic_increasing else x.sort_index(kind="stable")
    if not x.index.is_unique:
        raise ValueError(
            f"The time index has {x.index[x.index.duplicated()][0]} more than once. Keep one row "
            "for each time, as x.groupby(level=0).mean() does, and one recording in each table. "
            "If a clock was set back, give the index its time zone."
        )
    if len(x) < 2:
        return OnGrid(x, None)
    if dt := _even_step(x.index):
        return OnGrid(x, dt)
    slots, dt, holes = _grid_of(x.index)
    if slots[-1] + 1 == len(x):
        return OnGrid(x, dt)
    absent = np.setdiff1d(np.arange(slots[-1]), slots)
    return OnGrid(x.reindex(x.index.append(holes(absent)).sort_values().rename(x.index.name)), dt)


def _even_step(index: Any) -> float | None:
    """The step of an even clock that no calendar affects, which is the usual case and quick."""
    if isinstance(index, pd.PeriodIndex) or np.ptp(np.diff(index.asi8)):
        return None
    step = (index[-1] - index[0]) / pd.Timedelta(seconds=1) / (len(index) - 1)
    return float(f"{step:.12g}") if step < DAY / 2 else None


def as_numbers(index: pd.Index) -> Any:
    """The index as numbers, which may have been text, or None if it holds other labels."""
    if index.nlevels > 1 or not len(index) or pd.isna(pd.to_numeric(index[:1], errors="coerce"))[0]:
        return None
    numbers = pd.to_numeric(index, errors="coerce")
    return None if numbers.hasnans or numbers.dtype.kind not in "iuf" else numbers


def refuse_broken_count(index: pd.Index) -> None:
    """Refuse an index of numbers that does not rise evenly: its rows may not follow each other.

    Sorting or joining tables leaves their row numbers out of order, but loses none of them.
    """
    if (isinstance(index, pd.RangeIndex) and index.step > 0) or len(index) < 3:
        return
    if (numbers := as_numbers(index)) is None or numbers.min() == numbers.max():
        return
    are_rows = index.dtype.kind in "iu" and index.name is None
    if numbers.is_monotonic_increasing:
        steps = np.diff(times := numbers.to_numpy(np.float64))
        slots = fit_grid(times).slots
        # A clock may round its readings, but a count that often skips one has lost rows.
        is_count = are_rows or (numbers.dtype.kind in "iu" and steps.min() == 1)
        if slots is not None and slots[-1] + 1 == len(index) and not (is_count and np.ptp(steps)):
            return
    elif are_rows and index.nunique() == index.max() + 1:
        return
    raise ValueError(
        "The index does not rise evenly: it skips some or is out of order. If it counts time or "
        "samples, pass x.reindex(all_steps), in rising order, so that the holes are gaps. To take "
        "the rows as they stand, as for beat intervals, pass x.reset_index(drop=True)."
    )


def refuse_clock_column(x: Any) -> None:
    """Refuse a frame in which a column of rising numbers is named like a clock or a counter."""
    if not isinstance(x, pd.DataFrame) or x.shape[1] < 2:
        return
    for column, name in enumerate(x.columns):
        if not CLOCK_NAME.fullmatch(str(name)) or x.dtypes.iloc[column].kind not in "fiu":
            continue
        times = x.iloc[:, column].dropna()
        if times.is_monotonic_increasing and times.nunique() > 2:
            raise ValueError(
                f"The column {name!r} is a clock, and would be measured as a channel. Pass "
                "read_recording(frame), which takes the rate from it, or drop it. If it is meant "
                "as a channel, rename it."
            )


def times_after(index: Any, count: int) -> Any:
    """The next ``count`` times of an index of two or more, which ``on_grid`` has completed."""
    if isinstance(index, pd.DatetimeIndex) and index.freq is not None:
        return pd.date_range(index[-1], periods=count + 1, freq=index.freq, name=index.name)[1:]
    slots, _, times_of = _grid_of(index)
    return times_of(slots[-1] + 1 + np.arange(count)).rename(index.name)


def _grid_of(index: Any) -> tuple[Slots, float | None, Any]:
    """Each time's place on the grid, the step, and a function that gives other places' times."""
    if isinstance(index, pd.PeriodIndex):
        places, step, holes = _grid_of(index.to_timestamp())
        return places, step, lambda absent: holes(absent).to_period(index.freq)
    if isinstance(index, pd.DatetimeIndex) and (calendar := _calendar_grid(index)):
        return calendar
    seconds = np.asarray((index - index[0]) / pd.Timedelta(seconds=1))
    slots, dt = _whole_steps(np.asarray(index.asi8 - index.asi8[0])), None
    if slots is not None:
        dt = float(f"{seconds[-1] / slots[-1]:.12g}")
    elif (grid := fit_grid(seconds)).slots is not None:
        slots, dt = grid.slots, grid.tidy_step()
    elif index.freq is not None:  # such as working hours
        slots = np.arange(len(index))
    else:
        raise _uneven(np.diff(seconds))

    def times_of(absent: Slots) -> Any:
        beyond = np.maximum(absent - slots[-1], 0) * (seconds[-1] / slots[-1])
        offsets = np.interp(absent, slots, seconds) + beyond
        return index[0] + pd.to_timedelta(offsets.round(9), unit="s")

    return slots, dt, times_of


def _calendar_grid(index: pd.DatetimeIndex) -> tuple[Slots, float | None, Any] | None:
    """The grid of months, days or working days, whose steps a clock would find uneven."""
    local = index.tz_localize(None)
    day = local.to_numpy().astype("datetime64[D]")
    shortest = np.diff(day).min().astype(int)
    first = index[0]
    if shortest >= SHORTEST_MONTH - MONTH_SLACK and (
        np.ptp(local.day) <= MONTH_SLACK or np.ptp(local.days_in_month - local.day) <= MONTH_SLACK
    ):
        counts = np.asarray(12 * local.year + local.month)
        is_at_end = local.is_month_end.all()
        unit = pd.offsets.MonthEnd if is_at_end else lambda n: pd.DateOffset(months=n)
        dt = MONTH
    elif shortest < 1 or np.ptp(local.to_numpy() - day):
        return None
    elif shortest == 1 and np.is_busday(day).all() and np.ptp(local.isocalendar()["week"]) > 1:
        counts, unit, dt = np.busday_count(day[0], day), pd.offsets.BDay, WORKING_DAY
    else:
        counts, unit, dt = day.astype(np.intp), lambda n: pd.DateOffset(days=n), DAY
    slots = _whole_steps(counts - counts[0])
    if slots is None:
        return None
    step = int((counts[-1] - counts[0]) // slots[-1])
    return (
        slots,
        dt * step,
        lambda absent: pd.DatetimeIndex([first + unit(step * int(n)) for n in absent]),
    )


def _whole_steps(counts: NDArray[Any]) -> Slots | None:
    """The places of whole numbers on the grid of their least step, if that is their usual one."""
    steps = np.diff(counts)
    step = steps.min()
    if step < 1 or np.any(steps % step) or np.mean(steps == step) < 0.5:
        return None
    return counts // step if counts[-1] // step < (1 + MAX_HOLES_PER_ROW) * len(counts) else None


def _uneven(steps: NDArray[np.float64]) -> ValueError:
    # On a grid of the longer steps, few places stay empty.
    least, usual, most = (pd.Timedelta(seconds=s) for s in np.percentile(steps, [0, 90, 100]))
    return ValueError(
        f"The time index is uneven, or mostly holes: its steps go from {least} to {most}. If the "
        f"rows sample a signal, put them on a grid: x.resample(pd.Timedelta('{usual}')).mean(), "
        "and then fill_gaps. If they are events, such as beat intervals, pass x.to_numpy(), or a "
        "Recording with their times=."
    )
