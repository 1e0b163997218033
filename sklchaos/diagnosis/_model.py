"""The shipped model: plain arrays, and the few lines that evaluate them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from sklchaos._core.series import Floats

PATH = Path(__file__).with_name("model.npz")
LABELS = ("chaotic", "periodic", "quasiperiodic", "stochastic", "transient")
# The network's last classes are never verdicts: they make the diagnosis inconclusive.
CLASSES = (*LABELS, "changing", "brief", "strange", "high-dimensional")
# From this probability on, an answer counts as sure.
SURE = 0.9


class Opinion(NamedTuple):
    """What the model makes of a series, or with a row for each, of several."""

    probabilities: Floats  # of CLASSES
    noise: Floats
    novelty: Floats  # above 1 for a series unlike the training series of its likeliest class


@dataclass(frozen=True)
class Model:
    """Ensembles of perceptrons for the class, the noise level and the verdict; typical series."""

    arrays: dict[str, Any]

    def scale(self, features: Floats) -> Floats:
        scaled = (features - self.arrays["mean"]) / self.arrays["spread"]
        return scaled.clip(-6, 6).astype(np.float32)

    def logits(self, scaled: Floats) -> Floats:
        """Uncalibrated scores, as (members, series, classes)."""
        return self.forward("class", scaled)

    def distance(self, scaled: Floats) -> Floats:
        """The distance to the nearest prototype of the training data."""
        prototypes = self.arrays["prototypes"]
        squares = (scaled**2).sum(axis=1)[:, None] - 2 * scaled @ prototypes.T
        return np.sqrt((squares + np.vecdot(prototypes, prototypes)).min(axis=1).clip(0))

    def __call__(self, features: Floats) -> Opinion:
        scaled = self.scale(features)
        # A mean of the members' calibrated probabilities would be too modest.
        scores = self.logits(scaled).mean(axis=0, dtype=float)
        probabilities = softmax(scores / self.arrays["temperature"], axis=-1)
        return Opinion(
            probabilities,
            self.forward("noise", scaled)[0, :, 0].clip(0).astype(float) ** 2,
            self.distance(scaled) / self.arrays["novel_distance"][probabilities.argmax(axis=1)],
        )

    def forward(self, network: str, values: Floats) -> Floats:
        """The outputs of each member of the named ensemble."""
        for layer in range(3):
            values = np.maximum(values, 0) if layer else values
            weights, bias = (
                self.arrays[f"{network}_{part}{layer}"] for part in ("weights", "bias")
            )
            values = values @ weights + bias[:, None]
        return values


@cache
def shipped_model() -> Model:
    with np.load(PATH) as arrays, np.load(PATH.with_stem("verdict")) as second_stage:
        return Model({**arrays, **second_stage})
