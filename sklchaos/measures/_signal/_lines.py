"""Spectral lines: the seasons, tides and other strict rhythms of a series."""

import numpy as np
from scipy import fft, ndimage

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._signal._selection import regress
from sklchaos.measures._signal._spectrum import periodogram

PADDING = 4
# A line is compared with the median power of this many frequencies around it.
SURROUNDINGS = 31
# The power of a drift rises towards frequency 0 with at most this exponent. A random walk has 2.
STEEPEST_DRIFT = 3.0
# Power below this share of white noise's is leakage and rounding, not a line.
NUMERICAL_FLOOR = 1e-8
# Noise passes for a line in about this share of all series, and as often at any one harmonic.
FALSE_LINES = 0.01
MAX_LINES, SAMPLES_PER_LINE, MAX_HARMONIC = 40, 8, 12
# A line repeats at least this often, and is this many cycles away from every other.
FEWEST_CYCLES, LEAST_SEPARATION = 2.5, 0.7


def background(power: Floats) -> Floats:
    """The running median of a padded periodogram: what it would be without its lines."""
    coarse = power[::PADDING]
    half = min(SURROUNDINGS, len(coarse) - 1 + len(coarse) % 2) // 2
    around = ndimage.median_filter(coarse, 2 * half + 1, mode="mirror")
    smooth = np.repeat(around, PADDING)[: len(power)]
    # The median cannot follow the rise of a drift's spectrum towards frequency 0. A power law does.
    exponent = np.clip(np.log2(around[half] / around[2 * half]), 0, STEEPEST_DRIFT)
    cycles = np.maximum(np.arange(half * PADDING) / PADDING, 1)
    smooth[: half * PADDING] = around[half] * (half / cycles) ** exponent
    return smooth


def waves(frequencies: Floats, times: Floats | Indices) -> Floats:
    """The cosine of each frequency at ``times``, and then each sine, as rows."""
    angles = 2 * np.pi * np.outer(frequencies, times)
    return np.vstack([np.cos(angles), np.sin(angles)])


def spectral_lines(x: Floats) -> tuple[Floats, Floats]:
    """The frequencies of the lines of ``x``, strongest first, and ``x`` less lines and trend.

    Each line is subtracted before the next is sought, so a strong one hides no weak one. A gap is
    NaN in ``x``, and 0 in the rest.
    """
    length, known = len(x), ~np.isnan(x)
    times = np.arange(length, dtype=np.float64)[known] - length / 2
    rest, size = np.zeros(length), PADDING * fft.next_fast_len(length, real=True)
    rest[known] = x[known] - np.polynomial.Polynomial.fit(times, x[known], 2)(times)
    floor = NUMERICAL_FLOOR * length * np.var(x[known]) + 1e-300
    lines: list[tuple[float, Floats]] = []
    while len(lines) < min(MAX_LINES, len(times) // SAMPLES_PER_LINE):
        found = np.array([frequency for frequency, _ in lines])
        frequency = _next_line(periodogram(rest, size=size) + floor, found, length)
        if frequency is None:
            break
        lines.append(_fit_line(rest[known], times, frequency))
        rest[known] -= lines[-1][1]
        # Neighbours have pulled at each other's frequencies.
        for near in np.flatnonzero(np.abs(found - frequency) < SURROUNDINGS / length):
            rest[known] += lines[near][1]
            lines[near] = _fit_line(rest[known], times, lines[near][0])
            rest[known] -= lines[near][1]
    return np.array([frequency for frequency, _ in lines]), rest


def _next_line(power: Floats, found: Floats, length: int) -> float | None:
    """The strongest peak that noise would not give. A harmonic has not been searched for."""
    size = 2 * (len(power) - 1)
    # Noise exceeds k times its median power with the chance 2**-k.
    needed = np.full(len(power), np.log2(2 * length / FALSE_LINES))
    harmonics = np.outer(found[:2], np.arange(2, MAX_HARMONIC + 1)).ravel()
    places = np.rint(size * harmonics[harmonics < 0.5 + 0.5 / length]).astype(np.intp)
    needed[places.clip(max=len(power) - 1)] = np.log2(1 / FALSE_LINES)
    passing = np.flatnonzero(power > needed * background(power))
    cycles = passing / size * length
    apart = np.abs(cycles[:, None] - found * length).min(axis=1, initial=np.inf)
    passing = passing[(cycles >= FEWEST_CYCLES) & (apart >= LEAST_SEPARATION)]
    return passing[power[passing].argmax()] / size if len(passing) else None


def _fit_line(x: Floats, times: Floats, frequency: float) -> tuple[float, Floats]:
    """The best sine near ``frequency``, by steps of Gauss and Newton: its frequency and values."""
    reach = 1 / (PADDING * np.ptp(times))
    for steps_left in range(2, -1, -1):
        pair = waves(np.array([frequency]), times)
        weights = regress(pair, x)
        if steps_left:
            slope = 2 * np.pi * times * (weights[1] * pair[0] - weights[0] * pair[1])
            step = regress(np.vstack([pair, reach * slope]), x)[2]
            frequency = min(0.5, frequency + reach * np.clip(step, -1, 1))
    return frequency, weights @ pair
