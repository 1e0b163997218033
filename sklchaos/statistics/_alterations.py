"""Versions of a recording's ``(windows, channels, time)``, on which a finding is tried again."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.special import ndtri
from scipy.stats import rankdata

from sklchaos._core.descriptions.marks import clean_runs
from sklchaos._core.series import Floats, is_flat
from sklchaos.measures._nonlinearity import rotate_phases
from sklchaos.measures._signal import dithered, percentiles

# A sample is outlying if it lies beyond the middle 95% by half their range: 3.9 standard deviations
# of normal noise. Quartiles would take every heartbeat of an ECG for an outlier.
CORE, REACH = (2.5, 97.5), 0.5
# This share of a series, at least, is faded into its start.
FADE = 0.04
N_DRAWS = 2
# Single precision, or six digits in a text file, leave errors below this share of a series' spread.
ROUNDING = 1e-5


def nudged(windows: Floats) -> Floats:
    """With an offset and a gain as small as rounding. Unlike noise, they keep order and ties."""
    known = np.ma.masked_invalid(windows)
    change = known - known.mean(axis=-1, keepdims=True) + known.std(axis=-1, keepdims=True)
    return windows + ROUNDING * change.filled(0)


def outlying(windows: Floats) -> NDArray[np.bool_]:
    """Mark the outlying samples of each channel of each window."""
    low, high = np.split(percentiles(windows, CORE), 2, axis=-1)
    reach = np.where(high > low, REACH * (high - low), np.inf)
    return (windows < low - reach) | (windows > high + reach)


def without_outliers(windows: Floats) -> Floats:
    """A straight line bridges the outlying samples. Gaps stay."""
    marked, out = outlying(windows), windows.copy()
    for place in zip(*np.nonzero(marked.any(axis=-1)), strict=True):
        good = np.flatnonzero(~marked[place] & np.isfinite(out[place]))
        out[place][marked[place]] = np.interp(np.flatnonzero(marked[place]), good, out[place][good])
    return out


def with_surrogates(windows: Floats, random: np.random.Generator) -> Floats:
    """The recording with its ends joined, and then surrogates of that, in two kinds by turns.

    No surrogate has both the exact values and the exact spectrum, and a measure can be sensitive to
    either. The first kind keeps the values, and is right for linear noise seen through any rising
    function. The second keeps the spectrum, and is held against a series that has lost what no
    such surrogate could have: its drift and its ties. All channels get the same random phases,
    which keeps the spectra between them.
    """
    out = np.full((2 + 2 * N_DRAWS, *windows.shape), np.nan)
    for number, window in enumerate(without_outliers(windows)):
        present = np.isfinite(window).any(axis=1)
        for start, stop in clean_runs(window):
            run = window[present, start:stop]
            if run.shape[1] * FADE >= 1 and run.size and np.isfinite(run).all():
                joined, level = _ends_joined(run, False), _ends_joined(dithered(run), True)
                versions = [joined, level, *_surrogates(joined, level, random)]
                out[:, number][:, present, start : start + joined.shape[1]] = versions
    if not np.isfinite(out).any():
        return out
    return out[..., : np.flatnonzero(np.isfinite(out[0]).any(axis=(0, 1)))[-1] + 1]


def _ends_joined(x: Floats, is_levelled: bool) -> Floats:
    """Fade the end into the start. A jump between them would reach the surrogates as noise."""
    length = fft.prev_fast_len(int((1 - FADE) * x.shape[1]))
    count = x.shape[1] - length
    if is_levelled:
        drift = np.mean(x[:, length:] - x[:, :count], axis=1, keepdims=True)
        x = x - drift * (np.arange(x.shape[1]) / length - 0.5)
    # The fade keeps the power about this level: that of the ends if they share one.
    mean = (x[:, :count] if is_levelled else x).mean(axis=1, keepdims=True)
    angle = np.pi / 2 * np.sin(np.pi / 2 * (np.arange(count) + 0.5) / count) ** 2
    out = x[:, :length].copy()
    faded = mean + np.sin(angle) * (x[:, :count] - mean) + np.cos(angle) * (x[:, length:] - mean)
    out[:, :count] = np.where(is_flat(x)[:, None], x[:, :count], faded)
    return out


def _surrogates(x: Floats, level: Floats, random: np.random.Generator) -> Iterator[Floats]:
    normal, values = ndtri((rankdata(x, axis=1) - 0.5) / x.shape[1]), np.sort(x)
    for _ in range(N_DRAWS):
        cycles, same_values = random.random(x.shape[1] // 2), np.empty(x.shape)
        np.put_along_axis(same_values, rotate_phases(normal, cycles).argsort(), values, axis=1)
        yield same_values
        yield rotate_phases(level, cycles)
