"""Where to cut a signal at its events. The core then cuts the windows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.descriptions.marks import clean_runs
from sklchaos._core.series import Floats, Indices


def are_whole(
    signal: Any, starts: Indices, stops: Indices, skip_missing: bool = True
) -> NDArray[np.bool_]:
    """Which stretches lie within ``(channels, time)``, and have no gap.

    With ``skip_missing``, a channel that is all missing is no gap.
    """
    runs = clean_runs(signal, skip_missing)
    # The run that a stretch starts in, or follows, must last to the stretch's end.
    ends = np.r_[-1, runs[:, 1]][np.searchsorted(runs[:, 0], starts, "right")]
    return stops <= ends


def cycle_grid(starts: Any, stops: Any, samples: int) -> Floats:
    """``(cycles, samples)`` times that divide each cycle evenly, from its start."""
    return np.linspace(starts, stops, samples, endpoint=False, axis=1)
