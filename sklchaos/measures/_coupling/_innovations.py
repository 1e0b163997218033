"""A cross map of what was new in the cause at each moment.

Time shifts test a cross map well only on long series, and at short lags. But the *innovations* of
the cause, which neither series' past nor the seasons foretold, are uncorrelated in time. If the
effect's later states estimate them, the cause has left a trace. Without one, each product of an
innovation with a neighbour's is as likely to have either sign, so their sum has a known variance.
"""

import numpy as np
from scipy import sparse, special

from sklchaos._core.series import Indices
from sklchaos.measures._coupling._past import Past
from sklchaos.measures._coupling._regression import (
    POWER,
    Evidence,
    Regression,
    corrected,
    lag_shares,
)
from sklchaos.measures._signal import spread_indices
from sklchaos.measures._state_space import nearest_neighbors

# A state is the effect just before the lag and at it: their difference shows what came in.
# Noise is averaged over more neighbours than a simplex has.
N_NEIGHBORS, MAX_STATES = 12, 3_000


def trace_of_innovations(past: Past, lags: Indices) -> Evidence:
    """Whether series 1 holds a trace of the innovations of series 0, at one of ``lags`` after."""
    regression = Regression(past, 0, [1])
    effect = np.full(past.z.shape[1], np.nan)
    effect[past.times] = past.cleaned(past.values(1, np.zeros(1, np.intp)))[0]
    times = past.times[spread_indices(len(past.times), MAX_STATES)]
    # The neighbours of one search serve all lags, each of which reads other innovations.
    states = np.array([effect[times - past.step], effect[times]])
    whole = np.isfinite(states).all(axis=0)
    ends, count = times[whole], int(whole.sum())
    neighbors = nearest_neighbors(states[:, whole], min(N_NEIGHBORS, count // 4), 2)[0]
    links = (np.repeat(np.arange(count), neighbors.shape[1]), neighbors.ravel())
    weights = sparse.csr_array((np.ones(neighbors.size), links), (count, count))
    weights = weights + weights.T
    causes = np.zeros(past.z.shape[1])
    causes[past.times] = regression.residual(simultaneous=1)
    read = causes[ends[:, None] - lags]
    sums = np.sum(read * (weights @ read), axis=0)
    variances = 2 * np.sum(read**2 * (weights.power(2) @ read**2), axis=0)
    scores = sums / np.sqrt(variances + 1e-300)
    # The sum is skewed, as a chi-square with about a degree of freedom for each neighbourhood.
    freedom = count / neighbors.shape[1]
    tails = special.chdtrc(freedom, np.maximum(freedom + scores * np.sqrt(2 * freedom), 0))
    shares, logs = lag_shares(lags / past.step), np.log(tails + 1e-300)
    best = np.argmin(logs - np.log(shares) - 1e-6 * scores)
    needed = (special.chdtri(freedom, 0.01 * shares[0]) - freedom) / np.sqrt(2 * freedom)
    share = (needed + special.ndtri(POWER)) / np.sqrt(count * neighbors.shape[1] / 2)
    p_value = corrected(logs, shares)
    detectable = float(np.sqrt(min(share, 1)))
    return Evidence(p_value, int(lags[best]), np.nan, detectable, regression.is_foretold(), logs)
