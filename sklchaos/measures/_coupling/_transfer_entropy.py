"""Transfer entropy."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.checks import check_integer, check_length, integer_or_auto
from sklchaos._core.series import Floats, Indices, delay_vectors, embedding_span
from sklchaos.measures._coupling._conditional_information import conditional_information
from sklchaos.measures._coupling._cross_map import CrossMap
from sklchaos.measures._coupling._pair import break_ties, coupling_length, delay_and_theiler
from sklchaos.measures._coupling._past import Factor, Past
from sklchaos.measures._coupling._regression import Regression
from sklchaos.measures._coupling._spread import causes_of_spread, with_spread
from sklchaos.measures._coupling._time_shifts import (
    CLEAR_LAG,
    FLAT,
    MAX_SURROGATES,
    NO_NEIGHBORS,
    NOTHING_FOUND,
    WORTH_CHECKING,
    CouplingResult,
    either,
    joined,
)
from sklchaos.measures._coupling._trials import Trials, paired_trials
from sklchaos.measures._signal import spread_indices

# The near lags are 1 to this many delays.
LONGEST_LAG = 5
# The time shifts have this share of the test's level, and the regression has the rest.
SHIFT_SHARE = 0.5
# Neighbours must agree in this many samples of the given series at most.
MAX_CONDITIONS = 4
# The value is a mean over this many states at most, with neighbours from all states.
VALUE_STATES = 20_000
# The choice of the lag and the test take a mean over this many, with neighbours from that many.
TRIAL_STATES, TRIAL_LIBRARY = 1_000, 10_000
# A transfer shows in the opposite direction too, since no finite past is complete. On the pairs of
# examples/benchmarks/coupling_accuracy.py, up to a tenth of it does while the effect is no echo of
# the cause's past, and up to a half when it is.
LEAST_LEAK, MOST_LEAK = 0.1, 0.5
# A smaller transfer than this, in nats, leaks less than the estimate scatters.
CLEAR_TRANSFER = 0.1
LEAKED = "The transfer in the opposite direction is much larger, and can account for this one."
UNSHIFTED = np.zeros(1, np.intp)


@dataclass(frozen=True, eq=False)
class TransferEntropyResult(CouplingResult):
    """The outcome of :func:`transfer_entropy`.

    Attributes
    ----------
    value : float
        The transfer entropy in nats. Without coupling it is near 0, on either side.
    p_value : float
        Small if the cause informs about the effect. It is 1 if a much larger transfer in the
        opposite direction can account for the value.
    reason : str or None
        Why the value is NaN, or what limits the test.
    delay, lag : int
        The settings in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import transfer_entropy
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    >>> transfer_entropy(x, np.roll(x, 3) + noise).lag
    3
    """

    delay: int
    lag: int


def transfer_entropy(
    cause: Any,
    effect: Any,
    *,
    given: Any = None,
    dimension: int = 3,
    delay: int | str = "auto",
    lag: int | str = "auto",
    max_lag: int | str = "auto",
    theiler: int | str = "auto",
    n_surrogates: int = 99,
    random_state: Any = 0,
) -> TransferEntropyResult:
    r"""What ``cause`` tells about the future of ``effect``, beyond the effect's own past.

    For a cause :math:`x` and an effect :math:`y`, the value is the conditional mutual information
    :math:`I(x_t; y_{t + lag} \mid y_t, y_{t - delay}, \dots)` [Schreiber2000b]_. It is estimated
    from the 4 nearest neighbours of each state [Frenzel2007]_. See :doc:`/guide/coupling`.

    Parameters
    ----------
    cause, effect : array-like of shape (time,), or lists of them
        Two series of the same moments, of 60 to a million samples. The trials or subjects of two
        lists are pooled.
    given : array-like of shape (time,) or (channels, time), or DataFrame, optional
        Other series, whose past is known too: a common driver, or a step in a chain. For pooled
        trials, a list with those of each trial.
    dimension : int, default=3
        Samples of the effect's past. With too few, an effect seems to drive its cause.
    delay : int or "auto", default="auto"
        Their spacing. ``"auto"`` is 1 for a map, and about an eighth of a cycle for a flow.
    lag : int, "auto" or "near", default="auto"
        How many samples ahead the effect is taken. ``"near"`` takes the best of 1 to 5 delays, and
        tests by time shifts alone. ``"auto"`` takes another that a regression clearly finds.
    max_lag : int or "auto", default="auto"
        The longest lag of that search. ``"auto"`` goes as far as the length supports.
    theiler : int or "auto", default="auto"
        States less than this many samples apart are not neighbours. See :func:`choose_theiler`.
    n_surrogates : int, default=99
        Time shifts of the cause. The test takes all the lags tried together. 0 skips it.
    random_state : int, numpy.random.Generator or None, default=0
        Seed of the trace of noise that parts equal samples.

    Returns
    -------
    TransferEntropyResult
        The ``value`` in nats and its ``p_value``. Both are NaN if a series is flat.

    Examples
    --------
    The effect is half cause and half noise, so the true value is :math:`\ln(2) / 2 = 0.35`:

    >>> import numpy as np
    >>> from sklchaos.measures import transfer_entropy
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> y = np.roll(x, 1) + noise
    >>> forth, back = transfer_entropy(x, y), transfer_entropy(y, x)
    >>> round(forth.value, 1), forth.p_value < 0.05, back.p_value < 0.05
    (0.3, True, False)
    """
    trials = paired_trials(cause, effect, given)
    x, y = trials.z[:2]
    check_integer("n_surrogates", n_surrogates, 0, MAX_SURROGATES)
    delay, theiler = delay_and_theiler(y, delay, theiler)
    is_near, has_given = isinstance(lag, str) and lag == "near", len(trials.z) > 2
    if is_near and has_given:
        raise ValueError('Time shifts cannot allow for given series. Leave lag="near" out.')
    fixed, span = None if is_near else integer_or_auto("lag", lag), embedding_span(dimension, delay)
    longest = max(delay, integer_or_auto("max_lag", max_lag) or LONGEST_LAG * delay)
    lags = [fixed] if fixed else list(range(delay, min(longest, LONGEST_LAG * delay) + 1, delay))
    settings = f"dimension={dimension}, delay={delay}, lag={lags[-1]}"
    times = trials.times(span, lags[-1])
    check_length(len(times) + span + lags[-1], coupling_length(span + lags[-1]), settings)
    if not (x.any() and y.any()):
        return TransferEntropyResult(np.nan, np.nan, delay, lags[0], reason=FLAT)
    x, y = break_ties(x, y, random_state)
    forth = _Transfer(trials, x, y, dimension, delay, theiler)
    back = forth._replace(x=y, y=x)

    best = lags[forth.trials(times, lags).argmax()] if len(lags) > 1 else lags[0]
    p_value, reason, evidence = np.nan, None, None
    if not is_near and (n_surrogates or has_given or not fixed):
        past = Past(trials, [1], max_lag, fixed or 0)
        regression = Regression(past, 1, list(range(len(trials.z))))
        null = regression.without(0)
        evidence = regression.test(0, null, past.searched, NOTHING_FOUND * (1 - SHIFT_SHARE))
        if has_given:  # without them, the time shifts see a change of spread
            evidence = with_spread(evidence, causes_of_spread(regression).get(0))
        # Among the near lags the estimate itself chooses, unless it does not know the given series.
        is_far = evidence.lag > lags[-1] or (past.step == 1 and evidence.lag not in lags)
        if evidence.p_value < CLEAR_LAG and (is_far or has_given):
            best = evidence.lag
        conditions = dict.fromkeys(Factor(*f[:2]) for term in null for f in term if f.series > 1)
        forth = forth._replace(conditions=tuple(conditions)[:MAX_CONDITIONS])
    before = max([span, *(factor.lag - best for factor in forth.conditions)])
    value = float(forth(trials.times(before, best), [best], UNSHIFTED, VALUE_STATES)[0])
    if n_surrogates and not has_given:
        plan = trials.plan(len(times), n_surrogates)
        # All lags at once, as one future: that needs no correction for the choice among them.
        p_value, reason = plan.test(
            forth(_thinned(times[plan.middle]), lags, plan.shifts, TRIAL_STATES)
        )
    if n_surrogates and evidence:
        p_value = evidence.p_value if has_given else either(p_value, SHIFT_SHARE, evidence.p_value)
        if p_value > NOTHING_FOUND:
            reason = joined(reason, evidence.limit(past.searched[-1]))
    if p_value <= WORTH_CHECKING:
        opposite = back.trials(times, lags).max()
        if opposite > CLEAR_TRANSFER and value < opposite * forth.leak():
            p_value, reason = 1.0, LEAKED
    if np.isnan(value) or (n_surrogates and np.isnan(p_value)):
        p_value, reason = np.nan, NO_NEIGHBORS
    return TransferEntropyResult(value, p_value, delay, best, reason=reason)


class _Transfer(NamedTuple):
    """Transfer entropies from ``x`` to ``y``."""

    series: Trials
    x: Floats
    y: Floats
    dimension: int
    delay: int
    theiler: int
    conditions: tuple[Factor, ...] = ()  # samples of given series, by their lag before the future

    def __call__(self, times: Indices, lags: list[int], shifts: Indices, limit: int) -> Floats:
        """For each shift of ``x``, with the samples of ``y`` at all ``lags`` as the future."""
        future = self.y[np.add.outer(lags, times)]
        past = self.y[np.add.outer(-self.delay * np.arange(self.dimension), times)]
        given = [self.series.z[series, times + lags[0] - lag] for series, lag, _ in self.conditions]
        x, past = self.series.looped(self.x), np.vstack([past, *given])
        return conditional_information(x, shifts, future, past, times, self.theiler, limit)

    def trials(self, times: Indices, lags: list[int]) -> Floats:
        """A quick estimate for each of the lags."""
        return np.array([self(_thinned(times), [lag], UNSHIFTED, TRIAL_STATES)[0] for lag in lags])

    def leak(self) -> float:
        """The share of the opposite transfer that can show here: more if ``x`` echoes ``y``."""
        pasts = delay_vectors(self.y[None], self.dimension, self.delay)
        present = embedding_span(self.dimension, self.delay)
        skill = CrossMap.of(pasts, present, self.theiler, TRIAL_STATES).skills(self.x, UNSHIFTED)[0]
        return max(LEAST_LEAK, MOST_LEAK * skill * abs(skill))


def _thinned(times: Indices) -> Indices:
    return times[spread_indices(len(times), TRIAL_LIBRARY)]
