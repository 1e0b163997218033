"""The one integrator: maps, flows and delay equations, for many runs at once.

The equations arrive as instructions (see ``_tracing``). The last axis of every array is the
run, so each instruction is decoded once and applied to all runs with vector arithmetic. Every
run has its own step size, and so its own result whatever runs beside it.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats

Code = NDArray[np.uint32]


class Op(IntEnum):
    """The instructions, named as NumPy names them. ``GATE`` is ``a if b else 0``."""

    MULTIPLY, ADD, SUBTRACT, DIVIDE, ABSOLUTE = range(5)
    POWER, SQRT, EXP, LOG, SIN, COS, TANH, ARCTAN, SIGN, FLOOR, LESS, GATE = range(5, 17)


# Dormand and Prince's 5(4) pair. The last stage is the new state.
NODES = np.array([0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1])
STAGES = np.array(
    [
        [0, 0, 0, 0, 0, 0],
        [1 / 5, 0, 0, 0, 0, 0],
        [3 / 40, 9 / 40, 0, 0, 0, 0],
        [44 / 45, -56 / 15, 32 / 9, 0, 0, 0],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729, 0, 0],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
    ]
)
ERROR = np.array([71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40])

# A step is resized by SAFETY / error^(1/4), within these factors.
SAFETY, MIN_RESIZE, MAX_RESIZE = 0.85, 0.2, 4.0
# The error of a variable near zero is judged against this share of the size of the whole state.
FLOOR_SHARE = 1e-3
# A step below this share of the time left means that the run has met a singularity.
VANISHING_STEP = 1e-14
# A run has diverged once it is this many times as large as its start, and needs this many steps
# for one sample. Following it to overflow would take seconds.
RUNAWAY_SIZE, RUNAWAY_STEPS = 1e6, 1000


class Work(NamedTuple):
    """The stepper's memory. Only ``step`` and ``far`` are kept from one sample to the next."""

    slopes: Floats  # (stages, variables, runs)
    state: Floats  # (variables, runs); the others have one value a run
    step: Floats  # the size of step that the error allows
    left: Floats  # the time to the next sample
    h: Floats  # the step being tried: the smaller of those two
    error: Floats  # its error, as a share of the tolerance
    floor: Floats  # see FLOOR_SHARE
    far: Floats  # see RUNAWAY_SIZE


def make_work(size: int, dt: Floats, starts: Floats) -> Work:
    """Memory for ``size`` variables, with ``dt`` as each run's first step."""
    slopes, state = np.zeros((len(NODES), size, len(dt))), np.zeros((size, len(dt)))
    far = RUNAWAY_SIZE * (1 + np.abs(starts).max(axis=1))
    left, h, error, floor = np.zeros((4, len(dt)))
    return Work(slopes, state, dt.copy(), left, h, error, floor, far)


@kernel
def _special(op: int, a: float, b: float) -> float:
    if op == Op.SIN:
        return math.sin(a)
    if op == Op.COS:
        return math.cos(a)
    if op == Op.EXP:
        return math.exp(a)
    if op == Op.TANH:
        return math.tanh(a)
    if op == Op.POWER:
        return math.pow(a, b)
    if op == Op.SQRT:
        return math.sqrt(a)
    if op == Op.LOG:
        return math.log(a)
    if op == Op.ARCTAN:
        return math.atan(a)
    if op == Op.SIGN:
        return np.sign(a)
    if op == Op.FLOOR:
        return np.floor(a)
    if op == Op.LESS:
        return 1.0 if a < b else 0.0
    return a if b != 0 else 0.0


@kernel
def _execute(code: Code, registers: Floats) -> None:
    runs = registers.shape[1]
    for line in range(len(code)):
        op, to, a, b = code[line, 0], code[line, 1], code[line, 2], code[line, 3]
        if op == Op.MULTIPLY:
            for r in range(runs):
                registers[to, r] = registers[a, r] * registers[b, r]
        elif op == Op.ADD:
            for r in range(runs):
                registers[to, r] = registers[a, r] + registers[b, r]
        elif op == Op.SUBTRACT:
            for r in range(runs):
                registers[to, r] = registers[a, r] - registers[b, r]
        elif op == Op.DIVIDE:
            for r in range(runs):
                registers[to, r] = registers[a, r] / registers[b, r]
        elif op == Op.ABSOLUTE:
            for r in range(runs):
                registers[to, r] = abs(registers[a, r])
        else:
            for r in range(runs):
                registers[to, r] = _special(op, registers[a, r], registers[b, r])


@kernel
def _recall(history: Floats, registers: Floats, dt: Floats, lag: Floats) -> None:
    """Set the delayed state, by a cubic through four samples of the history."""
    kept, size, runs = history.shape
    for r in range(runs):
        position = (registers[2 * size, r] - lag[r]) / dt[r]
        sample = math.floor(position)
        u = position - sample
        for i in range(size):
            registers[size + i, r] = (
                (u + 1) * u * (u - 1) / 6 * history[(sample + 2) % kept, i, r]
                - (u + 1) * u * (u - 2) / 2 * history[(sample + 1) % kept, i, r]
                + (u + 1) * (u - 1) * (u - 2) / 2 * history[sample % kept, i, r]
                - u * (u - 1) * (u - 2) / 6 * history[(sample - 1) % kept, i, r]
            )


@kernel
def _orthonormalise(history: Floats, growth: Floats) -> None:
    """Gram-Schmidt on the tangent vectors; ``growth`` gathers the logarithms of their lengths."""
    kept, size, runs = history.shape
    n = size // (len(growth) + 1)
    for r in range(runs):
        for k in range(1, len(growth) + 1):
            for earlier in range(1, k + 1):
                dot = 0.0
                for t in range(kept):
                    for i in range(n):
                        dot += history[t, k * n + i, r] * history[t, earlier * n + i, r]
                if earlier == k:
                    growth[k - 1, r] += 0.5 * math.log(dot)
                    dot = 1 - 1 / math.sqrt(dot) if dot > 0 else 0.0
                for t in range(kept):
                    for i in range(n):
                        history[t, k * n + i, r] -= dot * history[t, earlier * n + i, r]


@kernel
def advance(
    code: Code,
    outputs: Code,
    registers: Floats,
    history: Floats,
    work: Work,
    growth: Floats,
    samples: Floats,
    dt: Floats,
    lag: Floats,
    first: int,
    tolerance: float,
    bound: float,
    max_steps: int,
) -> None:
    """Fill ``samples``, of shape (time, variables, runs), from sample number ``first`` on.

    ``history`` is a ring of the latest states; without a delay it holds one. A tolerance of 0
    iterates a map. A run that leaves ``bound``, or needs more than ``max_steps`` for one sample,
    turns to NaN.
    """
    kept, size, runs = history.shape
    clock = 2 * size
    slopes, state, step, left, h, error, floor, far = work
    for sample in range(first, first + len(samples)):
        for i in range(size):
            for r in range(runs):
                state[i, r] = history[sample % kept, i, r]
        for i in range(samples.shape[1]):
            for r in range(runs):
                samples[sample - first, i, r] = state[i, r]
        for r in range(runs):
            left[r] = dt[r] if abs(state[0, r]) <= bound else 0.0

        for _ in range(max_steps):
            for r in range(runs):
                h[r] = min(step[r], left[r])
            for stage in range(7 if tolerance else 1):
                for r in range(runs):
                    registers[clock, r] = (sample + 1) * dt[r] - left[r] + NODES[stage] * h[r]
                for i in range(size):
                    for r in range(runs):
                        registers[i, r] = state[i, r]
                    for j in range(stage):
                        weight = STAGES[stage, j]
                        for r in range(runs):
                            registers[i, r] += weight * h[r] * slopes[j, i, r]
                if kept > 1:
                    _recall(history, registers, dt, lag)
                _execute(code, registers)
                for i in range(size):
                    output = outputs[i]
                    for r in range(runs):
                        slopes[stage, i, r] = registers[output, r]
            if not tolerance or not _accept(
                registers, slopes, state, step, left, h, error, floor, tolerance
            ):
                break

        new = state if tolerance else slopes[0]
        for r in range(runs):
            alive = not tolerance or left[r] == 0
            limit = bound if RUNAWAY_STEPS * step[r] >= dt[r] else min(bound, far[r])
            for i in range(samples.shape[1]):
                alive &= abs(new[i, r]) <= limit
            for i in range(size):
                history[(sample + 1) % kept, i, r] = new[i, r] if alive else np.nan
        if len(growth) and (sample + 1) % kept == 0:
            _orthonormalise(history, growth)


@kernel
def _accept(
    trial: Floats,
    slopes: Floats,
    state: Floats,
    step: Floats,
    left: Floats,
    h: Floats,
    error: Floats,
    floor: Floats,
    tolerance: float,
) -> bool:
    """Keep the steps that were accurate, resize all, and say whether any run has time left."""
    size, runs = state.shape
    # The floor is relative to the state, so that the units of the equations do not matter.
    for r in range(runs):
        floor[r], error[r] = 1e-300, 1e-6
    for i in range(size):
        for r in range(runs):
            floor[r] += FLOOR_SHARE * abs(trial[i, r])
    for i in range(size):
        for r in range(runs):
            miss = 0.0
            for j in range(7):
                miss += ERROR[j] * slopes[j, i, r]
            error[r] += abs(miss) * h[r] / (tolerance * (abs(state[i, r]) + floor[r]))
    for i in range(size):
        for r in range(runs):
            state[i, r] = trial[i, r] if error[r] <= 1 else state[i, r]
    busy = False
    for r in range(runs):
        if left[r] > 0:
            factor = SAFETY / math.sqrt(math.sqrt(error[r]))
            if error[r] <= 1:
                left[r] -= h[r]
            if h[r] == step[r] or not factor >= 1:  # a step cut short by a sample says little
                step[r] = h[r] * (min(factor, MAX_RESIZE) if factor > MIN_RESIZE else MIN_RESIZE)
            if step[r] < VANISHING_STEP * left[r]:
                state[0, r], left[r] = np.nan, 0.0
            busy |= left[r] > 0
    return busy
