"""The one place where windows are cut. None is copied until it is used."""

from collections.abc import Callable, Sequence
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from numpy.typing import NDArray

from sklchaos._core.lazy import LazySignal

# A step that would have to copy more bytes of windows than this returns them as LazyWindows.
MAX_COPY_BYTES = 2**27

Starts = Sequence[int] | NDArray[np.intp]


class Spans(NamedTuple):
    """Where one recording's windows were cut: first samples, and those after the last."""

    starts: Starts
    stops: Starts
    dt: float | None

    @classmethod
    def of(cls, starts: Starts, window: int, dt: float | None) -> "Spans":
        """The spans of windows of one length. A range stays one, since that takes no memory."""
        if isinstance(starts, range):
            return cls(starts, range(starts.start + window, starts.stop + window, starts.step), dt)
        return cls(starts, np.add(starts, window), dt)

    @classmethod
    def unknown(cls, count: int) -> "Spans":
        """Stands for windows that were cut elsewhere."""
        nowhere: Any = np.broadcast_to(np.nan, count)
        return cls(nowhere, nowhere, None)


def window_starts(length: int, window: int, step: int, tail: bool = False) -> Any:
    """The first samples of the whole windows, as a range.

    With ``tail``, they are an array, and one more window ends with the series if none else does.
    """
    starts = range(0, length - window + 1, step)
    if not tail:
        return starts
    return np.unique(np.array([*starts, length - window] if starts else [], np.intp))


def covering_starts(
    length: int, window: int, count: int, nearest: bool = False
) -> NDArray[np.intp]:
    """The first samples of ``count`` windows, spread evenly from one end to the other.

    A start between two samples goes to the earlier, or to the ``nearest``.
    """
    if nearest:
        return np.linspace(0, max(length - window, 0), count).round().astype(np.intp)
    return np.arange(count) * max(length - window, 0) // max(count - 1, 1)


def equal_parts(length: int, most: int) -> NDArray[np.intp]:
    """The starts and stops of as few parts of at most ``most`` samples as hold the series."""
    count = -(-length // most)
    return sliding_window_view(np.arange(count + 1) * length // count, 2)


def cut_windows(signal: Any, starts: Starts, window: int) -> Any:
    """``(..., channels, time)`` as read-only ``(..., windows, channels, window)``.

    That is a view if ``starts`` is a range. Otherwise, or if the signal is lazy, the signal is
    ``(channels, time)`` and the result is :class:`LazyWindows`.
    """
    if isinstance(signal, LazySignal):
        shape = len(signal), window
        return LazyWindows(_Reader(signal, window), np.asarray(starts, np.intp), shape=shape)
    every = sliding_window_view(signal, window, axis=-1).swapaxes(-3, -2)
    if isinstance(starts, range):
        return every[..., starts.start : starts.stop : starts.step, :, :]
    return LazyWindows(every, np.asarray(starts, np.intp), shape=every.shape[1:])


class LazyWindows:
    """The ``(windows, channels, time)`` of one recording, made only when they are indexed.

    Window ``i`` is ``source[index[i]]``, passed through ``function``. Without the ``shape`` of a
    window, the first is made to find it.
    """

    ndim = 3

    def __init__(
        self,
        source: Any,
        index: NDArray[np.intp],
        function: Callable[[Any], Any] = np.asarray,
        shape: tuple[int, ...] | None = None,
    ) -> None:
        self.source, self.index, self.function = source, index, function
        self.shape, self.dtype = (len(index), *(shape or self[0].shape)), source.dtype

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            windows = self[key[0]]
            return windows[(slice(None),) * (windows.ndim - 2) + key[1:]]
        return self.function(self.source[self.index[key]])

    def only(self, windows: Any) -> "LazyWindows":
        return LazyWindows(self.source, self.index[windows], self.function, self.shape[1:])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype=dtype)


class _Reader:
    """The windows of a lazy signal, indexed by their first samples."""

    def __init__(self, signal: LazySignal, window: int) -> None:
        self.signal, self.window, self.dtype = signal, window, signal.dtype

    def __getitem__(self, starts: Any) -> NDArray[Any]:
        if np.ndim(starts) == 0:
            return self.signal.read(int(starts), int(starts) + self.window)
        if len(starts) == 0:
            return np.empty((0, len(self.signal), self.window), self.dtype)
        first, stop = int(starts.min()), int(starts.max()) + self.window
        if len(starts) == 1:
            return self.signal.read(first, stop)[None]
        if stop - first > 2 * len(starts) * self.window:  # far apart, so most would be read in vain
            return np.array([self[start] for start in starts])
        return cut_windows(self.signal.read(first, stop), starts - first, self.window)[:]


def as_one_window(signal: Any) -> Any:
    """``(channels, time)`` as ``(1, channels, time)``, without reading a lazy signal."""
    if isinstance(signal, LazySignal):
        return cut_windows(signal, [0], signal.shape[1])
    return signal[None]


def as_one_view(rows: list[Any]) -> Any:
    """Rows that lie evenly spaced in one array as a view of them all. Others stay a list."""
    first = rows[0]
    if len(rows) < 2 or any(type(row) is not np.ndarray for row in rows) or first.base is None:
        return rows
    if len({(id(row.base), row.shape, row.strides, row.dtype) for row in rows}) > 1:
        return rows
    steps = np.diff([row.ctypes.data for row in rows])
    if np.ptp(steps):
        return rows
    return as_strided(first, (len(rows), *first.shape), (steps[0], *first.strides), writeable=False)


def window_of(windows: Any, index: int = 0) -> Any:
    """One window as ``(channels, time)``. That of a lazy signal stays lazy."""
    reader = windows.source if isinstance(windows, LazyWindows) else None
    if not isinstance(reader, _Reader) or windows.function is not np.asarray:
        return windows[index]
    start, signal = int(windows.index[index]), reader.signal
    return signal if reader.window == signal.shape[1] else signal.part(start, start + reader.window)


def some_windows(windows: Any, which: slice, samples: slice = slice(None)) -> Any:
    """``windows[which, :, samples]``, which stay lazy if they are."""
    if not isinstance(windows, LazyWindows):
        return windows[which, :, samples]
    some, kept = windows.only(which), range(windows.shape[2])[samples]
    if len(kept) == some.shape[2]:
        return some
    if isinstance(some.source, _Reader) and some.function is np.asarray:
        return cut_windows(some.source.signal, some.index + kept.start, len(kept))
    return each_window(some, itemgetter((..., samples)), (some.shape[1], len(kept)))


def is_on_disk(windows: Any) -> bool:
    """Whether these windows are those of a lazy signal, so that looking at them is not free."""
    while isinstance(windows, LazyWindows):
        windows = windows.source
    return isinstance(windows, _Reader)


def each_window(windows: Any, function: Callable[[Any], Any], shape: tuple[int, int]) -> Any:
    """``function`` of the windows, when they are used. It gives each of them this ``shape``."""
    return LazyWindows(windows, np.arange(len(windows)), function, shape)


def materialize(items: list[Any]) -> list[Any]:
    """Turn the items into arrays, unless that would take too much memory."""
    size = sum(prod(item.shape) * item.dtype.itemsize for item in items)
    return items if size > MAX_COPY_BYTES else [item[:] for item in items]
