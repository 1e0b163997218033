"""The indices of heart-rate variability that papers report."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.batch import Batch
from sklchaos._core.checks import (
    check_choice,
    check_integer,
    check_integers,
    check_positive,
    select,
)
from sklchaos._core.descriptions.units import unit_factor
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, is_flat
from sklchaos._core.storage.stored import CHANGED_SINCE_2, UPGRADES_OF_2
from sklchaos.features._base import UndefinedMeasureWarning, WindowFeatures
from sklchaos.measures import _cycles as beats
from sklchaos.measures import dfa, multiscale_entropy, rqa
from sklchaos.preprocessing import IntervalsMixin

Mask = NDArray[np.bool_]

RQA_MEASURES = ("rr", "det", "l", "lmax", "entr", "lam")
COLUMNS = {
    "time": ["mean_nn", "sdnn", "rmssd", "pnn50"],
    "poincare": ["sd1", "sd2", "sd1_sd2"],
    "frequency": ["lf", "hf", "lf_hf"],
    "dfa": ["dfa_alpha1", "dfa_alpha2"],
    "entropy": ["sample_entropy"],  # and a column for each larger scale
    "rqa": [f"rqa_{name}" for name in RQA_MEASURES],
    "faults": ["ectopic_share", "artifact_share"],
}
MIN_INTERVALS = 20
MILLISECONDS = {"s": 1000.0, "ms": 1.0}
# The median intervals that are taken for each unit. Between them lie counts of samples.
PLAUSIBLE = {"s": (0.05, 3.0), "ms": (300.0, 3000.0)}
# With more of the beats missing among the rest, the indices that need their order were off by over
# a sixth.
MAX_MISSING = 0.15
# With more of the intervals left out, the rest may not stand for the recording.
MOST_LEFT_OUT = 0.5
MAX_ENTROPY_DIMENSION, MAX_ENTROPY_SCALE = 10, 100
# The Task Force counts steps of more than 50 ms. One of exactly 50, which many clocks give, must
# not pass by the rounding of times to a microsecond or to float32.
NN50 = 50.003

# In Hz, as the Task Force has them. Its two minutes and one are so many of their slowest waves.
HUMAN_BANDS, BAND_CYCLES = ((0.04, 0.15), (0.15, 0.4)), (4.8, 9)
# In seconds: the shortest median interval to which they apply.
FASTEST_HUMAN = 0.25
# In beats. An exponent needs the series to hold its largest scale twice.
DFA_SCALES = (range(4, 17), range(16, 65))
RQA_DIMENSION = 10
# RQA is averaged over runs of at most this many intervals, since its cost is quadratic.
RQA_RUN = 2000


@with_constructor
class HRVFeatures(IntervalsMixin, WindowFeatures):
    """Heart-rate variability, in milliseconds, from beat intervals or from a heart's signal.

    A recording is a series of intervals, a Recording of timed intervals that may leave out beats,
    an ECG or a pulse wave as a Recording, the result of :func:`~sklchaos.find_cycles`, or the
    beats of :func:`~sklchaos.preprocessing.cut_beats` that you hold to be normal.

    By default only the intervals between two normal beats count, and no difference is taken
    across one that was left out. NaN is a gap. An index that cannot be had is NaN, and a warning
    says why. :doc:`/guide/hrv` defines each column.

    Parameters
    ----------
    measures : str or sequence of str, default="all"
        Any of ``"time"``, ``"poincare"``, ``"frequency"``, ``"dfa"``, ``"entropy"``, ``"rqa"``
        and ``"faults"``. An index that needs more intervals than there are is NaN.
    clean : bool, default=True
        Whether to leave out ectopic beats and artefacts. A rhythm such as atrial fibrillation has
        no normal beats, and gives NaN: turn it off to study an arrhythmia. Beats that you have
        taken out yourself stay out.
    tolerance : float or "auto", default="auto"
        As in :class:`~sklchaos.preprocessing.IntervalCleaner`.
    unit : {"auto", "s", "ms"}, default="auto"
        The unit of the intervals. ``"auto"`` takes a Recording's, or else seconds for a median
        from 0.05 to 3 and milliseconds for one from 300 to 3,000, and refuses any other.
    bands : pair of (float, float), optional
        The limits of ``lf`` and ``hf`` in Hz. By default they are a human's, and NaN for the heart
        of a small animal.
    dimension : int, default=2
        The intervals in a template of the entropies.
    radius : float, default=0.2
        Their tolerance, in standard deviations of the normal intervals.
    scales : int or sequence of int, default=5
        The scales of the multiscale entropy, or the largest of them.
    dither : bool or "auto", default="auto"
        As in :func:`~sklchaos.measures.sample_entropy`. False gives the entropies of other
        software.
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

    _: KW_ONLY
    measures: str | Sequence[str] = "all"
    clean: bool = True
    tolerance: float | str = "auto"
    unit: str = "auto"
    bands: Sequence[tuple[float, float]] | None = None
    dimension: int = 2
    radius: float = 0.2
    scales: int | Sequence[int] = 5
    dither: bool | str = "auto"
    pooling: str | Sequence[str] = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    _shows_holes, _fewest_intervals = True, MIN_INTERVALS

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.measures_ = select("measures", self.measures, list(COLUMNS))
        check_choice("clean", self.clean, (True, False))
        check_choice("unit", self.unit, ("auto", *MILLISECONDS))
        beats.check_tolerance(self.tolerance)
        check_integer("dimension", self.dimension, maximum=MAX_ENTROPY_DIMENSION)
        check_positive("radius", self.radius)
        check_choice("dither", self.dither, ("auto", True, False))
        self._scales()
        self._bands()
        (stated,) = self.description_.units or [None]
        self.to_milliseconds_ = MILLISECONDS.get(self.unit)
        if stated is not None:
            factor = unit_factor(stated, "ms")
            if factor is None or not np.isclose(factor, self.to_milliseconds_ or factor):
                wanted = "a unit of time" if factor is None else f"unit={self.unit!r}"
                raise ValueError(f"The recordings are in {stated}, which is not {wanted}.")
            self.to_milliseconds_ = factor

    def _check_given(self, values: Floats, index: int, recordings: Batch) -> None:
        super()._check_given(values, index, recordings)
        if self.unit == "auto" and values.shape[-1] >= MIN_INTERVALS:
            _check_guess(values, index, len(recordings), bool(recordings.description.units))

    def _bands(self) -> list[tuple[float, float, float]]:
        """The limits of each band, and the seconds that it needs."""
        limits = np.asarray(HUMAN_BANDS if self.bands is None else self.bands, np.float64)
        if limits.shape != (2, 2) or not np.all((limits[:, 0] > 0) & (np.diff(limits).T > 0)):
            raise ValueError(f"bands must be two pairs (low, high) in Hz, got {self.bands!r}.")
        return [(low, high, n / low) for (low, high), n in zip(limits, BAND_CYCLES, strict=True)]

    def _frequency(self, seconds: Floats) -> list[float]:
        if self.bands is None and np.nanmedian(seconds) < FASTEST_HUMAN:
            _warn("Some hearts are too fast for a human's LF and HF, which are NaN. Give bands.")
            return [np.nan] * len(COLUMNS["frequency"])
        low, high = np.multiply(beats.band_powers(seconds, self._bands()), 1000**2)
        return [low, high, low / high]

    def _scales(self) -> list[int]:
        scales = check_integers("scales", self.scales, maximum=MAX_ENTROPY_SCALE)
        return sorted({1, *(scales if np.ndim(self.scales) else range(1, scales[0] + 1))})

    def _columns(self) -> list[str]:
        return [name for measure in self.measures_ for name in self._columns_of(measure)]

    def _columns_of(self, measure: str) -> list[str]:
        larger = self._scales()[1:] if measure == "entropy" else []
        return [*COLUMNS[measure], *(f"multiscale_entropy_{scale}" for scale in larger)]

    def _length_needed(self) -> tuple[int, str]:
        return MIN_INTERVALS, "heart-rate variability"

    def _sorted(self, window: Floats) -> tuple[Floats, Mask, list[float], str | None]:
        """The intervals, which of them count, the shares of faults, and why none may be used."""
        intervals = np.trim_zeros(window[0], "b")
        kinds, expected = beats.sort_intervals(intervals, self.tolerance)
        count, reason = max(1, len(kinds)), None
        ectopic, faulty = np.sum(kinds == beats.ECTOPIC), np.sum(kinds != beats.NORMAL)
        if self.clean and (intervals > 0).any() and beats.is_arrhythmic(intervals, kinds, expected):
            reason = (
                "are too irregular for timing to tell their normal beats, as in atrial "
                "fibrillation or runs of atrial beats. Pass clean=False to measure all beats, or "
                "label the ectopic ones"
            )
        if self.clean:
            intervals, kinds = beats.join_extra(intervals, kinds)
        intervals = np.where(np.isfinite(intervals), intervals, np.nan)
        is_normal = kinds == beats.NORMAL if self.clean else intervals > 0
        intervals = np.abs(intervals, dtype=np.float64)
        if is_normal.sum() < MIN_INTERVALS:
            reason = reason or f"have fewer than {MIN_INTERVALS} normal intervals"
        shares = [ectopic / count, (faulty - ectopic) / count] if len(kinds) else [np.nan] * 2
        return intervals, is_normal, shares, reason

    def _cleaned(self, window: Floats) -> Floats:
        """The intervals that are measured, as ``(1, intervals)`` in the unit of the input."""
        intervals, is_normal, _, _ = self._sorted(window)
        return intervals[is_normal][None]

    def _measure(self, window: Floats) -> list[float]:
        intervals, is_normal, shares, reason = self._sorted(window)
        values: dict[str, Any] = {"faults": shares}
        if reason:
            _warn(f"Some series {reason}. Their indices are NaN.")
        else:
            if is_normal.mean() < 1 - MOST_LEFT_OUT:
                _warn(
                    f"Over {MOST_LEFT_OUT:.0%} of the intervals of some series are left out, so "
                    "their indices describe only what remains, such as the moments of rest. "
                    "ectopic_share and artifact_share say which series."
                )
            guess = "s" if np.median(intervals[is_normal]) < beats.BETWEEN_UNITS else "ms"
            intervals = intervals * (self.to_milliseconds_ or MILLISECONDS[guess])
            values.update(self._indices(intervals, is_normal))
        return [
            value
            for measure in self.measures_
            for value in values.get(measure, [np.nan] * len(self._columns_of(measure)))
        ]

    def _indices(self, intervals: Floats, is_normal: Mask) -> Iterator[tuple[str, Any]]:
        """The values of each measure that is asked for and defined."""
        normal, adjacent = intervals[is_normal], is_normal[:-1] & is_normal[1:]
        first, second = intervals[:-1][adjacent], intervals[1:][adjacent]
        if len(first) >= MIN_INTERVALS / 2:
            yield "time", _time(normal, second - first)
            yield "poincare", _poincare(first, second)
        in_order = [m for m in ("frequency", "dfa", "entropy", "rqa") if m in self.measures_]
        if not in_order or is_flat(normal):
            return
        series = beats.with_holes(intervals / 1000, is_normal)
        if np.isnan(series).mean() > MAX_MISSING:
            _warn(
                f"The spectrum, DFA, entropies and RQA of some series are NaN, since over "
                f"{MAX_MISSING:.0%} of their beats are missing or ectopic."
            )
            return
        measures = {"dfa": _dfa, "entropy": self._entropy, "rqa": _rqa}
        for measure in in_order:
            yield (
                measure,
                self._frequency(series) if measure == "frequency" else measures[measure](normal),
            )

    def _entropy(self, normal: Floats) -> Floats:
        scales = self._scales()
        fitting = [scale for scale in scales if len(normal) // scale >= self.dimension + 2]
        entropies = multiscale_entropy(
            normal,
            scales=fitting,
            dimension=self.dimension,
            radius=self.radius * normal.std(ddof=1),
            normalize=False,
            dither=self.dither,
        )
        return np.r_[entropies, np.full(len(scales) - len(fitting), np.nan)]


UPGRADES_OF_2["HRVFeatures"] = lambda state: state.update(dither=False)
CHANGED_SINCE_2["HRVFeatures"] = lambda state: (
    "the indices of an irregular rhythm or of one with atrial beats, the spectrum where beats are "
    "missing or ectopic, and which series pass for intervals"
)


def _warn(message: str) -> None:
    warnings.warn(f"HRVFeatures: {message}", UndefinedMeasureWarning, stacklevel=1)


def _check_guess(windows: Floats, index: int, among: int, has_unit: bool) -> None:
    """Refuse values that are not plainly an interval a beat, in seconds or milliseconds."""
    known = windows[np.isfinite(windows) & (windows > 0)]
    is_unsure = len(known) > 0 and not has_unit
    if is_unsure and not any(low <= np.median(known) <= high for low, high in PLAUSIBLE.values()):
        raise ValueError(
            f"The median interval of recording {index} is {np.median(known):g}, which could be "
            'milliseconds, samples or beats a minute. Give unit="ms" or "s". Multiply samples by '
            "dt, and divide 60 by a rate."
        )
    if (beats.is_resampled if has_unit else beats.is_wave)(known, among):
        raise ValueError(
            f"Recording {index} is too smooth, or too like a wave, to have one value for each "
            "beat. Pass a pulse wave or an ECG as Recording(signal, dt), and intervals as they "
            'were before any resampling. If these are the intervals, give unit="ms" or "s".'
        )


def _time(normal: Floats, steps: Floats) -> list[float]:
    pnn50 = 100 * np.sum(np.abs(steps) > NN50) / (len(steps) + 1)
    return [normal.mean(), normal.std(ddof=1), np.sqrt(np.mean(steps**2)), pnn50]


def _poincare(first: Floats, second: Floats) -> list[float]:
    sd1, sd2 = (np.std(axis, ddof=1) / np.sqrt(2) for axis in (second - first, second + first))
    return [sd1, sd2, np.nan if is_flat(second + first) else sd1 / sd2]


def _dfa(normal: Floats) -> Iterator[float]:
    for scales in DFA_SCALES:
        yield dfa(normal, scales=scales).alpha if len(normal) >= 2 * scales[-1] else np.nan


def _rqa(normal: Floats) -> Floats:
    settings: dict[str, Any] = {"dimension": RQA_DIMENSION, "delay": 1, "theiler": 1}
    runs = np.array_split(normal, -(-len(normal) // RQA_RUN))
    results = [rqa(run, radius=np.sqrt(RQA_DIMENSION), **settings) for run in runs]
    return np.mean([[getattr(result, name) for name in RQA_MEASURES] for result in results], axis=0)
