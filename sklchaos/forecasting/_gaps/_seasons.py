"""Seasons that gaps may hide.

Gaps are seldom random: a gauge fails in each flood season, and a station closes each winter. Their
surroundings then look like any quiet stretch, and only the place in the cycle tells the rest.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special

from sklchaos._core.series import Floats
from sklchaos.forecasting._linear import MIN_LENGTH
from sklchaos.forecasting._terms import warps_of
from sklchaos.measures._signal import (
    orthonormal,
    parabola_vertex,
    periodogram,
    unexplained,
    waves,
)

# Gaps this short are filled even in white noise, where the best estimate is the mean, unless they
# may hide a season.
ALWAYS_FILLED = 3
# A season is unseen if this share of a cycle is always missing, and the cycle explains this share
# of the variance in the rest.
UNSEEN_SHARE, SEASONAL_SHARE = 0.2, 0.25
# It is sought in so many of the latest samples, of which the spectrum is padded by this factor.
LATEST, FINE_PADDING = 20_000, 8
# The strongest line of a narrow peak may be any of its first harmonics.
HARMONICS = 4
# A line's period is tried again with these slips, in cycles over the whole series.
SLIPS = np.array([0, -0.015, 0.015, -0.03, 0.03, -0.05, 0.05, -0.08, 0.08])
# Noise passes for a season this often.
FALSE_SEASONS = 1e-4
# Random gaps may hide one place of every cycle this often, and be taken for a rule.
CHANCE_SPOTS = 0.01
# In seconds. The share of one of them that is too much to miss is about a month of a year.
CALENDAR, UNSEEN_DATES = 86_400 * np.array([1, 7, 365.25]), 0.07


class Season(NamedTuple):
    """A period in samples, and at each time the mean of the known samples of other cycles there.

    A sample that is alone at its place in the cycle is its own mean.
    """

    period: float
    profile: Floats


def season_of(x: Floats, height: float) -> Season | None:
    """The cycle that best foretells each known sample: one that adds to a trend, or grows with it.

    ``x`` is standardised, and its raw zero is at ``-height``.
    """
    known, seasons = ~np.isnan(x), []
    for warp in warps_of(x[known], height):
        if season := _added_season(warp.apply(x)):
            seasons.append(season._replace(profile=warp.undo(season.profile)))
    return min(seasons, key=lambda season: np.nansum(np.abs(x - season.profile)), default=None)


def _added_season(x: Floats) -> Season | None:
    """The best of the cycles of the series and of its gaps, on top of a trend that may bend."""
    known, times = ~np.isnan(x), np.arange(len(x))
    plain = np.nan_to_num(x - _trend(x))
    terms = np.linspace(-1, 1, len(x)) ** np.array([[1], [2]])
    terms -= terms[:, known].mean(axis=1, keepdims=True)
    periods = np.outer([_period(plain), _period(known - known.mean())], 1 + np.arange(HARMONICS))
    periods = np.unique([periods, periods.round()])
    periods = periods[periods < known.sum() / 2]

    def folded(period: float) -> tuple[Floats, NDArray[Any], NDArray[Any]]:
        """What the trend leaves, its sum at each sample's place in the cycle, and their count."""
        places = np.rint(times * round(period) / period).astype(np.intp) % round(period)
        counts = np.bincount(places, known)[places]
        # The trend is fitted within each place, or peaks that only early years saw would tilt it.
        means = [np.bincount(places, term * known)[places] / counts.clip(1) for term in terms]
        within = known * (terms - means)
        rest = plain - np.linalg.pinv(within @ within.T) @ (within @ plain) @ terms
        return rest, np.bincount(places, rest * known)[places], counts

    def error_in_new_cycles(period: float) -> float:
        rest, sums, counts = folded(period)
        error = np.abs(rest - (sums - rest) / (counts - 1).clip(1))[known].sum()
        # A multiple of the period may fit as well, but has not seen as much of the gaps.
        return float(error * (1 + np.mean(counts[~known] == 0)))

    if not len(periods):
        return None
    rough = min(periods, key=error_in_new_cycles)
    period = float(min(np.maximum(rough + SLIPS * rough**2 / len(x), 2), key=error_in_new_cycles))
    rest, sums, counts = folded(period)
    # The analysis of variance, with a group for each place in the cycle.
    left = np.sum((rest - sums / counts.clip(1))[known] ** 2) + 1e-12
    freedom = (known.sum() - round(period)) / 2, (round(period) - 1) / 2
    whole = np.sum(unexplained(plain[known], orthonormal(terms[:, known])) ** 2)
    if special.betainc(*freedom, min(1, left / (whole + 1e-300))) > FALSE_SEASONS:
        return None
    trend, is_left_out = _trend(x) + plain - rest, known & (counts > 1)
    return Season(period, trend + (sums - is_left_out * rest) / (counts - is_left_out).clip(1))


def unseen_season(x: Floats, dt: float | None = None) -> int:
    """The period of a season of which the same part is always missing, or 0."""
    if dt and (period := _unseen_calendar(np.isnan(x), dt)):
        return period
    x = x[-LATEST:]
    if not (frequency := recurrence_of_gaps(x) or _cycle_with_blind_spot(x)):
        return 0
    times = np.flatnonzero(~np.isnan(x))
    cycle = waves(np.array([frequency, 2 * frequency]), times)
    terms = np.vstack([np.ones(len(times)), times, cycle], dtype=np.float64)
    before, after = (unexplained(x[times], orthonormal(terms[:n])).var() for n in (2, None))
    return round(1 / frequency) if after < (1 - SEASONAL_SHARE) * before else 0


def _unseen_calendar(missing: NDArray[np.bool_], dt: float) -> int:
    """Days, weeks and years move nearly anything, even where the known samples hide it."""
    for period in CALENDAR / dt:
        if 2 <= period <= len(missing) / 2 and missing.any():
            phases = np.sort(np.flatnonzero(~missing) % period)
            unseen = (np.diff(phases, append=phases[0] + period).max() - 1) / period
            by_chance = missing.mean() ** (len(missing) // period)
            if unseen >= UNSEEN_DATES and by_chance < CHANCE_SPOTS * unseen:
                return round(period)
    return 0


def recurrence_of_gaps(x: Floats) -> float:
    """The frequency of a cycle of which a large part is always missing, or 0."""
    missing, times = np.isnan(x), np.flatnonzero(~np.isnan(x))
    if missing.mean() < UNSEEN_SHARE / 2 or len(times) < MIN_LENGTH:
        return 0
    frequency = 1 / _period(missing - missing.mean())
    phases = np.sort(times * frequency % 1)
    *_, usual, widest = np.sort(np.diff(phases, append=phases[0] + 1))
    unseen = widest - min(usual, frequency)
    return frequency * (unseen >= max(UNSEEN_SHARE, (ALWAYS_FILLED - 0.5) * frequency))


def _cycle_with_blind_spot(x: Floats) -> float:
    """The series' main frequency, if some sample of that cycle is always missing. Or else 0."""
    missing = np.isnan(x)
    if not missing.any() or np.sum(~missing) < MIN_LENGTH:
        return 0
    period = round(_period(np.nan_to_num(x - _trend(x))))
    seen = np.bincount(np.flatnonzero(~missing) % period, minlength=period)
    by_chance = period * missing.mean() ** (len(x) // period)
    return 1 / period if by_chance < CHANCE_SPOTS and not seen.all() else 0


def _trend(x: Floats) -> Floats:
    times = np.flatnonzero(~np.isnan(x))
    return np.polynomial.Polynomial.fit(times, x[times], 1)(np.arange(len(x)))


def _period(x: Floats) -> float:
    """That of the strongest frequency with two cycles or more."""
    size = FINE_PADDING * fft.next_fast_len(len(x), real=True)
    power = np.pad(periodogram(x, size=size), (0, 1), "reflect")
    peak = 2 * FINE_PADDING + power[2 * FINE_PADDING : -1].argmax()
    offset = parabola_vertex(power[peak - 1], power[peak], power[peak + 1], 1e-300)[0]
    return float(size / (peak + offset))
