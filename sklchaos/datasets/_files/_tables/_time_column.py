"""The column that times the rows, and the sampling interval in seconds that it gives."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.grid import REPEATED_SHARE, Grid, fit_grid, spread_repeats
from sklchaos._core.series import Floats, Indices
from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._options import CLOCK_ERROR, DAY, TIME_UNITS, ReadOptions
from sklchaos.datasets._files._tables import _ramps as ramps
from sklchaos.datasets._files._tables._dates import iso_moments
from sklchaos.datasets._files._tables._roles import Roles
from sklchaos.datasets._files._tables._table import Column, Table, number_text

PACKED_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")


class Timing(NamedTuple):
    """When the rows of a table were sampled."""

    dt: float | None
    source: str
    slots: Indices | None = None  # the place of each row on an even grid
    times: Floats | None = None  # if the steps are uneven
    bare_step: float | None = None  # if the times have no unit
    start: float = 0.0


def choose_clock(roles: Roles, options: ReadOptions) -> Column | None:
    """The finest time column, or else a counter, without its wrap-arounds."""
    clocks = [_as_dates(column) for column in roles["time"]]
    if options.dt is not None:
        clocks = [column for column in clocks if not (column.fault and column.kind != "number")]
    days = [c for c in clocks if c.kind == "date" and not (c.values % DAY > 0).any()]
    hours = [c for c in clocks if c.kind.endswith("clock")]
    if days and hours:
        unit = 60 if hours[0].kind == "short clock" else 1  # beside a date, 10:30 is of the day
        values, fault = days[0].values + unit * hours[0].values, days[0].fault or hours[0].fault
        clocks.insert(0, replace(hours[0], values=values, kind="date", fault=fault))
    # The day of the experiment, repeated in every row, times nothing.
    clocks = [c for c in clocks if c not in days or c.fault or (c.values != c.values[0]).any()]
    _check_one_clock(clocks)
    if clocks:
        clock = clocks[0] if len(clocks) == 1 else max(clocks, key=_merit)
        if clock.fault:
            raise ValueError(clock.fault)
        if clock.kind == "text":
            raise ValueError(f"the time column {clock.header!r} holds words.")
        return _past_midnight(clock, options) if clock.kind.endswith("clock") else clock
    return _unwrapped(roles["counter"][0], options) if roles["counter"] else None


def _check_one_clock(clocks: list[Column]) -> None:
    """Some programs write each channel beside its own times, under one header."""
    for first, second in combinations([c for c in clocks if c.kind == "number"], 2):
        names = {tuple(filter(str.isalpha, headers.words(c.title))) for c in (first, second)}
        spans = [np.nanmax(c.values, initial=-np.inf) - c.values[0] for c in (first, second)]
        if len(names) == 1 and not np.isclose(spans[0], spans[1], rtol=CLOCK_ERROR):
            raise ValueError(
                f"the columns {first.header!r} and {second.header!r} hold different times. Choose "
                "one with time_column=, and its signals with channels=[...]."
            )


def _merit(column: Column) -> tuple[bool, bool, float]:
    values = column.values
    has_unit = column.kind != "number" or bool(headers.seconds_per_unit(column.title))
    is_timed = has_unit or np.ptp(values) < len(values) - 1 or values[0] > ramps.UNIX_TIME[0]
    return ramps.rises(values), bool(is_timed), round(float(np.mean(values[1:] > values[:-1])), 1)


def _as_dates(column: Column) -> Column:
    """Read the numbers 20240314 or 20240314103000 as dates."""
    first = number_text(column.values[0])
    is_named = "date" in column.header.lower() or len(first) > 8
    if column.kind == "number" and is_named and PACKED_DATE.fullmatch(first):
        with suppress(ValueError):
            moments = pd.to_datetime(column.as_text(), format="%Y%m%d%H%M%S"[: len(first) - 2])
            return replace(column, values=np.asarray(iso_moments(moments.to_numpy())), kind="date")
    return column


def _past_midnight(column: Column, options: ReadOptions) -> Column:
    """Count on where a clock starts its next day or hour, and settle what ``08:30`` means."""
    values, is_short = column.values, column.kind == "short clock"
    steps, turn = np.diff(values), None
    usual = np.max(steps, initial=0, where=steps > 0)
    for period in (24 * 60, 60 * 60) if is_short else (DAY, 60 * 60):
        wraps = (
            (steps < 0) & (steps + period > 0) & (steps + period <= max(2 * usual, period / 1e3))
        )
        if wraps.any():
            values, turn = values + period * np.concatenate([[0], wraps.cumsum()]), period
            break
    if is_short:
        form = re.search(r"(?i)\b(hh?:mm?|h:min|mm?:ss?|min:s(ec)?)\b", column.title)
        is_of_day = form[1][0] in "hH" if form else turn == 24 * 60
        if not (form or turn or options.time_unit or options.dt):
            raise ValueError(
                f"the times in column {column.header!r} may be hours and minutes, or minutes and "
                "seconds. Pass time_unit='min' for the first, or time_unit='s' for the second."
            )
        values = values * TIME_UNITS[options.time_unit or ("min" if is_of_day else "s")]
    return replace(column, values=values, kind="clock")


def _unwrapped(column: Column, options: ReadOptions) -> Column:
    """A row number that starts again marks another recording, unless it has run out of bits."""
    values, period = column.values, ramps.counter_period(column.values) or np.inf
    is_counter = not headers.COUNTER.isdisjoint(headers.words(column.header))
    if period < np.inf and (is_counter or np.log2(period) % 1 == 0):
        values = np.concatenate([[0], (np.diff(values) % period).cumsum()])
    return replace(column, values=values, kind="number" if options.time_unit else "counter")


def time_rows(
    table: Table, clock: Column | None, signals: list[Floats], options: ReadOptions
) -> Timing:
    """Check the times, and find their step and its unit."""
    stated = Timing(1 / table.rate, "the rate that the file states") if table.rate else None
    if clock is None or len(clock.values) < 2:
        return stated or Timing(None, "")
    times = clock.values
    _check_advance(clock, table)
    grid = fit_grid(times)
    if grid.error and ramps.sums_intervals(times, signals):
        grid = Grid(float(np.median(np.diff(times))), 0.0, None)  # events, with no grid to miss
    seconds, reason = _seconds(clock, grid, options)
    uneven = None if grid.slots is not None else spread_repeats(times, grid.step) * (seconds or 1)
    name = f"column {clock.title!r}" if clock.title else "a column without a name"
    if not seconds:
        bare = None if clock.kind == "counter" else grid.tidy_step()
        unknown = Timing(None, f"{name} {reason}", bare_step=bare)
        return (stated or unknown)._replace(slots=grid.slots, times=uneven)
    dt = grid.tidy_step(seconds)
    if np.count_nonzero(np.diff(times)) == 1 and len(times) > 2 and not (stated or options.dt):
        raise ValueError(f"{name} changes only once, which gives no rate. Pass dt=.")
    if stated and table.rate and abs(dt * table.rate - 1) > CLOCK_ERROR and options.dt is None:
        raise ValueError(
            f"it states a rate of {table.rate:g} Hz, but {name} has steps of {dt:g} s. Pass dt=."
        )
    timing = stated or Timing(dt, f"{name}{reason}")
    return timing._replace(slots=grid.slots, times=uneven, start=times[0] * seconds)


def _check_advance(clock: Column, table: Table) -> None:
    times = clock.values
    if (times[1:] > times[:-1]).all() and np.isfinite(times[-1] - times[0]):
        return
    steps = np.diff(times, prepend=-np.inf)
    wrong = ~np.isfinite(times) | (steps < 0) | ~(np.abs(times) < 1e300)
    repeats = steps == 0
    moves = steps[1:][~repeats[1:]]
    # A coarse clock repeats itself all along. An exact one that does so once has a doubled row.
    is_rare = repeats.mean() <= REPEATED_SHARE or repeats.sum() == 1
    if not len(moves) or (is_rare and not wrong.any() and np.ptp(moves) <= 1e-6 * moves[0]):
        wrong |= repeats
    if wrong.any():
        row = int(wrong.argmax())
        fault = "does not advance" if np.isfinite(times[row]) else "is missing"
        above = table.lines[row] - (row > 0)
        raise ValueError(
            f"line {table.lines[row]}: the time in column {clock.header or 1!r} {fault}. Mend or "
            "sort the rows, give each recording a file of its own, or pass time_column=None and "
            "choose the signals with channels=[...]."
            + f" If line {above} belongs to the header, pass skip_rows={above}."
            * (row < 2)
        )


def _seconds(clock: Column, grid: Grid, options: ReadOptions) -> tuple[float | None, str]:
    """The seconds in one unit of the column, and the reason for it in words."""
    if clock.kind == "counter":
        return None, "only counts rows"
    if clock.kind != "number":
        return 1.0, ""
    if options.time_unit:
        return TIME_UNITS[options.time_unit], f" with time_unit={options.time_unit!r}"
    if re.search(r"(?i)hh\W?mm", clock.title):
        raise ValueError(f"column {clock.title!r} holds numbers. Save its times as 10:30:00.")
    if (stated := headers.seconds_per_unit(clock.title)) is not None:
        return stated, "" if stated else "has a unit of unknown length"
    if seconds := ramps.unix_unit(clock.values, grid.step):
        return seconds, ", as time since 1970"
    # Steps of 4 may be milliseconds or seconds. Spreadsheets and MATLAB count days, and R years.
    start, per_unit = clock.values[0], np.rint(1 / grid.step)
    is_days = 1e4 < start < 1e7 and (per_unit % 24 == 0 or grid.step < 2e-5)
    is_years = 1000 < start < 2200 and per_unit in (4, 12, 52, 365)
    if grid.step > 0.999 or is_days or is_years:
        return None, f"has steps of {grid.step:g} and no unit"
    return 1.0, ", taken as seconds"
