"""New signals from the local model.

Left alone, a model settles on a cycle or comes to rest. So each block gains a *shock*: the error
that the model made at one of the block's analogues. For a clean recording the shocks are tiny,
and for a noisy one they are its noise.
"""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.forecasting._local import LocalModel, Setting, all_true_ahead, stretches
from sklchaos.forecasting._runs import Runs
from sklchaos.measures._signal import spread_indices

# The latest stretch of this many frames is used, because each frame needs its shock.
MAX_FRAMES = 10_000
# A shock comes from one of this many nearest analogues.
DONORS = 10
# The signal is checked after this many windows or blocks, whichever is longer.
CHECKED_WINDOWS, CHECKED_BLOCKS = 2, 16
# It has left the attractor if all of CHECKS states are further from their analogues than this
# share of the recording's own states are.
USUAL_SHARE, CHECKS, N_USUAL = 0.9, 4, 100


def generate(
    runs: Runs, setting: Setting, history: Floats, length: int, rng: np.random.Generator
) -> Floats:
    """Continue ``history`` at random, with the dynamics of ``runs``."""
    window, stride, step = setting.window, setting.stride, setting.step
    runs = runs.latest(stride * min(MAX_FRAMES, runs.length // stride))
    values, usable = runs.values, runs.usable(window)
    model = LocalModel(values, setting, usable)
    origins = stride * np.flatnonzero(all_true_ahead(usable, step)[::stride])
    shocks = np.zeros((values.shape[1] // stride, len(values), step))
    errors = stretches(values, origins, step) - model.rehearse(values, origins, step)
    shocks[origins // stride] = errors
    tested = origins[spread_indices(len(origins), N_USUAL)]
    usual = np.quantile([model.nearest(values, at, window)[1] for at in tested], USUAL_SHARE)

    piece = max(CHECKED_WINDOWS * window, CHECKED_BLOCKS * step)
    path = np.empty((len(values), window + length + piece))
    path[:, :window], done = history[:, -window:], window
    while done < window + length:
        past, ranks = path[None, :, done - window : done], rng.integers(DONORS, size=piece)
        path[:, done : done + piece] = model.run(past, piece, shocks=shocks, ranks=ranks)[0]
        checked = (done + piece * check // CHECKS for check in range(1, CHECKS + 1))
        if all(model.nearest(path, at)[1] > usual for at in checked):
            # The recording itself leads the way back.
            start = model.nearest(path, done)[0]
            way_back = values[:, start : start + window]
            path[:, done : done + way_back.shape[1]] = way_back
            done += way_back.shape[1]
        else:
            done += piece
    return path[:, window : window + length]
