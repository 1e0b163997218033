"""Noise reduction by local projection (Grassberger, Hegger, Kantz, Schaffrath and Schreiber, 1993).

A window of the series is a point, and the windows of a deterministic series lie on a surface of
few dimensions. Near one point the surface is flat, so the principal components of the point's
neighbours tell the directions along it from those that hold only noise. The paper keeps a fixed
number of components. Here each is shrunk as a Wiener filter would, by its share of noise, so the
number need not be known. A sample becomes the weighted mean of the windows that hold it.

The components themselves are never needed, only their effect on one point. Lanczos's method gives
that from a few products with the neighbours.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sklchaos._core.jit import kernel
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._signal import excerpt, spread_indices
from sklchaos.measures._state_space._neighbors import nearest_neighbors

DIMENSIONS = (3, 5, 7, 11, 17, 33, 65, 129, 257)
NEIGHBOR_COUNTS = (30, 15, 70)
# Later passes take the components from the cleaned series, and the second its neighbours too.
PASSES, SEARCHES = 3, 2
# A window moves in at most this many directions. More would add time and no accuracy.
DIRECTIONS = 8
# A direction whose variance is less than this share of the last one's is rounding.
EXHAUSTED = 1e-8
# Neighbours are sought along the principal axes of so many windows. An axis counts if the signal on
# it has this many times the variance of the noise.
AXES_STATES, LEAST_SIGNAL = 2000, 3.0
# Windows are just under this share of their length apart. Closer ones would add only time.
HOP_SHARE = 1 / 4
# Noise alone gives principal variances up to (1 + sqrt(dimension / neighbours))^2 times its own.
# Neighbours are chosen for being close, which lowers that to about this share.
SELECTION = 0.8
# The noise and the settings are judged on this many samples from the middle of the series.
TRIAL_LENGTH = 4000
NOISE_DIMENSIONS, NOISE_STATES = (3, 5, 9, 17, 33), 200
ROUGH_DIMENSION, ROUGH_STATES = 5, 32
# A trial adds this share of the series' own noise.
ADDED_NOISE = 0.5
# Noise below this many standard deviations is rounding.
NO_NOISE = 1e-7
# Values of directions that are held in memory at once.
VALUES_AT_ONCE = 2**21


def noise_level(z: Floats, roughly: bool = False) -> float:
    """The standard deviation of the white noise on the standardised series ``z``.

    A sample is regressed on the samples around it, over neighbours that are chosen without it.
    The residual holds the noise of all those samples, each times its coefficient. What the
    regression cannot follow also counts as noise, so the smallest result is taken. ``roughly``
    takes a twentieth of the time.
    """
    z, variances = excerpt(z, TRIAL_LENGTH), [1.0]
    for dimension in [ROUGH_DIMENSION] if roughly else NOISE_DIMENSIONS:
        count, middle = 3 * dimension + 20, dimension // 2
        if len(z) < count + 3 * dimension:
            break
        windows = sliding_window_view(z, dimension)
        around = np.delete(windows, middle, axis=1).T
        states = spread_indices(len(windows), ROUGH_STATES if roughly else NOISE_STATES)
        near = windows[nearest_neighbors(around, count, middle + 1, states)[0]]
        near -= near.mean(axis=1, keepdims=True)
        inverse = np.linalg.inv(near.mT @ near + count * NO_NOISE**2 * np.eye(dimension))
        residuals = 1 / inverse[:, middle, middle] / (count - dimension)
        gains = np.sum(inverse[:, middle] ** 2, axis=1) / inverse[:, middle, middle] ** 2
        # Errors of the coefficients add to their squares.
        errors = np.trace(inverse, axis1=1, axis2=2) - gains * inverse[:, middle, middle]
        variances.append(np.median(residuals / np.maximum(1, gains - residuals * errors)))
    return float(np.sqrt(max(0.0, min(variances))))


def choose_projection(
    z: Floats, noise: float, dimension: int | None, n_neighbors: int | None
) -> tuple[int, int]:
    """The dimension and the number of neighbours that leave the least error.

    Added noise makes two copies whose noises are independent (Pang, Zheng, Quan and Ji, 2021).
    One is cleaned and compared with the other, which stands in for the unknown truth.
    """
    z = excerpt(z, max(TRIAL_LENGTH, 8 * (dimension or 0)))
    added = noise * np.random.default_rng(0).normal(size=len(z))
    noisier, control = z + ADDED_NOISE * added, z - added / ADDED_NOISE
    errors: dict[tuple[int, int], float] = {}

    def error(*setting: int) -> float:
        pair = setting[0], setting[1]
        if pair not in errors:
            cleaned = project_locally(noisier, noise * np.hypot(1, ADDED_NOISE), *pair, passes=1)
            errors[pair] = float(np.mean((cleaned - control) ** 2))
        return errors[pair]

    counts = [n_neighbors] if n_neighbors else [n for n in NEIGHBOR_COUNTS if 2 * n <= len(z)]
    dimensions = [dimension] if dimension else [d for d in DIMENSIONS if 8 * d <= len(z)]
    if len(counts) == len(dimensions) == 1:
        return dimensions[0], counts[0]
    best = 0
    for place, candidate in enumerate(dimensions):
        if error(candidate, counts[0]) < error(dimensions[best], counts[0]):
            best = place
        elif place >= best + 2:
            break
    return dimensions[best], min(counts, key=lambda count: error(dimensions[best], count))


def project_locally(
    z: Floats, noise: float, dimension: int, n_neighbors: int, passes: int = PASSES
) -> Floats:
    """Clean ``z``, whose white noise has the standard deviation ``noise``."""
    windows = sliding_window_view(z, dimension)
    hop = max(1, int(HOP_SHARE * dimension) - 1)
    starts = np.union1d(np.arange(0, len(windows), hop), len(windows) - 1)
    times = (starts[:, None] + np.arange(dimension)).ravel()
    # The ends of a window are cleaned least: nothing beyond them holds them in place.
    weights = np.tile(np.hanning(dimension + 2)[1:-1], len(starts))
    cleaned = z
    for done in range(passes):
        if done < SEARCHES:
            states = _principal_coordinates(cleaned, dimension, noise, not done)
            neighbors = nearest_neighbors(states, n_neighbors, 0, starts)[0]
        projected = [
            _shrink(windows[starts[some]], cleaned, neighbors[some], noise, not done)
            for some in slices(len(starts), VALUES_AT_ONCE // (dimension * DIRECTIONS))
        ]
        totals = np.bincount(times, weights * np.vstack(projected).ravel())
        cleaned = totals / np.bincount(times, weights)
    return cleaned


def _principal_coordinates(z: Floats, dimension: int, noise: float, is_noisy: bool) -> Floats:
    """The windows as ``(coordinates, time)``, without the components that are mostly noise."""
    windows = sliding_window_view(z, dimension)
    if dimension <= DIRECTIONS:
        return windows.T
    variances, axes = np.linalg.eigh(np.cov(windows[spread_indices(len(windows), AXES_STATES)].T))
    count = int(np.sum(variances > (is_noisy + LEAST_SIGNAL) * noise**2))
    return axes[:, -max(count, 1) :].T @ np.ascontiguousarray(windows).T


def _shrink(
    points: Floats, guide: Floats, neighbors: Indices, noise: float, noisy_neighbors: bool
) -> Floats:
    """Move each of ``(points, dimension)`` towards the plane of its neighbours in ``guide``."""
    (count, dimension), n_neighbors = points.shape, neighbors.shape[1]
    rank = min(dimension, DIRECTIONS)
    offsets, bases = np.empty(count), np.zeros((count, rank, dimension))
    covariances = np.zeros((count, rank, rank))
    _lanczos(points, guide, neighbors, offsets, bases, covariances)
    if noisy_neighbors:
        variances, axes = np.linalg.eigh(covariances)
        floor = SELECTION * (noise * (1 + np.sqrt(dimension / n_neighbors))) ** 2
        removed = axes @ (floor / np.maximum(variances, floor) * axes[:, 0])[..., None]
    else:
        unit = np.eye(rank)
        removed = np.linalg.solve(covariances / noise**2 + unit, unit[:, :1])
    return points - offsets[:, None] * (removed.mT @ bases)[:, 0]


@kernel(fastmath={"reassoc", "contract"})
def _lanczos(
    points: Floats,
    guide: Floats,
    neighbors: Indices,
    offsets: Floats,
    bases: Floats,
    covariances: Floats,
) -> None:
    """The few directions in which each point can move, and its neighbours' covariance in them.

    The first direction is that of its offset from their centre, whose length goes to ``offsets``.
    Each next one is what the covariance makes of the last, less its parts along the earlier ones.
    """
    rank, dimension = bases.shape[1:]
    count = neighbors.shape[1]
    spread, centre, step = np.empty((count, dimension)), np.empty(dimension), np.empty(dimension)
    along = np.empty(count)
    for row in range(len(points)):
        centre[:] = 0
        for n in range(count):
            window = guide[neighbors[row, n] :]
            for t in range(dimension):
                spread[n, t] = window[t]
                centre[t] += window[t] / count
        for n in range(count):
            for t in range(dimension):
                spread[n, t] -= centre[t]
        for t in range(dimension):
            step[t] = points[row, t] - centre[t]
        basis, covariance = bases[row], covariances[row]
        offsets[row] = length = np.sqrt(_dot(step, step))
        for k in range(rank):
            if length <= EXHAUSTED * (covariance[k - 1, k - 1] if k else 0):
                break
            if k:
                covariance[k, k - 1] = covariance[k - 1, k] = length
            direction = basis[k]
            for t in range(dimension):
                direction[t], step[t] = step[t] / length, 0
            for n in range(count):
                total = 0.0
                for t in range(dimension):
                    total += spread[n, t] * direction[t]
                along[n] = total / (count - 1)
            for n in range(count):
                weight = along[n]
                for t in range(dimension):
                    step[t] += weight * spread[n, t]
            covariance[k, k] = _dot(step, direction)
            for earlier in range(k, -1, -1):
                weight = _dot(step, basis[earlier])
                for t in range(dimension):
                    step[t] -= weight * basis[earlier, t]
            length = np.sqrt(_dot(step, step))


@kernel(inline="always")
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for t in range(len(first)):
        total += first[t] * second[t]
    return total
