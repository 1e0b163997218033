"""Lyapunov exponents of a series. It builds on ``_state_space`` and ``_cycles``."""

from sklchaos.measures._lyapunov._artefacts import (
    angle_channels,
    bridge,
    find_glitches,
    on_a_circle,
)
from sklchaos.measures._lyapunov._automatic import Estimate, estimate_exponent
from sklchaos.measures._lyapunov._divergence_slopes import MIN_PAIRS, divergence_slopes
from sklchaos.measures._lyapunov._largest import (
    METHODS,
    LyapunovResult,
    largest_lyapunov,
    to_result,
)
from sklchaos.measures._lyapunov._order import order_gain
from sklchaos.measures._lyapunov._plan import MIN_STATES, make_plan, prepare_series
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._signs import best_repeat, fold
from sklchaos.measures._lyapunov._spectrum import (
    LyapunovSpectrumResult,
    kaplan_yorke_dimension,
    lyapunov_spectrum,
)
from sklchaos.measures._lyapunov._waves import Waves, find_train, find_waves
