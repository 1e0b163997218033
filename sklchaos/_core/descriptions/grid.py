"""The even grid behind the readings of a clock that rounds, jitters or skips rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Rounding and jitter may move a time this many steps from its place on the grid. One missing row
# moves it by 0.5.
SLACK = 0.3
# A clock whose tick is nearly a step long is off by half a step, and skips a tick so often that
# lost rows cannot be the cause. Windows' tick is known, so there it may skip less often.
TICK_SLACK, SKIPPED_SHARE, WINDOWS_TICK = 0.75, 0.15, 1 / 64
# A clock is coarse if this share of its readings repeat. Fewer repeats are doubled rows.
REPEATED_SHARE = 0.02
# Steps longer than this many usual ones are tried as pauses, the boldest reading last.
PAUSES = (np.inf, 2.5, 1.5)
# Missing rows become NaN, unless that would make the recording this many times longer.
MAX_GAP_GROWTH = 2


class Grid(NamedTuple):
    step: float
    error: float  # of the step
    slots: Indices | None  # the place of each row; None if the steps are uneven

    def tidy_step(self, seconds: float = 1.0) -> float:
        """The step in seconds: a round step or rate if the readings allow it."""
        step, error = self.step * seconds, self.error * seconds
        rounded = (float(f"{step:.2g}"), 1 / max(np.rint(1 / step), 1), float(f"{step:.12g}"))
        return float(next((near for near in rounded if abs(near - step) <= error), rounded[-1]))


def fit_grid(times: Floats) -> Grid:
    """Fit times that never fall, and end later than they start."""
    steps, rows = times[1:] - times[:-1], np.arange(len(times))
    step, digit = (times[-1] - times[0]) / rows[-1], float(np.spacing(np.abs(times[[0, -1]]).max()))
    if (spread := steps.max() - steps.min()) <= max(1e-6 * step, min(2 * digit, 0.01 * step)):
        return Grid(step, (spread + digit) / rows[-1], rows)
    tick = float(np.median(steps[steps > 0]))
    changes = np.flatnonzero(steps) + 1
    is_coarse = np.mean(steps == 0) > REPEATED_SHARE and len(changes) > 1
    # A coarse clock is exact only in the row where it changes.
    exact = changes if is_coarse else rows
    for longest in PAUSES:
        is_pause = steps > longest * tick
        stretch = np.concatenate([[0], is_pause.cumsum()])
        step, offsets, misfit = _parallel_lines(exact, times[exact] - times[0], stretch[exact])
        if is_coarse:
            slack = max(1.5 * step, 0.4 * tick)
        else:
            slack = step * (TICK_SLACK if _skips_ticks(steps[~is_pause], tick) else SLACK)
        if step > 0 and misfit <= slack:
            missing = np.maximum.accumulate(np.rint((offsets - offsets[0]) / step))[stretch]
            fits = missing[-1] <= (MAX_GAP_GROWTH - 1) * len(rows)
            slots = rows + missing.astype(np.intp) if fits else None
            return Grid(step, (misfit + digit) / rows[-1], slots)
    usual = np.where(steps > PAUSES[1] * tick, tick, steps).mean() if is_coarse else tick
    return Grid(float(usual), 0.0, None)


def spread_repeats(times: Floats, step: float) -> Floats:
    """Move the rows that share a reading apart, by a step each at most."""
    _, first, reading, count = np.unique(times, True, True, True)
    room = np.minimum(np.diff(times[first], append=np.inf) / count, step)
    return times + (np.arange(len(times)) - first[reading]) * room[reading]


def _parallel_lines(rows: Indices, times: Floats, stretch: Indices) -> tuple[float, Floats, float]:
    """The least-squares slope that all stretches share, their offsets, and the largest residual."""
    count = np.maximum(np.bincount(stretch), 1)
    mean_row, mean_time = np.bincount(stretch, rows) / count, np.bincount(stretch, times) / count
    x, y = rows - mean_row[stretch], times - mean_time[stretch]
    slope = float(x @ y / (x @ x)) if x.any() else 0.0
    return slope, mean_time - slope * mean_row, float(np.abs(y - slope * x).max())


def _skips_ticks(steps: Floats, tick: float) -> bool:
    is_odd = np.abs(steps - tick) > 0.4 * tick
    is_windows = any(abs(tick / unit - WINDOWS_TICK) < 0.00063 for unit in (1, 1000))
    is_often = is_windows or is_odd.mean() >= SKIPPED_SHARE
    return bool(is_odd.sum() >= 5 and is_often and steps.max() <= PAUSES[1] * tick)
