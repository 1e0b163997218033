"""The curves from which a delay and a dimension are chosen."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_integer
from sklchaos._core.series import MAX_DIMENSION, Floats, Indices, as_series
from sklchaos.measures._signal import (
    autocorrelation,
    decay_lag,
    excerpt,
    is_map_like,
    longest_lag,
    spread_indices,
    standardize_on_grid,
    theiler_window,
    without_coarse_steps,
)
from sklchaos.measures._state_space._criteria import (
    FALSE_STRETCH,
    candidate_delays,
    false_neighbors,
    first_minimum,
    mutual_information,
)

# These bound the cost on a long series. More pairs or states hardly move the curves.
MAX_PAIRS, MAX_STATES, MAX_QUERIES = 20_000, 8_000, 1_000
MIN_POINTS = 10
# The curve of delays reaches this many correlation times, and at least this many lags.
REACH, MIN_REACH = 4, 10
# A minimum later than this many correlation times is a ripple on the estimator's floor.
LATEST_MINIMUM = 2
# A dimension suffices with this share of false neighbours, or once Cao's E1 reaches this value.
FEW_FALSE, CAO_PLATEAU = 0.02, 0.85
# In standard deviations, a little over the step that a false neighbour would stretch to one.
COARSE_STEP = 1.1 / FALSE_STRETCH


@dataclass(frozen=True, eq=False)
class EmbeddingCurve:
    """A criterion over candidate delays or dimensions, and the choice made from it.

    Attributes
    ----------
    candidates : ndarray of int
        The delays (in samples) or the dimensions that were tried.
    values : ndarray of float
        The criterion at each candidate.
    choice : int
        The chosen delay or dimension. It is always valid for the series.
    met : bool
        Whether a criterion was met. If not, ``choice`` is a fallback.
    method : str
        The name of the criterion.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import delay_curve
    >>> curve = delay_curve(np.sin(np.arange(2000) / 10), method="autocorrelation")
    >>> curve.choice, curve.met
    (12, True)
    """

    candidates: Indices
    values: Floats
    choice: int
    met: bool
    method: str


def delay_curve(x: ArrayLike, *, method: str = "mutual_information") -> EmbeddingCurve:
    """Compute the mutual information or the autocorrelation against the delay.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series.
    method : {"mutual_information", "autocorrelation"}, default="mutual_information"
        The criterion; see :func:`choose_delay`. Mutual information is in nats.

    Returns
    -------
    EmbeddingCurve
        The curve and the delay chosen from it.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import delay_curve
    >>> curve = delay_curve(np.sin(np.arange(2000) / 10))
    >>> curve.candidates[:3], curve.choice
    (array([0, 1, 2]), 16)
    """
    check_choice("method", method, ("mutual_information", "autocorrelation"))
    return trace_delays(example_of(as_series(x)), method)


class Example(NamedTuple):
    """What the curves need of a series: its standardised middle, and its autocorrelation."""

    z: Floats
    correlation: Floats


def example_of(x: Floats) -> Example:
    z = standardize_on_grid(excerpt(x))
    # Neighbours that are a coarse step apart cannot be stretched enough to count as false.
    spread = without_coarse_steps(z, COARSE_STEP)
    return Example(spread, autocorrelation(z))


def trace_delays(example: Example, method: str = "mutual_information") -> EmbeddingCurve:
    """The work of :func:`delay_curve`."""
    z, correlation = example
    if len(z) < MIN_POINTS or not z.any():
        return EmbeddingCurve(np.array([1]), np.array([np.nan]), 1, False, method)
    longest, decay = longest_lag(len(z)), decay_lag(correlation)
    reach = min(max(MIN_REACH, REACH * (decay or longest)), len(correlation) - 1)
    if method == "autocorrelation":
        delays, values, choice = np.arange(reach + 1), correlation[: reach + 1], decay
    else:
        delays = candidate_delays(reach)
        values = mutual_information(z, spread_indices(len(z) - reach, MAX_PAIRS), delays)
        choice = first_minimum(delays, values, LATEST_MINIMUM * (decay or longest)) or decay
    if is_map_like(correlation):
        choice = 1
    met = choice is not None and choice <= longest
    return EmbeddingCurve(delays, values, min(choice or longest, longest), met, method)


def dimension_curve(
    x: ArrayLike,
    *,
    delay: int | str = "auto",
    method: str = "false_neighbors",
    max_dimension: int = 10,
) -> EmbeddingCurve:
    """Compute the share of false neighbours, or Cao's E1, against the dimension.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series.
    delay : int or "auto", default="auto"
        The delay in samples.
    method : {"false_neighbors", "cao"}, default="false_neighbors"
        The criterion; see :func:`choose_dimension`.
    max_dimension : int, default=10
        The largest dimension tried. Dimensions whose vectors would span more than half of the
        series are left out.

    Returns
    -------
    EmbeddingCurve
        The curve and the dimension chosen from it.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import dimension_curve
    >>> curve = dimension_curve(np.sin(np.arange(2000) / 10), max_dimension=3)
    >>> curve.values[1:], curve.choice
    (array([0., 0.]), 2)
    """
    return trace_dimensions(as_series(x), delay, method, max_dimension, stop_when_met=False)


def trace_dimensions(
    x: Floats | Example, delay: int | str, method: str, max_dimension: int, stop_when_met: bool
) -> EmbeddingCurve:
    """The work of :func:`dimension_curve`, which a caller who wants the choice alone cuts short."""
    check_choice("method", method, ("false_neighbors", "cao"))
    check_integer("max_dimension", max_dimension, maximum=MAX_DIMENSION)
    example = x if isinstance(x, Example) else example_of(x)
    delay = trace_delays(example).choice if delay == "auto" else check_integer("delay", delay)
    z, cao = example.z, method == "cao"
    room = min(len(z) // 2, len(z) - MIN_POINTS) // delay - cao
    theiler = theiler_window(example.correlation, len(z))
    values: list[float] = []
    choice, growth = None, np.nan
    # Cao's E1 at a dimension compares it with the next one.
    for dimension in range(1, min(max_dimension, room) + cao + 1 if room > 0 else 1):
        previous = growth
        false, growth = _neighbors_parted(z, dimension, delay, theiler)
        if math.isnan(false):
            break
        if cao and dimension == 1:
            continue
        values.append(growth / previous if cao else false)
        if choice is None and (values[-1] >= CAO_PLATEAU if cao else false <= FEW_FALSE):
            choice = len(values)
            if stop_when_met:
                break
    curve = np.array(values or [np.nan])
    chosen = choice or (_knee(-curve if cao else curve) if values else 1)
    candidates = np.arange(1, len(curve) + 1)
    return EmbeddingCurve(candidates, curve, chosen, choice is not None, method)


def _neighbors_parted(z: Floats, dimension: int, delay: int, theiler: int) -> tuple[float, float]:
    """``false_neighbors`` on a bounded number of states."""
    count = len(z) - dimension * delay
    # Skipping samples makes a long or oversampled series cheap and keeps its many cycles.
    step = max(1, min(count // MAX_STATES, delay // 2))
    starts = excerpt(np.arange(0, count, step), MAX_STATES).copy()
    queries = spread_indices(len(starts), MAX_QUERIES)
    return false_neighbors(z, starts, dimension, delay, -(-theiler // step), queries)


def _knee(values: Floats) -> int:
    """The first dimension that gets nine tenths of the way down to the curve's lowest value."""
    return int(np.argmax(values <= values.min() + 0.1 * np.ptp(values))) + 1
