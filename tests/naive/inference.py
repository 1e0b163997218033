"""Resampled regressions, one draw and one column at a time."""

import numpy as np
from scipy import stats


def resampled_deviates(residuals, orders, signs, design, strata):
    """The normal deviate that is as rare as the robust t of the design's last column."""
    inverse = np.linalg.pinv(design)
    rest = np.eye(len(design)) - design @ inverse
    shares = [inverse[-1] ** 2 / np.diag(rest) * (strata == s) for s in np.unique(strata)]
    freedoms = [np.trace(m) ** 2 / np.trace(m @ m) for m in (np.diag(s) @ rest for s in shares)]
    out = np.empty((len(orders), residuals.shape[1]))
    for draw, column in np.ndindex(out.shape):
        values = signs[draw] * residuals[orders[draw], column]
        parts = np.array(shares) @ (rest @ values) ** 2
        t = inverse[-1] @ values / np.sqrt(parts.sum())
        freedom = parts.sum() ** 2 / np.sum(parts**2 / freedoms)
        out[draw, column] = stats.norm.isf(stats.t.sf(abs(t), freedom))
    return out
