"""How the paths of nonlinear models are mixed with the linear forecast."""

from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.forecasting._local import LocalModel

# Between these multiples of its horizon, a nonlinear forecast gives way to the linear one.
FADE = (1.5, 3.0)
# A mixture with steadier forecasts fades as if its horizon were at least this long.
SHORTEST_MIX = 4


class Mixture(NamedTuple):
    """The mean path of some ``models``, and what steadies it.

    A path that has lost the true one is further from it than the mean is, so it fades after its
    ``horizon``. If that is short, steadier forecasts have a ``share`` from the start: the linear
    one, and the ``average`` of what followed the analogues.
    """

    models: list[Any]
    average: LocalModel | None
    horizon: int
    length: int  # of the series
    share: tuple[float, float] | None = None  # at the first lead and at the horizon

    @property
    def used(self) -> list[Any]:
        return [*self.models, *filter(None, [self.average])]

    @property
    def caution(self) -> float:
        """The mean share of the steadier forecasts."""
        return float(np.mean(self.share or 0))

    @property
    def fade(self) -> tuple[int, int]:
        # A horizon as long as the series is only a lower bound.
        if self.horizon == self.length:
            return 2**62, 2**62 + 1
        start, end = (
            round(multiple * max(self.horizon, SHORTEST_MIX * bool(self.share)))
            for multiple in FADE
        )
        return start, end + 1

    def mix(self, paths: dict[Any, Floats], linear: Floats) -> Floats:
        path = np.mean([paths[model] for model in self.models], axis=0)
        if self.share:
            share = np.interp(np.arange(path.shape[-1]), [0, self.horizon + 1], self.share)
            path += share * ((linear + paths[self.average]) / 2 - path)
        return self.faded(path, linear)

    def faded(self, path: Floats, linear: Floats) -> Floats:
        start, end = self.fade
        share = np.clip((np.arange(1, path.shape[-1] + 1) - start) / (end - start), 0, 1)
        return path + share * (linear - path)
