"""Tables of events and hypnograms, as annotations in seconds from the first sample."""

from itertools import dropwhile

import numpy as np
import pandas as pd

from sklchaos._core.series import Floats
from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._formats import Words
from sklchaos.datasets._files._options import DAY
from sklchaos.datasets._files._reading import Reading, event_table, position_of
from sklchaos.datasets._files._tables import Column

ONSET = headers.word_set("onset start starttime begin beginning from")
END = headers.word_set("end endtime stop offset to")
DURATION = headers.word_set("duration dur length")
LABEL_NAMES = (
    headers.LABEL,
    headers.MAYBE_LABEL | {"hypnogram", "hypno", "stages"},
    headers.word_set("event events name text value marker"),
)
# Sleep is scored in pages of this many seconds.
PAGES = (30.0, 20.0)
# The seconds that the last digit of a written time may count.
LAST_DIGITS = (1, 0.1, 0.01, 0.001)


def _time_columns(words: Words) -> tuple[int | None, int | None, int | None]:
    """The onset, the end and the duration. A plain ``duration`` outranks an ``led_offset``."""
    onset, end, duration = (_named(words, names) for names in (ONSET, END, DURATION))
    times = (
        place
        for place, name in enumerate(words.header)
        if headers.hints_at_time(name) or headers.words(name)[:1] == ("sample",)
        if place not in (end, duration)
    )
    is_plain = duration is not None and headers.words(words.header[duration])[0] in DURATION
    return next(times, None) if onset is None else onset, None if is_plain else end, duration


def lists_events(words: Words) -> bool:
    """Whether a table named like one of labels holds events or a hypnogram."""
    lasts = _named(words, END | DURATION) is not None
    return (
        len(words.header) == 1 or _named(words, ONSET if lasts else ONSET - {"start"}) is not None
    )


def _named(words: Words, names: frozenset[str]) -> int | None:
    """The column with one of the names, and with the fewest words before it."""
    ranks = [
        (i, p)
        for p, name in enumerate(words.header)
        for i, w in enumerate(headers.words(name))
        if w in names
    ]
    return min(ranks)[1] if ranks else None


def events_of(
    words: Words, reading: Reading, target: str | None, epoch: float | None
) -> pd.DataFrame:
    """Read the events of one recording."""
    words = _with_header(words, target)
    if not words.rows:
        return event_table([], [], [])
    onset, end, duration = _time_columns(words)
    cells = words.column(_label_column(words, {onset, end, duration}, target))
    labels = ["" if cell.lower() in ("n/a", "nan") else cell for cell in cells]
    length = reading.recording.signal.shape[1] * (reading.recording.dt or 1)
    if onset is None:
        _check_consecutive(words)
        page = _page_length(len(labels), length, reading, epoch)
        return event_table(page * np.arange(len(labels)), np.full(len(labels), page), labels)
    column = words.parsed(onset)
    starts, day = _seconds(column, reading), _named(words, frozenset({"date"}))
    if column.kind == "clock" and day not in (None, onset) and reading.start > DAY:
        days = words.parsed(day or 0).values
        # The date may be that of each row, or that of the evening on which the night began.
        if np.abs(days + starts - reading.start).min() > DAY / 2:
            raise ValueError(f"its dates are not those of the recording, {_moment(reading.start)}.")
    if np.isnan(starts).any():
        raise ValueError(f"line {words.lines[np.isnan(starts).argmax()]} has no onset.")
    if end is not None:
        durations = _seconds(words.parsed(end), reading, column) - starts
        durations = durations % DAY if column.kind == "clock" else durations
    elif duration is not None:
        durations = _seconds(words.parsed(duration), reading, column)
    else:
        durations = np.zeros(len(starts))
    if (durations < 0).any():
        raise ValueError(f"line {words.lines[(durations < 0).argmax()]} ends before it starts.")
    onsets, durations = (
        _from_first_sample(starts, column, length, reading),
        np.nan_to_num(durations),
    )
    if end is not None and epoch and durations.any():
        onsets, durations = _with_last_samples(onsets, durations, reading.file_dt or 1, epoch)
    return event_table(onsets, durations, labels)


def _with_last_samples(
    onsets: Floats, durations: Floats, dt: float, epoch: float
) -> tuple[Floats, Floats]:
    """An end may be an event's last sample, as in 0-299, 300-599, and not the one after it."""
    order = np.argsort(onsets)
    gaps = np.round(np.diff(onsets[order]) - durations[order][:-1], 6)
    gap = gaps[gaps >= 0].min(initial=np.inf)
    lack_one = np.abs((durations + dt + epoch / 2) % epoch - epoch / 2) < dt / 2
    if 0 < gap < 1.01 * dt or (gap > 0 and lack_one.all()):
        step = min(gap, dt)
        # Samples that are counted from 1 make the ends, and not the onsets, meet the epochs.
        is_from_one = np.isclose(onsets.min() % epoch, step, rtol=0.01)
        return onsets - step * is_from_one, durations + step
    is_tick = gap in LAST_DIGITS and gap < epoch and (gaps == gap).all()
    if is_tick and ((durations + dt / 2) % epoch + gap >= epoch).any():
        raise ValueError(
            f"each event ends {gap:g} s before the next, so its end may be included in it or not. "
            f"Add a column 'duration', in seconds: end - start + {gap:g} if it is, or end - start."
        )
    return onsets, durations


def _with_header(words: Words, target: str | None) -> Words:
    """Name the columns of a hypnogram, or of ``0 30 wake``, that starts with its values."""
    first = words.without_header()
    if len(words.header) == 1:
        name = words.header[0]
        is_title = name == target or any(headers.ends_in(name, n) for n in LABEL_NAMES)
        is_repeated = name in words.column(0)
        return (words if is_title and not is_repeated else first)._replace(header=["label"])
    if first.parsed(0).fault or first.parsed(0).kind == "text" or not words.header[0]:
        return words
    starts, second = first.parsed(0).values, first.parsed(1).values
    are_ends = (second >= starts).all() and (np.diff(second) > 0).all()
    if (
        len(words.header) != 3
        or len(starts) < 2
        or (are_ends and (starts + second <= np.append(starts[1:], np.inf)).all())
    ):
        raise ValueError("it has no header. Name its columns onset, duration or end, and label.")
    return first._replace(header=["onset", "end" if are_ends else "duration", "label"])


def _label_column(words: Words, taken: set[int | None], target: str | None) -> int:
    if target := target or "trial_type" * ("trial_type" in words.header):
        return 0 if len(words.header) == 1 else position_of(words.header, target, "column")
    free = [place for place in range(len(words.header)) if place not in taken]
    for names in LABEL_NAMES:
        if places := [place for place in free if headers.ends_in(words.header[place], names)]:
            free = places
            break
    if len(free) != 1:
        raise ValueError(f"the labels may be in any of {words.header}. Choose one with target=.")
    return free[0]


def _check_consecutive(words: Words) -> None:
    place = _named(words, frozenset({"epoch", "page"}))
    numbers = [0] if place is None else words.parsed(place).values
    if numbers[0] not in (0, 1) or (np.diff(numbers) != 1).any():
        raise ValueError("its epochs are not numbered in ones from the start. Give their onsets.")


def _page_length(count: int, length: float, reading: Reading, epoch: float | None) -> float:
    """The seconds that each line of a hypnogram covers, which the recording's length tells."""
    pages = [page for page in (epoch, *PAGES, 1.0, reading.file_dt) if page]
    if fits := [page for page in pages if abs(count - length / page) <= 1 + 1e-9]:
        return min(fits, key=lambda page: abs(count - length // page))
    raise ValueError(
        f"it has {count:,} labels without onsets, and the recording lasts {length / pages[0]:,.1f} "
        f"epochs of {pages[0]:g} s. Give it the columns onset, duration and label."
    )


def _seconds(column: Column, reading: Reading, like: Column | None = None) -> Floats:
    """A column of times in seconds. One without a unit has that of ``like``."""
    if column.fault or column.kind in ("text", "short clock"):
        raise ValueError(
            column.fault or f"the column {column.header!r} must hold seconds, or times as 22:30:00."
        )
    if (np.abs(column.values) > 1e18).any():
        raise ValueError(f"the column {column.header!r} holds a time that is far too large.")
    if column.kind != "number":
        return column.values
    for header in (column.header, (like or column).header):
        if not {"sample", "samples", "index", "idx"}.isdisjoint(headers.words(header)):
            return column.values * (reading.file_dt or 1)
        seconds = headers.seconds_per_unit(header)
        if seconds == 0 or (seconds is None and _may_name_a_unit(header)):
            raise ValueError(
                f"the unit of column {header!r} is unknown. Give the times in seconds, under a "
                "header such as 'onset (s)', 'end (s)' or 'duration (s)'."
            )
        if seconds:
            return column.values * seconds
    return column.values


def _may_name_a_unit(header: str) -> bool:
    """``cue_onset`` says what starts, and ``start_epoch`` or ``onset_beat`` what is counted."""
    words, plain = headers.words(header), ONSET | END | DURATION | headers.TIME
    after = dropwhile(lambda word: word not in plain, words)
    return "epoch" in words or not (plain | headers.BESIDE_TIME).issuperset(after)


def _moment(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s"))


def _from_first_sample(starts: Floats, column: Column, length: float, reading: Reading) -> Floats:
    """Onsets count from the first sample, or by the recording's own clock."""
    readings = [] if column.kind == "date" else [starts]
    of_day = reading.time_of_day or reading.start % DAY
    if column.kind == "number" or (column.kind == "date" and reading.start > DAY):
        readings.append(starts - reading.start)
    elif of_day:
        # Scoring may begin a little before the signal does.
        readings.append((starts - of_day + DAY / 24) % DAY - DAY / 24)
    if not readings:
        raise ValueError("its onsets are dates, and the recording has none. Give them in seconds.")
    step = reading.recording.dt or 1
    inside = [np.mean((onsets > -step) & (onsets <= length)) for onsets in readings]
    if inside[0] == inside[-1] > 0 and np.abs(readings[0] - readings[-1]).max() > 1.5 * step:
        raise ValueError(
            f"its onsets may count from the first sample or by the recording's clock, which starts "
            f"at {reading.start or of_day:g} s. Start the recording's time at 0."
        )
    is_stated = column.kind != "number" or headers.seconds_per_unit(column.header) is not None
    if max(inside) == 0 and column.kind == "date":
        raise ValueError(
            f"it starts at {_moment(starts[0])} and the recording at {_moment(reading.start)}. "
            "Mend the date, write the times without a zone, or give them in seconds."
        )
    if max(inside) == 0 or (max(inside) <= 0.5 and not is_stated and len(starts) > 2):
        raise ValueError(
            f"most of its onsets lie outside the recording's {length:g} s. Name their unit in the "
            "header, as in 'onset (ms)', 'onset (s)' or 'onset_sample'."
        )
    return readings[int(np.argmax(inside))]
