"""Lyapunov exponents of a series. It builds on ``_state_space`` and ``_nonlinearity``."""

from sklchaos.measures._lyapunov._controls import DRIVEN, REPEATS, best_repeat, fold
from sklchaos.measures._lyapunov._cycles import Cycles, find_cycles, turning_points
from sklchaos.measures._lyapunov._divergence_slopes import MIN_PAIRS, divergence_slopes
from sklchaos.measures._lyapunov._glitches import bridge, find_glitches
from sklchaos.measures._lyapunov._largest import METHODS, LyapunovResult, largest_lyapunov
from sklchaos.measures._lyapunov._plan import MIN_STATES
from sklchaos.measures._lyapunov._scaling_region import NO_GROWTH
from sklchaos.measures._lyapunov._spectrum import (
    LyapunovSpectrumResult,
    kaplan_yorke_dimension,
    lyapunov_spectrum,
)

__all__ = [
    "DRIVEN",
    "METHODS",
    "MIN_PAIRS",
    "MIN_STATES",
    "NO_GROWTH",
    "REPEATS",
    "Cycles",
    "LyapunovResult",
    "LyapunovSpectrumResult",
    "best_repeat",
    "bridge",
    "divergence_slopes",
    "find_cycles",
    "find_glitches",
    "fold",
    "kaplan_yorke_dimension",
    "largest_lyapunov",
    "lyapunov_spectrum",
    "turning_points",
]
