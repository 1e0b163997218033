"""The data of a forecaster: one or several runs of a system, standardised and laid end to end."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._local import stretches
from sklchaos.measures._signal import spread_indices


class Runs(NamedTuple):
    """``(channels, time)`` values and their inputs. What is not ``known`` is an estimate."""

    values: Floats
    inputs: Floats  # it has no rows if there are none
    known: NDArray[np.bool_]
    ages: Indices  # how many samples of its run come before each

    @classmethod
    def whole(cls, values: Floats) -> Self:
        """One run without gaps or inputs."""
        return cls(values, values[:0], np.ones(values.shape[1], bool), np.arange(values.shape[1]))

    @classmethod
    def joined(cls, runs: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(parts, axis=-1) for parts in zip(*runs, strict=True)))

    @property
    def length(self) -> int:
        return len(self.ages)

    @property
    def is_single(self) -> bool:
        return bool(self.ages[-1] == self.length - 1)

    @property
    def run_length(self) -> int:
        """Half of the samples lie in runs of at least this length."""
        lengths = np.diff(np.flatnonzero(self.ages == 0), append=self.length)
        return int(np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf"))

    def until(self, stop: int) -> Self:
        return self._part(slice(stop))

    def latest(self, count: int) -> Self:
        """The last ``count`` samples."""
        part = self._part(slice(-count, None))
        return part._replace(ages=np.minimum(part.ages, np.arange(part.length)))

    def _part(self, at: slice) -> Self:
        return type(self)(self.values[:, at], self.inputs[:, at], self.known[at], self.ages[at])

    def last_run(self) -> Self:
        return self.latest(self.ages[-1] + 1)

    def channel(self, channel: int) -> Self:
        return self._replace(values=self.values[channel : channel + 1])

    def usable(self, window: int) -> NDArray[np.bool_]:
        """The known samples that follow ``window`` others of their run."""
        return self.known & (self.ages >= window)

    def origins(self, window: int, leads: int, limit: int) -> Indices:
        """Moments from which to rehearse, with so many samples of their run on each side."""
        places = np.arange(self.length - leads + 1)
        places = places[
            self.usable(window)[places] & (self.ages[places + leads - 1] >= window + leads - 1)
        ]
        return places[spread_indices(len(places), limit)]

    def truth(self, origins: Indices, leads: int) -> Floats:
        """What followed, as ``(origins, channels, leads)``: NaN if unknown, or past the run."""
        times = origins[:, None] + np.arange(leads)
        inside = times.clip(max=self.length - 1)
        is_real = self.known[inside] & (
            self.ages[inside] == self.ages[origins, None] + times - origins[:, None]
        )
        return np.where(is_real[:, None], self.values[:, inside].swapaxes(0, 1), np.nan)

    def pasts(self, origins: Indices, window: int) -> Floats:
        return stretches(self.values, origins - window, window)
