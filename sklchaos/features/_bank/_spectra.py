"""Families of ChaosFeatures that describe rhythms, of the series and of its envelope."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len
from scipy.special import entr

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.features._bank._multiscale import (
    Block,
    Multiscale,
    Sample,
    log_size,
    runs_of,
    sums_up_to,
)
from sklchaos.features._bank._summaries import RESOLUTION, modulation_depths
from sklchaos.measures._signal import periodogram

TAPERED_SHARE = 1 / 8  # at each end
LEAST_POWER = 1e-12
POWER_PERCENTS = (10, 25, 50, 75, 90, 95, 99)
SUMMARY = ("log_peak_period", "entropy", *(f"log_edge{p}" for p in POWER_PERCENTS))


def spectrum(series: Multiscale) -> Iterator[Block]:
    """Power by period and by frequency, and the autocorrelation."""
    shares = Periodogram(series.sample, series.top)
    yield shares.summary()
    yield shares.by_period(series.top, per_octave=3)

    # Bands of equal width resolve the lines of machines. Long series can afford more of them.
    count = min(2 * series.max_scale, max(64, min(series.max_scale // 4, 256)))
    edges = np.arange(count + 1) / (2 * count)
    power, scales = shares.log_power(edges), 0.5 / edges[1:]
    yield Block(f"log_power_band{{}}of{count}", range(1, count + 1), scales, power)
    contrast = power[:, 1:-1] - (power[:, 2:] + power[:, :-2]) / 2
    yield Block(f"contrast_band{{}}of{count}", range(2, count), scales[1:-1], contrast)

    lags, r = _lags(series.top), shares.autocorrelation
    yield Block("autocorrelation_lag{}", lags.tolist(), lags, r[:, lags])
    of_steps = (2 * r[:, lags] - r[:, lags - 1] - r[:, lags + 1]) / (2 - 2 * r[:, 1:2])
    yield Block("diff1_autocorrelation_lag{}", lags.tolist(), lags, of_steps)


def envelope(series: Multiscale) -> Iterator[Block]:
    """How the size of the increments waxes and wanes: bursts, impacts and intermittency."""
    for scale, lag, _, (steps, _, _) in series.levels():
        sizes = Sample(np.abs(steps.values) / steps.size, steps.lengths)
        spans = [level.scale for level in series.levels() if level.scale >= scale]
        depths = modulation_depths(*sizes.rows, lag, len(spans))
        yield Block("log_modulation_over{}", spans, scale, log_size(depths))
        if scale == 1:
            shares, lags = Periodogram(sizes, series.top), _lags(series.top)
            r = shares.autocorrelation
            yield shares.summary()
            yield shares.by_period(series.top, per_octave=6)
            yield Block("autocorrelation_lag{}", lags.tolist(), lags, r[:, lags])


class Periodogram:
    """Each frequency's share of the power of tapered rows. NaN for a row that does not vary."""

    def __init__(self, sample: Sample, top: int) -> None:
        tapered, lengths = _tapered(*sample.rows), sample.lengths
        # The padding keeps the autocorrelation from wrapping round, up to half the length.
        n_bins = np.array([next_fast_len(n, real=True) for n in (3 * lengths // 4 + 2).tolist()])
        self.shares = np.zeros((len(lengths), n_bins.max() + 1))
        self.entropy, covariance = np.empty(len(lengths)), np.empty((len(lengths), 3 * top + 2))
        for count, rows in runs_of(n_bins):
            power = periodogram(tapered[rows], size=2 * count)
            total = power.sum(axis=1)
            power /= np.where(total > (lengths[rows] * RESOLUTION) ** 2, total, np.nan)[:, None]
            self.shares[rows, : count + 1] = power
            self.entropy[rows] = entr(power).sum(axis=1) / np.log(count + 1)
            covariance[rows] = irfft(power)[:, : covariance.shape[1]]
        self.autocorrelation = covariance / covariance[:, :1]
        self.sizes, self.cumulative = 2 * n_bins[:, None], self.shares.cumsum(axis=1)

    def log_power(self, edges: Floats) -> Floats:
        """Log share between frequencies, in cycles per sample. An edge may split a bin."""
        below = sums_up_to(self.shares, self.cumulative, edges * self.sizes)
        return np.log(np.abs(np.diff(below)) + LEAST_POWER)

    def by_period(self, top: int, per_octave: int) -> Block:
        periods = 2 * 2 ** (np.arange(per_octave * top.bit_length() + per_octave + 1) / per_octave)
        labels = periods[:-1].round(1).tolist()
        power = self.log_power(1 / periods)
        return Block("log_power_period{:g}", labels, periods[:-1] / 2, power)

    def summary(self) -> Block:
        # The margin makes the first of several equal peaks win, whatever the rounding.
        peak = (self.shares >= 0.999999 * self.shares.max(axis=1, keepdims=True)).argmax(axis=1)
        edges = [(self.cumulative < p / 100 - 1e-9).sum(axis=1) for p in POWER_PERCENTS]
        log_frequency = np.log(np.maximum([peak, *edges], 1).T / self.sizes)
        values = np.column_stack([-log_frequency[:, 0], self.entropy, log_frequency[:, 1:]])
        return Block("{}", SUMMARY, 0, values + 0 * self.shares[:, :1])


@kernel(fastmath={"reassoc"})
def _tapered(rows: Floats, lengths: Indices) -> Floats:
    """The rows less their means, faded in and out, and padded with zeros."""
    out = np.zeros(rows.shape)
    for r in range(len(rows)):
        n, total = lengths[r], 0.0
        for i in range(n):
            total += rows[r, i]
        for i in range(n):
            out[r, i] = rows[r, i] - total / n
        for i in range(int(TAPERED_SHARE * n + 0.5)):
            weight = np.sin(np.pi / 2 * (i + 0.5) / (TAPERED_SHARE * n)) ** 2
            out[r, i] *= weight
            out[r, n - 1 - i] *= weight
    return out


@cache
def _lags(top: int) -> NDArray[np.intp]:
    """Four lags an octave, up to half the shortest length that supports the scale ``top``."""
    lags = np.unique(np.rint(2 ** (np.arange(4 * top.bit_length() + 4) / 4)).astype(np.intp))
    return lags[lags <= 3 * top]
