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
from sklchaos.measures._lyapunov._plan import MIN_STATES, make_plan, prepare_series
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._signs import best_repeat, fold
from sklchaos.measures._lyapunov._spectrum import (
    LyapunovSpectrumResult,
    kaplan_yorke_dimension,
    lyapunov_spectrum,
)
from sklchaos.measures._lyapunov._waves import Waves, find_waves

__all__ = [
    "METHODS",
    "MIN_PAIRS",
    "MIN_STATES",
    "Estimate",
    "LyapunovResult",
    "LyapunovSpectrumResult",
    "Reason",
    "Waves",
    "angle_channels",
    "best_repeat",
    "bridge",
    "divergence_slopes",
    "estimate_exponent",
    "find_glitches",
    "find_waves",
    "fold",
    "kaplan_yorke_dimension",
    "largest_lyapunov",
    "lyapunov_spectrum",
    "make_plan",
    "on_a_circle",
    "prepare_series",
    "to_result",
]
