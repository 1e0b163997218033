"""Chunks of one recording, joined as they arrive, of which only the newest samples are kept."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import PIECE_VALUES
from sklchaos._core.checks import check_positive
from sklchaos._core.descriptions.description import Description, DescriptionWarning, same_rate
from sklchaos._core.descriptions.marks import is_bad, marked_spans
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.time_index import with_time_index
from sklchaos.detection._series import Series, read_series

# A time stamp may be this share of a step from its place.
MAX_JITTER = 0.25
# A hole in a time index of more samples than this is taken for a wrong clock.
MAX_HOLE = 2**26


class Stream:
    """``series()`` holds the samples from ``offset`` up to ``length``."""

    def __init__(self, dt: float | None, n_channels: int | None) -> None:
        self.dt = None if dt is None else check_positive("dt", dt)
        self.n_channels, self.offset, self.length = n_channels, 0, 0
        self.first: Series | None = None  # without its samples
        self._parts: list[Series] = []
        self._last_row: Any = None  # of a time index, whose next row may follow a hole
        self._last_event = -np.inf
        self._bad = np.empty((0, 2))  # spans that outlast their chunks, in samples or event times

    def read(self, chunk: Any) -> Iterator[Series]:
        """Check a chunk, and give it after any hole before it. Nothing changes if it is refused."""
        timed, hole = with_time_index(chunk), 0
        if timed is not None and len(timed):
            if self.first is None and self._last_row is not None:
                timed = pd.concat([self._last_row, timed])
            if self.first is None and self.dt is None and len(timed) == 1:
                self._last_row = timed  # Its step is not yet known.
                return iter([])
            chunk, hole = self._on_grid(timed.sort_index(kind="stable"))
        series = self._as_series(chunk)
        if series is None:
            return iter([])
        self._check_like_first(series)
        if timed is not None:
            self._last_row = timed.iloc[[timed.index.argmax()]]
        return self._pieces(self._without_bad_spans(series, chunk, hole), hole)

    def append(self, series: Series) -> None:
        # The caller may fill its array again.
        times = None if series.times is None else np.array(series.times, np.float64)
        self._parts.append(replace(series, signal=series.signal.copy(), times=times))
        self.length += series.length

    def series(self) -> Series:
        if len(parts := self._parts) > 1:
            times: Any = [part.times for part in parts]
            joined = replace(
                parts[-1],
                signal=np.hstack([part.signal for part in parts]),
                times=None if times[0] is None else np.concatenate(times),
                covariates={
                    name: np.concatenate([part.covariates[name] for part in parts])
                    for name in parts[0].covariates
                },
            )
            self._parts = [joined]
        return self._parts[0]

    def forget(self, before: int) -> None:
        """Drop the samples before this one."""
        if (count := min(before, self.length) - self.offset) > 0:
            self._parts, self.offset = [self.series().part(count)], self.offset + count

    def _without_bad_spans(self, series: Series, chunk: Any, hole: int) -> Series:
        """A span that is marked bad holds for later chunks too, if it reaches into them."""
        marks, first = getattr(chunk, "annotations", None), self.length + hole
        if isinstance(chunk, Recording) and marks is not None and is_bad(marks).any():
            if series.times is None:
                spans = first + marked_spans(marks, series.description.dt, 2**53) - [0, 1]
            else:
                bad = marks[is_bad(marks)].reindex(columns=["onset", "duration"]).fillna(0)
                spans = bad.to_numpy(np.float64).cumsum(axis=1)
            self._bad = np.vstack([self._bad, spans])
        if not len(self._bad):
            return series
        places = first + np.arange(series.length) if series.times is None else series.times
        signal = series.signal.copy()
        for start, end in self._bad:
            signal[:, (places >= start) & (places <= end)] = np.nan
        self._bad = self._bad[self._bad[:, 1] > places[-1]]
        return replace(series, signal=signal)

    def _pieces(self, series: Series, hole: int) -> Iterator[Series]:
        size = max(1, PIECE_VALUES // len(series.signal))
        for first in range(0, hole, size):
            yield replace(
                series, signal=np.full((len(series.signal), min(size, hole - first)), np.nan)
            )
        yield series

    def _on_grid(self, timed: Any) -> tuple[Any, int]:
        """The rows with NaN in their holes, and the number of samples missing before them."""
        dt = self.dt or (self.first and self.first.description.dt)
        if not dt:
            return timed, 0
        last = None if self.first is None else self._last_row
        stamps = timed.index if last is None else last.index.append(timed.index)
        stamps = stamps.to_timestamp() if isinstance(stamps, pd.PeriodIndex) else stamps
        steps = np.asarray((stamps[1:] - stamps[:-1]) / pd.Timedelta(seconds=1)) / dt
        whole = np.rint(steps)
        if (
            not np.all((whole >= 1) & (np.abs(steps - whole) <= MAX_JITTER))
            or whole.sum() > MAX_HOLE
        ):
            raise ValueError(
                f"The times of this chunk, from {timed.index[0]}, do not go on from the last in "
                f"steps of {dt:g} s. Pass each sample once and in order. If the step is another, "
                "give dt; after a long pause, start a new Monitor."
            )
        slots = np.cumsum([0, *whole], dtype=np.intp)[last is not None :]
        rows = timed.set_axis(slots).reindex(range(slots[0], slots[-1] + 1))
        return rows, max(0, int(slots[0]) - 1)

    def _as_series(self, chunk: Any) -> Series | None:
        if isinstance(chunk, Recording) and not chunk.signal.shape[-1]:
            return None
        is_table = isinstance(chunk, pd.Series) or hasattr(chunk, "columns")
        if is_table or not isinstance(chunk, np.ndarray | list | tuple | float | int | np.number):
            if is_table and not len(chunk):
                return None
            dt = self.dt or (self.first.description.dt if self.first and is_table else None)
            return read_series(chunk, dt)
        if isinstance(chunk, list) and chunk and isinstance(chunk[0], Recording):
            return read_series(chunk, self.dt)
        values = np.ma.filled(np.asanyarray(chunk).astype(np.float64, casting="same_kind"), np.nan)
        if not values.size:
            return None
        # A row of numbers is one sample of several channels, or several samples of one.
        values = (
            values.reshape(-1, 1) if values.shape == (self.n_channels,) else np.atleast_2d(values)
        )
        values = values.T if values.shape[1:] == (1,) and self.n_channels == 1 else values
        if self.n_channels is None and len(values) > values.shape[1]:
            warnings.warn(
                f"This is read as {len(values)} channels of {values.shape[1]} sample(s), since "
                "time is the last axis. Transpose it if not, or pass Recordings.",
                DescriptionWarning,
                stacklevel=4,
            )
        return Series(np.asarray(values), Description(dt=self.dt))

    def _check_like_first(self, series: Series) -> None:
        first, shape = self.first or series, series.signal.shape
        is_named = series.description.channel_names and self.first is None
        if len(shape) != 2 or (shape[0] != (self.n_channels or shape[0]) and not is_named):
            raise ValueError(
                f"A chunk needs the shape ({self.n_channels or 'channels'}, time), got {shape}. "
                "Time is the last axis: transpose a (time, channels) array."
            )
        steps = series.description.dt or 0.0, first.description.dt or 0.0
        if (
            replace(series.description, dt=None) != replace(first.description, dt=None)
            or not same_rate(*steps)
            or series.covariates.keys() != first.covariates.keys()
        ):
            raise ValueError(
                f"This chunk has {series.description} and covariates {list(series.covariates)}, "
                f"but the first had {first.description} and {list(first.covariates)}. Describe all "
                "chunks alike, or start a new Monitor."
            )
        if series.times is not None:
            if series.times[0] <= self._last_event:
                raise ValueError(
                    f"The new events begin at {series.times[0]:g} s, and those before ended at "
                    f"{self._last_event:g} s. Give all chunks times on one clock."
                )
            self._last_event = series.times[-1]
        if self.first is None:
            self.first, self.n_channels = (
                replace(series, signal=np.empty((shape[0], 0)), times=None),
                shape[0],
            )
