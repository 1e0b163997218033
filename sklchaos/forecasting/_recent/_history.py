"""Whether a model's intervals hold on another stretch than the one that it was fitted to."""

from functools import cache, partial

import numpy as np
from scipy import stats

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._blend import CHECKED_COVERAGE
from sklchaos.forecasting._dynamics import Dynamics
from sklchaos.forecasting._error_growth import error_curve
from sklchaos.forecasting._runs import Runs
from sklchaos.measures._signal import spread_indices

# A history is checked by forecasts of so many leads, from this many origins at most within each
# of these spans of its latest samples.
MAX_LEADS, N_CHECKS, SPANS = 64, 32, (6, 20, 256)
# A history of the fitted system fails each check this often.
FALSE_FAILURES = 0.002


def widths_on_history(dynamics: Dynamics, past: Runs, horizon: int, coverage: float) -> Floats:
    """Half widths, ``(channels, leads)``, from forecasts within another stretch than the fitted.

    They are 0 for a channel on which the model's own intervals hold one step ahead, both over the
    history and at its end, where a recent change shows.
    """
    widths, usable = np.zeros((len(past.values), horizon)), past.usable(dynamics.window)
    if not (most_leads := min(MAX_LEADS, usable.sum() // 4)):
        return widths

    def starts(span: int, leads: int) -> Indices:
        """Of forecasts that end within the latest ``span`` samples."""
        origins = np.flatnonzero(usable[: past.length - leads + 1])[-(span - leads + 1) :]
        return origins[spread_indices(len(origins), N_CHECKS)]

    @cache
    def forecast(origin: int, leads: int) -> Floats:
        return dynamics.forecast(past.until(origin), past.inputs[:, : origin + leads], leads)

    def errors(span: int, leads: int) -> Floats:
        origins = starts(span, leads)
        return np.abs([forecast(at, leads) for at in origins] - past.truth(origins, leads))

    last = starts(1, 1)[-1]
    situation = past.until(last), past.inputs[:, : last + 1], forecast(last, 1)
    lower, upper = dynamics.interval(*situation, CHECKED_COVERAGE)[..., 0]
    quantile = partial(np.nanquantile, q=coverage, method="weibull")
    for span in SPANS:
        missed, leads = errors(span, 1)[..., 0] > (upper - lower) / 2, min(most_leads, span // 2)
        chances = stats.binom.sf(missed.sum(axis=0) - 1, len(missed), 1 - CHECKED_COVERAGE)
        for c in np.flatnonzero(chances < FALSE_FAILURES):
            curve = error_curve(errors(span, leads)[:, c], quantile, max(horizon, leads))
            knowing_nothing = quantile(np.abs(past.values[c] - past.values[c].mean()))
            curve = np.minimum(curve, max(curve[leads - 1], knowing_nothing))
            widths[c] = np.maximum(widths[c], curve[:horizon])
    return widths
