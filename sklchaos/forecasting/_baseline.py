"""Trend, growth and seasons, which are taken out before a nonlinear model sees a series."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.forecasting._blend import Blend
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._terms import Clock, Warp
from sklchaos.measures._signal import regress


class Baseline(NamedTuple):
    """For each channel, the warp and the clock that are taken out before a nonlinear model."""

    warps: list[Warp]
    clocks: list[Clock]
    deviations: Floats  # of what is left, as a column

    @classmethod
    def none(cls, channels: int) -> "Baseline":
        return cls([Warp()] * channels, [Clock()] * channels, np.ones((channels, 1)))

    @classmethod
    def of(cls, blends: list[Blend], runs: Runs) -> "Baseline":
        """Those of each channel's best linear member that has a clock."""
        timed = [[m for m in blend.members if not m.clock.is_empty] for blend in blends]
        warps = [members[0].recipe.warp if members else Warp() for members in timed]
        clocks = [members[0].clock if members else Clock() for members in timed]
        baseline = cls(warps, clocks, np.ones((len(timed), 1)))
        left = baseline.remove(runs, 0)[0].values
        return baseline._replace(deviations=left.std(axis=1, keepdims=True) + 1e-12)

    @property
    def is_empty(self) -> bool:
        return all(clock.is_empty for clock in self.clocks)

    def remove(self, past: Runs, horizon: int) -> tuple[Runs, Floats]:
        """What is left of ``past``, and the baseline over it and the horizon."""
        if self.is_empty:
            return past, np.broadcast_to(0.0, (len(self.clocks), past.length + horizon))
        warped = np.array([w.apply(x) for w, x in zip(self.warps, past.values, strict=True)])
        levels, known = [], np.flatnonzero(past.known)
        for clock, x in zip(self.clocks, warped, strict=True):
            terms = clock.terms(0, past.length + horizon, past.length)
            weights = regress(terms[:, known], x[known])
            levels.append(weights @ terms * (not clock.is_empty))
        left = (warped - np.array(levels)[:, : past.length]) / self.deviations
        return past._replace(values=left), np.array(levels)

    def restore(self, left: Floats, levels: Floats) -> Floats:
        """Both are ``(..., channels, time)``."""
        warped = np.moveaxis(left * self.deviations + levels, -2, 0)
        return np.stack([w.undo(x) for w, x in zip(self.warps, warped, strict=True)], axis=-2)
