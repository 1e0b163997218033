"""Families of equations, with the labels that only the diagnosis knows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.signal import periodogram

from sklchaos._core.series import Floats
from sklchaos.datasets._simulation import Family

RECORDED = {"flow": 30_000, "map": 12_000}
# A chaotic stretch in which errors grow by fewer nats does not show its chaos. To train on it
# would teach the model to call regular signals chaotic; the benchmark counts it as chaotic.
VISIBLE_GROWTH = 3
LATENT, LARGE = "latent chaos", "high-dimensional"
# A smooth torus leaves less than this share of its power outside its strongest 3% of frequencies.
ROUGH = 0.01


class Equations(Family):
    """Its ``shares`` may name ``"high-dimensional"`` in place of chaos, and ``"strange"``."""

    def __call__(self, rng: Generator, lengths: Floats, samplings: Floats) -> Iterator[Any]:
        """Yield up to one labelled series for each length and number of samples a cycle."""
        chaos = LARGE if LARGE in self.shares else "chaotic"
        shares = {"chaotic" if name == chaos else name: x for name, x in self.shares.items()}
        family, recorded = replace(self, shares=shares), RECORDED[self.system.kind]
        for x, label, exponent in family.with_exponents(rng, lengths, samplings, recorded):
            if label == "chaotic":
                label = LATENT if exponent * len(x) < VISIBLE_GROWTH else chaos
            yield x, label

    def _refine(self, labels: Any, runs: Floats) -> Any:
        """A regular orbit is strange if the spectrum of its first variable is more than lines."""
        if "strange" not in self.shares:
            return labels
        power = np.sort(periodogram(runs[:, 0], window="hann")[1])
        is_rough = power[:, : int(0.97 * power.shape[1])].sum(axis=1) > ROUGH * power.sum(axis=1)
        return np.where(
            is_rough & np.isin(labels, ("periodic", "quasiperiodic")), "strange", labels
        )
