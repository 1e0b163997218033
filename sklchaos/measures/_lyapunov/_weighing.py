"""From the evidence to an answer: is it chaos, which estimates to believe, and how far.

The models and the divergence of neighbours fail in different ways, so each is the other's control.
Linear scores of the evidence decide. ``examples/training/exponents.py`` fits their weights to
series whose exponents are known.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._fit import T_QUANTILE
from sklchaos.measures._lyapunov._model import Growth

PATH = Path(__file__).with_name("weights.json")
# A negative exponent may be off by this share: shocks seldom explore the flattest parts of a map.
STABLE_BIAS = 0.5


def estimates_of(growth: Growth, signs: dict[str, float]) -> Floats:
    """The logs of four estimates over ``along_series``; NaN for those of the other sign.

    Runs and neighbours know nothing of shocks, and so cannot measure how those are damped.
    """
    slope = signs["slope"] * growth.step if signs["is_straight"] else np.nan
    values = np.array([growth.along_series, growth.along_simplest, growth.along_runs, slope])
    values[2:] = values[2:] if growth.along_series > 0 else np.nan
    logs = np.log(np.where(values * values[0] > 0, values / values[0], np.nan))
    if growth.memory and max(values[:2]) < 0:
        logs[0] = np.nan  # The other models take the shocks' memory for the system's own.
    return logs


def describe(growth: Growth, signs: dict[str, float]) -> dict[str, float]:
    """The evidence as numbers. Each is bounded, so that none decides alone."""
    rate, (_, simplest, runs, neighbors) = abs(growth.along_series), estimates_of(growth, signs)

    def gap(log_ratio: float) -> float:
        return 1.0 if np.isnan(log_ratio) else np.tanh(abs(log_ratio))

    terms = {
        "constant": 1,
        "is_joint": np.isnan(growth.measurement_noise),
        "has_season": growth.season > 0,
        "length": np.log(np.clip(growth.n_steps, 100, 5000)),
        "rate": np.log(np.clip(rate, 0.005, 1)),
        "significance": np.tanh(growth.along_series / (3 * growth.error + growth.spread + 1e-9)),
        "map_dimension": 0 if signs["is_flow"] else min(growth.dimension, 4),
        "gain": np.log(np.clip(growth.gain, 0.05, 3)),
        "irreversibility": np.tanh(2 * growth.irreversibility),
        "memory": np.tanh(4 * growth.memory),
        "misfit": np.log(growth.misfit + 0.003),
        "shocks": np.log(growth.shocks + 0.01),
        "measurement_noise": np.log(np.nan_to_num(growth.measurement_noise) + 0.01),
        "tails": np.clip(growth.tails, 0.4, 1.5),
        "error": np.log(np.clip(growth.error / rate, 0.02, 4)),
        "spread": np.log(np.clip(growth.spread / rate, 0.02, 4)),
        "survival": growth.survival,
        "run_size": gap(3 * (growth.run_size - 1)),
        "runs": np.tanh(growth.along_runs / rate - 1),
        "simplest": np.tanh((growth.along_simplest - growth.along_series) / rate),
        "slope": np.tanh(np.log(signs["slope"] * growth.step / rate)),
        "gap_to_simplest": gap(simplest),
        "gap_to_runs": gap(runs),
        "gap_to_neighbors": gap(neighbors),
        "best_agreement": min(gap(3 * neighbors), gap(3 * (neighbors - runs))),
    }
    return {name: float(np.nan_to_num(value)) for name, value in (signs | terms).items()}


def weigh(growth: Growth, signs: dict[str, float]) -> tuple[float, float, float]:
    """The log odds of chaos, the exponent per step, and the relative size of its 95% interval."""
    terms = describe(growth, signs)
    weights = fitted_weights()["damped" if growth.along_series < 0 else "growing"]
    odds, margin, *trust = np.array([*terms.values()]) @ [weights[name] for name in terms]
    estimates = estimates_of(growth, signs)
    shares = softmax(np.where(np.isnan(estimates), -np.inf, trust))
    exponent = growth.along_series * np.exp(shares @ np.nan_to_num(estimates))
    if exponent > 0:
        return float(odds), float(exponent), float(np.exp(margin))
    bias = STABLE_BIAS * exponent * (1 + growth.measurement_noise / (growth.shocks + 1e-12))
    half = np.linalg.norm([T_QUANTILE * growth.error, growth.spread, bias])
    return float(odds), float(exponent), float(half / -exponent)


@cache
def fitted_weights() -> dict[str, Any]:
    return dict(json.loads(PATH.read_text()))
