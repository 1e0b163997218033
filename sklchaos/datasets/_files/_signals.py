"""Samples that stay in their file, and the steps that work on them and on arrays alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.lazy import LazySignal
from sklchaos._core.resampling import resample, resampling_ratio
from sklchaos._core.series import Floats

# The resampling filter reaches ten samples of the slower rate to each side.
FILTER_REACH = 11


class FileSignal(LazySignal):
    """What ``fetch(start, stop)`` reads from some files, for as long as they stay as they are."""

    def __init__(
        self,
        files: Sequence[Path],
        shape: tuple[int, int],
        fetch: Callable[[int, int], Floats],
        may_have_gaps: bool = True,
    ) -> None:
        self.shape, self.dtype, self.fetch = shape, np.dtype(np.float64), fetch
        self.stamps = {path.absolute(): _stamp(path) for path in files}
        self.may_have_gaps = may_have_gaps

    def read(self, start: int, stop: int) -> Floats:
        for path, stamp in self.stamps.items():
            if not path.exists():
                raise FileNotFoundError(
                    f"{path} is gone, and its samples are read when they are used. Load the study "
                    "from where this process can reach it, or with lazy=False."
                )
            if _stamp(path) != stamp:
                raise OSError(f"{path} has changed since the study was loaded. Load it again.")
        return self.fetch(start, stop)


class _Mixed(LazySignal):
    def __init__(self, signals: Sequence[Any], rows: list[int], factors: Any) -> None:
        self.signals, self.rows, self.factors = signals, rows, factors
        self.shape, self.dtype = (len(rows), min(x.shape[1] for x in signals)), np.dtype(np.float64)
        self.may_have_gaps = any(map(may_have_gaps, signals))

    def read(self, start: int, stop: int) -> Floats:
        pieces = [signal[:, start:stop] for signal in self.signals]
        return np.concatenate(pieces)[self.rows] * np.c_[self.factors]


class _Resampled(LazySignal):
    def __init__(self, signal: LazySignal, dt: float, new_dt: float) -> None:
        self.signal, self.steps, self.ratio = signal, (dt, new_dt), resampling_ratio(dt, new_dt)
        self.shape = (signal.shape[0], -(-signal.shape[1] * self.ratio // 1))
        self.dtype, self.may_have_gaps = np.dtype(np.float64), may_have_gaps(signal)

    def read(self, start: int, stop: int) -> Floats:
        up, down = self.ratio.as_integer_ratio()
        reach = FILTER_REACH * max(up, down) // up + 1
        # The piece begins where an old sample and a new one coincide.
        cycles = max(start * down // up - reach, 0) // down
        last = min(stop * down // up + reach, self.signal.shape[1])
        piece = resample(self.signal.read(cycles * down, last), *self.steps)
        return piece[:, start - cycles * up : stop - cycles * up]


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def may_have_gaps(signal: Any) -> bool:
    """False if the samples are stored as integers, so that none need be read to rule gaps out."""
    return getattr(signal, "may_have_gaps", True)


def mixed(signals: Sequence[Any], rows: Sequence[int] | None = None, factors: Any = 1.0) -> Any:
    """Some ``rows`` of the stacked signals, each times its factor. It is lazy if any of them is."""
    every = list(range(sum(signal.shape[0] for signal in signals)))
    rows = every if rows is None else list(rows)
    if len(signals) == 1 and rows == every and np.all(np.equal(factors, 1)):
        return signals[0]
    result = _Mixed(signals, rows, factors)
    return result if any(isinstance(x, LazySignal) for x in signals) else np.asarray(result)


def resampled(signal: Any, dt: float, new_dt: float) -> Any:
    """The signal at another rate. It is lazy if it was."""
    if dt == new_dt:
        return signal
    return (_Resampled if isinstance(signal, LazySignal) else resample)(signal, dt, new_dt)


def with_channels(recording: Recording, rows: Sequence[int], **changes: Any) -> Recording:
    """The recording with these channels alone, in this order."""
    names = [recording.channel_names[row] for row in rows]
    units = recording.units and [recording.units[row] for row in rows]
    kept = {"signal": mixed([recording.signal], rows), "channel_names": names, "units": units}
    kept["bad_channels"] = [name for name in recording.bad_channels if name in names]
    return replace(recording, **kept | changes)
