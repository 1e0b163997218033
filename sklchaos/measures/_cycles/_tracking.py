"""Following a rhythm: its period from moment to moment, and the peaks that keep to it.

Both are best paths, found by dynamic programming, as in the tracking of pitch and of musical beats.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices

# A peak gains its height, as a share of the usual one, less this.
PEAK_COST = 0.25
# An interval costs a stiffness times the squared logarithm of its ratio to the period. At this one,
# a lower second peak within a cycle does not pay, and an early one of full height does.
SUPPLE = 0.6
# No interval is shorter than this many periods. One that is longer than this is a fresh start.
SHORTEST, LONGEST = 0.35, 2.5


def repetition(z: Floats, lags: int, hop: int, frames: int) -> tuple[Floats, Floats]:
    """How well ``(channels, time)`` repeats after each lag, in windows of ``frames`` hops.

    With ``d`` the mean squared difference at a lag, and ``top`` its largest value at any shorter
    one, this returns ``1 - d / top`` and ``top``. The first is 1 at the period of any waveform,
    about 0.3 for noise, and hardly moved by drift. Both are ``(hops, lags)``.
    """
    sums, counts = _squared_differences(np.ascontiguousarray(z), lags, hop)
    sums, counts = (uniform_filter1d(a, frames, axis=0, mode="reflect") for a in (sums, counts))
    differences = np.maximum(sums, 0) / np.maximum(counts, 1e-9)
    top = np.maximum.accumulate(differences, axis=1)
    # The running mean leaves rounding residue on a flat stretch.
    is_known = (counts > hop / 4) & (top > 1e-12 * top.max())
    return np.where(is_known, 1 - differences / np.where(is_known, top, 1), 0.0), top


@kernel(fastmath={"reassoc", "contract"})
def _squared_differences(z: Floats, lags: int, hop: int) -> tuple[Floats, Floats]:
    length = z.shape[1]
    sums, counts = np.zeros((-(-length // hop), lags)), np.zeros((-(-length // hop), lags))
    for frame in range(len(sums)):
        for lag in range(lags):
            # A pair belongs to the frame that holds its middle.
            first = max(0, frame * hop - lag // 2)
            last = max(first, min(length - lag, (frame + 1) * hop - lag // 2))
            total = 0.0
            for channel in range(len(z)):
                early, late = z[channel, first:last], z[channel, first + lag : last + lag]
                for i in range(len(early)):
                    total += (late[i] - early[i]) ** 2
            sums[frame, lag], counts[frame, lag] = total, last - first
    return sums, counts


@kernel
def best_path(scores: Floats, step_cost: float, jump_cost: float) -> Indices:
    """For each frame, the column on the path that gathers the most ``scores``, by Viterbi's rule.

    A move by ``k`` columns costs ``step_cost * k ** 2``, and at most ``jump_cost``.
    """
    frames, columns = scores.shape
    reach = int(np.sqrt(jump_cost / step_cost))
    totals, path = scores.copy(), np.empty(frames, np.intp)
    for frame in range(1, frames):
        last, best = totals[frame - 1], np.full(columns, totals[frame - 1].max() - jump_cost)
        for move in range(-min(reach, columns), min(reach, columns) + 1):
            origins, ends = last[max(0, -move) :], best[max(0, move) :]
            for k in range(columns - abs(move)):
                ends[k] = max(ends[k], origins[k] - step_cost * move**2)
        for k in range(columns):
            totals[frame, k] += best[k]
    path[-1] = totals[-1].argmax()
    for frame in range(frames - 2, -1, -1):
        for k in range(columns):
            totals[frame, k] -= min(step_cost * (k - path[frame + 1]) ** 2, jump_cost)
        path[frame] = totals[frame].argmax()
    return path


@kernel
def chain_peaks(times: Floats, heights: Floats, periods: Floats, stiffness: Floats) -> Indices:
    """The numbers of the peaks that are cycles: high ones, about a period apart."""
    totals, previous = np.empty(len(times)), np.full(len(times), -1, np.intp)
    restart = SUPPLE * np.log(LONGEST) ** 2
    settled, leader, best = 0, -1, -1  # the leader is the best peak that is LONGEST ago or more
    for k in range(len(times)):
        while times[k] - times[settled] > LONGEST * periods[k]:
            if leader < 0 or totals[settled] > totals[leader]:
                leader = settled
            settled += 1
        total = 0.0
        if leader >= 0 and totals[leader] > restart:
            total, previous[k] = totals[leader] - restart, leader
        for j in range(settled, k):
            ratio = (times[k] - times[j]) / periods[k]
            if ratio >= SHORTEST and totals[j] > total:
                joined = totals[j] - stiffness[k] * np.log(ratio) ** 2
                if joined > total:
                    total, previous[k] = joined, j
        totals[k] = total + min(heights[k], 1.0) - PEAK_COST
        if best < 0 or totals[k] > totals[best]:
            best = k
    chain, count = np.empty(len(times), np.intp), 0
    while best >= 0:
        count += 1
        chain[len(times) - count], best = best, previous[best]
    return chain[len(times) - count :]
