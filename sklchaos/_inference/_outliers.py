"""Values that lie far from the others."""

import numpy as np
from scipy.stats import median_abs_deviation

from sklchaos._core.series import Floats
from sklchaos._inference._contrasts import Mask

# In robust standard deviations: too far for chance, where nothing else speaks against a value.
VERY_FAR = 4.0


def far_out(values: Floats, distance: float = VERY_FAR) -> Mask:
    """Mark those so many robust standard deviations from the median. None if most are equal."""
    spread = median_abs_deviation(values, scale="normal") or np.inf
    return np.abs(values - np.median(values)) > distance * spread
