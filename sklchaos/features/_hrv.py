"""The indices of heart-rate variability that papers report."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, select
from sklchaos._core.descriptions.units import unit_factor
from sklchaos._core.series import Floats, is_flat
from sklchaos.features._base import WindowFeatures
from sklchaos.measures import _cycles as beats
from sklchaos.measures import dfa, multiscale_entropy, rqa
from sklchaos.preprocessing._intervals import IntervalsMixin

ENTROPY_SCALES = range(1, 6)
RQA_MEASURES = ("rr", "det", "l", "lmax", "entr", "lam")
COLUMNS = {
    "time": ["mean_nn", "sdnn", "rmssd", "pnn50"],
    "poincare": ["sd1", "sd2", "sd1_sd2"],
    "frequency": ["lf", "hf", "lf_hf"],
    "dfa": ["dfa_alpha1", "dfa_alpha2"],
    "entropy": ["sample_entropy", *(f"multiscale_entropy_{s}" for s in ENTROPY_SCALES[1:])],
    "rqa": [f"rqa_{name}" for name in RQA_MEASURES],
    "faults": ["ectopic_share", "artifact_share"],
}
MIN_INTERVALS = 20
MILLISECONDS = {"s": 1000.0, "ms": 1.0}
# The median intervals that are taken for each unit. Between them lie counts of samples.
PLAUSIBLE = {"s": (0.05, 3.0), "ms": (300.0, 3000.0)}
BETWEEN_UNITS = 30.0

# In Hz, and the seconds that each band needs, as the Task Force has them.
BANDS = [(0.04, 0.15, 120), (0.15, 0.4, 60)]
GRID_RATE, SEGMENT_SECONDS = 4, 256
# In ms. A longer stretch without a normal interval is cut out of the spectrum's time axis.
LONGEST_BRIDGE = 5000
# In beats. An exponent needs the series to hold its largest scale twice.
DFA_SCALES = (range(4, 17), range(16, 65))
RQA_DIMENSION = 10
# RQA is averaged over runs of at most this many intervals, since its cost is quadratic.
RQA_RUN = 2000


class HRVFeatures(IntervalsMixin, WindowFeatures):
    """Heart-rate variability from series of beat intervals, in milliseconds.

    By default only the intervals between two normal beats count, as :class:`IntervalCleaner
    <sklchaos.preprocessing.IntervalCleaner>` tells them, and no difference is taken across one
    that was left out. NaN is a gap. :doc:`/guide/hrv` defines each column.

    Parameters
    ----------
    measures : str or sequence of str, default="all"
        Any of ``"time"``, ``"poincare"``, ``"frequency"``, ``"dfa"``, ``"entropy"``, ``"rqa"``
        and ``"faults"``. An index that needs more intervals than there are is NaN.
    clean : bool, default=True
        Whether to leave out ectopic beats and artefacts. Turn it off to study an arrhythmia.
    tolerance : float or "auto", default="auto"
        As in :class:`~sklchaos.preprocessing.IntervalCleaner`.
    unit : {"auto", "s", "ms"}, default="auto"
        The unit of the intervals. ``"auto"`` takes a Recording's, or else seconds for a median
        from 0.05 to 3 and milliseconds for one from 300 to 3,000, and refuses any other.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import HRVFeatures
    >>> intervals = 0.8 + 0.04 * np.sin(np.arange(300))
    >>> intervals[100] = 1.6  # a missed beat
    >>> features = HRVFeatures(measures="time").set_output(transform="pandas")
    >>> features.fit_transform([intervals]).round()
       mean_nn  sdnn  rmssd  pnn50
    0    800.0  28.0   27.0    0.0
    """

    def __init__(
        self,
        *,
        measures: str | Sequence[str] = "all",
        clean: bool = True,
        tolerance: float | str = "auto",
        unit: str = "auto",
        pooling: str | Sequence[str] = "mean",
        too_short: str = "raise",
        n_jobs: int | None = None,
        memory: Any = None,
        verbose: bool = False,
    ) -> None:
        self.measures = measures
        self.clean = clean
        self.tolerance = tolerance
        self.unit = unit
        self.pooling = pooling
        self.too_short = too_short
        self.n_jobs = n_jobs
        self.memory = memory
        self.verbose = verbose

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.measures_ = select("measures", self.measures, list(COLUMNS))
        check_choice("clean", self.clean, (True, False))
        check_choice("unit", self.unit, ("auto", *MILLISECONDS))
        beats.check_tolerance(self.tolerance)
        (stated,) = self.description_.units or [None]
        self.to_milliseconds_ = MILLISECONDS.get(self.unit)
        if stated is not None:
            factor = unit_factor(stated, "ms")
            if factor is None or not np.isclose(factor, self.to_milliseconds_ or factor):
                wanted = "a unit of time" if factor is None else f"unit={self.unit!r}"
                raise ValueError(f"The recordings are in {stated}, which is not {wanted}.")
            self.to_milliseconds_ = factor

    def _long_enough(self, recordings: Batch) -> NDArray[np.bool_]:
        kept = super()._long_enough(recordings)
        if self.to_milliseconds_ is None:
            for index in np.flatnonzero(kept).tolist():
                _check_unit(np.asarray(recordings[index], np.float64), index)
        return kept

    def _columns(self) -> list[str]:
        return [name for measure in self.measures_ for name in COLUMNS[measure]]

    def _length_needed(self) -> tuple[int, str]:
        return MIN_INTERVALS, "heart-rate variability"

    def _measure(self, window: Floats) -> list[float]:
        intervals = window[0]
        kinds, _ = beats.sort_intervals(intervals, self.tolerance)
        ectopic, faulty = np.mean(kinds == beats.ECTOPIC), np.mean(kinds != beats.NORMAL)
        if self.clean:
            intervals, kinds = beats.join_extra(intervals, kinds)
        is_normal = kinds == beats.NORMAL if self.clean else _is_known(intervals)
        if is_normal.sum() < MIN_INTERVALS:
            return [np.nan] * len(self._columns())
        if self.clean and faulty > beats.DOUBTFUL_SHARE:
            warnings.warn(
                f"HRVFeatures left out over {beats.DOUBTFUL_SHARE:.0%} of some series. "
                f"{beats.DOUBTFUL_ADVICE} The 'faults' columns show which they are.",
                stacklevel=1,
            )
        guess = "s" if np.median(intervals[is_normal]) < BETWEEN_UNITS else "ms"
        intervals = intervals * (self.to_milliseconds_ or MILLISECONDS[guess])
        values: list[float] = []
        for measure in self.measures_:
            if measure == "faults":
                values += [ectopic, faulty - ectopic]
            else:
                values += _indices(measure, intervals, is_normal)
        return values


def _is_known(intervals: Floats) -> NDArray[np.bool_]:
    return np.isfinite(intervals) & (intervals > 0)


def _check_unit(intervals: Floats, index: int) -> None:
    known = intervals[_is_known(intervals)]
    if len(known) and not any(low <= np.median(known) <= high for low, high in PLAUSIBLE.values()):
        raise ValueError(
            f"The median interval of recording {index} is {np.median(known):g}, which could be "
            'milliseconds, samples or beats a minute. Give unit="ms" or "s". Multiply samples by '
            "dt, and divide 60 by a rate."
        )


def _indices(measure: str, intervals: Floats, is_normal: NDArray[np.bool_]) -> list[float]:
    normal = intervals[is_normal]
    if measure in ("time", "poincare"):
        adjacent = is_normal[:-1] & is_normal[1:]
        first, second = intervals[:-1][adjacent], intervals[1:][adjacent]
        if len(first) > 1:
            return _time(normal, second - first) if measure == "time" else _poincare(first, second)
    elif not is_flat(normal):
        if measure == "frequency":
            return _frequency(intervals, is_normal)
        return list({"dfa": _dfa, "entropy": _entropy, "rqa": _rqa}[measure](normal))
    return [np.nan] * len(COLUMNS[measure])


def _time(normal: Floats, steps: Floats) -> list[float]:
    # Rounding keeps a step of exactly 50 ms from counting when it was given in seconds.
    pnn50 = 100 * np.sum(np.abs(steps).round(3) > 50) / (len(steps) + 1)
    return [normal.mean(), normal.std(ddof=1), np.sqrt(np.mean(steps**2)), pnn50]


def _poincare(first: Floats, second: Floats) -> list[float]:
    sd1, sd2 = (np.std(axis, ddof=1) / np.sqrt(2) for axis in (second - first, second + first))
    return [sd1, sd2, np.nan if is_flat(second + first) else sd1 / sd2]


def _frequency(intervals: Floats, is_normal: NDArray[np.bool_]) -> list[float]:
    from scipy.interpolate import CubicSpline
    from scipy.signal import welch

    normal = intervals[is_normal]
    spans = np.diff(np.cumsum(np.where(_is_known(intervals), intervals, 0))[is_normal], prepend=0)
    times = (
        np.cumsum(np.where(spans > LONGEST_BRIDGE, np.minimum(normal, LONGEST_BRIDGE), spans))
        / 1000
    )
    seconds = times[-1] - times[0]
    powers = [np.nan] * len(BANDS)
    if seconds >= min(needed for *_, needed in BANDS):
        even = CubicSpline(times, normal)(np.arange(times[0], times[-1], 1 / GRID_RATE))
        length = min(len(even), SEGMENT_SECONDS * GRID_RATE)
        f, density = welch(even, GRID_RATE, nperseg=length, detrend="linear")
        powers = [
            density[(f >= low) & (f < high)].sum() * f[1] if seconds >= needed else np.nan
            for low, high, needed in BANDS
        ]
    return [*powers, powers[0] / powers[1]]


def _dfa(normal: Floats) -> Iterator[float]:
    for scales in DFA_SCALES:
        yield dfa(normal, scales=scales).alpha if len(normal) >= 2 * scales[-1] else np.nan


def _entropy(normal: Floats) -> Floats:
    radius = 0.2 * normal.std(ddof=1)
    return multiscale_entropy(normal, scales=ENTROPY_SCALES, radius=radius, normalize=False)


def _rqa(normal: Floats) -> Floats:
    settings: dict[str, Any] = {"dimension": RQA_DIMENSION, "delay": 1, "theiler": 1}
    runs = np.array_split(normal, -(-len(normal) // RQA_RUN))
    results = [rqa(run, radius=np.sqrt(RQA_DIMENSION), **settings) for run in runs]
    return np.mean([[getattr(result, name) for name in RQA_MEASURES] for result in results], axis=0)
