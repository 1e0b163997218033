"""Whether a row of block means breaks abruptly, where a smooth curve would not do.

A break is a step or a kink on a polynomial background. Its statistic is Student's t, with the
variance raised for the correlation of successive blocks as in an autoregression of order one. A
drift would give a large t too. So the break must also fit better than each smooth rival: a
polynomial of higher degree, or the background with a broad ramp in place of the break.
"""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes._evidence import CUTS
from sklchaos.detection._regimes._windows import BLOCKS

# A clean step beats a line by a quarter of its squared t, a curve by a tenth and the steepest ramp
# by a ninth. It must beat them by these shares of the squared threshold.
LINE_SHARE, CURVE_SHARE, RAMP_SHARE = 0.3, 0.1, 0.09
# A kink differs little from a curve, so only a clear lead over this degree counts.
KINK_SHARE, KINK_RIVAL = 0.5, 3
# The rival of a step has this many more degrees than the background.
CURVE_DEGREE = 4
# A transition over a third of a stretch, or more, is a drift.
RAMP_BLOCKS = (32, 44, 60)
# A correlation estimated from residuals is too low by about this much for each fitted term.
CORRELATION_BIAS = 1.5 / BLOCKS
MAX_CORRELATION = 0.97
# Fast scatter can hide slow correlation, so the variance is also taken of blocks in threes.
MERGED_BLOCKS = (1, 3)
# Blocks that scatter less than this are taken to scatter this much. Those of an exact cycle hardly
# scatter at all, and then the slightest beat against the blocks would be a change.
MIN_SCATTER = 0.01
# A variance has about this many degrees of freedom for each independent block.
FREEDOM = 2

_BLOCK = np.arange(BLOCKS) + 0.5
_POLYNOMIALS = np.linalg.qr(legvander(2 * _BLOCK / BLOCKS - 1, 2 * CURVE_DEGREE))[0]


class Model(NamedTuple):
    degree: int  # of the background
    is_kink: bool = False


STEP, STEP_ON_DRIFT, KINK = Model(0), Model(3), Model(1, is_kink=True)


class Fit(NamedTuple):
    """The best break of each row. Scores are on the scale of a normal deviate."""

    cuts: Indices
    amounts: Floats  # at each of CUTS, positive for a rise
    steps: Floats  # the score of the break against its background alone
    leads: Floats  # over each rival, the simplest first, as squared scores

    def scores(self, n_rivals: int | None = None) -> Floats:
        return np.minimum(self.steps, np.sqrt(self.leads[:n_rivals].min(axis=0).clip(0)))


def fit_break(rows: Floats, model: Model = STEP, cut: int | None = None) -> Fit:
    """Fit ``model`` to each row of ``BLOCKS`` means, at its best cut or at the given one."""
    rest, (_, ramps) = _without(rows, model.degree), _patterns(model)
    amounts, best, variance, steps = _best_break(rest, model, cut)
    amount = amounts[np.arange(len(rows)), best]
    curves = np.cumsum((rest @ _POLYNOMIALS) ** 2, axis=1)
    rivals = [(curves[:, KINK_RIVAL], KINK_SHARE)]
    if not model.is_kink:
        ramp = np.abs(rest @ ramps.T).max(axis=1) ** 2
        rivals = [
            (curves[:, 1], LINE_SHARE),
            (curves[:, CURVE_DEGREE + model.degree], CURVE_SHARE),
            (ramp, RAMP_SHARE),
        ]
    leads = np.array([(amount**2 - rival) / share for rival, share in rivals])
    return Fit(CUTS[best], amounts, steps, leads / variance)


def plain_scores(rows: Floats, model: Model) -> Floats:
    """The ``steps`` of :func:`fit_break`, without the rivals."""
    return _best_break(_without(rows, model.degree), model, None)[-1]


def _best_break(
    rest: Floats, model: Model, cut: int | None
) -> tuple[Floats, Indices, Floats, Floats]:
    """The amounts at all cuts, the best cut's index, the variance about it, and its score."""
    breaks, _ = _patterns(model)
    amounts = rest @ breaks.T
    best = np.abs(amounts).argmax(axis=1) if cut is None else np.full(len(rest), cut - CUTS[0])
    amount = amounts[np.arange(len(rest)), best]
    pattern = breaks[best]
    residuals = rest - amount[:, None] * pattern
    variance, freedom = _noise(residuals, model.degree + 2)
    # The blocks that decide may scatter more than the others, as where a decay sinks into noise.
    squares = residuals**2 + MIN_SCATTER**2
    variance *= np.maximum(np.vecdot(squares, pattern**2) / squares.mean(axis=1), 1)
    return amounts, best, variance, _deviate(amount**2 / variance, freedom)


def drift_scores(rows: Floats, against_step: bool = True) -> Floats:
    """How much better a smooth curve fits each row than a constant, or than the best step too.

    A rise is positive.
    """
    smooth = (rows @ _POLYNOMIALS)[:, 1 : CURVE_DEGREE + 1]
    step = np.abs(rows @ _patterns(STEP)[0].T).max(axis=1) if against_step else 0
    variance, freedom = _noise(_without(rows, CURVE_DEGREE), CURVE_DEGREE + 1)
    lead = (np.vecdot(smooth, smooth) - step**2).clip(0)
    return np.copysign(_deviate(lead / variance, freedom), smooth[:, 0])


def _deviate(squared_t: Floats, freedom: Floats) -> Floats:
    """The root of the likelihood ratio, which tames the long tail of a t on few free values."""
    return np.sqrt(freedom * np.log1p(squared_t / freedom))


def _noise(residuals: Floats, n_terms: int) -> tuple[Floats, Floats]:
    """The variance that independent blocks would need to scatter as much, and its freedom."""
    variances, long_run = [], []
    for merged in MERGED_BLOCKS:
        coarse = reduce(np.add, (residuals[:, k::merged] for k in range(merged))) / merged
        count = BLOCKS // merged
        variance = np.maximum(np.vecdot(coarse, coarse) / count, MIN_SCATTER**2 / merged)
        correlation = np.vecdot(coarse[:, 1:], coarse[:, :-1]) / (count - 1) / variance
        correlation = np.clip(correlation + CORRELATION_BIAS * n_terms * merged, 0, MAX_CORRELATION)
        variances.append(variance)
        long_run.append(merged * variance * (1 + correlation) / (1 - correlation))
    variance = np.max(long_run, axis=0)
    return variance, FREEDOM * BLOCKS * variances[0] / variance


def _without(rows: Floats, degree: int) -> Floats:
    background = _POLYNOMIALS[:, : degree + 1]
    return rows - rows @ background @ background.T


@cache
def _patterns(model: Model) -> tuple[Floats, Floats]:
    """The breaks at each of ``CUTS`` and the ramps, less the background and of unit length."""
    since = _BLOCK - CUTS[:, None]
    breaks = since.clip(0) if model.is_kink else np.sign(since)
    ramps = [(_BLOCK - k).clip(0, n) for n in RAMP_BLOCKS for k in range(0, BLOCKS - n + 1, 2)]
    rests = (_without(np.array(patterns), model.degree) for patterns in (breaks, ramps))
    breaks, ramps = (rest / np.linalg.norm(rest, axis=1, keepdims=True) for rest in rests)
    return breaks, ramps
