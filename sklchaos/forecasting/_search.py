"""Choose a local model by rehearsing forecasts on the series itself.

The search is a race. Each length of state runs on a few origins, the best are varied, and only
the best of all those run on more origins.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos.forecasting._local import LocalModel, Setting, all_true_ahead, stretches
from sklchaos.measures._signal import autocorrelation, excerpt, spread_indices, turning_time

# A local model must beat the linear one by this many standard errors.
SIGNIFICANT = 2.0
# The rest were set on every second system of examples/benchmarks/forecasting.py.
WINDOWS = (1, 2, 3, 5, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
MAX_FRAMES, MAX_COORDINATES = 64, 256
FIRST_ORIGINS, ALL_ORIGINS = 10, 30
N_VARIED, N_FINALISTS = 2, 4
# A state of a few frames is a map's: all of its frames matter, and it needs fewer analogues.
FEW_FRAMES = 5
SHORT_STATE = {"decay": 1.0, "n_analogues": 20}
LONG_STATE = {"decay": 3.0, "n_analogues": 36}
# Above this variance of noise, more analogues are tried in place of fewer.
NOISY, MOST_ANALOGUES = 1e-3, 64
TRIAL_NOISE, NOISE_FACTOR = 1e-4, 20
# A turn is an eighth of a cycle. It is cut into about this many frames, and this many blocks.
FRAMES_PER_TURN, BLOCKS_PER_TURN = 6, 2
# A long state moves on by this share of its length, which costs little accuracy and saves time.
BLOCK_SHARE = 1 / 16
# The mean error, in standard deviations, at which a rehearsal is given up. It is about that of
# knowing nothing: the mean of the absolute value of a standard normal variable is 0.8.
LOST = 0.8
# Neither a state nor a rehearsal is longer than this share of the series.
LONGEST_SHARE = 1 / 8
MIN_LEADS, LEADS_PER_TURN = 256, 64


class Race:
    """Rehearsals on standardised ``(channels, time)`` values.

    ``usable(window)`` says which samples are known, and follow so many of the same run. Neither a
    state nor a rehearsal is longer than ``longest``.
    """

    def __init__(
        self,
        values: Floats,
        max_window: int,
        usable: Callable[[int], NDArray[np.bool_]],
        n_jobs: int | None = None,
        verbose: bool = False,
        longest: int | None = None,
    ) -> None:
        self.values, self.usable, self.n_jobs, self.verbose = values, usable, n_jobs, verbose
        longest = min(max(2, int(LONGEST_SHARE * values.shape[1])), longest or values.shape[1])
        self.max_window = min(max_window, longest, WINDOWS[-1])
        self.turn = turning_time(autocorrelation(excerpt(values)))
        self.leads = min(longest, max(MIN_LEADS, round(LEADS_PER_TURN * self.turn)))
        self.best_loss = np.inf
        places, known = (
            np.arange(self.max_window, values.shape[1] - self.leads + 1),
            usable(self.max_window),
        )
        if (clear := all_true_ahead(known, self.leads)[places]).sum() >= ALL_ORIGINS:
            places = places[clear]
        elif known[places].any():
            places = places[known[places]]
        self.origins = places[spread_indices(len(places), ALL_ORIGINS)]
        self.truth = stretches(values, self.origins, self.leads)

    def run(self) -> Setting:
        """Return the winner."""
        ladder = [setting._replace(noise=self.noise) for setting in self._ladder()]
        heat = slice(1, None, ALL_ORIGINS // FIRST_ORIGINS)
        losses = self._losses(ladder, heat)
        varied = [new for old in _best(losses, N_VARIED) for new in self._variants(old)]
        losses |= self._losses({new: None for new in varied if new not in losses}, heat)
        losses = self._losses(_best(losses, N_FINALISTS), slice(None))
        self.best_loss = min(losses.values())
        return _best(losses, 1)[0]

    def _losses(self, settings: Iterable[Setting], origins: slice) -> dict[Setting, float]:
        def mean_loss(setting: Setting) -> float:
            model = LocalModel(self.values, setting, self.usable(setting.window))
            forecasts = model.rehearse(self.values, self.origins[origins], self.leads, LOST)
            return float(loss(forecasts - self.truth[origins]).mean())

        settings = list(settings)
        losses = parallel_map(mean_loss, settings, self.n_jobs)
        progress = tqdm(losses, "Rehearsing", len(settings), unit="model", disable=not self.verbose)
        return dict(zip(settings, progress, strict=True))

    def _ladder(self) -> Iterator[Setting]:
        """A setting for each length of state, with frames and blocks that suit the sampling."""
        most = max(1, min(MAX_FRAMES, MAX_COORDINATES // len(self.values)))
        for window in sorted({min(window, self.max_window) for window in WINDOWS}):
            stride = max(-(-window // most), min(window // 4, round(self.turn / FRAMES_PER_TURN)))
            dimension = window // stride
            block = min(dimension, round(self.turn / BLOCKS_PER_TURN / stride))
            block = max(1, block, int(BLOCK_SHARE * dimension))
            if window >= min(self.turn, self.max_window):
                shape: dict[str, Any] = SHORT_STATE if dimension <= FEW_FRAMES else LONG_STATE
                yield Setting(dimension, stride, block, noise=TRIAL_NOISE, **shape)

    @cached_property
    def noise(self) -> float:
        """A first guess at the noise: a third of the smallest squared error one step ahead."""
        models = (
            LocalModel(self.values, setting, self.usable(setting.window))
            for setting in self._ladder()
        )
        errors = (m.rehearse(self.values, self.origins, 1) - self.truth[..., :1] for m in models)
        return min(float(np.median(error**2)) for error in errors) / 3

    def _variants(self, setting: Setting) -> Iterator[Setting]:
        count = MOST_ANALOGUES if setting.noise > NOISY else setting.n_analogues // 2
        yield setting._replace(noise=setting.noise * NOISE_FACTOR)
        yield setting._replace(noise=setting.noise / NOISE_FACTOR)
        yield setting._replace(decay=setting.decay / 2)
        yield setting._replace(n_analogues=count)


def loss(errors: Floats) -> Floats:
    """The mean absolute error from each origin, in which each doubling of the lead counts alike.

    For chaos it falls with the logarithm of the time for which the forecast holds.
    """
    weights = 1 / np.arange(1, errors.shape[-1] + 1)
    return np.nan_to_num(np.abs(errors).mean(axis=1), nan=LOST) @ weights / weights.sum()


def is_clear_gain(gains: Floats) -> bool:
    """Whether the mean of the gains in several trials is positive beyond chance."""
    return bool(gains.mean() * np.sqrt(len(gains)) > SIGNIFICANT * gains.std())


def _best(losses: dict[Setting, float], count: int) -> list[Setting]:
    return sorted(losses, key=losses.__getitem__)[:count]
