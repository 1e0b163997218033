"""Whether the windows on each side of a cut find their nearest neighbours on their own side.

Each window votes for the blocks that hold its closest matches. The votes make a coarse recurrence
plot, in which a change shows as two squares on the diagonal. The statistic is their contrast with
the rest, as in a graph-based two-sample test, over a standard error that allows for the
correlation of nearby blocks.

A drift, or a period that beats against the sampling, also draws votes towards the diagonal. But
then the votes depend on the lag alone, so the contrast must survive taking out each lag's mean.
"""

from collections.abc import Iterator

import numpy as np
from scipy.fft import dctn

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes._breaks import fit_break
from sklchaos.detection._regimes._evidence import (
    CUTS,
    MARGIN,
    Evidence,
    closer_looks,
    episodes,
    local_cuts,
    refine,
)
from sklchaos.detection._regimes._windows import (
    BLOCKS,
    WindowSampler,
    draw_centres,
    window_lengths,
)

# These were set on series such as those of examples/benchmarks/change_points.py.
THRESHOLD = 3.65  # standard errors
LAG_FREE_WEIGHT = 1.4  # makes up for the part of a true contrast that the lags' means take
EDGE_POWER = 0.2  # discounts cuts near an end, where few blocks give the statistic a long tail
# A stretch of few cycles has few independent votes, which gives the statistic a long tail. It shows
# in a standard error above this share of a mean cell, and raises the threshold by this power of it.
USUAL_ERROR, ERROR_POWER = 0.36, 1 / 3
ABRUPT_LEAD = 120.0  # of a step over a smooth curve, where the stretch drifts
CLOSER_LOOK = 3.0  # standard errors of a local contrast
EPISODE_LOOK = 5.0  # standard errors of the square of an episode

VOTERS_PER_BLOCK = 8
# The votes of a window for its closest block, its second closest, and so on.
VOTES = np.exp(-np.arange(10) / 2)
# The longest window, as a share of the stretch.
MAX_WINDOW_SHARE = 1 / 14
# Windows of these lengths are also compared without scaling, so that their size counts.
SIZED_WINDOWS = (4, 16)
# Blocks this close get no vote, even if the windows do not overlap.
MIN_THEILER = 2
# The standard error comes from the slowest cosines of the plot, this many along each axis.
SLOW_COSINES = 20
# Matches closer than this share of a window's energy are ties, which float32 cannot rank.
TIE = 1e-6

_BLOCK = np.arange(BLOCKS)
_LAG = np.abs(_BLOCK[:, None] - _BLOCK)


def neighbor_test(sampler: WindowSampler, start: int, stop: int) -> Evidence:
    """Find the cut of a stretch that the fewest nearest neighbours cross."""
    voters = draw_centres(start, stop, VOTERS_PER_BLOCK)
    votes, theiler = _votes(sampler, start, stop, voters)
    allowed = theiler < _LAG
    plot = votes.reshape(BLOCKS, -1, BLOCKS).sum(axis=1)
    mean_cell, plot = plot.mean(), _center(plot + plot.T, allowed)
    sums = _running_sums(plot, allowed)

    contrasts = _contrasts(sums, np.zeros_like(CUTS), CUTS, np.full_like(CUTS, BLOCKS))
    contrasts *= (4 * CUTS * (BLOCKS - CUTS) / BLOCKS**2) ** EDGE_POWER
    contrasts[np.minimum(CUTS, BLOCKS - CUTS) < theiler + MARGIN - MIN_THEILER] = -np.inf
    cut = int(CUTS[contrasts.argmax()])
    before = cut > _BLOCK
    squares = _center(np.outer(before, before).astype(np.float64), allowed)
    _, error = _fit(plot, squares, allowed)
    lag_free, lag_free_error = _fit(
        _drop_lags(plot, allowed), _drop_lags(squares, allowed), allowed
    )
    best = contrasts.max() / error
    relative_error = np.sqrt(2) * error / np.linalg.norm(squares) / mean_cell
    threshold = THRESHOLD * max(1, relative_error / USUAL_ERROR) ** ERROR_POWER
    score = min(best, LAG_FREE_WEIGHT * lag_free / lag_free_error) / threshold
    # Under a drift, the blocks' leaning turns from one side to the other by degrees.
    sides = np.column_stack([before, ~before])
    leaning = (plot @ sides / np.maximum(allowed @ sides.astype(np.float64), 1)) @ [1, -1]

    local = _contrasts(sums, *local_cuts()) / CLOSER_LOOK
    totals, counts = _box(sums, *episodes() * 2)
    episodic = totals / np.sqrt(2 * np.maximum(counts, 1)) / EPISODE_LOOK
    return Evidence(
        float(score),
        refine(votes[:, before].sum(axis=1), voters, cut),
        np.maximum(contrasts / error, 0) * (score / best if score > 0 else 0),
        fit_break(leaning[None]).leads.min() > ABRUPT_LEAD,
        closer_looks=closer_looks(local / error, episodic / error),
    )


def _votes(sampler: WindowSampler, start: int, stop: int, voters: Indices) -> tuple[Floats, int]:
    """The ``(voters, blocks)`` votes of all window lengths, and the widest Theiler window."""
    # Ordered so that the best match in each block is a maximum over rows, which vectorises.
    candidates = draw_centres(start, stop).reshape(BLOCKS, -1).T.ravel()
    lags = _LAG.repeat(len(voters) // BLOCKS, axis=0)
    tie_breaks = TIE * np.random.default_rng(0).random(lags.shape)
    votes, rows = np.zeros(lags.shape), np.arange(len(voters))[:, None]
    for window in window_lengths(MAX_WINDOW_SHARE * (stop - start)):
        theiler = max(MIN_THEILER, -(-window * BLOCKS // (stop - start)))
        states = (
            _states(sampler.windows(start, stop, at, window), window) for at in (voters, candidates)
        )
        for own, others in zip(*states, strict=True):
            closeness = _closeness(own, others) + tie_breaks * (own**2).sum(axis=0)[:, None]
            closeness[lags <= theiler] = -np.inf
            votes[rows, np.argsort(-closeness, axis=1)[:, : len(VOTES)]] += VOTES
    return votes, theiler


def _states(windows: Floats, window: int) -> Iterator[Floats]:
    """Yield ``(coordinates, windows)`` for each channel, and then for all together.

    Windows are compared by their steps, so that fine detail counts and the level does not.
    """
    steps = np.diff(windows, axis=1)
    forms = [steps] if window in SIZED_WINDOWS else []
    if window > SIZED_WINDOWS[0]:
        forms.append(steps / np.linalg.norm(steps, axis=1, keepdims=True))
    for form in forms:
        yield from form
        if len(form) > 1:
            yield form.reshape(-1, form.shape[2])


def _closeness(own: Floats, others: Floats) -> Floats:
    """For each window and block, a number that falls with the distance to the best match there."""
    own = np.vstack([own, np.ones(own.shape[1])]).T.astype(np.float32)
    others = np.vstack([others, -0.5 * (others**2).sum(axis=0)]).astype(np.float32)
    parts = own.reshape(-1, BLOCKS // 2, own.shape[1])  # products that fit in the cache
    return np.vstack([(part @ others).reshape(len(part), -1, BLOCKS).max(axis=1) for part in parts])


def _center(plot: Floats, allowed: Floats) -> Floats:
    """Take out what each block gets from all others alike, by least squares."""
    plot = plot * allowed
    shares = np.linalg.solve(np.diag(allowed.sum(axis=1)) + allowed, plot.sum(axis=1))
    return (plot - shares[:, None] - shares) * allowed


def _drop_lags(plot: Floats, allowed: Floats) -> Floats:
    """Take out the mean of each diagonal. Two rounds with centring are nearly a joint fit."""
    for _ in range(2):
        means = np.bincount(_LAG.ravel(), plot.ravel()) / np.bincount(_LAG.ravel())
        plot = _center(plot - means[_LAG], allowed)
    return plot


def _fit(plot: Floats, pattern: Floats, allowed: Floats) -> tuple[float, float]:
    """How much of ``pattern`` is in ``plot``, and the long-run deviation of a cell of the rest."""
    size = np.linalg.norm(pattern)
    amount = np.sum(plot * pattern) / size
    slow = dctn(plot - amount * pattern / size, norm="ortho")[1:, 1:][:SLOW_COSINES, :SLOW_COSINES]
    # Each pair of blocks is in the plot twice.
    return float(amount / np.sqrt(2)), float(np.sqrt(np.mean(slow**2) / allowed.mean()))


def _running_sums(plot: Floats, allowed: Floats) -> Floats:
    return np.pad(np.stack([plot, allowed]).cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))


def _box(sums: Floats, top: Indices, bottom: Indices, left: Indices, right: Indices) -> Floats:
    """The total and the number of cells in rectangles of the plot, from its running ``sums``."""
    return sums[:, bottom, right] - sums[:, top, right] - sums[:, bottom, left] + sums[:, top, left]


def _contrasts(sums: Floats, first: Indices, middle: Indices, last: Indices) -> Floats:
    """The two squares' means less twice the mean between them, over its error for unit cells."""
    boxes = [(first, middle) * 2, (middle, last) * 2, (first, middle, middle, last)]
    totals, counts = np.stack([_box(sums, *edges) for edges in boxes], axis=1)
    shares = 1 / np.maximum(counts, 1)
    contrasts = [1, 1, -2] @ (totals * shares) / np.sqrt([2, 2, 4] @ shares)
    return np.where(counts.min(axis=0) > 0, contrasts, 0.0)
