"""Dither for coarsely quantised series, whose distances tie in large groups.

Each value stands for any in the step that it was rounded to. Drawing one of them at random breaks
the ties. That mimics the unrounded series only if the rounding errors were independent, which they
are not where the series stays on one level or repeats exactly.
"""

import numpy as np

from sklchaos._core.checks import check_choice
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, standardize
from sklchaos.measures._signal._spectrum import repeat_errors

# In standard deviations: values this close are one level.
SAME_LEVEL = 1e-6
# Values lie on a grid if this share of the gaps between their levels is within this share of one
# step. The slack admits steps that were rounded in turn, as 1 / 128 s is to milliseconds.
ON_GRID, STEP_TOLERANCE = 0.7, 0.2
# A series that keeps its level in more than this share of its steps is a staircase.
STAIRCASE = 0.75
# On a grid, a radius acts as if it were up to half a step longer or shorter. With this many steps
# in it, that moves an entropy by 0.025 at most.
STEPS_IN_RADIUS = 20
# With fewer samples that repeat a value, the gaps between such values say nothing of a grid.
TIED_SHARE = 0.4
# A long series without a grid has a smaller share than this.
CHANCE_TIES = 0.1
# The gap that a point of the range lies in is about twice the mean gap for scattered values, and
# this many times for values in clumps. Gaps below this share of it lie within a clump.
CLUMPED, BLUR = 5.0, 0.3
# Fewer clumps may well be the states of a noisy system.
FEWEST_CLUMPS = 6


def dithered(x: Floats, seed: int = 0) -> Floats:
    """``(channels, time)`` with each quantised channel spread evenly over its steps."""
    out = x.copy()
    for channel, uniform in zip(out, np.random.default_rng(seed).random(x.shape), strict=True):
        if step := _quantisation_step(channel):
            channel += _noise(channel, step, uniform)
    return out


def without_coarse_steps(z: Floats, finest: float) -> Floats:
    """A series spread over its steps if they exceed ``finest``, even where it stays on one."""
    if len(z) < 2 or _clues(np.sort(z)[None]) is None or not (step := _grid_step(z, finest)):
        return z
    return z + _noise(z, step, np.random.default_rng(0).random(len(z)))


def dither_for_radius(rows: Floats, radius: float, normalize: bool, dither: bool | str) -> Floats:
    """Dither the rows whose steps would change the radius, each as if it were alone."""
    check_choice("dither", dither, ["auto", True, False])
    if not dither:
        return rows
    clues = _clues(np.sort(rows))
    if clues is None:
        return rows
    out, uniform = rows.copy(), np.random.default_rng(0).random(size=(rows.shape[1],))
    for row in np.flatnonzero(clues.any(axis=1)):
        x, (has_ties, gap) = rows[row], clues[row]
        reach = radius * np.ptp(x) / (np.ptp(standardize(x)) or 1) if normalize else radius
        finest = reach / STEPS_IN_RADIUS * (dither == "auto")
        step = _quantisation_step(x, finest) if has_ties else 0.0
        if not step and gap > finest:
            step = _blurred_step(x, BLUR * gap, finest)
        if step:
            out[row] += _noise(x, step, uniform)
    return out


@kernel
def _clues(ordered: Floats) -> Floats | None:
    """Whether each sorted row has many ties, and the gap between its clumps if it has any.

    This is a quick look that spares most series a closer one. None says that all are spared.
    """
    clues, n, has_any = np.empty((len(ordered), 2)), ordered.shape[1], False
    first, last = n // 10, n - 1 - n // 10  # the tails are sparse in any series
    for r in range(len(ordered)):
        ties, same = 0, SAME_LEVEL * (ordered[r, -1] - ordered[r, 0])
        for i in range(n - 1):
            ties += ordered[r, i + 1] - ordered[r, i] < same
        core, squares = ordered[r, last] - ordered[r, first], 0.0
        for i in range(first, last):
            squares += ((ordered[r, i + 1] - ordered[r, i]) / core) ** 2
        has_ties, has_clumps = ties >= TIED_SHARE * n, squares * (last - first) > CLUMPED
        clues[r, 0], clues[r, 1] = has_ties, squares * core if has_clumps else 0.0
        has_any |= has_ties or has_clumps
    return clues if has_any else None


def _blurred_step(x: Floats, blur: float, finest: float) -> float:
    """The step of a grid that rounding errors or a slight trend have blurred into clumps."""
    order = np.argsort(x)
    firsts = np.flatnonzero(np.diff(x[order], prepend=-np.inf) > blur)
    counts, sharp = np.diff(firsts, append=len(x)), np.empty(len(x))
    sharp[order] = np.repeat(x[order[firsts + counts // 2]], counts)
    return _quantisation_step(sharp, finest) if np.sum(counts > 1) >= FEWEST_CLUMPS else 0.0


def _noise(x: Floats, step: float, uniform: Floats) -> Floats:
    """The noise follows the sign of the series, so that ``-x`` gets the distances of ``x``."""
    changes = np.diff(x)
    return np.copysign(step, changes[np.argmax(abs(changes) > step / 2)]) * (uniform - 0.5)


def _quantisation_step(x: Floats, finest: float = 0.0) -> float:
    """The step between the levels of ``x``, or 0 if it has none or dither would mislead."""
    is_staircase = np.mean(np.abs(np.diff(standardize(x))) < SAME_LEVEL) > STAIRCASE
    return 0.0 if is_staircase else _grid_step(x, finest)


def _grid_step(x: Floats, finest: float) -> float:
    """The step between the levels of ``x``, or 0 if it has none or repeats exactly."""
    z = standardize(x)
    ordered = np.sort(z)
    firsts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > SAME_LEVEL)
    counts = np.diff(firsts, append=len(z))
    # A value that occurs once may have been interpolated between two levels.
    levels, counts = ordered[firsts[counts > 1]], counts[counts > 1]
    # Beside a level at which the series rests or is clipped, a few values tie by chance.
    if len(levels) < 2 or counts.sum() - counts.max() < CHANCE_TIES * (len(z) - counts.max()):
        return 0.0
    gaps = np.sort(np.repeat(np.diff(levels), np.minimum(counts[1:], counts[:-1])))
    step = gaps[len(gaps) // 2]
    in_own_units = float(step * np.ptp(x) / np.ptp(z))
    if in_own_units <= finest or np.mean(np.abs(gaps / step - 1) < STEP_TOLERANCE) < ON_GRID:
        return 0.0
    if repeat_errors(z, len(z) // 2 + 1)[0][1:].min() < step**2 / 2:  # not one sample differs
        return 0.0
    return in_own_units
