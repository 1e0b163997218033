"""How a model of delay vectors stretches small errors along an orbit."""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats

# A tangent vector takes this many steps to turn into the direction of growth.
SETTLING = 80
# A standard error comes from this many stretches of the series.
BLOCKS = 8


def mean_stretching(jacobians: Floats, stride: int, count: int) -> tuple[Floats, Floats]:
    """The first ``count`` exponents per step, and their standard errors."""
    logs = stretching(jacobians, stride, count)[min(SETTLING * stride, len(jacobians) // 12) :]
    means = [block.mean(axis=0) for block in np.array_split(logs, BLOCKS)]
    return logs.mean(axis=0), np.std(means, axis=0, ddof=1) / np.sqrt(BLOCKS)


@kernel
def stretching(jacobians: Floats, stride: int, count: int) -> Floats:
    """Carry ``count`` vectors along each of ``stride`` interleaved orbits, by Gram-Schmidt.

    A Jacobian gives a delay vector's newest coordinates, and the others move up. Returns each
    vector's log stretch at each step.
    """
    steps, new, size = jacobians.shape
    frames, image, logs = np.empty((stride, count, size)), np.empty(size), np.empty((steps, count))
    for axis in range(count):
        for i in range(size):
            frames[:, axis, i] = 1 / (1 + axis + i)
    for step in range(steps):
        frame = frames[step % stride]
        for axis in range(count):
            for i in range(size - new):
                image[i] = frame[axis, i + new]
            for i in range(new):
                total = 0.0
                for j in range(size):
                    total += jacobians[step, i, j] * frame[axis, j]
                image[size - new + i] = total
            for earlier in range(axis):
                overlap = 0.0
                for i in range(size):
                    overlap += image[i] * frame[earlier, i]
                for i in range(size):
                    image[i] -= overlap * frame[earlier, i]
            square = 0.0
            for i in range(size):
                square += image[i] ** 2
            logs[step, axis] = 0.5 * np.log(max(square, 1e-30))
            # A vector that collapses keeps its direction, so the frame survives a singular fit.
            if square > 1e-30:
                for i in range(size):
                    frame[axis, i] = image[i] / np.sqrt(square)
    return logs
