"""Features of how like states part: towards the future, towards the past, and after a long shift.

Chaos stretches forwards and is folded backwards, where noise is the same either way. An attractor
that is strange but not chaotic meets itself again whenever its drive does.
"""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._forecasting import choose_queries, delay_table
from sklchaos.diagnosis._statistics import Features, log_power, mean, stretches
from sklchaos.measures._lyapunov import fold
from sklchaos.measures._signal import percentiles, repeat_mismatch
from sklchaos.measures._state_space import find_analogues

DIMENSION, N_ANALOGUES = 5, 12
# Pairs are compared over three steps, from each of these many steps beyond their delay vectors.
REACHES = np.array([1, 4, 10, 22])


def arrow_of_time(z: Floats, delay: int, stride: int) -> Features:
    """The log separation of analogues before and after they met: its mean and its spread."""
    beyond = np.minimum(REACHES, len(z) // (8 * delay))[:, None] + np.arange(3)
    margin = int(beyond.max()) * delay
    points = delay_table(z[margin:-margin], range(DIMENSION), delay, stride)
    queries, theiler = choose_queries(points.shape[1], DIMENSION, delay, stride)
    k = min(N_ANALOGUES, max(3, points.shape[1] // 8))
    analogues = find_analogues(points, queries, k, theiler)[0][:, [0, 1, -2, -1]]

    shifts = margin + delay * np.array([DIMENSION - 1 + beyond, -beyond])[..., None, None]
    gaps = z.take(shifts + stride * analogues.T) - z.take(shifts + stride * queries)
    # As (direction, reach, closest or loosest, pair).
    logs = log_power((gaps * gaps).sum(axis=2) / 3).reshape(2, len(REACHES), 2, -1)
    level = mean(logs)
    spread = np.sqrt(mean((logs - level[..., None]) ** 2))
    return {
        "level": level[0, :, 0],
        "lead": (level[..., 1] - level[..., 0]).ravel(),
        "level_backwards": (level[1] - level[0]).ravel(),
        "spread": spread[0, :, 0],
        "spread_backwards": (spread[1] - spread[0]).ravel(),
    }


def reunions(z: Floats, delay: int) -> Features:
    """How close the series and its best long shift are: at best, usually, and at worst."""
    n, features = len(z), {}
    folded = fold(z)
    for name, values in (("plain", z), ("folded", folded - folded.mean())):
        shift = n // 12 + int(repeat_mismatch(values, 2 * n // 3)[n // 12 :].argmin())
        squares = (values[shift:] - values[:-shift]) ** 2
        parts = mean(stretches(squares, len(squares) // (5 * delay)))
        levels = log_power(percentiles(parts, [10, 30, 50, 80, 97]))
        features[name] = np.append(levels[2], np.diff(levels))
    return features
