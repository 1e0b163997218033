"""Features of predictability.

Chaos is forecast far better by analogues than by a linear model, until the error has grown
exponentially. A regular signal stays predictable, and noise gains little from analogues or
keeps an error however close they are.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg.lapack import dposv

from sklchaos._core.series import Floats, Indices
from sklchaos.diagnosis._statistics import (
    FINEST,
    Features,
    change,
    correlation,
    log_amplitude,
    log_power,
    mean,
    shape,
    stretches,
)
from sklchaos.measures._signal import golden_sequence
from sklchaos.measures._state_space import find_analogues, local_forecasts, local_linear_weights

N_QUERIES = 224
N_ANALOGUES = 16
MAX_POINTS = 5000


def delay_table(z: Floats, offsets: Sequence[int], delay: int, stride: int) -> Floats:
    """A centred row of ``z`` for each of the ``offsets``, which count delays."""
    shifts = [(offset - min(offsets)) * delay for offset in offsets]
    span = min(len(z) - max(shifts), MAX_POINTS * stride)
    table = np.array([z[shift : shift + span : stride] for shift in shifts])
    return np.subtract(table, mean(table)[:, None], out=table)


def linear_residuals(table: Floats, order: int) -> Floats:
    """What a linear forecast from the first ``order`` rows leaves of the others."""
    products = table[:order] @ table.T
    products.flat[:: len(table) + 1] += 1e-8 * table.shape[1]
    residuals = dposv(products[:, :order], products[:, order:])[1].T @ table[:order]
    return np.subtract(table[order:], residuals, out=residuals)


def linear_forecasts(z: Floats, delay: int, stride: int, horizons: Sequence[int]) -> Features:
    """A long autoregression: its errors, and what is left in its innovations."""
    order = min(16, len(z) // (8 * delay))
    table = delay_table(z, [*range(1 - order, 1), *horizons], delay, stride)
    residuals = linear_residuals(table, order)
    size, lag = np.abs(residuals[0]), max(1, delay // stride)
    return {
        "error": log_power(mean(residuals**2)),
        "innovations": shape(residuals[0]),
        "volatility": [correlation(size[k * lag :], size[: -k * lag]) for k in (1, 4)],
        "change": change(log_amplitude(mean(stretches(size, 12)))),
    }


def polynomial_forecasts(z: Floats, delay: int, stride: int, horizons: Sequence[int]) -> Features:
    """What squares, then cubes, of three delay coordinates add to a linear forecast.

    Every point serves one global fit, so this finds weak nonlinearity that analogues miss.
    """
    offsets = [0, 1, 2, *(h + 2 if h > 0 else h for h in horizons)]
    table = delay_table(z.clip(-4, 4), offsets, delay, stride)[:, :3000]
    n, terms = table.shape[1], np.ones((20 + len(horizons), table.shape[1]))
    terms[1:4], terms[20:] = table[:3], table[3:]
    products = (combinations_with_replacement(table[:3], degree) for degree in (2, 3))
    terms[4:20] = [math.prod(factors) for each in products for factors in each]
    gram = terms @ terms.T / n + 10 * FINEST**2 * np.eye(len(terms))
    # A target's row of the Cholesky factor holds what each term explains beyond those before it.
    unexplained = np.cumsum(np.linalg.cholesky(gram)[20:, ::-1] ** 2, axis=1)[:, ::-1]
    used = np.array([4, 10, 20])
    errors = log_power(unexplained[:, used] * n / (n - used))
    return {"gain": np.arcsinh(-20 * np.diff(errors)).ravel()}


def choose_queries(n: int, dimension: int, delay: int, stride: int) -> tuple[Indices, int]:
    """Which of ``n`` delay vectors get analogues, and the Theiler window for those."""
    # Golden-ratio times cannot fall in step with a cycle, as evenly spaced ones would.
    times = np.sort(golden_sequence(N_QUERIES))
    queries = (n * times).astype(np.intp) if n > N_QUERIES else np.arange(n)
    return queries, min((dimension + 2) * delay // stride, n // 8) + 1


def analogue_forecasts(
    z: Floats, dimension: int, delay: int, stride: int, horizons: Sequence[int]
) -> Features:
    """Errors at each horizon; a negative one looks back from the start of the delay vector."""
    offsets = [*range(dimension), *(h + dimension - 1 if h > 0 else h for h in horizons)]
    table = delay_table(z, offsets, delay, stride)
    points, targets, n = table[:dimension], table[dimension:], table.shape[1]
    residuals = linear_residuals(table, dimension)

    queries, theiler = choose_queries(n, dimension, delay, stride)
    k = min(N_ANALOGUES, max(3, n // 8))
    analogues, distances = find_analogues(points, queries, k, theiler)
    weights = local_linear_weights(points, queries, analogues)
    # Analogues correct the linear forecast, so that a linear process shows no gain.
    linear = residuals.take(queries, axis=1)
    correction = local_forecasts(residuals, analogues, weights)
    errors = np.abs(linear - correction)
    error, log_errors = log_power(mean(errors**2)), log_amplitude(errors)

    log_distances = log_amplitude(distances.T.take([0, k // 4 + 1, -1], axis=0))
    nearest, typical = log_distances[0], mean(log_distances)
    gaps = log_amplitude(
        np.abs(targets.take(queries, axis=1) - targets.take(analogues[:, 0], axis=1))
    )
    closest = nearest <= typical[0] + 1e-9
    return {
        "error": error,
        "gain": log_power(mean(linear**2)) - error,
        "error_tails": error - mean(log_errors),
        "skill": [math.atanh(0.99 * r) for r in map(correlation, linear, correction)],
        "divergence": (gaps - nearest) @ closest / np.count_nonzero(closest),
        "continuity": [correlation(gap, nearest) for gap in gaps[:2]],
        "distance": [typical[0], math.sqrt(mean((nearest - typical[0]) ** 2))],
        "crowding": typical[1:] - typical[:-1],
        "locality": mean(np.abs(analogues[:, :4] - queries[:, None]).ravel()) / n,
        "change": change(mean(stretches(mean(log_errors[:3].T), 8)))[1:3],
    }
