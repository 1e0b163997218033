"""From a table to its recordings."""

import re
import warnings
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.marks import is_bad
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.units import split_unit
from sklchaos._core.series import Floats, Indices
from sklchaos.datasets._files._options import Channels, ReadOptions
from sklchaos.datasets._files._reading import (
    CLASS,
    Reading,
    channel_positions,
    distinct,
    event_table,
    listed,
)
from sklchaos.datasets._files._tables._keys import channel_key, recording_keys, rows_by_key, widen
from sklchaos.datasets._files._tables._ramps import MIN_ROWS
from sklchaos.datasets._files._tables._roles import Roles, check_no_codes, find_roles
from sklchaos.datasets._files._tables._table import Column, Table, array_table
from sklchaos.datasets._files._tables._time_column import Timing, choose_clock, time_rows

# A table without names that is this much wider than long holds one channel a row.
WIDE = 10
# With this many columns and even fewer rows, either axis may be time.
MANY_COLUMNS = 20
# What loggers and archives write for a missing sample: nines, the end of a type's range, or a fill.
PLACEHOLDER = re.compile(
    r"-99\.(0|9+)|-99+\d\.0|-?[1-9]?999+\.(0|9+|25)|-?(32767|32768|65535|8888|2147483648)\.0|.*e\+[23]\d+"
)


def table_readings(table: Table, options: ReadOptions) -> list[Reading]:
    """The recording in a table, or one for each subject or trial that it holds."""
    if not len(table.lines) or not table.columns:
        raise ValueError("it has no samples.")
    with np.errstate(all="ignore"):  # infinite cells are refused or passed on, without noise
        table = _upright(_without_closing_columns(table), options.time_axis)
        roles = find_roles(table.columns, options)
        if not roles["signal"] and options.channels is None:
            faults = [column.fault for column in table.columns if column.fault]
            raise ValueError(faults[0] if faults else "it has no column of samples.")
        clock = choose_clock(roles, options)
        if clock is not None and np.isnan(clock.values).any():
            # Empty rows are no gaps of their own: the times show which samples are missing.
            is_empty = np.isnan([column.values for column in table.columns]).all(axis=0)
            table, roles, clock = _take(table, roles, clock, np.flatnonzero(~is_empty))
        keys = recording_keys(roles, clock)
        if not keys:
            return [_reading(table, roles, clock, options)]
        parts = rows_by_key(keys)
        if len(parts) == len(table.lines):
            raise ValueError(
                f"each row has another {keys[0].header!r}, as in a table of labels. Pass such a "
                "table to the loader as table=."
            )
        table = table._replace(lines=np.asarray(table.lines))  # once, and not for each part
        names = "/".join(key.header for key in keys)
        return [
            _reading(*_take(table, roles, clock, rows), options)._replace(part=f"{names} {part}")
            for part, rows in parts.items()
        ]


def _without_closing_columns(table: Table) -> Table:
    """After a column with no name and no values, there are at most a sheet's side notes."""
    for place, column in enumerate(table.columns[1:], 1):
        if not column.header and np.isnan(column.values).all():
            filled = [np.count_nonzero(c.as_text() != "") for c in table.columns[place:]]
            if not filled[0] and max(filled) <= len(table.lines) // 10:
                return table._replace(columns=table.columns[:place])
    return table


def _upright(table: Table, time_axis: int | None) -> Table:
    """Turn a table that has one channel a row."""
    columns, n_rows = table.columns, len(table.lines)
    if time_axis == 0 or (time_axis is None and len(columns) <= n_rows):
        return table
    names = list(columns[0].as_text()) if columns[0].kind == "text" else []
    numbers = columns[bool(names) :]
    is_bare = not any(c.header or c.fault or c.kind != "number" for c in numbers)
    if time_axis is None and not (is_bare and (n_rows == 1 or len(columns) >= WIDE * n_rows)):
        if len(columns) < MANY_COLUMNS:
            return table
        raise ValueError(
            f"it has {n_rows} row(s) and {len(columns)} columns. Pass time_axis=1 if each row is "
            "a channel, or time_axis=0 if each row is a sample."
        )
    if fault := next((column.fault for column in numbers if column.fault), None):
        raise ValueError(fault)
    if not numbers:
        raise ValueError("it has no column of samples.")
    return array_table(np.column_stack([column.values for column in numbers]), names, table.rate)


def _take(
    table: Table, roles: Roles, clock: Column | None, rows: Indices
) -> tuple[Table, Roles, Column | None]:
    part = table.take(rows)
    taken = dict(zip(table.columns, part.columns, strict=True))
    part_roles = {role: [taken[column] for column in some] for role, some in roles.items()}
    return part, defaultdict(list, part_roles), clock and clock.take(rows)


def _reading(table: Table, roles: Roles, clock: Column | None, options: ReadOptions) -> Reading:
    signals, labels = roles["signal"], next(iter(roles["label"]), None)
    others = [column for column in table.columns if column not in signals]
    group = _only_value(roles["subject"])
    if roles["rate"] and not table.rate:
        table = table._replace(rate=float(roles["rate"][0].values[0]))
    if options.channel_column is not None and (key := channel_key(table, roles, clock)):
        table, signals, clock, rows = widen(table, roles, clock, key, options)
        labels = labels and labels.take(rows)
    if options.channels is None:
        check_no_codes(signals)
    all_names, _ = _names_and_units(signals)
    spare = [c for c in others if c.kind == "number" and len(c.values) == len(table.lines)]
    chosen, names, units = _choose(signals, spare, options.channels)
    for column in chosen:
        if column.fault:
            raise ValueError(column.fault)
    timing = time_rows(table, clock, [column.values for column in signals], options)
    signal = _with_gaps(np.array([column.values for column in chosen]), options)
    if timing.slots is not None and timing.slots[-1] >= len(timing.slots):
        signal, present = np.full((len(chosen), timing.slots[-1] + 1), np.nan), signal
        signal[:, timing.slots] = present
    events = _label_runs(labels, timing, options) if labels and options.wants_annotations else None
    recording = Recording(
        signal, timing.dt, names, units=units, group=group, times=timing.times, annotations=events
    )
    left_out = [c.header for c in others if c.header and c not in chosen + roles["time"]]
    label, subject = labels.header if labels else "", roles["subject"][0].header if group else ""
    found = recording, all_names, timing.source, timing.bare_step, timing.start
    named = {"label_column": label, "subject_column": subject, "left_out": left_out}
    return Reading(*found, label=_only_value(roles["label"]), **named)  # type: ignore[arg-type]


def _with_gaps(signal: Floats, options: ReadOptions) -> Floats:
    """Put NaN for the numbers that stand for a missing sample."""
    if options.missing is not None:
        numbers = pd.to_numeric(pd.Series(listed(options.missing), dtype=object), errors="coerce")
        return np.where(np.isin(signal, numbers), np.nan, signal)
    for values in signal if signal.shape[1] >= MIN_ROWS else []:
        if not any(PLACEHOLDER.fullmatch(str(f.reduce(values))) for f in (np.fmin, np.fmax)):
            continue
        levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        is_mark = np.array([bool(PLACEHOLDER.fullmatch(str(level))) for level in levels])
        rest = levels[~is_mark]
        for mark, count in zip(levels[is_mark], counts[is_mark], strict=True):
            # A signal that merely reaches such a value, or is clipped at it, also comes close.
            near = max(abs(mark) / 10, np.ptp(rest) / min(count, 4)) if len(rest) else 0
            is_far = max(rest[0] - mark, mark - rest[-1]) > near if len(rest) else len(levels) == 1
            if not is_far or (mark > 0 and 0 < len(rest) < 3):  # a square wave has two levels
                continue
            values[values == mark] = np.nan
            advice = f"Pass missing={float(mark)} to confirm it, or missing=[] to keep it."
            warnings.warn(f"{mark:g} is taken for a missing sample. {advice}", stacklevel=2)
    return signal


def _only_value(columns: list[Column]) -> str | None:
    """What the first column says in all rows that it fills."""
    values = set(columns[0].as_text().tolist()) - {""} if columns else set()
    return values.pop() if len(values) == 1 else None


def _names_and_units(columns: list[Column]) -> tuple[list[str], list[str | None]]:
    split = [split_unit(column.header) for column in columns]
    uses = Counter(name for name, _ in split)
    # "Swing (s)" and "Swing (%)" differ in nothing but their units.
    names = [
        (name if uses[name] == 1 else column.title) if name else f"ch{place}"
        for place, (column, (name, _)) in enumerate(zip(columns, split, strict=True))
    ]
    return distinct(names), [
        column.unit or unit for column, (_, unit) in zip(columns, split, strict=True)
    ]


def _choose(
    signals: list[Column], spare: list[Column], channels: Channels
) -> tuple[list[Column], list[str], list[str | None]]:
    """The wanted channels. A whole header names one too, even of a column that was set aside."""
    names, _ = _names_and_units(signals)
    by_header = {column.header: column for column in spare + signals if column.header not in names}
    if channels is None or not listed(channels):
        chosen = [signals[place] for place in channel_positions(names, channels)]
    else:
        chosen = [
            by_header.get(channel) or signals[channel_positions(names, channel)[0]]
            for channel in listed(channels)
        ]
    everything = signals + [column for column in chosen if column not in signals]
    described = dict(zip(everything, zip(*_names_and_units(everything), strict=True), strict=True))
    return chosen, [described[c][0] for c in chosen], [described[c][1] for c in chosen]


def _label_runs(column: Column, timing: Timing, options: ReadOptions) -> pd.DataFrame:
    """An annotation for each run of one label. Where there is no rate, its times count rows."""
    cells, step = column.as_text(), timing.dt or options.dt or 1.0
    starts = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1]]))
    if timing.times is not None and timing.dt and not options.dt:
        times = timing.times - timing.times[0]
    else:
        times = step * (np.arange(len(cells)) if timing.slots is None else timing.slots)
    ends = times[np.append(starts[1:], len(cells)) - 1] + step
    kept = cells[starts] != ""
    events = event_table(times[starts][kept], (ends - times[starts])[kept], cells[starts][kept])
    # A class named "bad" marks no span. Its name goes into the note, where epochs look for it.
    named = events["label"].where(is_bad(events), "")
    return events.assign(label=events["label"].mask(named != "", CLASS + named), note=named)
