"""The numbers that the model sees of a series.

They are free of offset, scale and sign, and their time scales follow the signal's bandwidth.
The shipped model depends on every detail here: after a change, train it again.
"""

import numpy as np
from scipy.special import ndtri

from sklchaos._core.series import Floats, standardize
from sklchaos.diagnosis._excursions import excursions, successors
from sklchaos.diagnosis._forecasting import (
    analogue_forecasts,
    linear_forecasts,
    polynomial_forecasts,
)
from sklchaos.diagnosis._separation import arrow_of_time, reunions
from sklchaos.diagnosis._spectral import PowerSpectrum, return_errors
from sklchaos.diagnosis._statistics import (
    FINEST,
    Features,
    change,
    correlation,
    log_amplitude,
    log_power,
    mean,
    shape,
    stretches,
)
from sklchaos.measures._lyapunov import best_repeat
from sklchaos.measures._signal import gram_polynomials, round_to_grid

MIN_LENGTH, PIECE_LENGTH = 100, 8192
# One step of the analysis is this share of the period of the fastest motion.
STEPS_PER_PERIOD = 5
# Drift is a polynomial up to the first degree. It is removed if its lowest terms hold this many
# times the energy of those up to the second.
DRIFT_DEGREE, BACKGROUND_DEGREE, DRIFT_EXCESS = 7, 19, 8
# Rounding to this grid makes ties, and so neighbours, the same at any offset and scale.
GRID = 2.0**-16
# Half cycles that a forecast of the return map takes.
MIN_HALF_CYCLES = 48
HORIZONS = (1, 2, 4, 8, 16, -1)


def describe(x: Floats) -> Features:
    """The named features of one series of ``MIN_LENGTH`` to ``PIECE_LENGTH`` samples."""
    raw = round_to_grid(standardize(x), GRID)
    steady, drift = remove_drift(raw)
    z = round_to_grid(steady / (steady.std() + 1e-4), GRID)
    z = -z if (z * z) @ z < 0 else z

    spectrum = PowerSpectrum(z)
    period = 1 / spectrum.fastest()
    step = int(np.clip(round(period / STEPS_PER_PERIOD), 1, len(z) // MIN_LENGTH))
    long_step = min(3 * step, len(z) // 64)
    fine, stride = _smooth(z, step), (step + 1) // 2
    coarse = _smooth(z, 2 * step - 1)
    # A linear process behind a nonlinear sensor is linear again once its values are Gaussian.
    gaussian = _smooth(_gaussianize(z), step)
    families = {
        "spectrum": spectrum.features(),
        "shape": _shape(z, fine, step) | {"step": np.log([step, step * spectrum.edge])},
        "stationarity": _stationarity(raw, z, step) | drift,
        "returns": {"error": return_errors(fine, 3 * step)},
        "linear": linear_forecasts(fine, step, max(1, step // 2), HORIZONS[:-1]),
        "polynomial": polynomial_forecasts(fine, step, stride, (1, 2, 4, -1)),
        "excursions": excursions(fine),
        # Slow parts can set the step, and smoothing then removes a map's rule or a fast cycle.
        "successors": successors(z[:2000]),
        "analogue_raw": analogue_forecasts(z[:2500], 4, 1, 1, (1, 2, 4, -1)),
        "analogue4": analogue_forecasts(fine, 4, step, stride, HORIZONS),
        "analogue8": analogue_forecasts(fine, 8, step, stride, HORIZONS),
        "analogue_long": analogue_forecasts(coarse, 7, long_step, step, HORIZONS[:-1]),
        "analogue_gaussian": analogue_forecasts(gaussian, 3, step, stride, (1, 2, 4, -1)),
        **_cycles(*spectrum.cycle_amplitudes()),
        # A strange non-chaotic attractor repeats itself most of the time, if with either sign.
        "folded": {"repeat": best_repeat(fine[None], 2, step, FINEST**2)},
        "reunions": reunions(fine, step),
        "arrow": arrow_of_time(fine, step, stride),
    }
    return {
        f"{family}.{name}": value
        for family, features in families.items()
        for name, value in features.items()
    }


def feature_vector(x: Floats) -> Floats:
    numbers: list[float] = []
    for value in describe(x).values():
        value = value.tolist() if isinstance(value, np.ndarray) else value
        numbers += [value] if isinstance(value, float) else value
    return np.array(numbers)


def remove_drift(z: Floats) -> tuple[Floats, Features]:
    """Subtract a polynomial, but only one that stands out from the signal's own slow part.

    Otherwise the subtraction would itself add an error to a clean, deterministic signal.
    """
    basis = gram_polynomials(len(z), BACKGROUND_DEGREE)
    coefficients = basis @ z
    energy = coefficients**2 / len(z)
    background = energy[DRIFT_DEGREE + 1 :].mean()
    excess = energy[1:5].mean() / (background + 1e-12)
    slow = coefficients[: DRIFT_DEGREE + 1] @ basis[: DRIFT_DEGREE + 1]
    steady = z - slow if excess > DRIFT_EXCESS else z
    return steady, {
        "drift": [
            np.log(np.clip(excess, 1e-2, 1e6)),
            *log_power(np.array([steady.var(), background])),
        ],
        "drift_degrees": log_power(np.add.reduceat(energy[: DRIFT_DEGREE + 1], (1, 2, 4))),
    }


def _smooth(z: Floats, step: int) -> Floats:
    if step == 1:
        return z
    window = np.hanning(2 * step + 1)[1:-1]
    return np.convolve(z, window / window.sum(), "valid")


def _gaussianize(z: Floats) -> Floats:
    _, level, counts = np.unique(z, return_inverse=True, return_counts=True)
    return ndtri((np.cumsum(counts) - counts / 2) / len(z))[level]


def _shape(z: Floats, fine: Floats, step: int) -> Features:
    return {
        "values": shape(z),
        "increments": [*shape(np.diff(z)), *shape(fine[step:] - fine[:-step])],
        "long_increments": shape(fine[3 * step :] - fine[: -3 * step]),
        "correlation": [correlation(fine[k * step :], fine[: -k * step]) for k in (1, 2, 3, 5)],
        "smoothing_loss": log_power(1 - fine.var()),
    }


def _stationarity(raw: Floats, z: Floats, step: int) -> Features:
    parts = stretches(z, 12)
    spread = log_amplitude(parts.std(axis=1))
    speed = log_amplitude(stretches(z[step:] - z[:-step], 12).std(axis=1))
    level = mean(stretches(raw, 12))
    return {
        "spread": change(spread),
        "envelope": mean(spread.reshape(4, 3)),
        "pitch": change(speed - spread),
        "level": np.abs(change(level)),
        "level_change": change(log_amplitude(np.abs(np.diff(level))))[2:],
    }


def _cycles(amplitudes: Floats, times: Floats) -> dict[str, Features]:
    """The return map of the main oscillation: noise jitters a cycle, chaos folds it."""
    count = len(amplitudes)
    if count < MIN_HALF_CYCLES:  # all features take their values for a steady cycle
        amplitudes, times = np.ones(MIN_HALF_CYCLES), np.arange(float(MIN_HALF_CYCLES))
    periods, peaks = np.diff(times[::2]), amplitudes[::2].copy()
    periods = periods / periods.mean()
    spread = amplitudes[: len(amplitudes) // 2 * 2].reshape(-1, 2)
    deviations = (spread - spread.mean(axis=0)).ravel()
    return {
        "cycle": {
            "count": [np.log1p(count), count < MIN_HALF_CYCLES],
            "scatter": log_amplitude(np.array([mean(peaks), peaks.std(), periods.std()])),
            "shape": [*shape(peaks), *shape(periods)],
            "peak_memory": [correlation(peaks[k:], peaks[:-k]) for k in (1, 2, 4, 8)],
            "period_memory": [correlation(periods[k:], periods[:-k]) for k in (1, 2)],
            "shear": correlation(periods, peaks[1:] + peaks[:-1]),
            "phase_diffusion": log_amplitude(np.cumsum(periods - 1).std()),
        },
        "return_map": analogue_forecasts(
            deviations / (deviations.std() + 1e-3), 3, 1, 2, (2, 4, 8, -2)
        ),
    }
