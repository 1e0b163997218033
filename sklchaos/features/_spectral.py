"""Band powers, the peak frequency and the slope of the background, from Welch's spectrum."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import chdtri

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, check_positive, select
from sklchaos._core.estimators import with_constructor
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices, agreed_dt, is_flat, standardize
from sklchaos._core.windows import window_of
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._signal import (
    excerpt,
    gram_polynomials,
    parabola_vertex,
    pass_band,
    periodogram,
    spread_indices,
)

MEASURES = ("power", "relative_power", "peak_frequency", "slope")
EEG_BANDS = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 45.0),
}
# Outside these rates in Hz, a recording is hardly an EEG.
EEG_RATES = (60, 5000)
MAX_OCTAVES = 6
# A segment holds this many cycles of the lowest edge, so that the taper's main lobe is narrow
# beside the lowest band.
CYCLES = 4
# The narrowest band has this many bins, of which the taper spreads a line over four.
BINS, FEWEST_SEGMENTS = 8, 4
MOST_ABOVE, RECORDINGS_LOOKED_AT = 0.95, 16
# Peaks are taken out of the background's fit in this many rounds, if they lie this many mean
# deviations above it.
FIT_ROUNDS, PEAK_HEIGHT = 3, 2.0
# A line through fewer bins has no scatter to judge a peak by.
FEWEST_BINS = 3
# The chance that some frequency of pure background counts as a rhythm.
FALSE_PEAKS = 0.01
VALUES_AT_ONCE = 2**20

Bands = dict[str, tuple[float, float]]
Spectrum = tuple[Floats, Floats]


@with_constructor
class SpectralFeatures(WindowFeatures):
    """Band powers, peak frequency and background slope. See :doc:`/guide/spectra` for the columns.

    Parameters
    ----------
    bands : {"auto", "eeg", "octaves"}, dict or sequence of pairs, default="auto"
        The lower and upper edges in Hz, as in ``{"tremor": (4, 7)}``. ``"eeg"`` has delta to gamma,
        as far as the rate and the median length hold them. ``"octaves"`` has up to six, down from
        half the rate, and one band for all below.
        ``"auto"`` is ``"eeg"`` at rates from 60 to 5,000 Hz, and otherwise ``"octaves"``.
    measures : "all", str or sequence of str, default="all"
        Which of ``"power"``, ``"relative_power"``, ``"peak_frequency"`` and ``"slope"`` to compute.
    dt : float, optional
        Seconds between samples. Recordings state their own. Without any, frequencies are in cycles
        per sample.
    resolution : float or "auto", default="auto"
        The spacing of the frequencies, which is 1 over the duration of Welch's segments.
        ``"auto"`` resolves the lowest and the narrowest band, as far as the shortest recording
        allows.
    decibels : bool, default=False
        Give absolute powers as ``10 log10(power)``, which suits tests and linear models.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Attributes
    ----------
    bands_ : dict
        The edges of each band.
    resolution_ : float
        The spacing in use.
    slope_range_ : tuple of float
        The frequencies over which the slope is fitted: those of the bands, inside any steep filter
        that the recordings in ``fit`` have been through. NaN if that leaves less than an octave.

    Examples
    --------
    A sine of amplitude 2 has a power of 2:

    >>> import numpy as np
    >>> from sklchaos import SpectralFeatures
    >>> t = np.arange(6000) / 100
    >>> x = 2 * np.sin(2 * np.pi * 10 * t) + 0.1 * np.random.default_rng(0).normal(size=6000)
    >>> table = SpectralFeatures(dt=0.01).set_output(transform="pandas").fit_transform([x])
    >>> table[["alpha_power", "alpha_relative_power", "peak_frequency"]].round(1)
       alpha_power  alpha_relative_power  peak_frequency
    0          2.0                   1.0            10.0
    """

    bands: str | Mapping[str, Sequence[float]] | Sequence[Sequence[float]] = "auto"
    _: KW_ONLY
    measures: str | Sequence[str] = "all"
    dt: float | None = None
    resolution: float | str = "auto"
    decibels: bool = False
    pooling: str | Sequence[str] = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.measures_ = select("measures", self.measures, MEASURES)
        check_choice("decibels", self.decibels, [True, False])
        # Events are not evenly spaced in time, so their frequencies are in cycles per event.
        stated = None if self.description_.events else self.description_.dt
        dt = agreed_dt(self.dt, stated)
        self.dt_ = dt or 1.0
        lengths = np.minimum(recordings.shapes[:, 2], self.max_length_ or np.inf)
        self.bands_ = _choose_bands(self.bands, dt, np.median(lengths))
        self.segment_ = self._choose_segment(lengths.min())
        self.resolution_ = 1 / (self.segment_ * self.dt_)
        edges, spectra = np.ravel([*self.bands_.values()]), list(self._spectra(recordings))
        self.slope_range_ = _passed_range(spectra, float(edges.min()), float(edges.max()))
        if isinstance(self.bands, str) and self.bands == "auto":
            _warn_of_power_above(spectra, edges.max())

    def _choose_segment(self, shortest: float) -> int:
        lows, highs = self.dt_ * np.array(list(self.bands_.values())).T
        lowest, narrowest = np.where(lows, lows, highs / 2).min(), np.min(highs - lows)
        coarsest = min(lowest, narrowest)
        if not (isinstance(self.resolution, str) and self.resolution == "auto"):
            spacing = check_positive("resolution", self.resolution, below=2 * coarsest / self.dt_)
            return round(1 / (spacing * self.dt_))
        # A band from 0 has no slowest cycle, so it gets the longest segments that still average.
        wanted = max(CYCLES / lowest, BINS / narrowest, shortest / FEWEST_SEGMENTS * (0 in lows))
        return round(max(min(wanted, shortest), 1 / coarsest))

    def _spectra(self, recordings: Batch) -> Iterator[Spectrum]:
        for row in spread_indices(len(recordings), RECORDINGS_LOOKED_AT):
            part = np.asarray(excerpt(window_of(recordings[row]), 2**14), np.float64)
            power = periodogram(standardize(part), np.hanning(part.shape[1]))
            frequencies = np.fft.rfftfreq(part.shape[1], self.dt_).astype(np.float64)
            # The taper spreads the mean over the first two bins.
            yield frequencies[2:], np.nansum(power, axis=0)[2:]

    def _length_needed(self) -> tuple[int, str]:
        return self.segment_, f"these bands at a resolution of {self.resolution_:.3g}"

    def _columns(self) -> list[str]:
        names = {
            "power": [f"{band}_power{'_db' * self.decibels}" for band in self.bands_],
            "relative_power": [f"{band}_relative_power" for band in self.bands_],
            "peak_frequency": ["peak_frequency"],
            "slope": ["spectral_slope"],
        }
        return [name for measure in self.measures_ for name in names[measure]]

    def _measure_batch(self, windows: Floats) -> Floats:
        rows = windows[:, 0]
        power, n_segments = _welch(rows, self.segment_)
        power[is_flat(rows)] = np.nan
        edges = np.array(list(self.bands_.values())) / self.resolution_
        whole = np.array([[edges.min(), edges.max()]])
        shares = _shares_of_bins(np.vstack([edges, whole]), self.segment_)
        sums = np.einsum("rk,bk->rb", power, shares)
        with np.errstate(divide="ignore", invalid="ignore"):
            absolute, relative = sums[:, :-1], sums[:, :-1] / sums[:, -1:]
            in_decibels = 10 * np.log10(np.where(absolute > 0, absolute, np.nan))
        values = {"power": in_decibels if self.decibels else absolute, "relative_power": relative}
        if {"peak_frequency", "slope"} & set(self.measures_):
            # Detrending empties bin 0 and lowers bin 1, and the last bin has no negative twin.
            bins = np.arange(1, (self.segment_ + 1) // 2)
            bins = bins[shares[-1, bins] > 0.49]
            low, high = np.divide(self.slope_range_, self.resolution_)
            is_passed = (bins > low - 0.51) & (bins < high + 0.51)
            peak, values["slope"] = _peak_and_slope(power, bins, is_passed, n_segments)
            values["peak_frequency"] = peak * self.resolution_
        return np.column_stack([values[measure] for measure in self.measures_])


def _passed_range(spectra: list[Spectrum], low: float, high: float) -> tuple[float, float]:
    """The part of a range that every recording's filter passes, or NaN if little is left."""
    # Short recordings show a filter only together, and one that few have had only alone.
    together = [np.concatenate(parts) for parts in zip(*spectra, strict=True)]
    lows, highs = zip(*(pass_band(*each) for each in [together, *spectra]), strict=True)
    passed = max(low, *lows), min(high, *highs)
    return passed if passed == (low, high) or passed[1] >= 2 * passed[0] else (np.nan, np.nan)


def _warn_of_power_above(spectra: list[Spectrum], top: float) -> None:
    """A machine may well be sampled at the rate of an EEG."""
    share = max(power[hertz > top].sum() / (power.sum() or 1) for hertz, power in spectra)
    if share > MOST_ABOVE:
        warnings.warn(
            f"SpectralFeatures took the bands of EEG, but up to {share:.0%} of a recording's power "
            f'lies above {top:g} Hz. Pass bands="octaves" to cover it, or bands="eeg" if that is '
            "meant.",
            stacklevel=3,
        )


def _choose_bands(bands: Any, dt: float | None, length: float) -> Bands:
    """Named sets keep the bands that the rate and a recording of typical ``length`` hold."""
    nyquist = 0.5 / (dt or 1)
    if isinstance(bands, str):
        check_choice("bands", bands, ["auto", "eeg", "octaves"])
        is_eeg_rate = dt is not None and EEG_RATES[0] <= round(1 / dt) <= EEG_RATES[1]
        if bands == "octaves" or (bands == "auto" and not is_eeg_rate):
            count = int(np.clip(np.log2(length / (4 * CYCLES)), 1, MAX_OCTAVES))
            bands = list(pairwise([0, *nyquist / 2.0 ** np.arange(count, -1, -1)]))
        else:
            held = {
                name: (low, high)
                for name, (low, high) in EEG_BANDS.items()
                if high <= nyquist and round(2 * nyquist / low) <= length
            }
            bands = held or EEG_BANDS
    is_named = isinstance(bands, Mapping)
    pairs = list(bands.values()) if is_named else list(bands) if np.iterable(bands) else []
    if not pairs or not all(map(_is_band, pairs)):
        raise ValueError(
            'bands must be "auto", "eeg", "octaves", or pairs of a lower and an upper edge such as '
            f'{{"alpha": (8, 13)}}, got {bands!r}.'
        )
    if (highest := max(high for _, high in pairs)) > nyquist * (1 + 1e-9):
        way_out = "Lower the band." if dt else "Give dt, or pass Recordings that state their rate."
        raise ValueError(
            f"A band reaches {highest:g}, but the recordings hold frequencies up to {nyquist:g} "
            f"only, which is half their rate. {way_out}"
        )
    names = map(str, bands) if is_named else (f"band{low:.4g}to{high:.4g}" for low, high in pairs)
    return {name: (float(a), float(b)) for name, (a, b) in zip(names, pairs, strict=True)}


def _is_band(pair: Any) -> bool:
    is_pair = np.shape(pair) == (2,) and all(isinstance(edge, Real) for edge in pair)
    return is_pair and 0 <= pair[0] < pair[1]


def _welch(rows: Floats, size: int) -> tuple[Floats, int]:
    """The variance in each bin of detrended, half-overlapping Hann segments, and their number."""
    taper, line = np.hanning(size + 1)[:-1], gram_polynomials(size, 1)[1]
    segments = sliding_window_view(rows, size, axis=1)[:, :: size - size // 2]
    total = np.zeros((len(rows), size // 2 + 1))
    for some in slices(segments.shape[1], VALUES_AT_ONCE // size):
        part = segments[:, some] - segments[:, some].mean(axis=2, keepdims=True)
        part -= np.vecdot(part, line)[..., None] * line
        total += periodogram(part, taper).sum(axis=1)
    total[:, 1 : (size + 1) // 2] *= 2
    return total / (segments.shape[1] * size * (taper @ taper)), segments.shape[1]


def _shares_of_bins(edges: Floats, size: int) -> Floats:
    """How much of each bin lies in each band, so that adjoining bands add up exactly."""
    bins = np.arange(size // 2 + 1)
    starts, stops = np.maximum(bins - 0.5, 0), np.minimum(bins + 0.5, size / 2)
    overlap = np.minimum(stops, edges[:, 1:]) - np.maximum(starts, edges[:, :1])
    return np.maximum(overlap, 0) / (stops - starts)


def _peak_and_slope(
    power: Floats, bins: Indices, is_passed: Any, n_segments: int
) -> tuple[Floats, Floats]:
    """The strongest rhythm among the ``bins``, and the power law under those that are passed."""
    if np.sum(bins > 1) < FEWEST_BINS:
        return np.full(len(power), np.nan), np.full(len(power), np.nan)
    if np.sum(is_passed & (bins > 1)) < FEWEST_BINS:
        peak, _ = _peak_and_slope(power, bins, bins > 0, n_segments)
        return peak, np.full(len(power), np.nan)
    is_fitted = is_passed & (bins > 1)
    logs = np.log(np.maximum(power, np.finfo(float).tiny))
    before, y, after = (logs[:, np.minimum(bins + k, logs.shape[1] - 1)] for k in (-1, 0, 1))
    x, kept = np.log(bins), np.broadcast_to(is_fitted, y.shape)
    for _ in range(FIT_ROUNDS + 1):
        weights = kept / kept.sum(axis=1, keepdims=True)
        dx, dy = (v - np.sum(weights * v, axis=1, keepdims=True) for v in (x, y))
        slope = np.sum(weights * dx * dy, axis=1) / np.sum(weights * dx * dx, axis=1)
        height = dy - slope[:, None] * dx
        spread = np.sum(weights * np.abs(height), axis=1, keepdims=True)
        kept = is_fitted & ~(height > PEAK_HEIGHT * spread + 1e-9)
    # A bin of the background is chi-squared, with about two degrees of freedom a segment.
    chance = chdtri(2 * n_segments, FALSE_PEAKS / len(bins)) / chdtri(2 * n_segments, 0.5)
    height -= np.median(height[:, is_passed], axis=1, keepdims=True)
    is_peak = (y >= before) & (y >= after)
    is_rhythm = is_peak & (height > np.log(chance))
    best = np.where(is_rhythm | ~is_rhythm.any(axis=1, keepdims=True), y, -np.inf).argmax(axis=1)
    at = np.arange(len(y)), best
    offset, _ = parabola_vertex(before[at], y[at], after[at], 1e-12)
    return np.where(np.isnan(slope), np.nan, bins[best] + is_peak[at] * offset), slope
