"""Convergent cross mapping.

A cause leaves its trace in what the effect does afterwards. So a state of the effect is a delay
vector that *starts* at the cause's time, or ``lag`` samples later. The usual vector, which ends
there, also rewards a cause for foretelling its effect, and often points the wrong way.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sklchaos._core.checks import check_integers
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._coupling._cross_map_search import CrossMapSearch, fisher_z
from sklchaos.measures._coupling._innovations import trace_of_innovations
from sklchaos.measures._coupling._past import Past
from sklchaos.measures._coupling._time_shifts import (
    CLEAR_LAG,
    FLAT,
    NOTHING_FOUND,
    WORTH_CHECKING,
    CouplingResult,
    either,
    joined,
)
from sklchaos.measures._coupling._trials import paired_trials

# The time shifts have this share of the test's level, and the innovations have the rest.
SHIFT_SHARE = 0.8
N_LIBRARY_SIZES = 7
# Series are synchronised if each is estimated from the other with this skill.
SYNCHRONY = 0.95
# A skill is clearly above another by this much in Fisher's z: a few times their scatter.
CLEAR_LEAD = 0.15
# The weaker direction stands if its signs reach this, with convergence counted from an eighth of
# the states. One-way pairs of maps and flows stay under 0.2 in reverse, and mutual ones exceed it.
CLEAR_SIGNS, SMALL_LIBRARY = 0.25, 8

SYNCHRONIZED = (
    "Each series is estimated from the other almost perfectly. They are synchronised, drive each "
    "other, or are both regular, so cross mapping cannot tell which drives which."
)
NO_ESTIMATES = "Too few states have neighbours, or their estimates never vary."
REVERSED = "The opposite direction has more skill, and can account for this one."


class SynchronyWarning(UserWarning):
    """Two series follow each other so closely that the direction of their coupling is lost.

    Examples
    --------
    >>> import warnings
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.measures import SynchronyWarning, cross_mapping
    >>> x = simulate("logistic", 500)[0]
    >>> with warnings.catch_warnings(action="ignore", category=SynchronyWarning):
    ...     cross_mapping(x, 2 * x).synchronized
    True
    """


@dataclass(frozen=True, eq=False)
class CrossMappingResult(CouplingResult):
    """The outcome of :func:`cross_mapping`.

    Attributes
    ----------
    value : float
        The skill: the correlation of the cause with its estimate. NaN if a series is flat.
    p_value : float
        Small if the cause drives the effect. It is 1 if the opposite direction explains the skill.
    reason : str or None
        Why the value is NaN, or what limits the conclusion.
    dimension, delay, lag : int
        The settings in use.
    synchronized : bool
        Whether the skill is at least 0.95 in both directions, which hides the direction.
    lags, skill_by_lag : ndarray
        The skill of states that start this many samples after the cause.
    library_sizes, skill_by_size : ndarray
        The convergence curve: the skill when neighbours come from this many random states.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import cross_mapping
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    >>> result = cross_mapping(x, np.roll(x, 3) + noise, dimension=1)
    >>> result.lag, int(result.lags[result.skill_by_lag.argmax()])
    (3, 3)
    """

    dimension: int
    delay: int
    lag: int
    synchronized: bool
    lags: Indices = field(repr=False)
    skill_by_lag: Floats = field(repr=False)
    library_sizes: Indices = field(repr=False)
    skill_by_size: Floats = field(repr=False)


def cross_mapping(
    cause: Any,
    effect: Any,
    *,
    dimension: int | str = "auto",
    delay: int | str = "auto",
    lag: int | str = "auto",
    max_lag: int | str = "auto",
    theiler: int | str = "auto",
    library_sizes: Sequence[int] | None = None,
    n_surrogates: int = 99,
    random_state: Any = 0,
) -> CrossMappingResult:
    """Test whether ``cause`` drives ``effect``, by estimating it from the effect's states.

    The estimate of the cause is its mean at the times of the ``dimension + 1`` nearest states,
    weighted by ``exp(-distance / smallest distance)`` [Sugihara2012]_. See :doc:`/guide/coupling`.

    Parameters
    ----------
    cause, effect : array-like of shape (time,), or lists of them
        Two series of the same moments, of 60 to a million samples. The trials or subjects of two
        lists are pooled.
    dimension : int or "auto", default="auto"
        Samples in a state of the effect. ``"auto"`` takes the best of 2, 3, 5, 8 and 12.
    delay : int or "auto", default="auto"
        Their spacing. ``"auto"`` is 1 for a map, and about an eighth of a cycle for a flow.
    lag : int, "auto" or "near", default="auto"
        Samples from the cause to the start of the state [Ye2015]_. ``"near"`` takes the best whole
        number of delays for which the state ends within 11 delays of the cause. ``"auto"`` also
        takes a later lag at which the cause has clearly left a trace. Only ``"auto"`` tests for
        that trace, beside the time shifts.
    max_lag : int or "auto", default="auto"
        The longest lag of that search. ``"auto"`` goes as far as the length supports.
    theiler : int or "auto", default="auto"
        States less than this many samples apart are not neighbours. See :func:`choose_theiler`.
    library_sizes : sequence of int, optional
        The sizes of the convergence curve. The default is 7 sizes, up to all states. ``[]``
        skips the curve.
    n_surrogates : int, default=99
        Time shifts of the cause, each with its own best dimension and lag. 0 skips the test.
    random_state : int, numpy.random.Generator or None, default=0
        Seed of the convergence curve's libraries. Nothing else is random.

    Returns
    -------
    CrossMappingResult
        The skill as ``value``, its ``p_value``, and the curves over lags and library sizes.

    Warns
    -----
    SynchronyWarning
        If the skill is at least 0.95 in both directions.

    Examples
    --------
    >>> from sklchaos.measures import cross_mapping
    >>> x, y = [0.4], [0.2]
    >>> for _ in range(1000):
    ...     y.append(y[-1] * (3.7 - 3.7 * y[-1] - 0.1 * x[-1]))
    ...     x.append(x[-1] * (3.8 - 3.8 * x[-1]))
    >>> cross_mapping(x, y).p_value < 0.05, cross_mapping(y, x).p_value < 0.05
    (True, False)
    """
    trials = paired_trials(cause, effect)
    x, y = trials.z
    search = CrossMapSearch(trials, dimension, delay, lag, theiler)
    p_value, reason = search.choose(n_surrogates)
    if isinstance(lag, str) and lag == "auto" and x.any() and y.any():
        past = Past(trials, [0], max_lag)
        trace = trace_of_innovations(past, past.searched)
        if trace.p_value < CLEAR_LAG:
            search.reach(trace.lag)
        p_value = either(p_value, SHIFT_SHARE, trace.p_value)
        if p_value > NOTHING_FOUND:
            reason = joined(reason, trace.limit(past.searched[-1]))
    lags, skill_by_lag = search.lag_curve()
    value = float(skill_by_lag[lags == search.lag][0])
    sizes = _library_sizes(library_sizes, search.dimension, search.count())
    rng = np.random.default_rng(random_state)
    skill_by_size = np.array(
        [value if s == search.count() else search.skill(s, rng) for s in sizes]
    )

    in_doubt = p_value <= WORTH_CHECKING and _signs(search, value, lags, skill_by_lag) < CLEAR_SIGNS
    opposite = np.nan
    if in_doubt or value >= SYNCHRONY:
        reverse = CrossMapSearch(trials.reversed(), dimension, delay, "auto", theiler)
        reverse.choose(n_surrogates=0)
        opposite = reverse.skill()
    if in_doubt and fisher_z(opposite) > fisher_z(value) + CLEAR_LEAD:
        p_value, reason = 1.0, REVERSED
    if synchronized := value >= SYNCHRONY and opposite >= SYNCHRONY:
        reason = SYNCHRONIZED
        warnings.warn(reason, SynchronyWarning, stacklevel=2)
    if np.isnan(value):
        p_value, reason = np.nan, NO_ESTIMATES
    if not (x.any() and y.any()):
        reason = FLAT
    chosen = (search.dimension, search.delay, search.lag)
    return CrossMappingResult(
        value,
        p_value,
        *chosen,
        synchronized,
        lags,
        skill_by_lag,
        sizes,
        skill_by_size,
        reason=reason,
    )


def _signs(search: CrossMapSearch, value: float, lags: Indices, skill_by_lag: Floats) -> float:
    """The two signs of a true cause, added up in Fisher's z.

    Its skill converges, and is higher for the states after it than for those that end before it.
    """
    few = max(search.count() // SMALL_LIBRARY, search.dimension + 2)
    convergence = fisher_z(value) - fisher_z(search.skill(few, np.random.default_rng(0)))
    sides = lags >= 0, lags <= -(search.dimension - 1) * search.delay
    after, before = (fisher_z(np.fmax.reduce(skill_by_lag[side])) for side in sides)
    return np.nan_to_num(convergence) + after - before


def _library_sizes(given: Sequence[int] | None, dimension: int, count: int) -> Indices:
    if given is not None:
        sizes = (
            check_integers("library_sizes", given, dimension + 2, count) if np.size(given) else []
        )
        return np.array(sizes, np.intp)
    smallest = min(count, 4 * (dimension + 1))
    return np.unique(np.geomspace(smallest, count, N_LIBRARY_SIZES).round().astype(np.intp))
