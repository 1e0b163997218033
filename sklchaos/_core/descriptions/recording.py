"""A recording with all that is known of it."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_positive
from sklchaos._core.descriptions.marks import checked_annotations, is_bad, marked_spans
from sklchaos._core.descriptions.time_index import on_grid, refuse_broken_count, with_time_index
from sklchaos._core.descriptions.units import stated_unit
from sklchaos._core.lazy import LazySignal
from sklchaos._core.windows import LazyWindows, Spans


@dataclass(frozen=True, eq=False, init=False)
class Recording:
    """A signal, and how it was recorded. Every estimator takes a list of these.

    A fitted estimator remembers the channels, the rate and the units, and converts later
    recordings to them: see :doc:`/guide/descriptions`.

    Parameters
    ----------
    signal : array of shape (channels, time) or (time,)
        The samples. A gap is NaN. An array is not copied, and a
        :class:`~sklchaos.datasets.LazySignal` is read only when it is used.
    dt : float, optional
        Seconds between samples: 250 Hz is ``1 / 250``.
    channel_names : sequence of str, optional
        One name a channel. The default ``ch0``, ``ch1``, ... means that they have none.
    units : str or sequence of str, optional
        The unit of all channels or of each, such as ``"uV"``. None stands for an unknown one.
    group : hashable, optional
        The subject. Rows of one group stay on one side of every split.
    covariates : mapping of str to float, optional
        Numbers that go with the recording, such as an age. NaN stands for a missing one.
    times : ndarray of shape (time,), optional
        The time of each value in seconds, for a series of events such as beat intervals.
        It is then no sampled wave, and no step reads ``dt`` as its rate.
    annotations : DataFrame, optional
        One event a row: ``onset`` and ``duration`` in seconds, the ``sample`` at the onset, its
        ``label``, and WFDB's auxiliary ``note``. As in MNE, a label that begins with "bad", in any
        case, marks a span that is not to be measured.
    file : str, optional
        The file that it came from. With a file and no ``group``, its subject counts as unknown,
        and :func:`~sklchaos.compare` asks for it.
    bad_channels : sequence of str, optional
        Channels of ``signal`` that are not to be measured.
    missing_channels : sequence of str, optional
        Channels that other recordings have, and that were left out of this one as bad.
    spans : tuple, optional
        Set by a segmenter, whose ``signal`` is ``(windows, channels, time)``: the ``starts`` and
        ``stops`` of the windows, in samples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.datasets import Recording
    >>> Recording(np.zeros((2, 500)), 0.01, ["x", "y"])
    Recording(2 channel(s) of 500 samples, dt=0.01, channel_names=['x', 'y'])
    >>> Recording(np.zeros(500), 0.01, "ECG", units="mV", group="anna").units
    ['mV']
    """

    signal: Any
    dt: float | None
    channel_names: list[str]
    units: list[str | None] | None
    group: Hashable
    covariates: dict[str, float]
    times: NDArray[np.float64] | None
    annotations: pd.DataFrame | None
    file: str | None = None
    bad_channels: tuple[str, ...] = ()
    missing_channels: tuple[str, ...] = ()
    spans: Spans | None = None

    def __init__(
        self,
        signal: ArrayLike | LazySignal,
        dt: float | None = None,
        channel_names: str | Sequence[str] | None = None,
        *,
        units: str | Sequence[str | None] | None = None,
        group: Hashable = None,
        covariates: Mapping[str, float] | None = None,
        times: NDArray[np.float64] | None = None,
        annotations: pd.DataFrame | None = None,
        file: Any = None,
        bad_channels: str | Sequence[str] = (),
        missing_channels: str | Sequence[str] = (),
        spans: Spans | None = None,
    ) -> None:
        if isinstance(signal, pd.Series) and dt is not None and times is None:
            signal = _without_skips(signal)
        values, names = _signal_and_names(signal, channel_names, is_cut=spans is not None)
        vars(self).update(
            signal=values,
            dt=None if dt is None else check_positive("dt", dt),
            channel_names=names,
            units=_units_of(units, len(names)),
            group=group,
            covariates=_numbers_of(covariates),
            times=None if times is None else _in_order(times),
            annotations=None if annotations is None else checked_annotations(annotations),
            file=None if file is None else str(file),
            bad_channels=tuple(_own_spelling(name, names) for name in _listed(bad_channels)),
            missing_channels=tuple(_listed(missing_channels)),
            spans=spans,
        )

    @property
    def bad_spans(self) -> NDArray[np.intp]:
        """The first sample of each span that is marked bad, and the one after its last."""
        return marked_spans(self.annotations, self.dt, self.signal.shape[-1], self.times)

    @property
    def is_marked(self) -> bool:
        """Whether any channel or span is marked bad."""
        table, channels = self.annotations, self.bad_channels or self.missing_channels
        return bool(channels or (table is not None and is_bad(table).any()))

    def name(self, row: int) -> str:
        """Say which recording this is, for a message about the given row."""
        known = self.file or (self.group is not None and f"group {self.group}")
        return f"Recording {row} ({known})" if known else f"Recording {row}"

    def __repr__(self) -> str:
        *windows, channels, length = self.signal.shape
        given = {"units": self.units, "group": self.group, "covariates": self.covariates or None}
        return (
            f"Recording({f'{windows[0]} window(s) of ' if windows else ''}"
            f"{channels} channel(s) of {length} samples, dt={self.dt}, "
            f"channel_names={self.channel_names}"
            + "".join(f", {name}={value!r}" for name, value in given.items() if value is not None)
            + ")"
        )


def default_names(n_channels: int) -> list[str]:
    """What channels without names are called."""
    return [f"ch{channel}" for channel in range(n_channels)]


def folded(name: str) -> str:
    """Case, spaces and underscores do not count in the name of a channel."""
    return re.sub(r"[\s_]", "", name).casefold()


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _own_spelling(name: str, names: list[str]) -> str:
    found = [name] if name in names else [own for own in names if folded(own) == folded(name)]
    if len(found) != 1:
        raise ValueError(
            f"bad_channels has {name!r}, and the channels are {names}. Name one of those. A "
            "channel that is left out of the signal goes in missing_channels."
        )
    return found[0]


def _in_order(times: Any) -> NDArray[np.float64]:
    times = np.asarray(times)
    if times.dtype.kind not in "fiu" or not np.all(times[1:] >= times[:-1]):
        raise ValueError("times must be seconds that never fall. Sort the events by their time.")
    return times


def _without_skips(series: pd.Series) -> pd.Series:
    """The samples of a wave, with NaN for the times that its index lacks."""
    if (timed := with_time_index(series)) is not None:
        return on_grid(timed).values
    refuse_broken_count(series.index)
    return series


def _signal_and_names(signal: Any, names: Any, is_cut: bool) -> tuple[Any, list[str]]:
    if hasattr(signal, "columns"):
        raise ValueError(
            "signal must be an array of shape (channels, time). For a DataFrame, pass "
            "Recording(frame.to_numpy().T, dt, frame.columns), or use read_recording(frame)."
        )
    values = signal if isinstance(signal, LazySignal | LazyWindows) else np.asanyarray(signal)
    values = values[None] if values.ndim == 1 else values
    if values.ndim != 2 + is_cut:
        raise ValueError(f"signal must have the shape (channels, time), got {values.shape}.")
    if names is None:
        return values, default_names(values.shape[-2])
    names = [names] if isinstance(names, str) else [str(name) for name in names]
    if len(names) != values.shape[-2]:
        raise ValueError(
            f"Got {len(names)} channel name(s) for a signal of shape {values.shape}. Time is the "
            "last axis: transpose a (time, channels) array."
        )
    return values, names


def _units_of(units: Any, n_channels: int) -> list[str | None] | None:
    if units is None:
        return None
    listed = [units] * n_channels if isinstance(units, str) else list(units)
    if isinstance(units, Mapping) or len(listed) != n_channels:
        raise ValueError(
            f"units must be one unit, or a list with one for each of the {n_channels} channel(s), "
            f"got {units!r}."
        )
    stated = [stated_unit(unit) for unit in listed]
    return stated if any(stated) else None


def _numbers_of(covariates: Any) -> dict[str, float]:
    if covariates is None:
        return {}
    if not hasattr(covariates, "items"):
        raise ValueError(f"covariates must map names to numbers, got {covariates!r}.")
    numbers = {}
    for name, value in covariates.items():
        value = math.nan if value is None or value is pd.NA else value
        if not isinstance(value, float | Real | np.bool_) or math.isinf(value):
            raise ValueError(
                f"The covariate {name!r} must be a finite number or NaN, got {value!r}. "
                "Code a category as 0 and 1."
            )
        numbers[str(name)] = float(value)
    return numbers
