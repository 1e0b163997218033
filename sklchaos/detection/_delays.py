"""A cycle as it would have been sampled a part of a sample later.

If the clock is locked to a clean cycle, the training data show it at few phases. A recording that
starts between two samples would then look new.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.series import Floats, standardize
from sklchaos.measures._signal import repeat_mismatch

# It takes samples with REACH more at each end, and a delay of at most half a sample.
Delay = Callable[[Floats, float], Floats]
REACH = 16
# Over two samples a smooth cycle has 4 times the squared change of one, and a cycle of jumps twice.
SMOOTH = 2.5
# The median of this many steps is a slope that no jump disturbs.
STEPS = 4


def delays_for(signal: Floats) -> dict[int, Delay]:
    """For the channels whose cycle changes more in a sample than its noise hides."""
    delays: dict[int, Delay] = {}
    for number, z in enumerate(standardize(np.asarray(signal, np.float64))):
        misses = repeat_mismatch(z, max(3, len(z) // 4))[1:]
        first, second = misses[:2] - misses.min()
        if first > misses.min():
            delays[number] = _through_all_pass if second > SMOOTH * first else _along_slopes
    return delays


def half_a_sample_later(channel: Floats, n_normal: int) -> Floats | None:
    """The channel delayed, if its first ``n_normal`` samples are such a cycle. Gaps stay gaps."""
    start, stop = max(runs_of(np.isfinite(channel[:n_normal])), key=np.ptp)
    if stop - start < 2 * REACH or not (delays := delays_for(channel[None, start:stop])):
        return None
    later = delays[0](np.pad(channel, REACH, constant_values=np.nan), 0.5)
    return np.where(np.isnan(later), channel, later)


def _through_all_pass(values: Floats, delay: float) -> Floats:
    """Every frequency passes whole, so the noise keeps its spectrum."""
    angles = np.linspace(0, np.pi, REACH + 1)
    # The delay fades at the highest frequency, where it is undefined. That keeps the filter short.
    phases = delay * angles * (1 - (angles / np.pi) ** 6) ** 2
    taps = np.roll(np.fft.irfft(np.exp(-1j * phases)), REACH)
    return np.convolve(values, np.r_[taps, 0], "valid")


def _along_slopes(values: Floats, delay: float) -> Floats:
    """Jumps stay where they are, since a filter would make them ring."""
    slopes = np.median(sliding_window_view(np.diff(values), STEPS), axis=1)
    return values[REACH:-REACH] - delay * slopes[REACH - STEPS // 2 : STEPS // 2 - REACH]
