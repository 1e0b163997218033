"""The test that all measures of coupling share: does the true alignment stand out among others?

A surrogate is the first series, shifted in time against the second. That keeps everything about
each series, linear or not, and destroys only their relation. Shifts that wrap around would put a
jump into every surrogate and none into the data, which fails for trends and rhythms. So the second
series is cut to its middle, and the first slides along it [Yuan2024]_.

Two rhythms of one period keep their phase difference for ever, coupled or not, and only shifts by
whole periods reproduce it. Where the series share a rhythm, the data must also stand out among
those.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import scipy  # its signal module is slow to load, and loads on first use
from scipy import fft, special

from sklchaos._core.checks import check_integer
from sklchaos._core.series import Floats, Indices, is_flat
from sklchaos.measures._coupling._pair import without_trend
from sklchaos.measures._nonlinearity import rank_pvalue
from sklchaos.measures._signal import (
    NUMERICAL_FLOOR,
    PADDING,
    background,
    parabola_vertex,
    periodogram,
    spread_indices,
)

MAX_SURROGATES = 9_999
# The longest shift, as a share of the length. Twice as much is cut off the second series.
REACH = 0.25
# A spectral line has this many times the median power of the frequencies around it. Noise
# reaches that at about one frequency in a thousand, and a weaker rhythm hardly relates two series.
LINE_POWER, MAX_LINES = 16.0, 16
# A shift is in phase if the shared lines correlate this well with their shifted selves.
IN_PHASE = 0.8
# Whole periods shorter than this share of the longest shift keep too much of a true coupling.
NEAREST_IN_PHASE = 0.2
MAX_IN_PHASE = 25
# With fewer shifts by whole trials, ranks are too coarse for a test.
FEW_TRIALS = 50
# A result above this p-value says what it could have missed. A far lag is chosen below the second.
NOTHING_FOUND, CLEAR_LAG = 0.05, 0.01
# A direction with a larger p-value claims nothing, so the opposite one need not be computed.
WORTH_CHECKING = 0.2
FLAT = "A series is flat."
NO_NEIGHBORS = "The Theiler window leaves too few neighbours. Lower theiler."


@dataclass(frozen=True, eq=False)
class CouplingResult:
    """A measure of coupling, and whether independent series would give as much.

    Attributes
    ----------
    value : float
        The measure. ``float(result)`` gives it too. NaN if a series is flat.
    p_value : float
        The chance that independent series stand out as much from their time-shifted surrogates.
        NaN with ``n_surrogates=0``.
    reason : str or None
        Why the value is NaN, or what limits the test.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import mutual_information
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    >>> mutual_information(x, x + noise).p_value
    0.01
    """

    value: float
    p_value: float
    reason: str | None = field(default=None, kw_only=True)

    def __float__(self) -> float:
        return self.value


class TimeShifts(NamedTuple):
    """Time ``t`` of the second series, within ``middle``, meets ``t + shift`` of the first."""

    middle: slice
    shifts: Indices  # 0, then `n_even` evenly spaced ones, then those by whole shared periods
    n_even: int
    share_a_rhythm: bool
    by_trials: bool = False

    @classmethod
    def plan(cls, x: Floats, y: Floats, count: int, n_surrogates: Any) -> Self:
        """Shifts for ``count`` aligned states of the series ``x`` and ``y``."""
        wanted = check_integer("n_surrogates", n_surrogates, 0, MAX_SURROGATES)
        reach = int(REACH * count)
        if not wanted:
            return cls(slice(reach, count - reach), np.zeros(1, np.intp), 0, False)
        n_even = min(wanted, 2 * reach)
        each_way = (n_even + 1) // 2
        steps = np.arange(1, each_way + 1) * reach // each_way
        periods = whole_shared_periods(x, y, reach)
        in_phase = np.zeros(0, np.intp) if periods is None else periods
        shifts = np.concatenate(
            [[0], np.concatenate([-steps, steps])[:n_even], -in_phase, in_phase]
        )
        return cls(slice(reach, count - reach), shifts, n_even, periods is not None)

    @classmethod
    def of_trials(cls, count: int, pitch: int, n_surrogates: Any) -> Self:
        """Shifts by whole trials, which keep what all trials share, such as an evoked response."""
        wanted = check_integer("n_surrogates", n_surrogates, 0, MAX_SURROGATES)
        shifts = pitch * np.append(0, 1 + spread_indices(count - 1, wanted) if wanted else [])
        return cls(slice(None), shifts.astype(np.intp), len(shifts) - 1, False, True)

    def test(self, statistics: Floats, caution: float = 1.0) -> tuple[float, str | None]:
        """The p-value from a statistic for each shift, and what limits it.

        The p-value among whole shared periods is multiplied by ``caution``.
        """
        if not self.n_even:
            return np.nan, None
        observed, (even, in_phase) = statistics[0], np.split(statistics[1:], [self.n_even])
        p_value = rank_pvalue(observed, even, "greater")
        if self.by_trials and self.n_even < FEW_TRIALS and np.isfinite(statistics).all():
            return _exceedance(observed, even), None
        if not self.share_a_rhythm or np.isnan(p_value):
            return p_value, None
        in_phase = in_phase[np.isfinite(in_phase)]
        if len(in_phase) < 2:
            return 1.0, "The series share a rhythm, and hold too few of its cycles for a test."
        p_value = max(p_value, min(1.0, caution * _exceedance(observed, in_phase)))
        return p_value, "The series share a rhythm, which the test allows for."


def either(p_value: float, share: float, other: float) -> float:
    """Bonferroni's p-value of two tests, of which the first has ``share`` of the level."""
    return float(np.minimum(1.0, np.minimum(p_value / share, other / (1 - share))))


def joined(*reasons: str | None) -> str | None:
    return " ".join(filter(None, reasons)) or None


def whole_shared_periods(x: Floats, y: Floats, reach: int) -> Indices | None:
    """Lags up to ``reach`` after which the spectral lines that both series have are back in phase.

    None if they have no line in common.
    """
    size = PADDING * fft.next_fast_len(len(x), real=True)
    power = periodogram(without_trend(np.array([x, y])), np.hanning(len(x)), size)
    power += NUMERICAL_FLOOR * len(x)
    excess = power / np.array([background(p) for p in power])
    # The spectrum continues as its mirror image, so that frequency 1/2 can be a peak.
    shared = np.pad(np.log(power).mean(axis=0), (0, 1), mode="reflect")
    lines = scipy.signal.find_peaks(shared)[0]
    lines = lines[excess[:, lines].min(axis=0) >= LINE_POWER]
    if not len(lines):
        return None
    lines = lines[np.argsort(-shared[lines])[:MAX_LINES]]
    offsets, heights = parabola_vertex(shared[lines - 1], shared[lines], shared[lines + 1], 1e-9)
    angles = 2 * np.pi * np.outer((lines + offsets) / size, np.arange(reach + 2))
    resemblance = special.softmax(heights) @ np.cos(angles)
    peaks = scipy.signal.find_peaks(resemblance, height=IN_PHASE)[0]
    peaks = peaks[peaks >= NEAREST_IN_PHASE * reach]
    return np.sort(peaks[np.argsort(-resemblance[peaks].round(6), kind="stable")[:MAX_IN_PHASE]])


def _exceedance(observed: float, sample: Floats) -> float:
    """The chance that one more draw from a normal ``sample``'s population reaches ``observed``.

    A few cycles give too few shifts for ranks to reach 5%, so this is Student's t.
    """
    if is_flat(sample):
        return float(observed <= sample.max() or is_flat(np.append(sample, observed)))
    spread = sample.std(ddof=1) * np.sqrt(1 + 1 / len(sample))
    return float(special.stdtr(len(sample) - 1, (sample.mean() - observed) / spread))
