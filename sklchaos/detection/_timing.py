"""Cycles that come too early or too late.

An early heartbeat has the usual waveform, and a window that spans it holds too few beats to
stand out. Its interval does.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import binary_erosion, median_filter

from sklchaos._core.series import Floats
from sklchaos.detection._discords import FLOOR_QUANTILE, Profile, Sighting, strangeness
from sklchaos.detection._views import running_sums
from sklchaos.measures._cycles import cycle_times

# An interval is compared with the median of so many about it, since a rate may drift.
NEIGHBORS = 15
# This share of an interval, or one sample, is an ordinary error of timing. With errors above the
# second share, as chaos has, there is no rhythm to break.
LEAST_JITTER, MAX_JITTER = 0.03, 0.15
# An interval is one number, so few of them show what is ordinary as well as this many times more
# windows would.
WINDOWS_A_CYCLE = 16
# Every rhythm has a most uneven cycle. Below this score, it would only shuffle the ordinary rows.
LEAST_SCORE = 1.0


def mistimed_cycles(z: Floats, n_normal: int) -> Iterator[Sighting]:
    """The first ``n_normal`` samples are the normal part. Starts count from its end."""
    times = cycle_times(z)
    starts, stops = times[:-1].astype(np.intp), times[1:].astype(np.intp)
    gaps = running_sums(~np.isfinite(z))
    is_whole = (gaps[starts] == gaps[stops]) & ((starts >= n_normal) == (stops >= n_normal))
    # A cycle beside a gap or an end may be cut, and so timed wrongly.
    is_whole = binary_erosion(is_whole)
    starts, stops, lengths = starts[is_whole], stops[is_whole], np.diff(times)[is_whole]
    is_own = starts >= n_normal
    if len(lengths) < NEIGHBORS or not is_own.any():
        return
    period = float(np.median(lengths))
    errors = np.abs(np.log(lengths / median_filter(lengths, NEIGHBORS, mode="reflect")))
    is_normal = ~is_own & (np.sum(~is_own) >= NEIGHBORS)
    usual = np.quantile(errors[is_normal] if is_normal.any() else errors, FLOOR_QUANTILE)
    if usual > MAX_JITTER:
        return
    floor = max(float(usual), LEAST_JITTER, 1 / period)
    errors = errors.clip(floor)
    profile = Profile(starts[is_own], errors[is_own], starts[is_normal], errors[is_normal], floor)
    scores = strangeness(profile, int(period / WINDOWS_A_CYCLE) + 1)
    # Channels with one rhythm must name one window, or each would have a vote.
    window = 2 ** round(np.log2(period))
    for score, start, stop in zip(scores, starts[is_own], stops[is_own], strict=True):
        if score > LEAST_SCORE:
            yield score, start - n_normal, stop - n_normal, window, "rhythm"
