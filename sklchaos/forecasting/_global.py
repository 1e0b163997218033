"""Global models: one smooth function from a state, and the inputs, to the next samples.

The function is a polynomial, which is all but exact when every variable of a polynomial flow is
seen, or a kernel regression with a centre on every state. Both are linear in their weights, so the
weights without any stretch of rows follow from the one fit. Each rehearsal thus runs a model that
has never seen what it forecasts.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, optimize

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._local import (
    OVERSHOOT,
    Setting,
    all_true_ahead,
    bounds_of,
    frame_means,
    stretches,
)
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._search import TRIAL_NOISE
from sklchaos.measures._signal import spread_indices, unexplained

# The fit takes this many rows, and the search for its setting this many.
MAX_ROWS, TRIAL_ROWS = 2_000, 400
MAX_COORDINATES, MAX_MONOMIALS, ROWS_PER_MONOMIAL, MAX_DEGREE = 256, 500, 4, 12
POLYNOMIAL_DIMENSIONS, TRIAL_DIMENSIONS = (1, 2, 3, 4, 6), (1, 2, 3, 5, 8, 16)
RIDGES, LEAST_RIDGE = 10.0 ** np.arange(-8, 2, 1.5), 1e-10
# Of polynomials with smaller errors than this, the simplest wins.
ROUNDING = 1e-13
# A longer state must leave at most this share of the error.
CLEAR_GAIN = 0.8
# A centre of symmetry is sought with this many rows, and this near the middle of the range.
MIRRORED_ROWS, CENTRE_REACH = 100, 0.25
# A rehearsal hides the rows of this many leads at most, and of this share of the series.
MAX_HIDDEN, HIDDEN_SHARE = 120, 1 / 8


class GlobalSetting(NamedTuple):
    """A state is ``dimension`` frames, as in the local model. Degree 0 stands for the kernel."""

    dimension: int
    stride: int = 1
    decay: float = 1.0
    ridge: float = 0.0
    degree: int = 0
    centre: float | None = None  # if the dynamics are the same upside down about this level

    @property
    def window(self) -> int:
        return self.dimension * self.stride

    @property
    def step(self) -> int:
        return self.stride


class Monomials:
    """All products of up to ``degree`` coordinates, the lowest degrees first."""

    def __init__(self, size: int, degree: int) -> None:
        places: dict[tuple[int, ...], int] = {(): 0}
        self.steps = []  # for each degree: the shorter products, and the coordinates that join them
        for order in range(1, degree + 1):
            products = list(combinations_with_replacement(range(size), order))
            self.steps.append(np.array([(places[p[:-1]], p[-1]) for p in products]).T)
            places = {product: place for place, product in enumerate(products)}

    def __call__(self, states: Floats) -> Floats:
        terms = [np.ones((len(states), 1))]
        for shorter, coordinates in self.steps:
            terms.append(terms[-1][:, shorter] * states[:, coordinates])
        return np.hstack(terms)


class Kernel:
    """A constant plus ``1 / sqrt(1 + distance^2)`` to each of the states of the fit.

    Distances are in units of the states' spread, and ``importance`` weighs their coordinates. With
    a ``centre`` the terms are odd about it, so that each state also teaches its mirror image.
    """

    def __init__(self, states: Floats, importance: Floats, centre: float | None) -> None:
        self.scale = importance / (np.sqrt(importance**2 @ states.var(axis=0)) or 1.0)
        self.centre = centre
        scaled = (states - (centre or 0)) * self.scale
        self.right = np.vstack([-2 * scaled.T, np.ones(len(scaled)), 1 + np.vecdot(scaled, scaled)])

    def __call__(self, states: Floats) -> Floats:
        scaled = (states - (self.centre or 0)) * self.scale
        terms = self._closeness(scaled)
        terms -= -1 if self.centre is None else self._closeness(-scaled)
        return terms

    def _closeness(self, scaled: Floats) -> Floats:
        left = np.column_stack([scaled, np.vecdot(scaled, scaled), np.ones(len(scaled))])
        terms = left @ self.right
        return np.reciprocal(np.sqrt(terms, out=terms), out=terms)


class GlobalForecaster:
    """A fit to standardised runs. Only a rehearsal needs the ``factors`` that ``forget`` drops."""

    basis: Any  # from states to their terms

    def __init__(self, runs: Runs, setting: GlobalSetting, max_rows: int = MAX_ROWS) -> None:
        self.setting, self.bounds = setting, bounds_of(runs.values, OVERSHOOT)[..., None]
        window, stride, self.level = setting.window, setting.stride, setting.centre or 0.0
        places = np.flatnonzero(all_true_ahead(runs.usable(window), stride))
        self.rows = places[spread_indices(len(places), max_rows)]
        inputs = stretches(runs.inputs, self.rows - window, window + stride)
        states = self._states(runs.pasts(self.rows, window), inputs)
        targets = stretches(runs.values, self.rows, stride).reshape(len(states), -1) - self.level
        if setting.degree:
            self._fit_polynomial(states, targets)
        else:
            self._fit_kernel(states, targets, len(runs.values))

    @property
    def error(self) -> float:
        """The mean error one step ahead, at rows that are left out one at a time."""
        return float(np.abs(self.errors).mean())

    def forget(self) -> None:
        self.factors: tuple[Floats, ...] = ()

    def best_mirror(self, runs: Runs) -> tuple[float, float]:
        """The level about which one channel, upside down, is foretold best, and the error there."""
        rows = self.rows[spread_indices(len(self.rows), MIRRORED_ROWS)]
        states = frame_means(runs.pasts(rows, self.setting.window)[:, 0], self.setting.stride)

        def error(centre: float) -> float:
            mirrored = self.basis(2 * centre - states) @ self.weights[:, 0]
            return float(np.median(np.abs(2 * centre - mirrored - runs.values[0, rows])))

        reach = self.bounds.mean() + np.array([-CENTRE_REACH, CENTRE_REACH])
        best = optimize.minimize_scalar(error, bounds=reach, options={"xatol": 1e-7})
        return best.x, best.fun

    def forecast(
        self, history: Floats, horizon: int, inputs: Floats, shocks: Floats | None = None
    ) -> Floats:
        """Continue ``history``. ``inputs`` end with the horizon, and ``shocks`` join each step."""
        window = self.setting.window
        driven = inputs[None, :, inputs.shape[1] - horizon - window :]
        return self._run(
            history[None, :, -window:], driven, self.weights[None], horizon, shocks=shocks
        )[0]

    def rehearse(
        self, runs: Runs, origins: Indices, horizon: int, give_up: float = np.inf
    ) -> Floats:
        """As ``LocalModel.rehearse``, with the rows after each origin left out of the fit."""
        window = self.setting.window
        hidden = max(window, min(horizon, MAX_HIDDEN, int(HIDDEN_SHARE * runs.length))) + 1
        edges = np.searchsorted(self.rows, origins[:, None] + [1 - self.setting.stride, hidden])
        weights = np.array([self._weights_without(slice(*edge)) for edge in edges])
        inputs = stretches(runs.inputs, origins - window, window + horizon)
        truth = stretches(runs.values, origins, horizon) if give_up < np.inf else None
        return self._run(runs.pasts(origins, window), inputs, weights, horizon, truth, give_up)

    def _run(
        self,
        pasts: Floats,
        inputs: Floats,
        weights: Floats,
        horizon: int,
        truth: Floats | None = None,
        give_up: float = np.inf,
        shocks: Floats | None = None,
    ) -> Floats:
        window, stride = self.setting.window, self.setting.stride
        paths = np.pad(pasts, ((0, 0), (0, 0), (0, horizon + stride)), constant_values=np.nan)
        inputs, live = np.pad(inputs, ((0, 0), (0, 0), (0, stride)), "edge"), np.arange(len(pasts))
        for done in range(0, horizon, stride):
            now = done + window
            states = self._states(paths[live, :, done:now], inputs[live, :, done : now + stride])
            step = self.level + (self.basis(states)[:, None] @ weights)[:, 0]
            step = step if shocks is None else step + shocks[done // stride]
            step = step.reshape(len(live), -1, stride).clip(*self.bounds)
            paths[live, :, now : now + stride] = step
            if truth is not None:
                holds = np.abs(step[..., 0] - truth[live, :, done]).mean(axis=1) <= give_up
                live, weights = (live, weights) if holds.all() else (live[holds], weights[holds])
                if not len(live):
                    break
        return paths[..., window : window + horizon]

    def _states(self, pasts: Floats, inputs: Floats) -> Floats:
        """The frames of each channel, and those of each input up to the one that is forecast."""
        parts = (pasts, inputs) if inputs.shape[1] else (pasts,)
        stride = self.setting.stride
        frames = (part if stride == 1 else frame_means(part, stride) for part in parts)
        return np.hstack([part.reshape(len(pasts), -1) for part in frames])

    def _fit_polynomial(self, states: Floats, targets: Floats) -> None:
        self.basis = Monomials(states.shape[1], self.setting.degree)
        terms = self.basis(states)
        ridge = np.diag(ROUNDING / 10 * np.linalg.norm(terms, axis=0) + 1e-100)
        basis, triangle = linalg.qr(np.vstack([terms, ridge]), mode="economic")
        basis = basis[: len(terms)]
        self.factors, self.misses = (basis, triangle), unexplained(targets.T, basis.T).T
        self.weights = linalg.solve_triangular(triangle, basis.T @ targets)
        self.errors = self.misses / np.maximum(1 - np.vecdot(basis, basis), 1e-12)[:, None]

    def _fit_kernel(self, states: Floats, targets: Floats, channels: int) -> None:
        dimension = self.setting.dimension
        fading = np.exp(-self.setting.decay * np.arange(dimension, -1, -1) / dimension)
        n_inputs = (states.shape[1] - channels * dimension) // (dimension + 1)
        importance = np.append(np.tile(fading[1:], channels), np.tile(fading, n_inputs))
        self.basis = Kernel(states, importance, self.setting.centre)
        gram = self.basis(states)
        gram[np.diag_indices(len(gram))] += self.setting.ridge + LEAST_RIDGE
        factor = linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
        self.weights = linalg.cho_solve((factor, False), targets, check_finite=False)
        # The upper triangle of the inverse, with zeros below it.
        self.factors = (linalg.lapack.dpotri(factor, overwrite_c=True)[0],)
        self.errors = self.weights / np.diag(self.factors[0])[:, None]

    def _weights_without(self, rows: slice) -> Floats:
        """The weights of a fit to all other rows, by Woodbury's identity."""
        if self.setting.degree:
            part, triangle = self.factors[0][rows], self.factors[1]
            block = (1 + 1e-12) * np.eye(len(part)) - part @ part.T
            pull = part.T @ np.linalg.solve(block, self.misses[rows])
            return self.weights - linalg.solve_triangular(triangle, pull, check_finite=False)
        (upper,) = self.factors
        pull = np.linalg.solve(
            upper[rows, rows] + np.triu(upper[rows, rows], 1).T, self.weights[rows]
        )
        weights = self.weights - upper[:, rows] @ pull - upper[rows].T @ pull
        weights[rows] = 0
        return weights


def global_settings(
    runs: Runs, max_window: int, local: Setting | None, noise: float
) -> Iterator[GlobalSetting]:
    """The settings that are worth a rehearsal, beside the ``local`` model if there is one."""

    def size(dimension: int) -> int:
        return len(runs.values) * dimension + len(runs.inputs) * (dimension + 1)

    def error(setting: GlobalSetting) -> float:
        return GlobalForecaster(runs, setting, TRIAL_ROWS).error

    yield from list(_polynomials(runs, [d for d in POLYNOMIAL_DIMENSIONS if d <= max_window]))[-2:]
    if local is None or runs.length <= TRIAL_ROWS:
        dimensions = [d for d in TRIAL_DIMENSIONS if d <= max_window and size(d) <= MAX_COORDINATES]
        best = [min((GlobalSetting(d, ridge=r) for r in RIDGES), key=error) for d in dimensions]
        yield from sorted(best, key=error)[:2]
    # The local model, which uses all rows, is better on a long series.
    if local is not None and runs.length <= 2 * MAX_ROWS * local.stride:
        # An estimate far below the noise that its trial assumed is mostly the error of that trial.
        ridge = noise * min(1, noise / TRIAL_NOISE)
        yield GlobalSetting(local.dimension, local.stride, local.decay, ridge)
        if 2 * local.window <= max_window and size(2 * local.dimension) <= MAX_COORDINATES:
            yield GlobalSetting(2 * local.dimension, local.stride, 2 * local.decay, ridge)


def _polynomials(runs: Runs, dimensions: list[int]) -> Iterator[GlobalSetting]:
    """The best degree for each dimension, while they gain. One factorisation serves all degrees."""
    least = np.inf
    for dimension in dimensions:
        rows = np.flatnonzero(runs.usable(dimension))
        rows = rows[spread_indices(len(rows), MAX_ROWS)]
        parts = runs.pasts(rows, dimension), stretches(runs.inputs, rows - dimension, dimension + 1)
        states = np.hstack([part.reshape(len(rows), -1) for part in parts])
        counts = [comb(states.shape[1] + degree, degree) for degree in range(1, MAX_DEGREE + 1)]
        counts = [n for n in counts if n <= min(MAX_MONOMIALS, len(rows) / ROWS_PER_MONOMIAL)]
        if not counts:
            return
        basis = linalg.qr(Monomials(states.shape[1], len(counts))(states), mode="economic")[0]
        targets, errors = runs.values[:, rows].T, []
        for some in (basis[:, :count] for count in counts):
            misses = np.abs(targets - some @ (some.T @ targets)).mean(axis=1)
            left_out = misses / np.maximum(1 - np.vecdot(some, some), 1e-12)
            # Squares, because a high degree fails in the rare states, where a forecast is lost.
            errors.append(max(np.sqrt(np.mean(left_out**2)), ROUNDING))
        if min(errors) < CLEAR_GAIN * least:
            least = min(errors)
            yield GlobalSetting(dimension, degree=1 + int(np.argmin(errors)))
        elif dimension > 2:
            return
