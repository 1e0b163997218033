"""Numbers that describe Rosenstein's divergence curve, whether or not it has a scaling region."""

import numpy as np

from sklchaos._core.series import Floats, rounding_floor
from sklchaos.measures._lyapunov._divergence import Track, follow_pairs
from sklchaos.measures._lyapunov._fit import REFERENCES
from sklchaos.measures._lyapunov._scaling_region import line_slope, mean_curve
from sklchaos.measures._signal import EXCERPT_LENGTH, excerpt, standardize_on_grid
from sklchaos.measures._state_space import SAME_STATE

LAGS_PER_RANGE = 33
MIN_PAIRS = 2
# The straightness of the curve is judged up to this share of its rise.
STRAIGHT_PART = 0.8


def divergence_slopes(
    x: Floats, dimension: int, delay: int, theiler: int, ranges: list[tuple[int, int]]
) -> tuple[Floats, list[float]]:
    """Return the slope per sample over each range of lags; and the start, rise and straightness."""
    reach = max(stop for _, stop in ranges)
    z = standardize_on_grid(excerpt(x, EXCERPT_LENGTH + dimension * delay + reach))
    grids = [np.unique(np.linspace(*ends, LAGS_PER_RANGE).round()) for ends in ranges]
    lags = np.unique(np.concatenate([[0], *grids])).astype(np.intp)
    pairs = follow_pairs(Track(z, z), dimension, delay, theiler, lags, 1, REFERENCES)
    if not z.any() or not len(pairs.squares):
        return np.full(len(ranges), np.nan), [np.nan] * 3
    floor = max(rounding_floor(z), SAME_STATE**2)
    curve = mean_curve(0.5 * np.log(np.maximum(pairs.squares, floor)))
    slopes = np.array([line_slope(pairs.lags, curve, grid) for grid in grids])
    rise = curve.max() - curve[0]
    return slopes, [curve[0], rise, _straightness(pairs.lags, curve, rise)]


def _straightness(lags: Floats, curve: Floats, rise: float) -> float:
    """R squared of a line through the climb of the curve; 0 if it does not climb."""
    if rise < 1e-6:
        return 0.0
    # A jump within one step would be a perfect line on its own, so a few more steps count too.
    end = max(lags[np.argmax(curve >= curve[0] + STRAIGHT_PART * rise)], lags[:7][-1])
    at = np.linspace(0, end, LAGS_PER_RANGE)
    return float(np.corrcoef(at, np.interp(at, lags, curve))[0, 1] ** 2)
