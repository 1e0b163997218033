"""Standardised effects: Cohen's d between groups, d_z within subjects, and a correlation."""

import numpy as np
from scipy.special import ndtri, stdtrit

from sklchaos._core.series import Floats
from sklchaos._inference._contrasts import Contrast
from sklchaos._inference._regression import Estimates

# An effect counts as detectable if it is found this often.
POWER = 0.8


def effect_sizes(contrast: Contrast, found: Estimates) -> tuple[Floats, Floats, Floats]:
    """The effects and their 95% intervals, which hold 0 just when the p-value is above 0.05."""
    ratio, (below, above) = found.coefficient / found.spread, found.margins / found.spread
    factor = np.exp(stdtrit(np.maximum(found.n - 2, 1), 0.975) * found.spread_error)
    low, high = _lower_bound(ratio, below, factor), -_lower_bound(-ratio, above, factor)
    return _as_effect(contrast, ratio), _as_effect(contrast, low), _as_effect(contrast, high)


def detectable_effect(contrast: Contrast, found: Estimates, critical_t: Floats) -> float:
    """The effect at which a typical column passes ``critical_t`` four times in five."""
    # The noncentral t distribution is close to normal, with this deviation.
    shift = critical_t + ndtri(POWER) * np.sqrt(1 + critical_t**2 / (2 * found.freedom))
    needed = shift * found.error * np.sqrt(1 + np.abs(found.missed)) / found.spread
    needed = needed[np.isfinite(needed)]
    return float(_as_effect(contrast, np.median(needed))) if len(needed) else np.nan


def _lower_bound(ratio: Floats, margin: Floats, factor: Floats) -> Floats:
    """Join the intervals of a numerator and of a denominator of 1, as Donner and Zou (2012) do."""
    reach = np.where(ratio > margin, factor - 1, 1 - 1 / factor)
    root = np.sqrt(margin**2 + reach**2 * (ratio**2 - margin**2))
    with np.errstate(divide="ignore", invalid="ignore"):
        # Two forms of one root, each where it does not divide 0 by 0.
        above, below = (ratio**2 - margin**2) / (ratio + root), (ratio - root) / (1 - reach**2)
    return np.where(ratio > 0, above, below)


def _as_effect(contrast: Contrast, ratio: Floats) -> Floats:
    return ratio / np.hypot(1, ratio) if contrast.effect_name == "r" else ratio
