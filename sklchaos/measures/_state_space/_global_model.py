"""One smooth function from states to their successors, fitted to a whole series.

It is a ridge regression on the coordinates and on multiquadrics, ``sqrt(1 + distance^2)`` from
centres that cover the states. Unlike Gaussians, multiquadrics forgive a poor width, and go on
straight beyond the data. States and targets are rows here, and should be standardised.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemm
from scipy.linalg.lapack import dposv

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._signal import spread_indices

# The width of a multiquadric, as a share of the states' distance from their mean.
WIDTH = 0.7
# The linear terms are this much larger, so that the ridge spares them.
LINEAR_GAIN = 30.0
RIDGES = 10.0 ** np.arange(-13, 0, 1.5)
# The ridge is chosen on the last fifth of the rows, and on further fifths up to this many rows.
FOLDS, VALIDATION_ROWS = 5, 400
# A run that has left the data is of no use, but must not overflow.
FARTHEST = 1e3
# This many states are evaluated at a time, so that their terms stay in the cache.
CHUNK = 64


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

    def run(self, states: Floats, steps: int, turn: float = 0.0) -> Evaluation:
        """Feed a model of delay vectors its own forecasts, as the newest of their coordinates.

        Each field gains a first axis of steps. Its first entry is that of the given states.
        With ``turn``, the first two coordinates are a phase, which advances by that angle a step.
        """
        (rows, inputs), outputs = states.shape, self.weights.shape[1]
        shapes = (outputs,), (outputs, inputs), ()
        out = Evaluation(*(np.empty((steps, rows, *shape)) for shape in shapes))
        tables, states = self._tables(), np.array(states, float, order="C")
        for first in range(0, rows, CHUNK):
            _run(self.basis.scale, *tables, states[first : first + CHUNK], first, turn, *out)
        return out

    def _tables(self) -> tuple[Floats, Floats, Floats]:
        """What turns an evaluation into two matrix products, and the linear weights.

        The square of a multiquadric is ``(place, 1, place^2)`` times a row of the first table. So
        the model and its slopes follow from the inverse multiquadrics times the weighted rows.
        """
        centres = self.basis.centres.T
        count = len(centres)
        table = np.c_[-2 * centres, 1 + np.vecdot(centres, centres), np.ones(count)]
        weighted = (self.weights[:count, :, None] * table[:, None]).reshape(count, -1)
        return table, weighted.T.copy(), LINEAR_GAIN * self.weights[count:]


@kernel
def _run(
    scale: Floats,
    table: Floats,
    weighted: Floats,
    linear: Floats,
    states: Floats,
    first_row: int,
    turn: float,
    values: Floats,
    jacobians: Floats,
    remoteness: Floats,
) -> None:
    (rows, size), outputs = states.shape, values.shape[2]
    places, nearest, rotation = np.ones((size + 2, rows)), np.empty(rows), np.exp(1j * turn)
    roots, sums = np.empty((len(table), rows)), np.empty((len(weighted), rows))
    for step in range(len(values)):
        for row in range(rows):
            places[-1, row], nearest[row] = 0, np.inf
            for i in range(size):
                places[i, row] = states[row, i] * scale[i]
                places[-1, row] += places[i, row] ** 2
        np.dot(table, places, roots)
        for squares in roots:
            for row in range(rows):
                nearest[row] = min(nearest[row], squares[row])
                squares[row] = 1 / np.sqrt(squares[row])
        np.dot(weighted, roots, sums)
        for row in range(rows):
            remoteness[step, first_row + row] = np.sqrt(max(nearest[row] - 1, 0.0))
            for output in range(outputs):
                first = output * (size + 2)
                total = sums[first + size + 1, row]
                value = linear[size, output] + sums[first + size, row] + total * places[-1, row]
                for i in range(size):
                    pull, slope = sums[first + i, row], linear[i, output]
                    value += pull * places[i, row] + slope * states[row, i]
                    slope += (total * places[i, row] + pull / 2) * scale[i]
                    jacobians[step, first_row + row, output, i] = slope
                values[step, first_row + row, output] = value
            if step + 1 == len(values):
                continue
            if turn:
                phase = complex(states[row, 0], states[row, 1]) * rotation
                states[row, 0], states[row, 1] = phase.real, phase.imag
            for i in range(2 if turn else 0, size - outputs):
                states[row, i] = states[row, i + outputs]
            for i in range(outputs):
                value = values[step, first_row + row, i]
                states[row, i - outputs] = min(max(value, -FARTHEST), FARTHEST)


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

    The caller makes the terms, so that it can perturb the states or weigh the rows. They are
    overwritten.
    """
    # The multiquadrics are nearly linear. Without their linear parts, rounding in the sums stays
    # far below the least ridge.
    count = basis.centres.shape[1]
    linear = terms[:, count:].copy()
    parts = _solve(linear.T @ linear, linear.T @ terms, len(terms) * RIDGES[-1])
    parts[:, count:] = 0
    terms = dgemm(-1, parts.T, linear.T, 1, terms.T, overwrite_c=True).T
    rows, gram, moments = len(terms), terms.T @ terms, terms.T @ targets
    edges, misses = np.linspace(rows, 0, FOLDS + 1).astype(int), []
    for fold in range(min(FOLDS, -(-FOLDS * VALIDATION_ROWS // rows))):
        held, truth = (each[edges[fold + 1] : edges[fold]] for each in (terms, targets))
        others = gram - held.T @ held, moments - held.T @ truth
        fits = np.hstack([_solve(*others, rows * ridge) for ridge in RIDGES])
        misses.append((held @ fits).reshape(len(held), len(RIDGES), -1) - truth[:, None])
    errors = np.abs(np.concatenate(misses)).mean(axis=(0, 2))
    weights = _solve(gram, moments, rows * RIDGES[errors.argmin()])
    weights[count:] -= parts @ weights
    return GlobalModel(basis, weights, float(errors.min()))


def _solve(gram: Floats, moments: Floats, ridge: float) -> Floats:
    """The weights; zeros if rounding has made the matrix singular."""
    gram = gram.copy()
    gram.flat[:: len(gram) + 1] += ridge
    _, weights, failed = dposv(gram.T, moments, lower=True, overwrite_a=True)
    return np.zeros_like(moments) if failed else weights
