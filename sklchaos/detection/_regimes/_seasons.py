"""Taking an exact cycle, such as that of the seasons, out of a series."""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._signal import lagged_products

# In a longer series the blocks of a test are long enough to average a season out.
MAX_SEASONAL_LENGTH, MAX_PERIOD = 2**16, 400
MIN_CYCLES = 4
# Seasons must explain this share of what a smooth trend leaves.
MIN_SHARE = 0.3
# Each phase's mean explains one sample's variance by chance, and is charged this many.
COST_OF_A_PHASE = 1.5
TREND_DEGREE = 3


def without_seasons(x: Floats) -> Floats:
    """``x`` less the mean of each phase, at the whole period that explains most, if any does."""
    time = np.arange(len(x))
    rest = x - np.polynomial.Legendre.fit(time, x, TREND_DEGREE)(time)
    products = lagged_products(rest, len(x))
    periods = np.arange(2, min(MAX_PERIOD, len(x) // MIN_CYCLES) + 1)
    # The squares of the sums of each phase are the sum of the products at multiples of the period.
    repeats = np.array([products[period::period].sum() for period in periods]) / products[0]
    shares = (1 + 2 * repeats - COST_OF_A_PHASE) * periods / len(x)
    if shares.max() < MIN_SHARE:
        return x
    phases = time % periods[shares.argmax()]
    return x - (np.bincount(phases, rest) / np.bincount(phases))[phases]
