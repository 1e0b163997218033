"""Estimates of the samples in a gap: linear, seasonal, from analogues, and from each side.

Each works on a real gap, and on a trial: a copy of a real gap, laid over known samples.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats
from sklchaos.forecasting._analogues import Template, make_library, weigh_analogues
from sklchaos.forecasting._blend import Blend
from sklchaos.forecasting._gaps._seasons import season_of
from sklchaos.forecasting._linear import (
    MAX_ORDER,
    MIN_LENGTH,
    ROWS_PER_COEFFICIENT,
    LinearModel,
    fit_linear,
)
from sklchaos.forecasting._local import OVERSHOOT, LocalModel, all_true_ahead, bounds_of
from sklchaos.forecasting._recent import LATEST, latest_break
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._search import WINDOWS, Race
from sklchaos.measures._signal import regress

# The linear model is fitted again on its own fill, which matters where gaps are dense.
LINEAR_ROUNDS = 3
# A gap is matched by this many samples on each side at most, with weights down to exp(-DECAY).
MAX_SIDE_SAMPLES, DECAY = 32, 2.0
N_ANALOGUES, FEWEST_ANALOGUES = 40, 8
# Besides its own channel, a gap is matched by this many others.
MAX_PARTNERS = 3
# So many samples at most on each side of a gap show whether the series behaves as usual there.
MAX_FLANK = 12


class Gap(NamedTuple):
    """A run of missing samples. A trial is the same run, moved by ``shift``."""

    start: int
    length: int
    shift: int = 0

    @property
    def place(self) -> slice:
        return slice(self.start + self.shift, self.start + self.shift + self.length)


class Match(NamedTuple):
    """How many samples on each side of a gap are matched, and the variance put down to noise."""

    window: int
    noise: float


def interpolate_linearly(x: Floats) -> Floats:
    """Fill the NaN of one standardised channel with an autoregression."""
    known, times = ~np.isnan(x), np.arange(len(x))
    filled = np.interp(times, times[known], x[known])
    if not known.all() and known.sum() >= MIN_LENGTH:
        for _ in range(LINEAR_ROUNDS):
            filled = fit_linear(filled, known=known)[0].interpolate(filled, ~known)
    return filled


class Bridges:
    """The estimates for one channel. ``values`` are standardised, and linear where not known.

    The channel's raw zero is at ``-height``.
    """

    def __init__(
        self, values: Floats, known: NDArray[np.bool_], channel: int, height: float
    ) -> None:
        closeness = np.abs(values @ values[channel])
        closeness[channel] = np.inf
        rows = np.argsort(-closeness, kind="stable")[: MAX_PARTNERS + 1]
        self.values, self.known = values[rows], known[rows]
        self.x, self.size, self.height = self.values[0], values.shape[1], height
        self.bounds = bounds_of(self.values, OVERSHOOT)[:, 0]
        self.linear_model = fit_linear(self.x, known=self.known[0])[0]
        nothing = Template(np.zeros(1, np.intp), np.zeros(1, np.intp), np.ones(1))
        self.library = make_library(self.values, self.known[0], nothing, N_ANALOGUES, 0.0)
        self.season = season_of(np.where(self.known[0], self.x, np.nan), height)
        self._regressions: dict[bytes, tuple[Floats, LinearModel]] = {}

    def linear(self, gap: Gap) -> Floats:
        return self._interpolate(self.linear_model, self.x, gap) if gap.shift else self.x[gap.place]

    def from_partners(self, gap: Gap) -> Floats:
        """A regression on the channels that are known in the gap, and a bridge over what it leaves.

        No other estimate can follow a flood beyond all that its own channel has shown.
        """
        partners = 1 + np.flatnonzero(self._seen(gap, np.arange(gap.length))[1:].all(axis=1))
        rows = np.logical_and.reduce(self.known[[0, *partners]])
        if not len(partners) or rows.sum() < ROWS_PER_COEFFICIENT * 3 * len(partners):
            return np.full(gap.length, np.nan)
        if (key := partners.tobytes()) not in self._regressions:
            padded = np.pad(self.values[partners], ((0, 0), (1, 1)), "edge")
            terms = np.vstack([np.ones(self.size), padded[:, :-2], padded[:, 1:-1], padded[:, 2:]])
            rest = self.x - regress(terms[:, rows], self.x[rows]) @ terms
            self._regressions[key] = rest, fit_linear(rest, known=rows)[0]
        return self._bridged(*self._regressions[key], gap)

    def from_other_cycles(self, gap: Gap) -> Floats:
        """The mean of the same season in other cycles, and a bridge over what it leaves."""
        return self._bridged(*self.without_season, gap)

    @cached_property
    def without_season(self) -> tuple[Floats, LinearModel]:
        rest = self.x - (self.season.profile if self.season else 0)
        model = fit_linear(np.where(self.known[0], rest, 0), known=self.known[0])[0]
        return rest, model

    def _bridged(self, rest: Floats, model: LinearModel, gap: Gap) -> Floats:
        return self.x[gap.place] - rest[gap.place] + self._interpolate(model, rest, gap)

    def after_break(self, gap: Gap, fill: Floats) -> Floats:
        """The ``fill``, unless a gap at the end has a late shift or turn to follow."""
        if gap.place.stop < self.size or np.isfinite(self.from_partners(gap)).any():
            return fill
        whole = Runs.whole(self.values[:1])._replace(known=self.known[0])
        past = whole.until(gap.start).latest(LATEST)
        if past.known.sum() < 2 * MIN_LENGTH:
            return fill
        blend = Blend.fit(past, self.height, past.length)
        change = latest_break(blend, past, self.height)
        inputs = np.empty((0, past.length + gap.length))
        return change.likeliest(fill, inputs).clip(*blend.room(self.x, inputs)) if change else fill

    def is_record(self, fill: Floats) -> bool:
        return bool(np.any((fill < self.x.min()) | (fill > self.x.max())))

    def error_beside(self, gap: Gap) -> float:
        """The mean error of a linear fill on the gap's flanks, if those are hidden too."""
        margin = min(gap.length, MAX_FLANK)
        offsets = self._within(gap, np.arange(-margin, gap.length + margin))
        wider = Gap(gap.start + offsets[0], len(offsets), gap.shift)
        errors = np.abs(self._interpolate(self.linear_model, self.x, wider) - self.x[wider.place])
        flanks = self._seen(gap, offsets)[0]
        return float(errors[flanks].mean()) if flanks.any() else np.nan

    def _interpolate(self, model: LinearModel, x: Floats, gap: Gap) -> Floats:
        offsets = self._within(gap, np.arange(-2 * MAX_ORDER, gap.length + 2 * MAX_ORDER))
        is_inside = (offsets >= 0) & (offsets < gap.length)
        x, missing = x[gap.place.start + offsets], is_inside | ~self._seen(gap, offsets)[0]
        if missing.all() or len(x) < 2 * model.order:
            return np.full(gap.length, np.nan)
        return model.interpolate(x, missing)[is_inside]

    def from_both_sides(self, gap: Gap, match: Match) -> Floats:
        """Combine the stretches whose surroundings most resemble the gap's."""
        stride = -(-match.window // MAX_SIDE_SAMPLES)
        lags = np.arange(0, match.window, stride)
        inside = np.arange(0, gap.length, -(-gap.length // MAX_SIDE_SAMPLES))
        offsets = self._within(gap, np.concatenate([-1 - lags, inside, gap.length + lags]))
        channels, columns = np.nonzero(self._seen(gap, offsets))
        if not len(columns):
            return np.full(gap.length, np.nan)
        offsets = offsets[columns]
        distances = np.maximum(0, np.maximum(-1 - offsets, offsets - gap.length))
        weights = np.exp(-DECAY * distances / match.window)
        template = Template(channels.copy(), offsets, weights / np.linalg.norm(weights))
        usable = all_true_ahead(self.known[0], gap.length)
        # Consecutive stretches of a finely sampled series would all be the same analogue.
        usable[np.arange(self.size) % stride > 0] = False
        library = self.library._replace(usable=usable, template=template, noise=match.noise)
        start, reach = gap.place.start, gap.length + match.window if gap.shift else 0
        analogues, shares = weigh_analogues(
            library, library.values, start, start - reach, start + reach
        )
        if len(analogues) < FEWEST_ANALOGUES:
            return np.full(gap.length, np.nan)
        return (shares @ self.x[analogues[:, None] + np.arange(gap.length)]).clip(*self.bounds)

    def forwards(self, gap: Gap) -> Floats:
        return _forecast(self._forward_model, self.x, gap)

    def backwards(self, gap: Gap) -> Floats:
        mirrored = Gap(self.size - gap.start - gap.length, gap.length, -gap.shift)
        return _forecast(self._backward_model, self.x[::-1], mirrored)[::-1]

    @cached_property
    def _forward_model(self) -> LocalModel:
        return _local_model(self.x, self.known[0])

    @cached_property
    def _backward_model(self) -> LocalModel:
        return _local_model(self.x[::-1], self.known[0, ::-1])

    def _within(self, gap: Gap, offsets: NDArray[np.intp]) -> NDArray[np.intp]:
        """The offsets from the start that exist both at the real gap and at its trial."""
        first, last = sorted([gap.start, gap.place.start])
        return offsets[(first + offsets >= 0) & (last + offsets < self.size)]

    def _seen(self, gap: Gap, offsets: NDArray[np.intp]) -> NDArray[np.bool_]:
        """A trial also lacks what is missing around the real gap."""
        return self.known[:, gap.start + offsets] & self.known[:, gap.place.start + offsets]


def _local_model(x: Floats, known: NDArray[np.bool_]) -> LocalModel:
    return LocalModel(x[None], Race(x[None], WINDOWS[-1], lambda window: known).run(), known)


def _forecast(model: LocalModel, x: Floats, gap: Gap) -> Floats:
    if min(gap.start, gap.place.start) < model.setting.window:
        return np.full(gap.length, np.nan)
    if gap.shift:
        return model.rehearse(x[None], np.array([gap.place.start]), gap.length)[0, 0]
    return model.forecast(x[None, : gap.start], gap.length)[0]
