"""Pairs of neighbouring trajectories, and how far apart they are as time goes on.

Two passes of a flow are never sampled at the same phase. That offset along the path is usually far
larger than the gap across it, and it does not grow, so it hides the exponential growth of the gap.
A *track* with a velocity removes it: each pair is slid in time to where it is closest, and only
what is left across the path counts. A track without one gives the plain Euclidean distance.
"""

from typing import NamedTuple

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices, delay_vectors
from sklchaos.measures._signal import spread_indices
from sklchaos.measures._state_space import SAME_STATE, blocks, nearest_neighbors

# The nearest pass is sought among this many nearest samples.
CANDIDATES = 16
# Each lag exceeds the one before by this share at least, so a long horizon takes few lags.
LAG_GROWTH = 0.07


class Track(NamedTuple):
    """A standardised ``(channels, time)`` series, made ready for following pairs along it."""

    values: Floats
    velocity: Floats
    max_slide: float = 0.0  # in steps; 0 turns sliding off
    up: int = 1  # the track has up / down steps for each sample of the series
    down: int = 1
    noise_gain: float = 1.0  # the share of the amplitude of white noise that smoothing let through

    def steps(self, samples: float) -> int:
        """A duration in samples of the series, as at least one step of the track."""
        return max(1, round(samples * self.up / self.down))

    def reversed(self) -> "Track":
        """The same track with time running backwards."""
        return self._replace(values=self.values[:, ::-1].copy(), velocity=-self.velocity[:, ::-1])


class Pairs(NamedTuple):
    """Mean squared separation per coordinate, ``(references, lags)``; NaN past the series' end."""

    lags: Floats  # in samples of the series
    squares: Floats


def smooth_track(z: Floats, width: float, up: int, down: int, max_slide: float) -> Track:
    """Smooth with a Gaussian of ``width`` samples, and resample the result and its derivative."""
    from scipy.signal import upfirdn

    sigma = width * up
    offsets = np.arange(-np.ceil(4 * sigma), np.ceil(4 * sigma) + 1)
    bell = np.exp(-0.5 * (offsets / sigma) ** 2)
    bell *= up / bell.sum()
    clear_of_ends = slice(-(-(len(offsets) - up) // down), (z.shape[1] * up - 1) // down + 1)
    values, velocity = (
        np.ascontiguousarray(upfirdn(taps, z, up, down)[:, clear_of_ends])
        for taps in (bell, -bell * offsets * down / sigma**2)
    )
    return Track(values, velocity, max_slide * up / down, up, down, np.sqrt(bell @ bell / up))


def widening_lags(horizon: int, first_step: float = 1.0) -> Indices:
    """Lags from 0 to ``horizon``: evenly spaced at first, then geometrically."""
    lags = [0.0]
    while lags[-1] < horizon:
        lags.append(lags[-1] + max(1.0, first_step, LAG_GROWTH * lags[-1]))
    return np.unique(np.minimum(np.round(lags), horizon).astype(np.intp))


def follow_pairs(
    track: Track,
    dimension: int,
    delay: int,
    theiler: int,
    lags: Indices,
    n_neighbors: int,
    n_references: int,
) -> Pairs:
    """Pair reference states with their neighbours and follow them. ``lags`` are in track steps."""
    delay, theiler = track.steps(delay), track.steps(theiler)
    points = delay_vectors(track.values, dimension, delay)
    # States at the very end have no future to follow.
    count = points.shape[1] - max(1, min(lags[-1], points.shape[1] // 20))
    references = spread_indices(count, n_references)
    k = CANDIDATES if track.max_slide else n_neighbors
    neighbors, _ = nearest_neighbors(points[:, :count], k, theiler, references)
    paired = neighbors[:, 0] >= 0
    references, neighbors = references[paired], neighbors[paired]
    geometry = (track.values, track.velocity, dimension, delay, float(track.max_slide))
    if track.max_slide:
        neighbors = _nearest_pass(*geometry, references, neighbors)
    squares = np.empty((len(references), len(lags)))
    for block in blocks(len(references), len(points) * len(lags) * neighbors.shape[1]):
        _follow(*geometry, references[block], neighbors[block], lags, squares[block])
    return Pairs(lags * track.down / track.up, squares)


@kernel(inline="always")
def _separation(
    values: Floats, velocity: Floats, dimension: int, delay: int, max_slide: float, i: int, j: int
) -> tuple[float, float]:
    """Squared distance of the states at ``i`` and ``j`` after sliding ``j``, and that slide."""
    square = along = speed = 0.0
    for channel in range(len(values)):
        for k in range(dimension):
            a, b = np.uintp(i + k * delay), np.uintp(j + k * delay)
            gap = values[channel, a] - values[channel, b]
            # The mean of both velocities makes the slide exact to second order.
            tangent = 0.5 * (velocity[channel, a] + velocity[channel, b])
            square += gap * gap
            along += gap * tangent
            speed += tangent * tangent
    if max_slide == 0 or speed == 0:
        return square, 0.0
    slide = min(max(along / speed, -max_slide), max_slide)
    return square - slide * (2 * along - slide * speed), slide


@kernel
def _nearest_pass(
    values: Floats,
    velocity: Floats,
    dimension: int,
    delay: int,
    max_slide: float,
    references: Indices,
    candidates: Indices,
) -> Indices:
    """Of each reference's candidates, the one that is closest across the path."""
    nearest = np.empty((len(references), 1), np.intp)
    for row, i in enumerate(references):
        best = np.inf
        for j in candidates[row]:
            if j >= 0:
                square, _ = _separation(values, velocity, dimension, delay, max_slide, i, j)
                if square < best:
                    best, nearest[row, 0] = square, j
    return nearest


@kernel
def _follow(
    values: Floats,
    velocity: Floats,
    dimension: int,
    delay: int,
    max_slide: float,
    references: Indices,
    neighbors: Indices,
    lags: Indices,
    squares: Floats,
) -> None:
    """Fill ``squares`` with the mean over each reference's neighbours, lag by lag."""
    end = values.shape[1] - (dimension - 1) * delay
    partners = np.empty(neighbors.shape[1], np.intp)
    for row in range(len(references)):
        for n in range(len(partners)):
            partners[n] = neighbors[row, n]
        for column, lag in enumerate(lags):
            i, total, count = references[row] + lag, 0.0, 0
            for n in range(len(partners)):
                j = partners[n] + lag
                if partners[n] < 0 or i >= end or j >= end:
                    continue
                square, slide = _separation(values, velocity, dimension, delay, max_slide, i, j)
                shift = int(slide)
                if shift and partners[n] + shift >= 0 and j + shift < end:
                    partners[n], j = partners[n] + shift, j + shift
                    square, _ = _separation(values, velocity, dimension, delay, max_slide, i, j)
                total, count = total + max(square, SAME_STATE**2), count + 1
            squares[row, column] = total / (count * dimension * len(values))
