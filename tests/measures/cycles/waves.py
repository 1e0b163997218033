"""Signals whose cycles are known. Each function returns the signal and the times of its cycles."""

import numpy as np
from scipy.signal import butter, lfilter, sosfilt

# Height, delay and width of each wave, in seconds at 75 beats a minute.
QRS = [(-0.1, -0.025, 0.01), (1, 0, 0.011), (-0.2, 0.028, 0.01)]
ECG = [(0.12, -0.18, 0.025), *QRS, (0.3, 0.25, 0.045)]
VENTRICULAR = [(-1.2, 0, 0.03), (0.5, 0.25, 0.07)]
PULSE = [(1, 0, 0.07), (0.5, 0.13, 0.1), (0.35, 0.33, 0.1)]
DICROTIC = [(1, 0, 0.06), (0.55, 0.3, 0.08)]


def beat_times(n, interval, scatter=0.03, seed=0):
    steps = np.exp(scatter * np.random.default_rng(seed).normal(size=n))
    return interval * np.cumsum(steps)


def bumps(times, waves, rate, stretch=1.0, noise=0.01, end=None):
    t = np.arange(0, end or times[-1] + np.median(np.diff(times)) * 0.7, 1 / rate)
    x = noise * np.random.default_rng(1).normal(size=len(t))
    for height, delay, width in np.array(waves) * [1, stretch, stretch]:
        for time in times + delay:
            near = slice(*np.searchsorted(t, [time - 5 * width, time + 5 * width]))
            x[near] += height * np.exp(-0.5 * ((t[near] - time) / width) ** 2)
    return x


def phases(times, rate):
    """A phase that passes a whole turn at each time, from before the first to after the last."""
    half = np.median(np.diff(times)) / 2
    t = np.arange(0, times[-1] + half, 1 / rate)
    return (
        2 * np.pi * np.interp(t, np.r_[0, times, times[-1] + 2 * half], np.arange(len(times) + 2))
    )


def knocks(times, rate, ring, decay, noise=0.05):
    t = np.arange(0, times[-1] + np.median(np.diff(times)) * 0.7, 1 / rate)
    since = t - times[np.maximum(np.searchsorted(times, t) - 1, 0)]
    x = np.where(since > 0, np.exp(-np.abs(since) / decay) * np.sin(2 * np.pi * ring * since), 0)
    return x + noise * np.random.default_rng(1).normal(size=len(t))


def noises(n, seed):
    rng = np.random.default_rng(seed)
    white = rng.normal(size=n)
    yield "white", white
    yield "red", lfilter([1], [1, -0.95], white)
    yield "walk", white.cumsum()
    yield "pink", np.fft.irfft(np.fft.rfft(white) / np.sqrt(1 + np.arange(n // 2 + 1)), n)
    yield "low-passed", sosfilt(butter(2, 0.04, output="sos"), white)
    yield "band-passed", sosfilt(butter(2, [0.008, 0.08], "bandpass", output="sos"), white)
    yield "heavy tails", rng.standard_t(2, n)
    yield "random spikes", 0.02 * white + (rng.random(n) < 0.01)


def matched(found, true):
    """The share of true cycles found, the share of found ones that are true, and the errors.

    The landmark may lie anywhere in the cycle, so a constant delay is taken off.
    """
    if len(found) < 2:
        return 0.0, 0.0, np.array([np.inf])

    def errors(times):
        return times - true[np.searchsorted((true[1:] + true[:-1]) / 2, times)]

    period = np.median(np.diff(true))
    delay = np.angle(np.exp(2j * np.pi * errors(found) / period).mean()) * period / (2 * np.pi)
    off = errors(found - delay)
    is_hit = np.abs(off) < period / 4
    hits = len(np.unique((found - delay - off)[is_hit].round(9)))
    return hits / len(true), hits / len(found), off[is_hit] - np.median(off[is_hit])
