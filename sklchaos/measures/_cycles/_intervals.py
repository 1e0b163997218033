"""Which intervals between heartbeats are normal, and what is wrong with the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import percentile_filter, uniform_filter1d

from sklchaos._core.checks import check_positive
from sklchaos._core.series import Floats

KINDS = ("normal", "extra", "missed", "ectopic", "gap")
NORMAL, EXTRA, MISSED, ECTOPIC, GAP = range(len(KINDS))
Kinds = NDArray[np.int8]

# Intervals in the running medians that give the expected interval and the usual deviation from it.
LOCAL_INTERVALS, SCATTER_INTERVALS = 11, 91
# "auto" allows this many times a low percentile of the deviations, which many ectopic beats do not
# raise. That is 4 standard deviations of normal scatter. The bounds keep the jitter of a rigid
# rhythm, and catch artefacts in a wild one.
SCATTER_PERCENTILE, AUTO_DEVIATIONS, AUTO_BOUNDS = 35, 8.8, (0.12, 0.25)
# Up to this many expected intervals in one are missed beats. More are a gap.
MAX_MISSED = 3
# A run of wrong intervals drags its own local median along. So the expected interval is kept
# within this factor of the median of SCATTER_INTERVALS.
MAX_SWING = 1.5
BREATH_INTERVALS = 7
# The most are three weeks of heartbeats.
MIN_INTERVALS, MAX_INTERVALS = 5, 2_000_000
# Intervals of unknown unit are seconds below this, and else milliseconds.
BETWEEN_UNITS = 30.0
# Studies commonly leave out a recording in which more than this share is not normal.
DOUBTFUL_SHARE = 0.2
# Where the scatter is so wide that the tolerance cuts into it, this share of early and late beats
# is the edge of an irregular rhythm, and no set of faults.
IRREGULAR_SHARE = 0.025
# An ectopic beat comes early. Where over this share come late with no early one before them, the
# beats that pass for normal are the ectopic ones, as in runs of atrial beats over a slow sinus.
MAX_PAUSES = 0.05
# The steps of bigeminy and trigeminy are larger than this share of an interval.
COUPLED_STEP = 0.1
# A sinus rhythm changes by less than this share in one beat, or than so many times its usual
# second difference, which is small where it swings smoothly.
ABRUPT, ABRUPT_BENDS = 0.04, 3.2
# A run of early beats is at most so long. Each doubling of it asks for this share more of a step.
LONGEST_RUN, PER_DOUBLING = 200, 0.2
# Odd beats are ectopic if, in the median of so many, the interval after exceeds the one before by
# this share.
ODD_BEATS, ECTOPIC_LEAD = 9, 0.04


def check_tolerance(tolerance: Any) -> None:
    if not (isinstance(tolerance, str) and tolerance == "auto"):
        check_positive("tolerance", tolerance, below=1)


def sort_intervals(intervals: Floats, tolerance: float | str) -> tuple[Kinds, Floats]:
    """The kind of each interval, and what it was expected to be.

    Both parts of an interval that a false beat has split are ``EXTRA``. A negative interval is
    known to be ``ECTOPIC``.
    """
    kinds, expected = np.full(len(intervals), GAP, np.int8), np.full(len(intervals), np.nan)
    kinds[intervals < 0] = ECTOPIC
    known = np.isfinite(intervals) & (intervals > 0)
    if known.any():
        kinds[known], expected[known] = _sort_known(intervals[known], tolerance)
    if isinstance(tolerance, str) and known.sum() > LOCAL_INTERVALS:
        is_beat = known & np.isin(kinds, (NORMAL, ECTOPIC))
        is_early = _early_runs(np.log(np.where(is_beat, intervals, np.nan)))
        kinds[is_early | np.r_[False, is_early[:-1]]] = ECTOPIC
    return kinds, expected


def ectopic_among(times: Floats, intervals: Floats, is_odd: Any) -> NDArray[np.bool_]:
    """Which beats of odd shape are ectopic: those that come early, alone or as a kind.

    Noise and motion bend beats too, but those come late as often as early.
    """
    is_ectopic = np.zeros(len(times), bool)
    if is_odd.any() and len(times) > MIN_INTERVALS:
        leads = np.r_[0, np.diff(np.log(np.diff(times))), 0]
        is_ectopic[is_odd] = _running(leads[is_odd], ODD_BEATS) > ECTOPIC_LEAD
        is_ectopic[1:] |= is_odd[1:] & (sort_intervals(intervals, "auto")[0] == ECTOPIC)
    return is_ectopic


def _early_runs(logs: Floats) -> NDArray[np.bool_]:
    """The intervals of ectopic beats, alone or in runs, however small their lead.

    An ectopic focus takes over within one beat and stops within one, where the sinus node glides.
    """
    steps, is_early = np.diff(logs), np.zeros(len(logs), bool)
    is_dip = np.r_[False, (steps[:-1] < -ABRUPT) & (steps[1:] > ABRUPT), False]
    calm = np.flatnonzero(~is_dip & np.isfinite(logs))
    if len(calm) < MIN_INTERVALS:
        return is_early
    usual = _running(np.abs(np.diff(logs[calm], 2)), SCATTER_INTERVALS)
    limits = np.maximum(ABRUPT, ABRUPT_BENDS * np.interp(np.arange(len(steps)), calm[1:-1], usual))
    resumed = -1
    for last in np.flatnonzero(steps < -limits).tolist():
        # The fall from a single long interval, such as a pause, is only the return to the usual.
        before = max(last - 1, 0)
        while is_early[before] or (last == resumed and is_early[before - 1]):
            before -= 1
        level = np.minimum(logs[last], logs[before])
        ahead = logs[last + 1 : last + 2 + LONGEST_RUN]
        is_back = steps[last:][: len(ahead)] > max(limits[last], -steps[last] / 2)
        length = int(np.argmin((ahead < level - limits[last] / 2) & ~is_back))
        if not length or is_early[last]:
            continue
        least = limits[last] * (1 + PER_DOUBLING * np.log2(length))
        if level - ahead[0] > least and steps[last + length] > least:
            # Between two spells of slow beats, the fast ones are the normal ones.
            around = logs[max(0, last - 2 * LONGEST_RUN) : last + 2 * LONGEST_RUN]
            if length == 1 or np.median(ahead[:length]) < np.nanmedian(around) - least / 2:
                resumed = last + 1 + length
                is_early[last + 1 : resumed] = True
    return is_early


def _sort_known(intervals: Floats, tolerance: float | str) -> tuple[Kinds, Floats]:
    expected, allowed = _expectation(intervals, tolerance)
    ratios = intervals / expected
    is_short, is_long = ratios < 1 - allowed, ratios > 1 + allowed
    kinds = np.where(is_short | is_long, ECTOPIC, NORMAL).astype(np.int8)
    counts = np.rint(ratios)
    kinds[is_long & (counts > 1) & (np.abs(ratios / np.maximum(counts, 1) - 1) < allowed)] = MISSED
    kinds[counts > MAX_MISSED] = GAP

    # How far each interval and the next, joined, are from one expected interval.
    misfit = np.r_[np.abs((intervals[:-1] + intervals[1:]) / expected[1:] - 1), np.inf]
    for i in np.flatnonzero(is_short):
        if kinds[i] == EXTRA:
            continue
        can_join_previous = i > 0 and kinds[i - 1] != EXTRA and misfit[i - 1] < misfit[i]
        first = i - 1 if can_join_previous else i
        if misfit[first] < allowed[i]:
            kinds[first : first + 2] = EXTRA
        elif i + 1 < len(kinds) and kinds[i + 1] != GAP:
            kinds[i + 1] = ECTOPIC  # it begins at the early beat, whatever its length
    return kinds, expected


def _expectation(intervals: Floats, tolerance: float | str) -> tuple[Floats, Floats]:
    """The expected intervals, and the share by which each may deviate."""
    # An early beat and its pause average to about one interval. So the median of pairs holds in
    # bigeminy too, where that of single intervals jumps between short and long.
    padded = np.pad(intervals, 1, mode="reflect")
    single, pairs = (
        _running(values, LOCAL_INTERVALS)
        for values in (intervals, (padded[:-2] + 2 * intervals + padded[2:]) / 4)
    )
    next_step = _running(np.abs(padded[2:] - intervals), LOCAL_INTERVALS, SCATTER_PERCENTILE)
    second_step = _running(np.abs(padded[2:] - padded[:-2]), LOCAL_INTERVALS)
    is_bigeminy = next_step > np.maximum(AUTO_BOUNDS[1] * single, 2 * second_step)
    slow = _running(intervals, SCATTER_INTERVALS)
    # A short median sways with the breathing, which a mean over a breath or two takes out.
    local = uniform_filter1d(np.where(is_bigeminy, pairs, single), BREATH_INTERVALS, mode="mirror")
    expected = np.clip(local, slow / MAX_SWING, slow * MAX_SWING)
    if not isinstance(tolerance, str):
        return expected, np.full(len(intervals), tolerance)
    scatter = _running(np.abs(intervals / expected - 1), SCATTER_INTERVALS, SCATTER_PERCENTILE)
    allowed = np.clip(AUTO_DEVIATIONS * scatter, *AUTO_BOUNDS)
    return expected, np.where(is_bigeminy, AUTO_BOUNDS[0], allowed)


def _running(values: Floats, size: int, percentile: int = 50) -> Floats:
    return percentile_filter(values, percentile, min(size, len(values) | 1), mode="mirror")


def is_arrhythmic(intervals: Floats, kinds: Kinds, expected: Floats) -> bool:
    """Whether timing cannot tell the normal intervals from the rest, as in atrial fibrillation."""
    known = np.isfinite(expected)
    share = np.mean(kinds[known] == ECTOPIC)
    scatter = np.percentile(np.abs(intervals[known] / expected[known] - 1), SCATTER_PERCENTILE)
    is_wide = AUTO_DEVIATIONS * scatter > AUTO_BOUNDS[1]
    is_passed = _is_coupled(intervals[known]) & (kinds[known] == NORMAL)
    limit = IRREGULAR_SHARE if is_wide else DOUBTFUL_SHARE
    is_late = (intervals > expected) & np.isin(kinds, (ECTOPIC, GAP))
    pauses = np.sum(is_late[1:] & (kinds[:-1] == NORMAL)) / known.sum()
    return bool(share > limit or is_passed.mean() > DOUBTFUL_SHARE or pauses > MAX_PAUSES)


def _is_coupled(intervals: Floats) -> Any:
    """Where large steps repeat every second or third beat, as those of breathing do not."""
    one, two, three = (
        _running(np.abs(intervals - np.roll(intervals, lag)), 2 * LOCAL_INTERVALS + 1)
        for lag in (1, 2, 3)
    )
    return one > np.maximum(COUPLED_STEP * np.median(intervals), 4 * np.minimum(two, three))


def join_extra(intervals: Floats, kinds: Kinds) -> tuple[Floats, Kinds]:
    """Undo false beats: each pair of ``EXTRA`` intervals becomes one ``NORMAL`` interval."""
    firsts = np.flatnonzero(kinds == EXTRA)[::2]
    intervals, kinds = intervals.copy(), kinds.copy()
    intervals[firsts] += intervals[firsts + 1]
    kinds[firsts] = NORMAL
    return np.delete(intervals, firsts + 1), np.delete(kinds, firsts + 1)
