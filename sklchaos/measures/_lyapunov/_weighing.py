"""From the evidence to an answer: is it chaos, which estimates to believe, and how far.

The models and the divergence of neighbours fail in different ways, so each is the other's control.
A network with one hidden layer decides, with weights for growing and for damped errors.
``examples/training/exponents.py`` fits those to series whose exponents are known.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._model import Growth

PATH = Path(__file__).with_name("weights.npz")


def estimates_of(growth: Growth, signs: dict[str, float]) -> Floats:
    """The logs of four estimates over ``along_series``; NaN for those of the other sign.

    Runs and neighbours know nothing of shocks, and so cannot measure how those are damped.
    """
    slope = signs["slope"] * growth.step if signs["is_straight"] else np.nan
    values = np.array([growth.along_series, growth.along_simplest, growth.along_runs, slope])
    values[2:] = values[2:] if growth.along_series > 0 else np.nan
    return np.log(np.where(values * values[0] > 0, values / values[0], np.nan))


def describe(growth: Growth, signs: dict[str, float]) -> dict[str, float]:
    """The evidence as numbers. Each is bounded, so that none decides alone."""
    rate, (_, simplest, runs, neighbors) = abs(growth.along_series), estimates_of(growth, signs)
    to_slope = np.log(signs["slope"] * growth.step / rate)

    def gap(log_ratio: float) -> float:
        return 1.0 if np.isnan(log_ratio) else np.tanh(abs(log_ratio))

    terms = {
        "is_joint": np.isnan(growth.measurement_noise),
        "has_season": growth.season > 0,
        "has_drift": 0 < growth.season * growth.n_steps < 1,
        "length": np.log(np.clip(growth.n_steps, 50, 5000)),
        "rate": np.log(np.clip(rate, 0.005, 1)),
        "significance": np.tanh(growth.along_series / (3 * growth.error + growth.spread + 1e-9)),
        "map_dimension": 0 if signs["is_flow"] else min(growth.dimension, 4),
        "flow_dimension": min(growth.dimension, 9) if signs["is_flow"] else 0,
        "gain": np.log(np.clip(growth.gain, 0.03, 3)),
        "irreversibility": np.tanh(2 * growth.irreversibility),
        "memory": np.tanh(4 * growth.memory),
        "misfit": np.log(growth.misfit + 0.001),
        "shocks": np.log(growth.shocks + 0.003),
        "measurement_noise": np.log(np.nan_to_num(growth.measurement_noise) + 0.003),
        "is_driven": np.tanh(np.log((growth.shocks + 1e-4) / (growth.measurement_noise + 1e-4))),
        "tails": np.clip(growth.tails, 0.4, 2.5),
        "error": np.log(np.clip(growth.error / rate, 0.02, 4)),
        "spread": np.log(np.clip(growth.spread / rate, 0.01, 4)),
        "run_spread": np.log(np.clip(np.nan_to_num(growth.run_spread / rate, nan=4), 0.01, 4)),
        "survival": growth.survival,
        "run_size": gap(3 * (growth.run_size - 1)),
        "runs": np.tanh(growth.along_runs / rate - 1),
        "simplest": np.tanh((growth.along_simplest - growth.along_series) / rate),
        "slope": np.tanh(to_slope),
        "wide_runs": np.clip(runs, -2.5, 2.5),
        "wide_slope": np.clip(to_slope, -2.5, 2.5),
        "gap_to_simplest": gap(simplest),
        "gap_to_runs": gap(2 * runs),
        "gap_to_neighbors": gap(2 * neighbors),
        "runs_to_neighbors": gap(2 * (neighbors - runs)),
    }
    return {name: float(np.nan_to_num(value)) for name, value in (signs | terms).items()}


def weigh(growth: Growth, signs: dict[str, float]) -> Floats:
    """The log odds of chaos and of a stable map, the exponent per step, and its margin."""
    terms, weights = describe(growth, signs), fitted_weights()
    inputs = np.array([1, *(terms[name] for name in weights["names"])])
    hidden, output = (weights[name][int(growth.along_series < 0)] for name in ("hidden", "output"))
    scores = np.r_[inputs, np.tanh(inputs @ hidden)] @ output
    chaos, stability, log_margin, bias, *trust = scores
    estimates = estimates_of(growth, signs)
    shares = softmax(np.where(np.isnan(estimates), -np.inf, trust))
    exponent = growth.along_series * np.exp(shares @ np.nan_to_num(estimates) + bias)
    return np.array([chaos, stability, exponent, np.exp(log_margin)])


@cache
def fitted_weights() -> dict[str, Floats]:
    with np.load(PATH) as arrays:
        return dict(arrays)
