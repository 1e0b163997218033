"""The choice of a cross map's dimension and lag, which the surrogates get to make too."""

from itertools import product
from typing import Any

import numpy as np

from sklchaos._core.checks import check_integer, check_length, integer_or_auto
from sklchaos._core.series import Floats, Indices, delay_vectors, embedding_span
from sklchaos.measures._coupling._cross_map import CrossMap
from sklchaos.measures._coupling._pair import coupling_length, delay_and_theiler
from sklchaos.measures._coupling._trials import Trials

# The effect's states must unfold both systems. A flow that another drives needs about 12.
DIMENSIONS = (2, 3, 5, 8, 12)
# A chosen state ends this many delays after the cause at most, and within this share of the series.
WINDOW_DELAYS, WINDOW_SHARE = 11, 1 / 12
# The test tries later lags only within this share of the series. A surrogate that is shifted by
# less than the lags tried finds the true alignment again, and ties with the data.
TESTED_SHARE = 0.007
# At a far lag, the first so many dimensions are tried.
FAR_DIMENSIONS = 2
# A skill is taken over this many states at most: for the value, and for choices, tests and curves.
VALUE_STATES, TRIAL_STATES = 5_000, 1_000


def fisher_z(skill: Any) -> Any:
    """Stretch correlations near 1, where small differences count. Perfect skills tie."""
    return np.arctanh(np.clip(skill, -1 + 1e-6, 1 - 1e-6))


class CrossMapSearch:
    """Cross maps from the states of series 1 to series 0. Call ``choose`` first."""

    def __init__(
        self,
        trials: Trials,
        dimension: int | str,
        delay: int | str,
        lag: int | str,
        theiler: int | str,
    ) -> None:
        self.trials, (x, y) = trials, trials.z
        # The states of a flat series tell nothing: all skills are NaN, as for a flat x.
        self.x, self.y = x * y.any(), y
        self.delay, self.theiler = delay_and_theiler(y, delay, theiler)
        room = min(WINDOW_SHARE * len(y), trials.pitch / 4)
        self.window = max(1, min(WINDOW_DELAYS, int(room / self.delay)))
        given = integer_or_auto("dimension", dimension)
        dimensions = [given] if given else [d for d in DIMENSIONS if d - 1 <= self.window]
        if isinstance(lag, str) and lag in ("auto", "near"):
            self.lags = {d: self.delay * np.arange(max(1, self.window + 2 - d)) for d in dimensions}
        else:
            self.lags = {d: np.array([check_integer("lag", lag, -len(y))]) for d in dimensions}
        self.dimension, self.lag = dimensions[0], int(self.lags[dimensions[0]][0])
        self.shared_count = min(len(self._times(d, lags)) for d, lags in self.lags.items())
        lost = max(len(y) - self.shared_count, embedding_span(dimensions[-1], self.delay))
        settings = f"dimension={dimensions[-1]}, delay={self.delay}, lag={lag}"
        check_length(len(y), coupling_length(lost), settings)

    def choose(self, n_surrogates: int) -> tuple[float, str | None]:
        """Keep the best dimension and lag. Return the p-value of that best skill, and its limit."""
        plan = self.trials.plan(self.shared_count, n_surrogates)
        settings = [(d, int(lag)) for d, lags in self.lags.items() for lag in lags]
        if len(settings) == 1 and not n_surrogates:
            return np.nan, None
        unshifted, tested = [], []
        for dimension, lags in self.lags.items():
            cross_map = self._map(
                dimension, self._times(dimension, lags)[plan.middle], TRIAL_STATES
            )
            unshifted.append(cross_map.skills(self.x, -lags))
            ends = lags + embedding_span(dimension, self.delay)
            early = lags[(lags == lags[0]) | (ends <= TESTED_SHARE * len(self.y))]
            tested.append(
                cross_map.skills(self.trials.looped(self.x), plan.shifts - early[:, None])
            )
        best = np.nan_to_num(np.concatenate(unshifted), nan=-2).round(9).argmax()
        self.dimension, self.lag = settings[best]
        return plan.test(fisher_z(np.fmax.reduce(np.concatenate(tested))))

    def reach(self, lag: int) -> None:
        """Move to the best state that covers ``lag``, if it has more skill than the chosen one."""
        skills = {(self.dimension, self.lag): self.skill()}
        for setting in product(list(self.lags)[:FAR_DIMENSIONS], (max(0, lag - self.delay), lag)):
            self.dimension, self.lag = setting
            skills[setting] = self.skill()
        self.dimension, self.lag = max(skills, key=lambda key: np.nan_to_num(skills[key], nan=-2))

    def count(self) -> int:
        """The number of states, which is the size of the largest library."""
        return len(self._times(self.dimension, np.array([self.lag])))

    def skill(self, size: int | None = None, rng: Any = None) -> float:
        """The skill of all states, or within random, disjoint libraries of ``size`` states."""
        lags = np.array([self.lag])
        times, libraries = self._times(self.dimension, lags), None
        if size is not None:
            libraries = rng.permutation(len(times)) // size
            libraries[libraries == len(times) // size] = -1  # the states that fill no library
        limit = TRIAL_STATES if size else VALUE_STATES
        return float(self._map(self.dimension, times, limit, libraries).skills(self.x, -lags)[0])

    def lag_curve(self) -> tuple[Indices, Floats]:
        """Lags and their skills, from states that end well before the cause to well after it."""
        steps = np.arange(1 - self.dimension - self.window, self.window + 1)
        if self.lag > self.window * self.delay:
            steps = np.arange(steps[0], self.lag // self.delay + self.window + 1)
        lags = np.union1d(self.delay * steps, self.lag)
        times = self._times(self.dimension, np.array([self.lag]))
        return lags, self._map(self.dimension, times, VALUE_STATES).skills(self.x, -lags)

    def _times(self, dimension: int, lags: Indices) -> Indices:
        """The times at which a state starts whose cause was recorded, at each of the ``lags``."""
        after = max(embedding_span(dimension, self.delay), -lags.min())
        return self.trials.times(max(0, lags.max()), after)

    def _map(
        self, dimension: int, times: Indices, limit: int, libraries: Indices | None = None
    ) -> CrossMap:
        first, stop = times[0], times[-1] + 1
        if stop - first > len(times):  # states that span two trials take no part
            labels = np.full(stop - first, -1)
            labels[times - first] = 0 if libraries is None else libraries
            libraries = labels
        states = delay_vectors(self.y[None], dimension, self.delay)[:, first:stop]
        return CrossMap.of(states, first, self.theiler, limit, libraries)
