"""Causes that change how far their effect scatters, and leave its mean alone.

The sizes of a regression's errors are regressed on the past in turn. But loud and quiet spells that
two series share relate those sizes at every lag. So a cause counts only if its lag also stands out
from the two beside it.
"""

from typing import NamedTuple

import numpy as np
from scipy import special, stats

from sklchaos._core.series import Floats
from sklchaos.measures._coupling._regression import Evidence, Regression, lag_shares
from sklchaos.measures._coupling._steadying import lines_at
from sklchaos.measures._coupling._time_shifts import either
from sklchaos.measures._signal import orthonormal, unexplained, waves

# The share of a test's level that goes to the spread.
SPREAD_SHARE = 0.1
# The spread may rise with the cause, or with its distance from the middle. See `Past.values`.
FORMS = (2, 3)


class Spread(NamedTuple):
    p_value: float
    lag: int
    value: float


def with_spread(test: Evidence, spread: Spread | None) -> Evidence:
    """The ``test`` of a cause of the mean, joined with that of the spread if it has one."""
    p_value = spread.p_value if spread else 1.0
    if spread and p_value < SPREAD_SHARE * test.p_value:
        test = test._replace(lag=spread.lag, value=spread.value)
    return test._replace(p_value=either(p_value, SPREAD_SHARE, test.p_value))


def causes_of_spread(regression: Regression) -> dict[int, Spread]:
    """The tests of the series that a stepwise regression of the errors' sizes keeps."""
    past, found = regression.past, {}

    def sizes_of(errors: Floats) -> Floats:
        return past.cleaned(stats.rankdata(np.abs(errors))[None])[0]

    terms = regression.single_terms(sizes_of(regression.residual()))
    for cause in {term.series for term in terms} - {regression.effect}:
        # Where a series is mostly 0, as rain is, even a needless term sets the size of most errors.
        sizes = sizes_of(regression.residual_without(cause))
        seasons = waves(lines_at(past.times, sizes), past.times)
        others = past.columns([(term,) for term in terms if term.series != cause] + regression.own)
        rest = unexplained(sizes, orthonormal(np.vstack([others, seasons])))
        shares = dict(zip(past.searched, lag_shares(past.searched / past.step), strict=True))
        tests = []
        for lag in {term.lag for term in terms if term.series == cause} & set(shares):
            around = np.minimum(lag + past.step * np.array([0, -1, 1]), past.lags[-1])
            for form in FORMS:
                at, *beside = past.cleaned(past.values(cause, around, form))
                products = rest * [at, at - np.mean(beside, axis=0)]
                scores = products.sum(axis=1) / (np.linalg.norm(products, axis=1) + 1e-300)
                alone, above = special.ndtr(-scores * np.sign(scores[0]))
                # Standing out is a safeguard and no further search, so it has the whole level.
                tail = max(2 * len(FORMS) * alone, SPREAD_SHARE * above, 1e-300)
                value = -np.log1p(-((rest @ at) ** 2) / (rest @ rest * (at @ at) + 1e-300)) / 2
                tests.append(Spread(tail / shares[lag], int(lag), float(value)))
        found[cause] = min(tests, default=Spread(1.0, 0, 0.0))
    return found
