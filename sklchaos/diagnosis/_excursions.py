"""Features of the signal's turning points, which neither phase jitter nor sampling disturbs.

The heights of successive peaks are a Poincaré section. Those of a cycle repeat, those of chaos
follow one from another (Lorenz's map), and those of noise do neither.
"""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._statistics import Features, log_amplitude, mean
from sklchaos.measures._cycles import turning_points
from sklchaos.measures._signal import round_to_grid

# A turn counts once the signal has gone back by this many standard deviations.
HYSTERESIS = 0.6
MIN_TURNS = 12
LONGEST_REPEAT = 8


def excursions(z: Floats) -> Features:
    times, heights = turning_points(z, HYSTERESIS)
    count = len(times)
    # The first turn may be the border. Peaks have even places, and troughs odd ones.
    pairs = min((count - 2) // 2, 512)
    if pairs < MIN_TURNS:
        rows = np.zeros((3, MIN_TURNS))
    else:
        periods = np.diff(times[1 : 2 * pairs + 2 : 2])
        rows = np.array([*heights[2 : 2 * pairs + 2].reshape(-1, 2).T, periods / mean(periods)])
    # The grid keeps rounding from deciding the order of equal heights.
    rows = round_to_grid(rows, 2**-12)
    repeats = np.array(
        [mean(np.abs(rows[:, k:] - rows[:, :-k])) for k in range(1, LONGEST_REPEAT + 1)]
    )
    order = np.argsort(rows[:, :-1], kind="stable")
    # Between turns of the most similar height: the gap, and that between their successors.
    gaps, next_gaps = (np.abs(np.diff(np.take_along_axis(rows, order + k, 1))) for k in (0, 1))
    return {
        "count": [np.log1p(count), pairs < MIN_TURNS],
        "scatter": log_amplitude(np.ravel([repeats[0], repeats.min(axis=0), mean(repeats.T)])),
        "clusters": mean(log_amplitude(10 * gaps)),
        "map_error": np.append(log_amplitude(mean(next_gaps)), mean(log_amplitude(next_gaps))),
    }


def successors(z: Floats) -> Features:
    """How far apart samples of the most similar value were a step ago, and are a step later."""
    order = 1 + np.argsort(z[1:-2], kind="stable")
    gaps = np.abs(np.diff(z.take(order + np.array([[-1], [0], [1], [2]]))))
    return {"mean": log_amplitude(mean(gaps)), "typical": mean(log_amplitude(gaps))}
