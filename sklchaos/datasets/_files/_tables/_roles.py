"""Which columns are signals, and which are times, counters, labels or keys."""

from collections import defaultdict

import numpy as np

from sklchaos._core.descriptions.units import split_unit
from sklchaos._core.series import Floats
from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import listed, position_of
from sklchaos.datasets._files._tables import _ramps as ramps
from sklchaos.datasets._files._tables._table import Column

# A column of codes changes in at most this share of its rows. Counts of activity change in more.
CODE_CHANGES = 0.05
# Under a name that says nothing, only single digits that change this rarely are suspect.
DIGITS, LABEL_CHANGES = tuple(range(-1, 10)), 0.02

# The columns under "signal", "time", "counter", "label", "subject", "trial", "channel", "rate"
# and "other".
Roles = defaultdict[str, list[Column]]


def find_roles(columns: list[Column], options: ReadOptions) -> Roles:
    """Give each column its role: by the options, else by its name, else by its values."""
    role = _roles_by_option(columns, options)
    chosen = set(role.values()) | ({"channel"} if options.channel_column is None else set())
    named = {column.header.casefold() for column in columns}
    for column in columns:
        if column not in role and (found := _role_by_name(column, named, options)):
            role[column] = "other" if found in chosen else found
    unknown = [column for column in columns if column not in role]
    if not unknown:
        # Something must be the signal, as in a table of time and events.
        numbers = [column for column in columns if column.kind == "number"]
        spare = [c for c in numbers if role[c] not in (chosen | {"time"})] or numbers[-1:]
        role |= dict.fromkeys(spare[-1:] if len(columns) < 3 else [], "signal")
    elif options.time_column is not None:
        role |= _roles_by_values(unknown, "time" in role.values(), columns, options)
    roles: Roles = defaultdict(list)
    for column in columns:
        roles[role.get(column, "signal")].append(column)
    roles["label"].sort(key=lambda column: not headers.ends_in(column.header, headers.LABEL))
    return roles


def check_no_codes(signals: list[Column]) -> None:
    """Refuse a column of single digits that hardly ever changes, beside measured ones."""
    for place, column in enumerate(signals if len(signals) > 1 else []):
        values = column.values
        if values[0] not in DIGITS or column.unit or split_unit(column.header)[1]:
            continue
        is_code = (
            0 < _changes(column) <= LABEL_CHANGES * len(values) and np.isin(values, DIGITS).all()
        )
        if is_code and not all(ramps.is_whole(other.values) for other in signals):
            raise ValueError(
                f"channel {column.header or place!r} holds a few digits that rarely change, so "
                "it may be a label. Choose the signals with channels=[...], or name a column of "
                "labels with target=."
            )


def _roles_by_option(columns: list[Column], options: ReadOptions) -> dict[Column, str]:
    given = {
        "time": options.time_column,
        "channel": options.channel_column,
        "label": options.target,
        "subject": options.groups,
    }
    names = [column.header for column in columns]
    return {
        columns[position_of(names, wanted, "column")]: role
        for role, wanted in given.items()
        if wanted not in (None, "auto")
        if options.needs_columns or role in ("time", "channel") or wanted in names
    }


def _role_by_name(column: Column, named: set[str], options: ReadOptions) -> str | None:
    header, values, finds_time = column.header, column.values, options.time_column is not None
    if column.kind not in ("number", "text"):
        return "time" if finds_time else "other"
    if header and (role := _descriptive_role(column, named)):
        return role
    if column.kind == "text":
        return "other"
    if not finds_time or not header:
        return None
    if header.casefold() in headers.CALENDAR and len(named & headers.CALENDAR) > 1:
        return "other"
    if headers.is_time_name(column.title) and not np.isnan(values).all():
        return "time"
    if not ramps.may_be_ramp(values) or len(values := _finite(values)) < 2:
        return None
    if not headers.words(header) or _is_counter_name(header):
        in_ones = ramps.is_whole(values) and np.isin(np.diff(values), (0, 1)).mean() > 0.9
        is_row = headers.means(header, headers.ROW_NUMBER) and ramps.is_whole(values)
        is_even = is_row and ramps.clock_likeness(values) == "sure"
        if ramps.counter_period(values) or is_even or (is_row and in_ones and ramps.rises(values)):
            return "counter"
    is_hinted = headers.hints_at_time(column.title) and ramps.mostly_rises(values)
    return "time" if is_hinted and _confirms_hint(column.title, values, named) else None


def _confirms_hint(title: str, values: Floats, named: set[str]) -> bool:
    """T1 may be a temperature that rises, HR a heart rate, and "contact time" a duration."""
    words = headers.words(title)
    is_unit = len(words) == 1 and words[0] in headers.SECONDS and words[0] not in ("hr", "std")
    is_t = words[:1] in (("t",), ("ts",)) and (
        (title.islower() and len(words) == 1) or headers.seconds_per_unit(title)
    )
    if is_unit or is_t or not (headers.MAYBE_TIME - {"t", "ts"}).isdisjoint(words):
        return len(values) >= ramps.MIN_ROWS or len(title) < 3 or not _has_time_name(named)
    if "time" in title.lower() or not headers.TIME.isdisjoint(words):
        is_alone = not _has_time_name(named) and len(values) >= ramps.MIN_ROWS
        return is_alone or ramps.clock_likeness(values) is not None
    is_warm = words[:1] == ("t",) and (len(words) > 1 or _has_time_name(named))
    return not is_warm and ramps.clock_likeness(values) == "sure"


def _has_time_name(named: set[str]) -> bool:
    return any(map(headers.is_time_name, named))


def _descriptive_role(column: Column, named: set[str]) -> str | None:
    """The role of a column that describes the rows, if its name and its values agree on one."""
    header = column.header
    if headers.is_rate_name(column.title):
        return "rate" if _changes(column) == 0 and column.values[0] > 0 else None
    if headers.ends_in(header, headers.LABEL):
        is_plain = headers.ends_in(header, headers.LABEL - {"target"})
        return "label" if _holds_codes(column, is_plain) else None
    for role, names in ("subject", headers.SUBJECT), ("trial", headers.TRIAL | {"id", "file"}):
        # In the plural, as in "patients" or "cases", they are counts.
        if headers.means(header, names) and header.lower()[:-1] not in names:
            return role if _holds_codes(column, False, runs=0.5) or _takes_turns(column) else None
    if headers.means(header, headers.CHANNEL):
        # A column named "signal" or "sensor" that holds numbers is usually the signal itself.
        is_numbered = header.casefold() != "signal" and len(named) > 1 and _takes_turns(column)
        return "channel" if column.kind == "text" or is_numbered else None
    if headers.is_trigger_name(header) and not headers.means(header, headers.MAYBE_LABEL):
        # A marker may also be a point on a body, whose position is no whole number.
        is_sure = not headers.TRIGGER.isdisjoint(headers.words(header))
        return "other" if is_sure or _holds_codes(column, True) else None
    if headers.ends_in(header, headers.MAYBE_LABEL):
        is_axis = headers.words(header)[-1] == "y" and (len(header) > 1 or "x" in named)
        is_trigger = headers.is_trigger_name(header) and _holds_codes(column, True)
        return "label" if _holds_codes(column, False) and not is_axis else "other" * is_trigger
    if headers.ends_in(header, headers.MARKER):
        return "other" if _holds_codes(column, True) else None
    return None


def _holds_codes(column: Column, at_any_pace: bool, runs: float = CODE_CHANGES) -> bool:
    if column.kind == "text" or (column.fault and at_any_pace):
        return True
    changes = _changes(column)
    is_slow = changes <= runs * len(column.values)
    return changes == 0 or (ramps.is_whole(column.values) and (at_any_pace or is_slow))


def _changes(column: Column) -> int:
    values = column.values if column.cells is None else column.cells
    return int(np.count_nonzero((values[1:] != values[:-1]) & (values[1:] == values[1:])))


def _takes_turns(column: Column) -> bool:
    """Whether a few whole numbers each fill equally many rows, in turn or in one block."""
    if not ramps.is_whole(column.values):
        return False
    distinct, counts = np.unique(column.values, return_counts=True)
    count, values = len(distinct), column.values
    in_turn = counts.min() > 1 and np.mean(values[count:] == values[:-count]) > 0.9
    return bool(counts.min() > 1 and (in_turn or _changes(column) == count - 1))


def _is_counter_name(header: str) -> bool:
    return not (headers.ROW_NUMBER | headers.COUNTER).isdisjoint(headers.words(header))


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _roles_by_values(
    unknown: list[Column], has_time: bool, columns: list[Column], options: ReadOptions
) -> dict[Column, str]:
    """Find the clocks and counters that have no telling name, and refuse the doubtful ones."""
    role: dict[Column, str] = {}
    doubtful = []
    for place, column in enumerate(unknown):
        if not ramps.may_be_ramp(column.values) or split_unit(column.title)[1]:
            continue
        values, is_leading = _finite(column.values), place == len(role)
        is_long = len(values) >= ramps.MIN_ROWS
        if not is_long and (column.header or not is_leading):
            continue
        period = ramps.counter_period(values) if len(values) > 2 else None
        if period and (period < np.inf or (is_leading and (values[0] in (0, 1) or not has_time))):
            role[column] = "counter"
        elif has_time:
            if ramps.rises(values) and is_long and ramps.unix_unit(values, np.diff(values).mean()):
                role[column] = "other"
        elif is_leading and ramps.sums_intervals(column.values, [c.values for c in unknown]):
            role[column], has_time = "time", True
        elif likeness := ramps.clock_likeness(values):
            if likeness == "sure" and is_leading and (not column.header or values[0] > 1e9):
                role[column], has_time = "time", True
            elif likeness == "sure" or is_leading:
                doubtful.append(column)
    if len(role) + len(doubtful) == len(unknown):
        return {}  # nothing but ramps: only names can tell
    by_name = [isinstance(channel, str) for channel in listed(options.channels)]
    if doubtful and not has_time and not (by_name and all(by_name) and doubtful[0].header):
        name = doubtful[0].header or columns.index(doubtful[0])
        raise ValueError(
            f"column {name!r} rises steadily, so it may be the time or a slow signal. Pass "
            f"time_column={name!r} for the time, or time_column=None for a signal."
        )
    return role
