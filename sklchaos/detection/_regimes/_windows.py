"""A bounded sample of the windows of a stretch, at every time scale.

A stretch is cut into ``BLOCKS`` equal blocks, and the same number of windows is drawn from each.
So a test of a stretch takes a bounded time, however long the stretch is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices, standardize
from sklchaos.detection._regimes._seasons import MAX_SEASONAL_LENGTH, without_seasons
from sklchaos.detection._views import MAX_VALUES, running_sums

BLOCKS = 96
MAX_PER_BLOCK = 64
WINDOWS = (4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
# Noise of this share of the standard deviation breaks ties, as in flat or quantised stretches.
DITHER = 1e-6
# Levels that range over less than this share of the standard deviation are not blown up.
LEAST_LEVEL_RANGE = 1e-3
# Samples handled at a time, so that a long series is not copied more than it must be.
CHUNK = 2**20


@dataclass(frozen=True, eq=False)
class WindowSampler:
    """Gives windows of a series from the running sums of its standardised channels."""

    sums: Floats
    level_sums: Floats  # the same without the seasons

    @classmethod
    def of(cls, channels: Sequence[Floats] | Floats, seasons: bool = True) -> "WindowSampler":
        sums, random = np.zeros((len(channels), len(channels[0]) + 1)), np.random.default_rng(0)
        level_sums = sums.copy() if seasons and len(channels[0]) <= MAX_SEASONAL_LENGTH else sums
        # Short channels are taken together, and long ones a chunk at a time.
        for rows in slices(len(channels), CHUNK // len(channels[0])):
            values = standardize(np.asarray(channels[rows]))
            for part in np.split(values, range(CHUNK, values.shape[1], CHUNK), axis=1):
                part += random.uniform(-DITHER, DITHER, part.shape)
            np.cumsum(values, axis=1, out=sums[rows, 1:])
            if level_sums is not sums:
                level_sums[rows] = running_sums(np.array([without_seasons(x) for x in values]))
        return cls(sums, level_sums)

    @property
    def n_channels(self) -> int:
        return len(self.sums)

    @property
    def length(self) -> int:
        return self.sums.shape[1] - 1

    def only(self, channels: tuple[int, ...]) -> "WindowSampler":
        """One channel, or a run of them."""
        rows = slice(channels[0], channels[-1] + 1)
        return WindowSampler(self.sums[rows], self.level_sums[rows])

    def joined(self, starts: Indices, length: int) -> "WindowSampler":
        """The stretches of one ``length`` that begin at ``starts``, end to end."""
        parts = [np.diff(self.sums[:, start : start + length + 1]) for start in starts]
        sums = running_sums(np.hstack(parts))
        return WindowSampler(sums, sums)

    def levels_at(self, samples: Indices) -> Floats:
        return self.level_sums[:, samples + 1] - self.level_sums[:, samples]

    def block_levels(self, starts: Indices, length: int) -> Floats:
        """``(stretches, channels, BLOCKS)``, with a spread like that of ranks from 0 to 1."""
        whole, share = np.divmod(np.arange(BLOCKS + 1) * length, BLOCKS)
        edges = starts[:, None] + whole
        inside = share / BLOCKS * self.levels_at(np.minimum(edges, self.length - 1))
        levels = np.diff(self.level_sums[:, edges] + inside).swapaxes(0, 1) * (BLOCKS / length)
        levels -= levels.mean(axis=2, keepdims=True)
        return levels / (np.ptp(levels, axis=2, keepdims=True) + LEAST_LEVEL_RANGE)

    def windows(self, start: int, stop: int, centres: Indices, window: int) -> Floats:
        """Return ``(channels, values, centres)``. Windows at an end are moved into the stretch."""
        first = np.clip(centres - window // 2, start, stop - window)
        width = max(1, window // MAX_VALUES)
        edges = first + np.arange(0, window + 1, width)[:, None]
        return np.diff(self.sums.take(edges, axis=1), axis=1) / width


def draw_centres(start: int, stop: int, per_block: int = MAX_PER_BLOCK) -> Indices:
    """Rising samples, equally many from each block.

    They are jittered, since an even stride would beat against a periodic signal.
    """
    count = BLOCKS * min(per_block, -(-(stop - start) // BLOCKS))
    stride = (stop - start) / count
    jitter = _jitter(count) if stride > 1 else 0.5
    return start + ((np.arange(count) + jitter) * stride).astype(np.intp)


@cache
def _jitter(count: int) -> Floats:
    return np.random.default_rng(count).random(count)


def window_lengths(longest: float) -> list[int]:
    """The windows up to ``longest`` samples, and always the two shortest."""
    return [window for window in WINDOWS if window <= max(longest, WINDOWS[1])]
