"""One smooth function from states to their successors, fitted to a whole series.

It is a ridge regression on the coordinates and on multiquadrics, ``sqrt(1 + distance^2)`` from
centres that cover the states. Unlike Gaussians, multiquadrics forgive a poor width, and go on
straight beyond the data. States and targets are rows here, and should be standardised.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._signal import spread_indices

# The width of a multiquadric, as a share of the states' distance from their mean.
WIDTH = 0.7
# The linear terms are this much larger, so that the ridge spares them.
LINEAR_GAIN = 30.0
RIDGES = 10.0 ** np.arange(-13, 0, 1.25)
# The ridge is chosen on the last fifth of the rows, and on further fifths up to this many rows.
FOLDS, VALIDATION_ROWS = 5, 500
# A run that has left the data is of no use, but must not overflow.
FARTHEST = 1e3


class Basis(NamedTuple):
    """The terms of a model. The columns of ``centres`` are states times ``scale``."""

    centres: Floats
    scale: Floats

    def __call__(self, states: Floats) -> Floats:
        """``(rows, terms)``: the multiquadrics, the coordinates and a constant."""
        (size, count), scaled = self.centres.shape, states * self.scale
        left, right = np.ones((len(states), size + 2)), np.zeros((size + 2, count + size + 1))
        left[:, :size], left[:, size] = scaled, np.vecdot(scaled, scaled)
        right[:size, :count], right[size] = -2 * self.centres, 1
        right[-1, :count] = 1 + np.sum(self.centres**2, axis=0)
        terms = left @ right
        np.sqrt(terms, out=terms)
        terms[:, count:-1], terms[:, -1] = LINEAR_GAIN * states, LINEAR_GAIN
        return terms


class Evaluation(NamedTuple):
    """What a model says at each of some states."""

    values: Floats  # (rows, outputs)
    jacobians: Floats  # (rows, outputs, inputs)
    remoteness: Floats  # the distance from the nearest centre, in widths


class GlobalModel(NamedTuple):
    """A basis with ``(terms, outputs)`` weights, and its mean absolute error on unseen rows."""

    basis: Basis
    weights: Floats
    error: float

    def __call__(self, states: Floats) -> Evaluation:
        return Evaluation(*(field[0] for field in self.run(states, 1)))

    def run(self, states: Floats, steps: int) -> Evaluation:
        """Feed a model of delay vectors its own forecasts, as the newest of their coordinates.

        Each field gains a first axis of steps. Its first entry is that of the given states.
        """
        (rows, inputs), outputs = states.shape, self.weights.shape[1]
        shapes = (outputs,), (outputs, inputs), ()
        out = Evaluation(*(np.empty((steps, rows, *shape)) for shape in shapes))
        _run(*self.basis, self.weights.T.copy(), np.array(states, float, order="C"), *out)
        return out


@kernel
def _run(
    centres: Floats,
    scale: Floats,
    weights: Floats,
    states: Floats,
    values: Floats,
    jacobians: Floats,
    remoteness: Floats,
) -> None:
    older = states.shape[1] - len(weights)
    for step in range(len(values)):
        for row in range(len(states) if step else 0):
            for i in range(states.shape[1]):
                if i < older:
                    states[row, i] = states[row, i + len(weights)]
                else:
                    states[row, i] = min(max(values[step - 1, row, i - older], -FARTHEST), FARTHEST)
        _evaluate(centres, scale, weights, states, values[step], jacobians[step], remoteness[step])


@kernel
def _evaluate(
    centres: Floats,
    scale: Floats,
    weights: Floats,
    states: Floats,
    values: Floats,
    jacobians: Floats,
    remoteness: Floats,
) -> None:
    size, count = centres.shape
    roots, pulls = np.empty(count), np.empty(count)
    for row in range(len(states)):
        roots[:] = 1
        for i in range(size):
            place = states[row, i] * scale[i]
            for c in range(count):
                roots[c] += (place - centres[i, c]) ** 2
        nearest = np.inf
        for c in range(count):
            nearest = min(nearest, roots[c])
        remoteness[row] = np.sqrt(nearest - 1)
        for c in range(count):
            roots[c] = np.sqrt(roots[c])
        for output in range(len(weights)):
            value = LINEAR_GAIN * weights[output, -1]
            for c in range(count):
                value += weights[output, c] * roots[c]
                pulls[c] = weights[output, c] / roots[c]
            for i in range(size):
                place, slope = states[row, i] * scale[i], 0.0
                for c in range(count):
                    slope += pulls[c] * (place - centres[i, c])
                linear = LINEAR_GAIN * weights[output, count + i]
                jacobians[row, output, i] = slope * scale[i] + linear
                value += linear * states[row, i]
            values[row, output] = value


def choose_basis(states: Floats, count: int, importance: Floats | float = 1.0) -> Basis:
    """``count`` centres among the states, each as far from those before it as can be.

    Rare excursions then get centres too. ``importance`` weighs the coordinates in a distance.
    """
    spread = np.sqrt(np.sum(np.square(importance) * states.var(axis=0))) or 1.0
    scale = np.ones(states.shape[1]) * importance / (WIDTH * spread)
    candidates = (states[spread_indices(len(states), 6 * count)] * scale).T.copy()
    return Basis(candidates.take(farthest_points(candidates, count), axis=1), scale)


@kernel
def farthest_points(points: Floats, count: int) -> Indices:
    """From the first of ``(dimension, points)`` on, the point farthest from all chosen so far."""
    chosen, nearest = np.zeros(count, np.intp), np.full(points.shape[1], np.inf)
    squares = np.empty(len(nearest))
    for k in range(1, count):
        squares[:] = 0
        for row in points:
            latest = row[chosen[k - 1]]
            for i in range(len(row)):
                squares[i] += (row[i] - latest) ** 2
        for i in range(len(nearest)):
            nearest[i] = min(nearest[i], squares[i])
        chosen[k] = nearest.argmax()
    return chosen


def fit_global_model(basis: Basis, terms: Floats, targets: Floats) -> GlobalModel:
    """Regress ``(rows, outputs)`` targets on ``basis(states)``, with rows in order of time.

    The caller makes the terms, so that it can perturb the states or weigh the rows.
    """
    rows, gram, moments = len(terms), terms.T @ terms, terms.T @ targets
    edges, misses = np.linspace(rows, 0, FOLDS + 1).astype(int), []
    for fold in range(min(FOLDS, -(-FOLDS * VALIDATION_ROWS // rows))):
        held, truth = (each[edges[fold + 1] : edges[fold]] for each in (terms, targets))
        others = gram - held.T @ held, moments - held.T @ truth
        fits = np.hstack([_solve(*others, rows * ridge) for ridge in RIDGES])
        misses.append((held @ fits).reshape(len(held), len(RIDGES), -1) - truth[:, None])
    errors = np.abs(np.concatenate(misses)).mean(axis=(0, 2))
    weights = _solve(gram, moments, rows * RIDGES[errors.argmin()])
    return GlobalModel(basis, weights, float(errors.min()))


def _solve(gram: Floats, moments: Floats, ridge: float) -> Floats:
    """The weights; zeros if rounding has made the matrix singular."""
    gram = gram.copy()
    gram.flat[:: len(gram) + 1] += ridge
    _, weights, failed = dposv(gram.T, moments, lower=True, overwrite_a=True)
    return np.zeros_like(moments) if failed else weights
