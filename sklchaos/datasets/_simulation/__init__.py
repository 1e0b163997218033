"""Dynamical systems, random processes, and what an instrument does to them."""

from sklchaos.datasets._simulation._autoregressive import arma, garch, resonant_ar
from sklchaos.datasets._simulation._catalogue import SYSTEMS
from sklchaos.datasets._simulation._effects import add_drift, add_noise, quantize
from sklchaos.datasets._simulation._families import Draws, Family, varied
from sklchaos.datasets._simulation._lookup import catalogue
from sklchaos.datasets._simulation._noise import (
    colored_noise,
    fractional_brownian_motion,
    fractional_gaussian_noise,
    random_walk,
)
from sklchaos.datasets._simulation._random import Seed, check_size, log_uniform
from sklchaos.datasets._simulation._signals import (
    chirp,
    chord,
    modes,
    modulated_waveform,
    relaxation,
    ringing,
    sensor,
    tones,
    torus,
    waveform,
)
from sklchaos.datasets._simulation._simulate import (
    lyapunov_spectrum,
    run_in_parallel,
    simulate,
)
from sklchaos.datasets._simulation._system import System, integrate
