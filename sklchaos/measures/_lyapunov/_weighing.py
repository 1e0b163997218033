"""From the evidence to an answer: is it chaos, which estimates to believe, and how far.

The models and the divergence of neighbours fail in different ways, so each is the other's control.
Four linear scores of the evidence decide. ``examples/training/exponents.py`` fits their weights to
series whose exponents are known.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._model import Growth
from sklchaos.measures._lyapunov._signs import Signs

PATH = Path(__file__).with_name("weights.json")


class Weighed(NamedTuple):
    """The log odds of chaos, the exponent per step, and the log factor of its 95% interval."""

    odds: float
    exponent: float
    margin: float


def estimates_of(growth: Growth, signs: Signs) -> Floats:
    """The logs of the exponents along the series, along the runs and from neighbours, or NaN."""
    slope = signs.slope * growth.step if signs.is_straight else np.nan
    values = np.array([growth.along_series, growth.along_runs, slope])
    return np.log(np.where(values > 0, values, np.nan))


def describe(growth: Growth, signs: Signs) -> dict[str, float]:
    """The evidence for a positive ``along_series``. Each term is bounded, so none decides alone."""
    rate, (series, runs, neighbors) = growth.along_series, estimates_of(growth, signs)

    def gap(log_ratio: float) -> float:
        return 1.0 if np.isnan(log_ratio) else np.tanh(abs(log_ratio))

    terms = {
        "constant": 1,
        "is_flow": signs.is_flow,
        "is_joint": np.isnan(growth.measurement_noise),
        "length": np.log(np.clip(growth.n_steps, 100, 5000)),
        "rate": np.log(np.clip(rate, 0.005, 1)),
        "growth": np.log(np.clip(rate * growth.n_steps, 3, 300)),
        "map_dimension": 0 if signs.is_flow else min(growth.dimension, 4),
        "gain": np.tanh(growth.gain),
        "some_gain": np.tanh(4 * growth.gain),
        "misfit": np.log(growth.misfit + 0.003),
        "shocks": np.log(growth.shocks + 0.01),
        "measurement_noise": np.log(np.nan_to_num(growth.measurement_noise) + 0.01),
        "tails": np.clip(growth.tails, 0.4, 1.5),
        "error": np.log(np.clip(growth.error / rate, 0.02, 2)),
        "spread": np.log(np.clip(growth.spread / rate, 0.02, 2)),
        "survival": growth.survival,
        "run_size": gap(3 * (growth.run_size - 1)),
        "runs_are_stable": growth.survival * np.clip(1 - 2 * growth.along_runs / rate, 0, 1),
        "gap_to_runs": gap(runs - series),
        "gap_to_neighbors": gap(np.log(signs.slope * growth.step) - series),
        "best_agreement": min(gap(3 * (neighbors - each)) for each in (series, runs)),
        "is_straight": signs.is_straight,
        "slope_error": np.tanh(4 * signs.roughness) if signs.is_straight else 0,
        "slope_noise": signs.noise_share if signs.is_straight else 0,
        "late_growth": np.tanh(signs.late_growth),
        "lead": np.tanh(signs.lead),
        "arrow": np.tanh(2 * signs.arrow),
        "flow_arrow": signs.is_flow * np.tanh(2 * signs.arrow),
        "repeat": np.tanh(signs.repeat),
        "clock": np.tanh(2 * signs.clock),
        "drive": np.tanh(20 * signs.drive),
        "order": np.clip(signs.order, -0.3, 0.7),
        "is_train": signs.is_train,
        "train_order": signs.is_train * np.clip(signs.order, -0.3, 0.3),
        "is_spiky": signs.is_spiky,
    }
    return {name: float(np.nan_to_num(value)) for name, value in terms.items()}


def combine(scores: Floats, estimates: Floats) -> Floats:
    """The weighted mean of ``(..., 3)`` log estimates. Two scores weigh the last two."""
    scores = np.concatenate([np.zeros_like(scores[..., :1]), scores], axis=-1)
    shares = softmax(np.where(np.isnan(estimates), -np.inf, scores), axis=-1)
    return np.vecdot(shares, np.nan_to_num(estimates))


def weigh(growth: Growth, signs: Signs) -> Weighed:
    scores = sum(value * _weights()[name] for name, value in describe(growth, signs).items())
    odds, *shares, margin = np.asarray(scores)
    exponent = np.exp(combine(np.array(shares), estimates_of(growth, signs)))
    return Weighed(float(odds), float(exponent), float(np.exp(margin)))


@cache
def _weights() -> dict[str, Floats]:
    return {name: np.array(row) for name, row in json.loads(PATH.read_text()).items()}
