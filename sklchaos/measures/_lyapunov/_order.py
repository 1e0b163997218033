"""Whether each value of a sequence follows from those before it by a nonlinear rule.

Under such a rule, the closer a neighbour is, the better its successor forecasts. With the values
shuffled, or merely correlated, or in a fixed pattern with random parts, the closest neighbours do
no better than less close ones or a linear model.
"""

import numpy as np

from sklchaos._core.series import Floats, delay_view
from sklchaos.measures._signal import excerpt, orthonormal, standardize_on_grid, unexplained
from sklchaos.measures._state_space import nearest_neighbors

# In a longer sequence even the loose neighbours would be close, and noise would hide the gain.
MIN_VALUES, MAX_VALUES = 14, 400
# Each value is forecast from up to three before it, and the older ones weigh less.
WEIGHTS = np.array([[0.36], [0.6], [1.0]])
# Errors are averaged to this power, so that rare surprises count.
ERROR_POWER = 1.5
# In standard deviations. Smaller errors count as exact, so that a pure pattern shows no gain.
EXACT = 2e-3
# Shuffled sequences of n values gain more than this over sqrt(n) less than once in 100.
CHANCE = 1.8


def order_gain(sequence: Floats) -> float:
    """The nats by which the closest neighbours forecast better than they would in shuffled order.

    It is positive if the order follows a nonlinear rule, and minus infinity for too few values.
    """
    if len(sequence) < MIN_VALUES:
        return -np.inf
    windows = delay_view(standardize_on_grid(excerpt(sequence, MAX_VALUES)), len(WEIGHTS) + 1, 1)
    pasts, futures = windows[:-1], windows[-1]
    # The loose neighbours are the farther half of these.
    k = min(len(futures) - 3, max(6, int(1.5 * np.sqrt(len(futures)))))
    # An autoregression counts as loose too, each error as if its point were left out of the fit.
    basis = orthonormal(np.vstack([pasts, np.ones(len(futures))]))
    linear = unexplained(futures, basis) / np.maximum(1 - np.sum(basis**2, axis=0), 1e-9)
    close, loose = [], [_log_error(linear)]
    for first in range(len(WEIGHTS)):
        neighbors, _ = nearest_neighbors((pasts * WEIGHTS)[first:], k, theiler=2)
        misses = futures[neighbors] - futures[:, None]
        close += [_log_error(misses[:, :count].mean(axis=1)) for count in (1, 2, 3)]
        loose.append(_log_error(misses[:, k // 2 :].mean(axis=1)))
    return float(min(loose) - min(close) - CHANCE / np.sqrt(len(futures)))


def _log_error(misses: Floats) -> float:
    return np.log(np.mean((np.abs(misses) + EXACT) ** ERROR_POWER)) / ERROR_POWER
