"""The past of several series as the terms of a regression, free of what the clock explains.

Trends, seasons and responses that every trial shares relate series that do not act on each other.
They are projected out of every term and every target, which is the same as fitting them too.
"""

import warnings
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import stats

from sklchaos._core.checks import check_integer, integer_or_auto
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._coupling._pair import MIN_COUPLING_LENGTH, MIN_STATES, longest_delay
from sklchaos.measures._coupling._trials import ENOUGH_TRIALS, Trials
from sklchaos.measures._signal import (
    orthonormal,
    spectral_lines,
    spread_indices,
    unexplained,
    waves,
)

# Lags are searched up to this many steps, and to this many over all series together.
MOST_LAGS, MOST_LAGS_OF_ALL, LAG_LIMIT = 100, 400, 2_000
# A chosen search leaves this many rows for each lag, and this share of all rows or this many.
ROWS_PER_LAG, ROWS_KEPT, PLENTY = 7, 0.75, 500
# The table of all terms holds at most this many rows, and this many values.
MAX_ROWS, MAX_VALUES = 20_000, 25_000_000
# Every lag of every series is a candidate in this many forms. See `Past.values`.
COMMON_FORMS = 5
# A series is smooth at a step if SMOOTH_ORDER samples foretell its change to within this share.
SMOOTH, SMOOTH_ORDER = 0.15, 4
SAMPLES_PER_DEGREE, MAX_DEGREE, ROWS_PER_RHYTHM = 60, 5, 20
# The first so many lines must add to an autoregression of this order, more than noise does in this
# share of all series.
TESTED_LINES, RESONANCE_ORDER, FALSE_RHYTHMS = 4, 3, 0.003
# The rhythms and the step are read from this many samples of a trial at most.
LONGEST_READ = 50_000


class Factor(NamedTuple):
    series: int
    lag: int
    form: int = 0


Term = tuple[Factor, ...]


class Past:
    """Terms at the ``times`` that have ``lags[-1]`` samples of their trial before them.

    ``targets`` are the series whose smoothness sets the step. ``extra_lag`` joins the lags.
    """

    def __init__(
        self, trials: Trials, targets: list[int], max_lag: int | str, extra_lag: int = 0
    ) -> None:
        trials = trials.steadied()
        self.trials, self.z = trials, trials.z
        self.ranks = (stats.rankdata(self.z, axis=1) - 0.5) / self.z.shape[1]
        self.rhythms, rest = _rhythms(trials)
        longest_step = longest_delay(min(trials.pitch * 5, int(trials.known.sum())))
        self.step = step = int(np.median([_step(rest[s], longest_step) for s in targets]))
        wanted = integer_or_auto("max_lag", max_lag)
        if wanted:
            check_integer("max_lag", wanted, maximum=step * LAG_LIMIT // len(self.z))
        count = max(2, -(-wanted // step)) if wanted else _supported_lags(trials, step)
        if (
            not wanted
            and (closed := trials.without_gaps()) is not trials
            and 2 * count <= _supported_lags(closed, step)
        ):
            warnings.warn(
                f"Gaps leave room for lags up to {count * step} only, so a later link is missed or "
                "put at a wrong lag. Fill the gaps with fill_gaps, or accept that with "
                f"max_lag={count * step}.",
                stacklevel=3,
            )
        self.lags = np.union1d(step * np.arange(1, count + 1), extra_lag or step)
        # A cause is sought at these.
        self.searched = (
            np.array([extra_lag])
            if extra_lag
            else self.lags[: max(1, (wanted or count * step) // step)]
        )
        times = trials.times(self.lags[-1])
        times = times[times % trials.pitch % step == 0]
        if len(times) < MIN_STATES:
            raise ValueError(
                f"The series are too short: {len(times)} samples follow {self.lags[-1]} known ones "
                f"of the same trial, and {MIN_STATES} are needed. Use more samples or shorter "
                "lags, and fill any gaps with fill_gaps."
            )
        room = MAX_VALUES // (COMMON_FORMS * len(self.lags) * len(self.z))
        self.times = _thinned(times, trials, min(MAX_ROWS, room))
        self._clocks, self._groupings = self._clock_terms(), self._fixed_effects()
        spent = sum(len(basis) for _, basis in self._clocks)
        spent += sum(len(sizes) - 1 for _, sizes in self._groupings)
        self.freedom = max(1, len(self.times) - spent)

    def values(self, series: int, lags: Indices | int, form: int = 0) -> Floats:
        """Form 0 is the series, form 1 its square, and the others are cosines of its ranks."""
        times = self.times - np.asarray(lags)[..., None]
        if form < 2:
            return self.z[series, times] ** (form + 1)
        # Whichever is shorter gets the cosine: the series, or the samples that are asked for.
        if times.size > self.z.shape[1]:
            return np.cos(np.pi * (form - 1) * self.ranks[series])[times]
        return np.cos(np.pi * (form - 1) * self.ranks[series, times])

    def columns(self, terms: list[Term]) -> Floats:
        """The products of each term's factors, as ``(terms, times)``."""
        values = {factor: self.values(*factor) for factor in set().union(*terms)}
        products = np.ones((len(terms), len(self.times)))
        for product, term in zip(products, terms, strict=True):
            for factor in term:
                product *= values[factor]
        return self.cleaned(products)

    @cached_property
    def common(self) -> Floats:
        """All single factors in the common forms, as ``(series, lags, forms, times)``."""
        table = np.empty((len(self.z), len(self.lags), COMMON_FORMS, len(self.times)))
        for series, form in np.ndindex(len(self.z), COMMON_FORMS):
            table[series, :, form] = self.cleaned(self.values(series, self.lags, form))
        return table

    def cleaned(self, columns: Floats) -> Floats:
        """``(columns, times)`` less all that the clock and the trial explain."""
        columns = columns - columns.mean(axis=1, keepdims=True)
        # Alternating projections converge on that which removes all at once.
        for _ in range(3 if len(self._groupings) + bool(self._clocks) > 1 else 1):
            for labels, sizes in self._groupings:
                means = [np.bincount(labels, column, len(sizes)) / sizes for column in columns]
                columns -= np.reshape(means, (len(columns), len(sizes)))[:, labels]
            for rows, basis in self._clocks:
                columns[:, rows] = unexplained(columns[:, rows], basis)
        return columns

    def _clock_terms(self) -> list[tuple[slice, Floats]]:
        """For each trial that is long enough: a polynomial, and rhythms that may swell or drift."""
        pitch, clocks = self.trials.pitch, []
        edges = np.searchsorted(self.times, pitch * np.arange(self.trials.n_trials + 1))
        for start, stop, lines in zip(edges, edges[1:], self.rhythms, strict=False):
            times = self.times[start:stop]
            if len(times) >= (
                MIN_COUPLING_LENGTH if len(lines) == 0 < self.trials.n_trials - 1 else 20
            ):
                span = 2 * (times - times[0]) / (times[-1] - times[0]) - 1
                degree = np.clip(len(times) // SAMPLES_PER_DEGREE, 1, MAX_DEGREE)
                cycles = waves(lines[: 2 + len(times) // ROWS_PER_RHYTHM], times)
                terms = [np.polynomial.legendre.legvander(span, degree).T, cycles, span * cycles]
                clocks.append((slice(start, stop), orthonormal(np.vstack(terms))))
        return clocks

    def _fixed_effects(self) -> list[tuple[Indices, Indices]]:
        """Each row's level and its place in the trial, with the number of rows that share them."""
        trial, place = np.divmod(self.times, self.trials.pitch)
        labels = [self.trials.levels[trial]]
        if (
            self.trials.n_trials >= ENOUGH_TRIALS
        ):  # a place that one trial alone reaches shares nothing
            labels.append(np.where(np.bincount(place)[place] > 1, place, -1))
        groupings = [np.unique(each, return_inverse=True, return_counts=True) for each in labels]
        return [(inverse, sizes) for _, inverse, sizes in groupings if len(sizes) > 1]


def _thinned(times: Indices, trials: Trials, limit: int) -> Indices:
    """At most about ``limit`` of the times, at the same places in each trial."""
    places = np.unique(times % trials.pitch)
    kept = places[spread_indices(len(places), max(1, len(places) * limit // len(times)))]
    return times[np.isin(times % trials.pitch, kept)]


def _rhythms(trials: Trials) -> tuple[list[Floats], Floats]:
    """For each trial the lines of all its series, and the longest trial without its lines."""
    z = np.where(trials.known, trials.z, np.nan).reshape(len(trials.z), trials.n_trials, -1)
    sizes = trials.known.reshape(trials.n_trials, -1).sum(axis=1)
    rhythms, rest = [], np.nan_to_num(z[:, sizes.argmax(), :LONGEST_READ])
    for trial in range(trials.n_trials):
        ranked: list[tuple[int, float]] = []
        for series, x in enumerate(z[:, trial, :LONGEST_READ]):
            if np.isfinite(x).sum() >= MIN_STATES:
                lines, left = spectral_lines(x)
                if not _are_strict(lines, x):
                    lines, left = lines[:0], np.nan_to_num(x)
                ranked += enumerate(lines)
                if trial == sizes.argmax():
                    rest[series] = left
        distinct: list[float] = []
        for _, line in sorted(ranked):
            # A rhythm that may drift covers its nearest neighbours.
            if all(abs(line - other) * trials.pitch > 0.2 for other in distinct):
                distinct.append(line)
        rhythms.append(np.array(distinct))
    return rhythms, rest


def _are_strict(lines: Floats, x: Floats) -> bool:
    """Whether the lines tell more than the latest samples do.

    A resonance has peaks too. Taking those out would leave errors that its partner foretells.
    """
    rows = np.lib.stride_tricks.sliding_window_view(x, RESONANCE_ORDER + 1)
    times = np.flatnonzero(np.isfinite(rows).all(axis=1))
    if len(times) < MIN_STATES // 2:
        return True
    terms = np.vstack([np.ones(len(times)), times, rows[times, :-1].T])
    errors = [
        np.linalg.norm(
            unexplained(
                rows[times, -1], orthonormal(np.vstack([terms, waves(lines[:count], times)]))
            )
        )
        for count in range(min(len(lines), TESTED_LINES) + 1)
    ]
    gains = 2 * len(times) * np.log((errors[0] + 1e-6) / (np.array(errors[1:]) + 1e-6))
    needed = 2 * np.log(len(times) / FALSE_RHYTHMS) * np.arange(1, len(errors))
    return bool(np.any(gains > needed) or errors[-1] < 1e-6)


def _step(x: Floats, longest: int) -> int:
    """The least step at which ``x`` is not smooth: over a shorter one no cause could show."""
    step = 1
    while step < longest and len(x) > 4 * SMOOTH_ORDER * step:
        rows = np.lib.stride_tricks.sliding_window_view(x, SMOOTH_ORDER * step + 1)[:, ::step].T
        change = rows[-1] - rows[-2]
        if unexplained(change, orthonormal(rows[:-1])).std() >= SMOOTH * change.std():
            break
        step = min(longest, max(step + 1, round(1.3 * step)))
    return step


def _supported_lags(trials: Trials, step: int) -> int:
    """The most steps back that leave enough rows."""
    count = min(MOST_LAGS, max(10, MOST_LAGS_OF_ALL // len(trials.z)))
    whole = len(trials.times(step))
    while count > 2:
        rows = len(trials.times(count * step))
        if rows >= max(
            min(ROWS_KEPT * whole, PLENTY * step), ROWS_PER_LAG * count * step, MIN_STATES * step
        ):
            break
        count -= 1 + count // 16
    return count
