"""The correlation dimension of Grassberger and Procaccia."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import binary_dilation

from sklchaos._core.checks import check_length, integer_or_auto
from sklchaos._core.series import (
    Floats,
    Indices,
    as_channels,
    delay_vectors,
    embedding_span,
    rounding_floor,
)
from sklchaos.measures._fractal._correlation_sum import (
    HALF_SUM,
    MIN_PAIRS,
    correlation_sum,
    straight_part,
)
from sklchaos.measures._signal import (
    autocorrelation,
    excerpt,
    slope,
    spread_indices,
    standardize_on_grid,
    theiler_window,
)
from sklchaos.measures._state_space import (
    MAX_SEARCH_LENGTH,
    SAME_STATE,
    Example,
    delay_curve,
    fitting_delay,
    trace_dimensions,
)

MIN_CORRELATION_STATES, MAX_STATES = 30, 20_000
MAX_AUTO_DIMENSION = 8
# Two more coordinates raise the slope of an attractor by less than this factor.
SATURATION = 1.15
# A series is not stationary if one quarter has this many times the close pairs of another, unless
# the sparser one confirms the dimension within this factor, as it does in a bursting attractor.
PARTS, MAX_CROWDING, CONFIRMATION = 4, 4.0, 1.25
# A briefer rest shows as a run of parts, of so many, that move less than this share of the median
# part. The series without them must confirm the dimension within this factor.
BRIEF_PARTS, RESTING, REST_CONFIRMATION = 100, 0.15, 1.05
# Fewer samples than this do not show that a part rests.
MIN_REST = 20

NO_REGION = (
    "The correlation sum has no scaling region: the series is flat, short or has few states."
)
NO_SATURATION = "The slope keeps rising with the embedding dimension, as it does for noise."
NOT_STATIONARY = (
    "The series is not stationary: for a while it rests, or keeps to a far smaller set of states. "
    "Measure its regimes one by one; find_changes gives their times."
)


@dataclass(frozen=True, eq=False)
class CorrelationDimensionResult:
    """An estimate of the correlation dimension. ``float(result)`` is the estimate.

    Attributes
    ----------
    value : float
        The correlation dimension, or NaN.
    reason : str or None
        Why it is NaN, or None if it is not.
    fit_range : tuple of float
        The smallest and the largest radius of the scaling region; NaN if there is none.
    radii : ndarray
        Euclidean distances, in standard deviations of the series.
    correlation_sum : ndarray
        The share of the pairs of states that are closer than each radius.
    dimension, delay, theiler : int
        The embedding and the Theiler window that were used.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import correlation_dimension
    >>> correlation_dimension(np.random.default_rng(0).normal(size=1000)).reason
    'The slope keeps rising with the embedding dimension, as it does for noise.'
    """

    value: float
    reason: str | None
    fit_range: tuple[float, float]
    radii: Floats = field(repr=False)
    correlation_sum: Floats = field(repr=False)
    dimension: int
    delay: int
    theiler: int

    def __float__(self) -> float:
        return self.value


def correlation_dimension(
    x: ArrayLike,
    *,
    dimension: int | str = "auto",
    delay: int | str = "auto",
    theiler: int | str = "auto",
) -> CorrelationDimensionResult:
    r"""Estimate the correlation dimension of the attractor behind a series.

    The share of pairs of states closer than :math:`r` grows as :math:`C(r) \propto r^D`
    [Grassberger1983]_. :math:`D` is the slope of :math:`\ln C` against :math:`\ln r` over its
    straightest part. At most 20,000 states are used, spread over the series. See
    :doc:`/guide/correlation_dimension`.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series. Several channels are standardised one by one and form one state.
    dimension : int or "auto", default="auto"
        The embedding dimension. ``"auto"`` raises it until the slope stops rising, and gives NaN if
        it never does, or if the series is not stationary. With a given dimension the slope is
        returned as it is; for noise, it is near that dimension.
    delay : int or "auto", default="auto"
        The embedding delay in samples; see :func:`choose_delay`.
    theiler : int or "auto", default="auto"
        Pairs with ``abs(i - j) < theiler`` are left out [Theiler1986]_; see :func:`choose_theiler`.

    Returns
    -------
    CorrelationDimensionResult
        The estimate, the correlation sum and the fitted range.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.measures import correlation_dimension
    >>> round(float(correlation_dimension(simulate("henon", 3000)[0])), 1)
    1.2
    """
    m, tau = integer_or_auto("dimension", dimension), integer_or_auto("delay", delay)
    window = integer_or_auto("theiler", theiler, minimum=0)
    z = standardize_on_grid(excerpt(as_channels(x), MAX_SEARCH_LENGTH))
    channels, length = z.shape
    needed = embedding_span(m or 3, tau or 1) + MIN_CORRELATION_STATES + (window or 0)
    check_length(length, needed, f"dimension={dimension}, delay={delay}, theiler={theiler}")
    sample = excerpt(z)
    window = theiler_window(autocorrelation(sample), length) if window is None else max(1, window)
    tau = tau or (1 if m == 1 else fitting_delay(_shortest_channel_delay(sample), m or 3, length))
    floor = max(SAME_STATE, np.sqrt(6 * rounding_floor(sample)))
    if m is not None:
        return _estimate(z, m, tau, window, floor)

    largest = max(3, min(MAX_AUTO_DIMENSION, length // (2 * tau)))
    first = 1
    if channels == 1:
        # The ladder needs only a lower bound, and its floor allows for rounding.
        example = Example(sample[0], autocorrelation(sample[0]))
        first = trace_dimensions(example, tau, "false_neighbors", largest - 2, True).choice
    ladder = [_estimate(z, first + extra, tau, window, floor) for extra in range(2)]
    for m in range(first + 2, largest + 1):
        ladder.append(_estimate(z, m, tau, window, floor))
        lowest, middle, highest = ladder[-3:]
        if any(estimate.reason for estimate in ladder[-3:]):
            break
        # Each unit of dimension takes ten times the states. Beyond that, the slope of noise levels
        # off too, for want of close pairs.
        if middle.value > np.log10(min(length, MAX_STATES)) + 0.5:
            break
        if highest.value < SATURATION * lowest.value:
            is_sound = _is_stationary(z, middle, floor) and _outlasts_rests(z, middle, floor)
            return middle if is_sound else _refused(middle, NOT_STATIONARY)
    if len(ladder[-1].radii) and not _is_stationary(z, ladder[-1], floor):
        return _refused(ladder[-1], NOT_STATIONARY)
    return _refused(ladder[-1], ladder[0].reason or NO_SATURATION)


def _refused(result: CorrelationDimensionResult, reason: str) -> CorrelationDimensionResult:
    return replace(result, value=np.nan, reason=reason, fit_range=(np.nan, np.nan))


def _shortest_channel_delay(z: Floats) -> int:
    return min(delay_curve(channel).choice for channel in z)


def _states(z: Floats, dimension: int, delay: int) -> tuple[Floats, Indices]:
    times = spread_indices(z.shape[1] - (dimension - 1) * delay, MAX_STATES)
    return delay_vectors(z, dimension, delay, times=times), times


def _is_stationary(z: Floats, result: CorrelationDimensionResult, floor: float) -> bool:
    """Whether close pairs come from all along the series. Those of a quiet spell would swamp it."""
    points, times = _states(z, result.dimension, result.delay)
    sums = [
        correlation_sum(points.take(part, axis=1), times[part], result.theiler)
        for part in np.array_split(np.arange(len(times)), PARTS)
    ]
    # The top of the scaling region, or else where it would have been.
    small = result.radii[np.argmax(result.correlation_sum >= HALF_SUM)]
    radius = small if result.reason else result.fit_range[1]
    # MIN_PAIRS keeps a few pairs more or less from mattering.
    counts = [MIN_PAIRS + pairs[radii <= radius].max(initial=0) for radii, pairs in sums]
    if max(counts) < MAX_CROWDING * min(counts):
        return True
    value, _ = _fit(*sums[int(np.argmin(counts))], floor)
    return bool(1 / CONFIRMATION < value / result.value < CONFIRMATION)


def _outlasts_rests(z: Floats, result: CorrelationDimensionResult, floor: float) -> bool:
    """Whether the dimension stays when the brief rests of the series are left out."""
    size = max(z.shape[1] // BRIEF_PARTS, result.theiler, MIN_REST)
    parts = z[:, : z.shape[1] // size * size].reshape(len(z), -1, size)
    motion = np.sqrt(parts.var(axis=2).sum(axis=0))
    rests = motion < RESTING * np.median(motion)
    if not rests.any():
        return True
    points, times = _states(z, result.dimension, result.delay)
    # A rest begins and ends within the parts beside it.
    kept = ~binary_dilation(rests)[np.minimum(times // size, len(rests) - 1)]
    value, _ = _fit(*correlation_sum(points.compress(kept, 1), times[kept], result.theiler), floor)
    return bool(1 / REST_CONFIRMATION < value / result.value < REST_CONFIRMATION)


def _fit(radii: Floats, pairs: Floats, floor: float) -> tuple[float, tuple[float, float]]:
    """The slope of the straight part above the radius ``floor``, and its ends; or NaN."""
    part = straight_part(radii, pairs, floor)
    if not part:
        return np.nan, (np.nan, np.nan)
    ends = float(radii[part][0]), float(radii[part][-1])
    return slope(np.log(radii[part]), np.log(pairs[part])), ends


def _estimate(
    z: Floats, dimension: int, delay: int, theiler: int, floor: float
) -> CorrelationDimensionResult:
    """Fit the correlation sum of one embedding, above the radius ``floor``."""
    radii, pairs = correlation_sum(*_states(z, dimension, delay), theiler)
    value, fit_range = _fit(radii, pairs, floor)
    sums = pairs / pairs.max(initial=1)
    reason = NO_REGION if np.isnan(value) else None
    return CorrelationDimensionResult(
        value, reason, fit_range, radii, sums, dimension, delay, theiler
    )
